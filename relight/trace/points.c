#include "relight/trace/points.h"

#include "core/colour.h"

/* GGX's width. Any narrower, and single precision would lose the lobe. */
static double lobe_width(const lm_point *point) {
    return LM_MAX(point->roughness * point->roughness, 0.004f);
}

/* About what the specular lobe reflects in all, which the diffuse base does not get. */
static double specular_share(const lm_point *point) {
    double away = 1 - LM_CLAMP(lm_vec3_dot(point->normal, point->view), 0, 1);
    double grazing =
        LM_MIN(50 * point->specular, 1) * (1 - point->roughness) * (1 - point->roughness);
    return point->specular +
           LM_MAX(grazing - point->specular, 0) * away * away * away * away * away;
}

void lm_points_set(lm_points *points, int lane, const lm_point *point) {
    lm_batch3_set(points->position, lane, point->position);
    lm_batch3_set(points->view, lane, point->view);
    lm_batch3_set(points->normal, lane, point->normal);
    lm_batch3_set(points->smooth, lane, point->smooth);
    points->sheen[lane] = point->strand ? 0 : (float)specular_share(point);
    float kept = 1 - points->sheen[lane];
    for (int c = 0; c < 3; c++)
        points->diffuse[c][lane] = point->colour[c] * kept;
    points->specular[lane] = point->specular;
    points->alpha_squared[lane] = (float)(lobe_width(point) * lobe_width(point));
    points->wrap[lane] = LM_WRAP * point->softness;
    points->strand[lane] = point->strand;
}

lm_point lm_points_get(const lm_points *points, int lane) {
    float kept = LM_MAX(1 - points->sheen[lane], 1e-6f);
    return (lm_point){lm_batch3_get(points->position, lane),
                      lm_batch3_get(points->view, lane),
                      lm_batch3_get(points->normal, lane),
                      lm_batch3_get(points->smooth, lane),
                      {points->diffuse[0][lane] / kept, points->diffuse[1][lane] / kept,
                       points->diffuse[2][lane] / kept},
                      .specular = points->specular[lane],
                      .softness = points->wrap[lane] / LM_WRAP,
                      .strand = points->strand[lane] > 0};
}

void lm_frame_around(lm_vec3 axis, lm_vec3 *first, lm_vec3 *second) {
    lm_vec3 other = fabs(axis.x) < 0.6 ? (lm_vec3){1, 0, 0} : (lm_vec3){0, 1, 0};
    *first = lm_vec3_unit(lm_vec3_cross(other, axis));
    *second = lm_vec3_cross(axis, *first);
}

static lm_vec3 around(lm_vec3 axis, double cosine, double turns) {
    lm_vec3 first, second;
    lm_frame_around(axis, &first, &second);
    double sine = sqrt(LM_MAX(1 - cosine * cosine, 0));
    float angle = (float)(2 * LM_PI * turns);
    lm_vec3 across =
        lm_vec3_add(lm_vec3_scale(first, cosf(angle)), lm_vec3_scale(second, sinf(angle)));
    return lm_vec3_add(lm_vec3_scale(axis, cosine), lm_vec3_scale(across, sine));
}

lm_vec3 lm_draw_cosine(lm_vec3 normal, const double drawn[2]) {
    return around(normal, sqrt(1 - drawn[0]), drawn[1]);
}

/* How often the specular lobe is drawn. */
static double specular_odds(const lm_point *point) {
    double share = specular_share(point);
    return share > 0 ? share / (share + (1 - share) * lm_luminance(point->colour)) : 0;
}

lm_vec3 lm_point_draw(const lm_point *point, const double drawn[2]) {
    if (point->strand)
        return around(point->normal, 1 - 2 * drawn[0], drawn[1]);
    double odds = specular_odds(point);
    if (drawn[0] >= odds)
        return lm_draw_cosine(point->normal, (double[]){(drawn[0] - odds) / (1 - odds), drawn[1]});
    double u = drawn[0] / odds, width = lobe_width(point);
    lm_vec3 half = around(point->normal, sqrt((1 - u) / (1 + (width * width - 1) * u)), drawn[1]);
    return lm_vec3_sub(lm_vec3_scale(half, 2 * lm_vec3_dot(half, point->view)), point->view);
}

double lm_point_density(const lm_point *point, lm_vec3 direction) {
    if (point->strand)
        return 1 / (4 * LM_PI);
    double odds = specular_odds(point), width = lobe_width(point);
    double diffuse = LM_MAX(lm_vec3_dot(point->normal, direction), 0) / LM_PI;
    lm_vec3 sum = lm_vec3_add(direction, point->view);
    double length = LM_MAX(lm_vec3_length(sum), 1e-9);
    double cosine = fabs(lm_vec3_dot(sum, point->normal)) / length;
    double spread = LM_MAX(1 - cosine * cosine, 0) + cosine * cosine * width * width;
    double specular = width * width / (LM_PI * spread * spread) * cosine / (2 * length);
    return diffuse + odds * (specular - diffuse);
}
