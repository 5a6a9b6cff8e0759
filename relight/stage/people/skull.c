#include "relight/stage/people/skull.h"

#include <stdbool.h>
#include <string.h>

#include "relight/stage/people/shapes.h"

/* From the brow to the back of the head, and the part of that behind the ears. */
#define HEAD_LENGTH 193.0
#define BEHIND_EARS 100.0

/* Columns of `reach` go round the axis. Its first rows fan out from the axis's top, from straight
 * up to level, and the others go down the axis. */
enum { COLUMNS = 96, DOME_ROWS = 28, ROWS = 128 };
#define ROW_HEIGHT 4.0
static const lm_vec3 axis_top = {0, 15, -10};

typedef struct {
    lm_vec3 low, high, foremost;
} bounds;

static bounds bounds_above(const lm_model *model, double floor) {
    bounds b = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0; i < s->vertex_count; i++) {
            lm_vec3 p = lm_vec3_load(s->positions[i]);
            if (p.y < floor)
                continue;
            if (p.z > b.high.z)
                b.foremost = p;
            b.low = (lm_vec3){LM_MIN(b.low.x, p.x), LM_MIN(b.low.y, p.y), LM_MIN(b.low.z, p.z)};
            b.high = (lm_vec3){LM_MAX(b.high.x, p.x), LM_MAX(b.high.y, p.y), LM_MAX(b.high.z, p.z)};
        }
    return b;
}

/* The cranium is the cap of the model that is 0.46 as deep as it is long, which repeated cutting
 * settles on. The eyes are a fixed share of the way from the nose's tip to the crown. */
static lm_status place(const lm_model *model, lm_skull *skull, lm_error *err) {
    bounds cap = bounds_above(model, -INFINITY);
    double top = cap.high.y, height = top - cap.low.y;
    for (int i = 0; i < 8; i++)
        cap = bounds_above(model, top - 0.46 * (cap.high.z - cap.low.z));
    double length = cap.high.z - cap.low.z, width = cap.high.x - cap.low.x;
    lm_vec3 nose = bounds_above(model, top - 0.9 * length).foremost;
    /* The back of a head, if that is what faces +Z, stands out higher up than a nose. */
    bool has_nose = top - nose.y > 0.55 * length;
    if (!(has_nose && width > 0.55 * length && width < 1.05 * length && height > 0.8 * length))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the top of the mesh is not shaped like a head; turn it so that +Y is up "
                       "and it faces +Z, or ask for no hair or skin tone");
    skull->scale = length / HEAD_LENGTH;

    skull->origin = (lm_vec3){(cap.low.x + cap.high.x) / 2, lm_mix(nose.y, top, 0.225),
                              cap.low.z + BEHIND_EARS * skull->scale};
    return LM_OK;
}

/* Gives the point's distance from the axis. */
static double locate(lm_vec3 point, double *column, double *row) {
    lm_vec3 p = lm_vec3_sub(point, axis_top);
    double level = sqrt(p.x * p.x + p.z * p.z);
    *column = (atan2f(p.x, p.z) / (2 * LM_PI) + 1) * COLUMNS;
    *row = p.y > 0 ? atan2f(level, p.y) * (2 * DOME_ROWS / LM_PI)
                   : LM_MIN(DOME_ROWS - p.y / ROW_HEIGHT, ROWS - 1.5);
    return p.y > 0 ? lm_vec3_length(p) : level;
}

static float *reach_at(const lm_skull *skull, int column, int row) {
    return lm_image_at(&skull->reach, column % COLUMNS, row);
}

static void cover(const lm_skull *skull, const lm_vec3 corners[3]) {
    double longest = 0;
    for (int i = 0; i < 3; i++)
        longest = fmax(longest, lm_shape_ball(corners[i], corners[(i + 1) % 3], 0));
    int steps = 1 + (int)fmin(longest / 2, 64);
    for (int i = 0; i < steps; i++)
        for (int j = 0; i + j < steps; j++) {
            lm_vec3 p = lm_vec3_mix(corners[0], corners[1], (i + 1.0 / 3) / steps);
            p = lm_vec3_step(p, lm_vec3_sub(corners[2], corners[0]), (j + 1.0 / 3) / steps);
            double column, row, distance = locate(p, &column, &row);
            float *reach = reach_at(skull, (int)(column + 0.5), (int)(row + 0.5));
            *reach = LM_MAX(*reach, (float)distance);
        }
}

/* Cells by the pole are too small to be hit, and hair hangs straight past the model's end. */
static void fill_gaps(const lm_skull *skull) {
    for (int column = 0; column < COLUMNS; column++) {
        for (int row = DOME_ROWS - 1; row >= 0; row--)
            if (*reach_at(skull, column, row) < 0.7f * *reach_at(skull, column, row + 1))
                *reach_at(skull, column, row) = *reach_at(skull, column, row + 1);
        for (int row = 1; row < ROWS; row++)
            if (*reach_at(skull, column, row) == 0)
                *reach_at(skull, column, row) = *reach_at(skull, column, row - 1);
    }
}

lm_status lm_skull_find(const lm_model *model, lm_skull *skull, lm_error *err) {
    LM_TRY(place(model, skull, err));
    LM_TRY(lm_image_create(&skull->reach, COLUMNS, ROWS, 1, err));
    memset(skull->reach.pixels, 0, lm_image_values(&skull->reach) * sizeof(float));
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0; i < s->triangle_count; i++) {
            lm_vec3 corners[3];
            if (lm_skull_triangle(skull, s, i, corners) > 0)
                cover(skull, corners);
        }
    fill_gaps(skull);
    return LM_OK;
}

void lm_skull_free(lm_skull *skull) {
    lm_image_free(&skull->reach);
}

lm_vec3 lm_skull_from_model(const lm_skull *skull, const float position[3]) {
    return lm_vec3_scale(lm_vec3_sub(lm_vec3_load(position), skull->origin), 1 / skull->scale);
}

lm_vec3 lm_skull_to_model(const lm_skull *skull, lm_vec3 point) {
    return lm_vec3_step(skull->origin, point, skull->scale);
}

double lm_skull_triangle(const lm_skull *skull, const lm_surface *surface, int index,
                         lm_vec3 corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = lm_skull_from_model(skull, surface->positions[surface->triangles[index][i]]);
    return lm_vec3_length(lm_vec3_cross(lm_vec3_sub(corners[1], corners[0]),
                                        lm_vec3_sub(corners[2], corners[0]))) /
           2;
}

double lm_skull_clearance(const lm_skull *skull, lm_vec3 point, lm_vec3 *outward) {
    double column, row, distance = locate(point, &column, &row) + 1e-9;
    int x = (int)column, y = (int)row;
    double a = *reach_at(skull, x, y), b = *reach_at(skull, x + 1, y);
    double c = *reach_at(skull, x, y + 1), d = *reach_at(skull, x + 1, y + 1);
    double upper = lm_mix(a, b, column - x), lower = lm_mix(c, d, column - x);
    lm_vec3 away = lm_vec3_scale(lm_vec3_sub(point, axis_top), 1 / distance);
    /* The shoulders widen so fast that the way out of them is mostly up, and to front or back. */
    if (y >= DOME_ROWS) {
        double below_ears = lm_ease(point.y, -60, -110);
        double flare = below_ears * LM_MAX(lower - upper, 0) / ROW_HEIGHT;
        double turn = below_ears * lm_mix(b - a, d - c, row - y) * COLUMNS / (2 * LM_PI * distance);
        away = (lm_vec3){away.x - turn * away.z, flare, away.z + turn * away.x};
    }
    double slope = lm_vec3_length(away) + 1e-9;
    *outward = lm_vec3_scale(away, 1 / slope);
    return (distance - lm_mix(upper, lower, row - y)) / slope;
}
