#include "gen/synth/furniture.h"
#include "gen/synth/places.h"

enum { MAX_WINDOWS = 3 };

static lm_decor draw_decor(lm_set *set) {
    lm_decor decor = {.trim = {.colour = {0.8f, 0.78f, 0.74f}}};
    lm_v4 wood = lm_tint(0.07, 0.65, lm_set_draw(set, 0.15, 0.6));
    decor.wood = (lm_finish){LM_FINISH_PLANKS, wood, wood * 0.75f, 0.3};
    decor.cloth.colour = lm_set_colour(set, 0.65, 0.15, 0.5);
    return decor;
}

static lm_finish draw_accent_wall(lm_set *set) {
    if (lm_set_chance(set, 0.3))
        return (lm_finish){LM_FINISH_BRICKS, {0.42f, 0.17f, 0.1f}, {0.25f, 0.11f, 0.08f}, 0.11};
    lm_v4 paint = lm_set_colour(set, 0.5, 0.2, 0.6);
    return (lm_finish){lm_set_chance(set, 0.3) ? LM_FINISH_STRIPES : LM_FINISH_PLAIN, paint,
                       paint * 1.25f, 0.25};
}

/* The floor, a rug, the ceiling and perhaps its beams. */
static void add_shell(lm_set *set, const lm_decor *decor) {
    lm_vec3 low = set->room.low, high = set->room.high;
    lm_v4 wood = lm_tint(0.075, 0.55, lm_set_draw(set, 0.25, 0.65));
    lm_finish floor = {LM_FINISH_PLANKS, wood, wood * 0.6f, 0.15, 0.2f};
    if (lm_set_chance(set, 0.35))
        floor = (lm_finish){
            LM_FINISH_TILES, {0.6f, 0.57f, 0.5f}, lm_set_colour(set, 0.25, 0.1, 0.5), 0.55, 0.3f};
    lm_set_add_box(set, (lm_set_box){low, {high.x, 0.005, high.z}}, floor);
    lm_set_add_box(set,
                   (lm_set_box){{low.x - 0.3, high.y, low.z - 0.3},
                                {high.x + 0.3, high.y + 0.3, high.z + 0.3}},
                   decor->trim);
    lm_vec3 rug = lm_set_place(set, 0.5, 1);
    lm_v4 wool = lm_set_colour(set, 0.32, 0.1, 0.45);
    lm_set_add_box(set, lm_set_column(rug, 1.2, 0.015), (lm_finish){.colour = wool * 0.5f});
    lm_set_add_box(set, lm_set_column(rug, 1.08, 0.017),
                   (lm_finish){LM_FINISH_MOTTLED, wool, wool * 1.3f, 0.25});
    int beams = lm_set_chance(set, 0.35) ? 3 + lm_random_below(&set->random, 4) : 0;
    for (int i = 0; i < beams; i++) {
        double x = low.x + (high.x - low.x) * (i + 0.5) / beams;
        lm_set_add_box(set,
                       (lm_set_box){{x - 0.07, high.y - 0.14, low.z}, {x + 0.07, high.y, high.z}},
                       decor->wood);
    }
}

/* Builds the four walls, each cut into bays. The first bay is always a window: gives the point of
 * it to look through. */
static lm_vec3 add_walls(lm_set *set, const lm_decor *decor) {
    static const lm_vec3 inwards[] = {{0, 0, 1}, {1, 0, 0}, {0, 0, -1}, {-1, 0, 0}};
    lm_vec3 size = lm_vec3_sub(set->room.high, set->room.low), outlook = {0};
    lm_vec3 centre = {set->room.low.x + size.x / 2, 0, set->room.low.z + size.z / 2};
    lm_finish paint = {.colour = lm_set_colour(set, 0.12, 0.55, 0.8)};
    lm_finish accent = draw_accent_wall(set);
    for (int side = 0, windows = 0; side < 4; side++) {
        double length = side % 2 ? size.z : size.x, depth = side % 2 ? size.x : size.z;
        int count = (int)(length / 2.3);
        lm_bay wall = {set,
                       decor,
                       lm_vec3_sub(centre, lm_vec3_scale(inwards[side], depth / 2)),
                       inwards[side],
                       length / count / 2,
                       lm_set_chance(set, 0.4) ? accent : paint};
        for (int i = 0; i < count; i++) {
            lm_bay bay = wall;
            bay.middle = lm_bay_point(&wall, (lm_vec3){(2 * i + 1 - count) * wall.half_width});
            if (windows > 0 && (windows == MAX_WINDOWS || !lm_set_chance(set, 0.25))) {
                lm_bay_furnish(&bay);
                continue;
            }
            lm_vec3 glass = lm_bay_glaze(&bay);
            if (windows++ == 0)
                outlook = glass;
        }
    }
    return outlook;
}

/* Gives the direction from the eye through a window. */
static lm_vec3 add_room(lm_set *set) {
    lm_set_box *room = &set->room;
    room->low.x = -lm_set_draw(set, 2.3, 3.9);
    room->low.z = -lm_set_draw(set, 2.3, 3.6);
    room->high.x = lm_set_draw(set, 2.4, 3.9);
    room->high.z = lm_set_draw(set, 2.4, 3.6);
    room->high.y = lm_set_draw(set, 2.9, 3.7);
    lm_decor decor = draw_decor(set);
    add_shell(set, &decor);
    lm_bay middle = {set, &decor, lm_set_place(set, 1.1, 1.4), {0, 0, 1}};
    lm_bay_add_table(&middle, (lm_vec3){-0.55, 0, -0.32}, (lm_vec3){0.55, 0.45, 0.32});
    return lm_vec3_unit(lm_vec3_sub(add_walls(set, &decor), set->eye));
}

/* Globes on cords or stands: above the eye and in front of all tall furniture, so in full view, and
 * far enough from every surface not to make a second light of it. */
static void add_globes(lm_set *set, int count, double flux) {
    const lm_finish metal = {.colour = {0.06f, 0.05f, 0.04f}};
    lm_vec3 low = set->room.low, high = set->room.high;
    for (int tries = 0; count > 0 && tries < 50; tries++) {
        lm_vec3 foot = lm_set_place(set, 1.5, 2.8);
        foot.x = LM_CLAMP(foot.x, low.x + 1.05, high.x - 1.05);
        foot.z = LM_CLAMP(foot.z, low.z + 1.05, high.z - 1.05);
        bool hangs = lm_set_chance(set, 0.7);
        lm_vec3 centre = {foot.x, hangs ? high.y - lm_set_draw(set, 0.7, 0.9) : 1.8, foot.z};
        double radius = lm_set_draw(set, 0.1, 0.17);
        if (!lm_set_add_globe(set, centre, radius, flux))
            continue;
        count--;
        lm_vec3 fixing = {foot.x, hangs ? high.y - 0.03 : 0, foot.z};
        lm_set_add_box(set, lm_set_column(fixing, hangs ? 0.05 : 0.13, 0.03), metal);
        lm_set_add_box(
            set, lm_set_column(fixing, 0.008, centre.y - fixing.y + (hangs ? radius : -radius)),
            metal);
    }
}

/* Lets the sky in at the windows, and spreads all the light that enters over the room's surfaces.
 */
static void light_room(lm_set *set) {
    const lm_v4 bounced = {0.95f, 0.85f, 0.74f};
    lm_v4 power = {0};
    for (int i = 0; i < set->lamp_count; i++) {
        lm_set_lamp *lamp = &set->lamps[i];
        float area = (float)(LM_PI * lamp->radius * lamp->radius);
        if (lamp->is_window) {
            lamp->intensity = lm_sky_mean(&set->sky) * 1.5f * area;
            power += lamp->intensity * (float)LM_PI + set->sky.sunlight * 0.4f * area;
        } else if (lamp->position.y < set->room.high.y) {
            power += lamp->intensity * (float)(4 * LM_PI);
        }
    }
    lm_vec3 size = lm_vec3_sub(set->room.high, set->room.low);
    double surface = 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
    set->room_light = power * bounced * (float)(1 / (LM_PI * surface));
}

void lm_place_lounge(lm_set *set) {
    lm_set_add_sky(set, LM_SKY_GOLDEN, add_room(set));
    add_globes(set, 1 + lm_random_below(&set->random, 2), 0.9);
    lm_place_garden(set);
    light_room(set);
}

void lm_place_evening(lm_set *set) {
    add_room(set);
    lm_vec3 sunset = lm_set_place(set, 1, 1);
    set->sky =
        lm_sky_draw(lm_set_chance(set, 0.5) ? LM_SKY_DUSK : LM_SKY_NIGHT, sunset, &set->random);
    set->sky.sunlight = (lm_v4){0};
    add_globes(set, 2 + lm_random_below(&set->random, 2), 0.9);
    lm_place_garden(set);
    light_room(set);
}
