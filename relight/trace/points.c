#include "relight/trace/points.h"

#include "relight/trace/lobe.h"

void lm_points_varnish(lm_points *points, int lane, float specular, float roughness) {
    float cosine = 0;
    for (int k = 0; k < 3; k++)
        cosine += points->normal[k][lane] * points->view[k][lane];
    points->sheen[lane] =
        points->strand[lane] > 0 || specular == 0 ? 0 : lm_lobe_albedo(specular, roughness, cosine);
    for (int c = 0; c < 3; c++)
        points->diffuse[c][lane] *= 1 - points->sheen[lane];
    points->specular[lane] = specular;
    points->alpha_squared[lane] = lm_lobe_width(roughness) * lm_lobe_width(roughness);
}

void lm_points_set(lm_points *points, int lane, const lm_point *point) {
    lm_batch3_set(points->position, lane, point->position);
    lm_batch3_set(points->view, lane, point->view);
    lm_batch3_set(points->normal, lane, point->normal);
    lm_batch3_set(points->smooth, lane, point->smooth);
    for (int c = 0; c < 3; c++)
        points->diffuse[c][lane] = point->colour[c];
    points->wrap[lane] = LM_WRAP * point->softness;
    points->strand[lane] = point->strand;
    lm_points_varnish(points, lane, point->specular, point->roughness);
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

lm_vec3 lm_draw_cosine(lm_vec3 normal, const double drawn[2]) {
    lm_vec3 first, second;
    lm_frame_around(normal, &first, &second);
    double cosine = sqrt(1 - drawn[0]), sine = sqrt(LM_MAX(1 - cosine * cosine, 0));
    float angle = (float)(2 * LM_PI * drawn[1]);
    lm_vec3 across =
        lm_vec3_add(lm_vec3_scale(first, cosf(angle)), lm_vec3_scale(second, sinf(angle)));
    return lm_vec3_add(lm_vec3_scale(normal, cosine), lm_vec3_scale(across, sine));
}
