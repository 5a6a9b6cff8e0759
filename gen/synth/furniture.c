#include "gen/synth/furniture.h"

#include "core/sphere.h"

static const double WALL = 0.14;

lm_vec3 lm_bay_point(const lm_bay *bay, lm_vec3 p) {
    lm_vec3 in = bay->inward;
    return lm_vec3_add(bay->middle,
                       (lm_vec3){p.x * in.z + p.z * in.x, p.y, p.z * in.z - p.x * in.x});
}

static void box(const lm_bay *bay, lm_vec3 low, lm_vec3 high, lm_finish finish) {
    lm_set_add_box(bay->set, (lm_set_box){lm_bay_point(bay, low), lm_bay_point(bay, high)}, finish);
}

/* A box against the wall, in the middle of the bay. */
static void panel(const lm_bay *bay, double half_width, double bottom, double top, double depth,
                  lm_finish finish) {
    box(bay, (lm_vec3){-half_width, bottom, 0}, (lm_vec3){half_width, top, depth}, finish);
}

/* A box and its mirror image in the middle of the bay. */
static void pair(const lm_bay *bay, lm_vec3 low, lm_vec3 high, lm_finish finish) {
    box(bay, low, high, finish);
    low.x = -low.x;
    high.x = -high.x;
    box(bay, low, high, finish);
}

static void add_plant(const lm_bay *bay, lm_vec3 foot, double size) {
    const lm_finish leaves = {LM_FINISH_LEAVES, {0.03f, 0.12f, 0.02f}, {0.12f, 0.28f, 0.05f}, 0.25};
    lm_set *set = bay->set;
    foot = lm_bay_point(bay, foot);
    lm_set_add_box(set, lm_set_column(foot, 0.4 * size, size),
                   (lm_finish){.colour = lm_set_colour(set, 0.4, 0.2, 0.7)});
    for (int i = 0; i < 5; i++) {
        lm_vec3 out = lm_vec3_scale(lm_sphere_lattice(i, 5), 0.45 * size);
        out.y = 1.5 * out.y + 1.8 * size;
        lm_set_add_ball(set, lm_vec3_add(foot, out), size * lm_set_draw(set, 0.4, 0.6), leaves);
    }
}

static void add_painting(const lm_bay *bay) {
    lm_set *set = bay->set;
    double half = lm_set_draw(set, 0.35, 0.75), top = lm_set_draw(set, 2, 2.4);
    lm_finish canvas = {LM_FINISH_PAINTING, lm_set_colour(set, 0.8, 0.1, 0.4), .size = 0.35};
    canvas.other = lm_set_colour(set, 0.8, 0.5, 0.8);
    panel(bay, half, 1.3, top, 0.03, (lm_finish){.colour = bay->decor->wood.colour * 0.3f});
    panel(bay, half - 0.05, 1.35, top - 0.05, 0.035, canvas);
}

static void add_sofa(const lm_bay *bay) {
    double half = fmin(bay->half_width - 0.12, 1.15);
    lm_finish cloth = bay->decor->cloth;
    panel(bay, half - 0.01, 0.06, 0.88, 0.24, cloth);
    panel(bay, half - 0.01, 0.06, 0.28, 0.86, cloth);
    pair(bay, (lm_vec3){half - 0.18, 0.06, 0}, (lm_vec3){half, 0.62, 0.9}, cloth);
    cloth.colour *= 1.25f;
    pair(bay, (lm_vec3){0.015, 0.29, 0.24}, (lm_vec3){half - 0.2, 0.45, 0.92}, cloth);
    pair(bay, (lm_vec3){half - 0.62, 0.45, 0.24}, (lm_vec3){half - 0.24, 0.78, 0.38},
         (lm_finish){.colour = lm_set_colour(bay->set, 0.5, 0.5, 0.8)});
    add_painting(bay);
}

static void add_bookcase(const lm_bay *bay) {
    const double shelf = 0.36;
    double half = bay->half_width * lm_set_draw(bay->set, 0.55, 0.85);
    double top = shelf * (5 + lm_random_below(&bay->set->random, 3));
    lm_finish wood = bay->decor->wood;
    panel(bay, half, 0, top, 0.28, (lm_finish){LM_FINISH_BOOKS, wood.colour, .size = shelf});
    pair(bay, (lm_vec3){half, 0, 0}, (lm_vec3){half + 0.04, top, 0.32}, wood);
    panel(bay, half + 0.05, top, top + 0.05, 0.34, wood);
}

static void add_sideboard(const lm_bay *bay) {
    double half = bay->half_width * lm_set_draw(bay->set, 0.6, 0.8);
    panel(bay, half, 0.1, 0.8, 0.42, bay->decor->wood);
    pair(bay, (lm_vec3){0.015, 0.15, 0.42}, (lm_vec3){half - 0.04, 0.75, 0.44}, bay->decor->trim);
    add_plant(bay, (lm_vec3){half - 0.15, 0.8, 0.22}, 0.17);
    if (lm_set_chance(bay->set, 0.5))
        add_painting(bay);
    else
        panel(bay, 0.55, 1, 1.65, 0.06,
              (lm_finish){.colour = {0.01f, 0.01f, 0.012f}, .gloss = 0.5f});
}

static void add_door(const lm_bay *bay) {
    panel(bay, 0.53, 0, 2.15, 0.03, bay->decor->trim);
    panel(bay, 0.44, 0, 2.06, 0.045, bay->decor->wood);
    lm_set_add_ball(bay->set, lm_bay_point(bay, (lm_vec3){-0.35, 1, 0.09}), 0.035,
                    (lm_finish){.colour = {0.7f, 0.5f, 0.15f}});
    add_plant(bay, (lm_vec3){0.85, 0, 0.35}, 0.36);
}

void lm_bay_add_table(const lm_bay *bay, lm_vec3 low, lm_vec3 high) {
    lm_finish wood = bay->decor->wood;
    box(bay, (lm_vec3){low.x, high.y - 0.05, low.z}, high, wood);
    for (int i = 0; i < 4; i++) {
        lm_vec3 foot = {i & 1 ? low.x + 0.07 : high.x - 0.07, 0,
                        i & 2 ? low.z + 0.07 : high.z - 0.07};
        lm_set_add_box(bay->set, lm_set_column(lm_bay_point(bay, foot), 0.025, high.y - 0.05),
                       wood);
    }
    lm_vec3 top = {0.7 * low.x + 0.3 * high.x, high.y + 0.09, (low.z + high.z) / 2};
    lm_set_add_ball(bay->set, lm_bay_point(bay, top), 0.11,
                    (lm_finish){.colour = lm_set_colour(bay->set, 0.7, 0.4, 0.8), .gloss = 0.4f});
}

static void add_desk(const lm_bay *bay) {
    lm_bay_add_table(bay, (lm_vec3){-0.7, 0, 0.03}, (lm_vec3){0.7, 0.75, 0.7});
    add_painting(bay);
}

void lm_bay_furnish(const lm_bay *bay) {
    static void (*const pieces[])(const lm_bay *) = {add_sofa, add_bookcase, add_sideboard,
                                                     add_sofa, add_door,     add_desk};
    panel(bay, bay->half_width, 0, bay->set->room.high.y, -WALL, bay->wall);
    pieces[lm_random_below(&bay->set->random, LM_COUNT(pieces))](bay);
}

lm_vec3 lm_bay_glaze(const lm_bay *bay) {
    lm_set *set = bay->set;
    lm_finish trim = bay->decor->trim;
    double ceiling = set->room.high.y, top = ceiling - lm_set_draw(set, 0.3, 0.5);
    double sill = lm_set_chance(set, 0.4) ? 0.15 : 0.85;
    double half = bay->half_width - lm_set_draw(set, 0.25, 0.35);
    pair(bay, (lm_vec3){half, 0, -WALL}, (lm_vec3){bay->half_width, ceiling, 0}, bay->wall);
    panel(bay, half, 0, sill, -WALL, bay->wall);
    panel(bay, half, top, ceiling, -WALL, bay->wall);
    panel(bay, half + 0.04, sill - 0.04, sill + 0.01, 0.08, trim);
    pair(bay, (lm_vec3){0.4 * half, sill, -0.09}, (lm_vec3){0.4 * half + 0.05, top, -0.05}, trim);
    if (lm_set_chance(set, 0.6)) {
        lm_v4 colour = lm_blend(bay->decor->cloth.colour, trim.colour, 0.25);
        pair(bay, (lm_vec3){half - 0.05, 0.05, 0.03}, (lm_vec3){half + 0.24, top + 0.15, 0.1},
             (lm_finish){LM_FINISH_STRIPES, colour, colour * 0.65f, 0.1});
    }
    double area = 2 * half * (top - sill);
    lm_set_add_lamp(set,
                    (lm_set_lamp){lm_bay_point(bay, (lm_vec3){0, (sill + top) / 2, 0}),
                                  sqrt(area / LM_PI), .is_window = true, .facing = bay->inward});
    return lm_bay_point(bay, (lm_vec3){0, top - 0.35, -WALL / 2});
}
