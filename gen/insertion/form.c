/* The surface is cut into soft shells about its centroid. Of each shell it keeps the area, how far
 * that faces outwards, and the sizes of its first and second moments of direction. */
#include "gen/insertion/form.h"

#include "core/geometry.h"

enum { POINTS = 1 << 16 };
#define SHELL_WIDTH 0.3 /* in root-mean-square radii */
#define NEAR 0.008f
#define NEAR_WITH_ONE_PICTURE 0.1f

typedef struct {
    double area, facing;
    lm_vec3 first;
    lm_mat3 second;
} shell;

typedef struct {
    lm_vec3 centre;
    double radius;
    shell shells[LM_FORM_SHELLS];
} survey;

typedef struct {
    lm_vec3 corners[3], normal;
    double area;
} facet;

static facet facet_of(const lm_surface *surface, int triangle) {
    facet f;
    for (int k = 0; k < 3; k++) {
        const float *at = surface->positions[surface->triangles[triangle][k]];
        f.corners[k] = (lm_vec3){at[0], at[1], at[2]};
    }
    lm_vec3 across = lm_vec3_cross(lm_vec3_sub(f.corners[1], f.corners[0]),
                                   lm_vec3_sub(f.corners[2], f.corners[0]));
    f.area = lm_vec3_length(across) / 2;
    f.normal = lm_vec3_unit(across);
    return f;
}

/* Gives the area. */
static double find_centre(const lm_model *model, survey *all) {
    double area = 0, squares = 0;
    lm_vec3 sum = {0};
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int t = 0; t < s->triangle_count; t++) {
            facet f = facet_of(s, t);
            lm_vec3 corners = lm_vec3_add(lm_vec3_add(f.corners[0], f.corners[1]), f.corners[2]);
            area += f.area;
            sum = lm_vec3_add(sum, lm_vec3_scale(corners, f.area / 3));
            squares += f.area / 12 * lm_vec3_dot(corners, corners);
            for (int k = 0; k < 3; k++)
                squares += f.area / 12 * lm_vec3_dot(f.corners[k], f.corners[k]);
        }
    all->centre = lm_vec3_scale(sum, 1 / area);
    all->radius = sqrt(squares / area - lm_vec3_dot(all->centre, all->centre));
    return area;
}

static void add_point(survey *all, lm_vec3 point, lm_vec3 normal, double share) {
    lm_vec3 offset = lm_vec3_sub(point, all->centre);
    double distance = lm_vec3_length(offset);
    lm_vec3 way = lm_vec3_scale(offset, 1 / LM_MAX(distance, 1e-30));
    double place = fmin(distance / all->radius / SHELL_WIDTH, LM_FORM_SHELLS - 1.001);
    for (int k = (int)place; k <= (int)place + 1; k++) {
        shell *s = &all->shells[k];
        double weight = share * (1 - fabs(place - k));
        s->area += weight;
        s->facing += weight * fabs(lm_vec3_dot(way, normal));
        s->first = lm_vec3_add(s->first, lm_vec3_scale(way, weight));
        lm_mat3_add_outer(&s->second, way, weight);
    }
}

/* `share` is of the whole area. */
static void add_facet(survey *all, const facet *f, double share) {
    int count = (int)ceil(share * POINTS);
    for (int i = 0; i < count; i++) {
        double out = sqrt((i + 0.5) / count), across = fmod(0.5 + i * 0.6180339887498949, 1);
        lm_vec3 edge = lm_vec3_add(lm_vec3_scale(f->corners[1], out * (1 - across)),
                                   lm_vec3_scale(f->corners[2], out * across));
        add_point(all, lm_vec3_add(lm_vec3_scale(f->corners[0], 1 - out), edge), f->normal,
                  share / count);
    }
}

bool lm_form_measure(const lm_model *model, lm_form *form) {
    survey all = {0};
    double area = find_centre(model, &all);
    if (!(area > 0 && all.radius > 0))
        return false;
    *form = (lm_form){0};
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        for (int t = 0; t < s->triangle_count; t++) {
            facet f = facet_of(s, t);
            add_facet(&all, &f, f.area / area);
        }
        const lm_image *texture = &s->material.texture;
        if (texture->pixels && !form->picture.low)
            form->picture =
                lm_hash_bytes(texture->pixels, lm_image_values(texture) * sizeof(float));
    }
    for (int k = 0; k < LM_FORM_SHELLS; k++) {
        const shell *s = &all.shells[k];
        double uneven = 0;
        for (int i = 0; i < 9; i++)
            uneven = hypot(uneven, s->second.m[i / 3][i % 3] - (i % 4 ? 0 : s->area / 3));
        const double values[] = {s->area, s->facing, lm_vec3_length(s->first), uneven};
        for (int m = 0; m < LM_FORM_MEASURES; m++)
            form->values[k][m] = (float)values[m];
    }
    return true;
}

bool lm_forms_match(const lm_form *a, const lm_form *b) {
    bool one_picture = a->picture.low && lm_hash_equal(a->picture, b->picture);
    float near = one_picture ? NEAR_WITH_ONE_PICTURE : NEAR;
    for (int k = 0; k < LM_FORM_SHELLS; k++)
        for (int m = 0; m < LM_FORM_MEASURES; m++)
            if (fabsf(a->values[k][m] - b->values[k][m]) > near)
                return false;
    return true;
}
