#include "core/sphere.h"
#include "gen/synth/places.h"

static const lm_finish IRON = {.colour = {0.03f, 0.035f, 0.04f}};
static const lm_finish BARK = {LM_FINISH_MOTTLED, {0.1f, 0.06f, 0.035f}, {0.2f, 0.14f, 0.09f}, 0.4};
static const lm_finish ROCK = {LM_FINISH_LEAVES, {0.14f, 0.13f, 0.12f}, {0.3f, 0.26f, 0.22f}, 2};

/* Two colours of ground and two of leaves: spring, summer, autumn, drought and winter. */
static const lm_v4 seasons[][4] = {
    {{0.07f, 0.17f, 0.02f}, {0.2f, 0.3f, 0.05f}, {0.6f, 0.25f, 0.33f}, {0.1f, 0.25f, 0.04f}},
    {{0.05f, 0.13f, 0.02f}, {0.22f, 0.26f, 0.05f}, {0.04f, 0.13f, 0.02f}, {0.16f, 0.28f, 0.04f}},
    {{0.1f, 0.13f, 0.03f}, {0.33f, 0.19f, 0.04f}, {0.5f, 0.1f, 0.02f}, {0.55f, 0.35f, 0.03f}},
    {{0.26f, 0.15f, 0.07f}, {0.48f, 0.35f, 0.18f}, {0.08f, 0.12f, 0.04f}, {0.2f, 0.22f, 0.08f}},
    {{0.45f, 0.5f, 0.56f}, {0.62f, 0.63f, 0.65f}, {0.02f, 0.07f, 0.04f}, {0.1f, 0.17f, 0.13f}},
};

/* Covers the ground, and gives the season's colours of leaves. */
static const lm_v4 *add_season(lm_set *set) {
    const lm_v4 *colours = seasons[lm_random_below(&set->random, LM_COUNT(seasons))];
    set->ground = (lm_finish){LM_FINISH_MOTTLED, colours[0], colours[1], lm_set_draw(set, 1.5, 4)};
    return colours + 2;
}

static void add_sky(lm_set *set, lm_sky_hour hour, double lowest, double highest) {
    double pitch = lm_set_draw(set, lowest, highest);
    lm_set_add_sky(set, hour, lm_sphere_direction(lm_set_draw(set, 0, 1), 0.5 - pitch / 180));
}

static void add_tree(lm_set *set, lm_vec3 foot, const lm_v4 leaves[2]) {
    double height = lm_set_draw(set, 4.5, 8.5), crown = height * lm_set_draw(set, 0.25, 0.36);
    lm_vec3 middle = {foot.x, height - crown, foot.z};
    if (lm_set_hides_lamp(set, lm_set_column(foot, 1.1 * crown, height)))
        return;
    lm_v4 colour = lm_blend(leaves[0], leaves[1], lm_ramp(0.2, 0.8, lm_set_draw(set, 0, 1)));
    lm_finish foliage = {LM_FINISH_LEAVES, colour * 0.75f, colour * 1.2f, 1.3};
    lm_set_add_box(set, lm_set_column(foot, 0.02 * height, middle.y), BARK);
    lm_set_add_ball(set, middle, 0.72 * crown, foliage);
    int clumps = lm_vec3_length(foot) < 11 ? 16 : 6;
    for (int i = 0; i < clumps; i++) {
        double radius = crown * lm_set_draw(set, 0.9, 1.6) / sqrt(clumps);
        lm_vec3 out = lm_vec3_scale(lm_sphere_lattice(i, clumps), 1.05 * crown - radius);
        out.y *= lm_set_draw(set, 0.6, 1);
        lm_set_add_ball(set, lm_vec3_add(middle, out), radius, foliage);
    }
}

/* Bushes or rocks: three balls sunk in the ground. */
static void add_heap(lm_set *set, lm_vec3 foot, double size, lm_finish finish) {
    if (lm_set_hides_lamp(set, lm_set_column(foot, 1.5 * size, size)))
        return;
    for (int i = 0; i < 3; i++) {
        lm_vec3 centre = lm_vec3_add(foot, lm_set_place(set, 0.3 * size, size));
        lm_set_add_ball(set, centre, size * lm_set_draw(set, 0.5, 1), finish);
    }
}

/* It is made lower, or left out, until it hides no lamp. */
static void add_building(lm_set *set, lm_set_box box) {
    const double storey = 3;
    box.high.y = storey * ceil(box.high.y / storey);
    while (box.high.y > 0 && lm_set_hides_lamp(set, box))
        box.high.y -= storey;
    if (box.high.y <= 0)
        return;
    double hue = lm_set_chance(set, 0.75) ? lm_set_draw(set, 0, 0.14) : 0.58;
    double saturation = lm_set_draw(set, 0.1, 0.6);
    lm_v4 wall = lm_tint(hue, saturation, lm_set_draw(set, 0.15, 0.7));
    lm_set_add_box(set, box,
                   (lm_finish){LM_FINISH_FACADE,
                               wall,
                               {0.04f, 0.07f, 0.11f},
                               storey,
                               .glow = set->sky.zenith[2] < 0.4f ? 0.4f : 0});
    box.low.y = box.high.y;
    box.low = lm_vec3_add(box.low, (lm_vec3){-0.3, 0, -0.3});
    box.high = lm_vec3_add(box.high, (lm_vec3){0.3, 0.4, 0.3});
    lm_set_add_box(set, box, (lm_finish){.colour = wall * 0.6f});
}

static void add_houses(lm_set *set, int count, double nearest, double tallest) {
    for (int i = 0; i < count; i++) {
        lm_vec3 foot = lm_set_place(set, nearest, 2 * nearest);
        double half_width = lm_set_draw(set, 3, 6);
        add_building(set, lm_set_column(foot, half_width, lm_set_draw(set, 3, tallest)));
    }
}

static void add_street_lamp(lm_set *set, lm_vec3 foot, double height, double flux) {
    if (!lm_set_add_globe(set, (lm_vec3){foot.x, height, foot.z}, 0.22, flux))
        return;
    lm_set_add_box(set, lm_set_column(foot, 0.045, height - 0.22), IRON);
    lm_set_add_box(set, lm_set_column(foot, 0.1, 0.8), IRON);
}

void lm_place_garden(lm_set *set) {
    const lm_v4 *leaves = add_season(set);
    for (int i = 0; i < 7; i++)
        add_tree(set, lm_set_place(set, 13, 24), leaves);
    add_houses(set, 5, 28, 14);
}

void lm_place_park(lm_set *set) {
    if (lm_set_chance(set, 0.6))
        add_sky(set, LM_SKY_DAY, 28, 65);
    else
        add_sky(set, LM_SKY_GOLDEN, 12, 28);
    const lm_v4 *leaves = add_season(set);
    double side = lm_set_draw(set, -1.8, 1.8);
    lm_v4 stone = lm_tint(0.08, 0.25, lm_set_draw(set, 0.15, 0.5));
    lm_set_add_box(set, (lm_set_box){{-300, -1, side - 0.9}, {300, 0.02, side + 0.9}},
                   (lm_finish){LM_FINISH_BRICKS, stone, stone * 0.65f, 0.2});
    for (int i = 0; i < 26; i++) {
        lm_vec3 foot = lm_set_place(set, 4 + 0.4 * i, 7 + i);
        if (fabs(foot.z - side) < 2)
            continue;
        if (i % 3 != 2)
            add_tree(set, foot, leaves);
        else
            add_heap(set, foot, lm_set_draw(set, 0.6, 1.2),
                     i % 2 ? ROCK : (lm_finish){LM_FINISH_LEAVES, leaves[0], leaves[1], 0.7});
    }
    add_houses(set, lm_random_below(&set->random, 5), 30, 12);
}

/* A row of posts with a rail on them, along x. */
static void add_railing(lm_set *set, double from, double to, double z, lm_finish finish) {
    int gaps = (int)((to - from) / 1.8);
    for (int i = 0; i <= gaps; i++)
        lm_set_add_box(
            set, lm_set_column((lm_vec3){from + (to - from) * i / gaps, 0, z}, 0.06, 1.25), finish);
    lm_set_add_box(set, (lm_set_box){{from, 1.08, z - 0.03}, {to, 1.16, z + 0.03}}, finish);
}

void lm_place_shore(lm_set *set) {
    const double deck = 0.35;
    set->eye.y += deck;
    add_sky(set, LM_SKY_DUSK, 5, 16);
    const lm_v4 *leaves = add_season(set);
    lm_finish land = set->ground;
    set->ground = (lm_finish){LM_FINISH_WATER, {0.01f, 0.05f, 0.07f}, .size = 0.8, .gloss = 1};
    double bank = -lm_set_draw(set, 4, 14), end = lm_set_draw(set, 1, 7);
    double left = -lm_set_draw(set, 0.6, 2.4), right = lm_set_draw(set, 0.6, 2.4);
    lm_v4 wood = lm_tint(0.07, 0.4, lm_set_draw(set, 0.3, 0.7));
    lm_set_add_box(set, (lm_set_box){{bank - 500, -1, -500}, {bank, 0.25, 500}}, land);
    lm_set_add_box(set, (lm_set_box){{bank, deck - 0.15, left}, {end, deck, right}},
                   (lm_finish){LM_FINISH_PLANKS, wood, wood * 0.55f, 0.16});
    add_railing(set, bank, end, left + 0.1, (lm_finish){.colour = wood * 0.7f});
    if (lm_set_chance(set, 0.5))
        add_railing(set, bank, end, right - 0.1, (lm_finish){.colour = wood * 0.7f});
    add_street_lamp(set, (lm_vec3){lm_set_draw(set, -4, -2), deck, right - 0.3}, 3.4, 0.7);
    for (int i = 0; i < 14; i++) {
        lm_vec3 foot = {bank - lm_set_draw(set, 1.5, 9)};
        foot.z = lm_set_draw(set, -3, 3) * (i + 2);
        add_tree(set, foot, leaves);
    }
    for (int i = 0; i < 7; i++) {
        lm_vec3 foot = lm_set_place(set, 7, 25);
        add_heap(set, foot, lm_set_draw(set, 0.04, 0.14) * lm_vec3_length(foot), ROCK);
    }
    add_houses(set, lm_random_below(&set->random, 9), 50, 35);
}

static void add_car(lm_set *set, double x, double z) {
    lm_finish paint = {.colour = lm_set_colour(set, 0.8, 0.1, 0.7), .gloss = 0.4f};
    lm_finish glass = {.colour = {0.01f, 0.015f, 0.02f}, .gloss = 0.9f};
    lm_set_add_box(set, (lm_set_box){{x - 2, 0.25, z - 0.8}, {x + 2, 0.8, z + 0.8}}, paint);
    lm_set_add_box(set, (lm_set_box){{x - 1.4, 0.8, z - 0.72}, {x + 0.8, 1.2, z + 0.72}}, glass);
    lm_set_add_box(set, (lm_set_box){{x - 1.42, 1.2, z - 0.74}, {x + 0.82, 1.25, z + 0.74}}, paint);
    for (int i = 0; i < 4; i++)
        lm_set_add_ball(set, (lm_vec3){x + (i & 1 ? 1.25 : -1.25), 0.3, z + (i & 2 ? 0.6 : -0.6)},
                        0.33, IRON);
}

/* One side of a street that runs along x: pavement, buildings, trees and parked cars. */
static void add_street_side(lm_set *set, double kerb, const lm_v4 leaves[2]) {
    double out = kerb > 0 ? 1 : -1, front = kerb + out * lm_set_draw(set, 3, 7);
    lm_v4 stone = lm_tint(0.08, 0.2, lm_set_draw(set, 0.25, 0.5));
    lm_set_add_box(set, (lm_set_box){{-400, -1, kerb}, {400, 0.12, 400 * out}},
                   (lm_finish){LM_FINISH_TILES, stone, stone * 0.8f, 0.8});
    double x = -55, tallest = lm_set_draw(set, 9, 30);
    while (x < 50) {
        double width = lm_set_draw(set, 6, 14), z = front + out * lm_set_draw(set, 0, 2.5);
        lm_set_box plot = {{x, 0, fmin(z, z + 12 * out)},
                           {x + width, lm_set_draw(set, 4, tallest), fmax(z, z + 12 * out)}};
        if (lm_set_chance(set, 0.8))
            add_building(set, plot);
        else
            add_tree(set, (lm_vec3){x + width / 2, 0, z}, leaves);
        x += width;
    }
    for (int i = -2; i <= 2; i++)
        if (i != 0 && lm_set_chance(set, 0.45))
            add_car(set, 5.5 * i, kerb - out);
}

static void add_town(lm_set *set, int lamps, float wetness) {
    const lm_v4 *leaves = add_season(set);
    lm_v4 road = lm_tint(0.6, 0.08, lm_set_draw(set, 0.08, 0.2));
    set->ground = (lm_finish){lm_set_chance(set, 0.5) ? LM_FINISH_MOTTLED : LM_FINISH_BRICKS, road,
                              road * 1.5f, .gloss = wetness};
    set->ground.size = set->ground.pattern == LM_FINISH_BRICKS ? 0.16 : 1.5;
    double width = lm_set_draw(set, 7, 10), middle = lm_set_draw(set, -0.35, 0.35) * width;
    const double kerbs[] = {middle - width / 2, middle + width / 2};
    for (int i = 0; i < lamps; i++) {
        lm_vec3 foot = {lm_set_draw(set, 2.5, 6) * (i ? 1 : -1), 0, kerbs[i] + (i ? 0.5 : -0.5)};
        add_street_lamp(set, foot, lm_set_draw(set, 3.6, 4.8), 0.7);
    }
    for (int i = -4; i <= 4; i++)
        lm_set_add_box(set,
                       (lm_set_box){{5 * i, -1, middle - 0.07}, {5 * i + 2, 0.004, middle + 0.07}},
                       (lm_finish){.colour = {0.7f, 0.68f, 0.55f}});
    for (int i = 0; i < 2; i++)
        add_street_side(set, kerbs[i], leaves);
    add_houses(set, 6, 70, 70);
}

void lm_place_street(lm_set *set) {
    add_sky(set, LM_SKY_DAY, 25, 65);
    add_town(set, 0, 0);
}

void lm_place_night(lm_set *set) {
    add_sky(set, LM_SKY_NIGHT, 30, 65);
    add_town(set, 2, lm_set_chance(set, 0.6) ? 0.45f : 0);
}
