#include "relight/trace/model.h"

#include "core/geometry.h"

void lm_model_free(lm_model *model) {
    for (int i = 0; i < model->surface_count; i++)
        lm_surface_free(&model->surfaces[i]);
    for (lm_hair *hair = model->hairs; hair < model->hairs + model->hair_count; hair++) {
        free(hair->points);
        free(hair->colours);
    }
    *model = (lm_model){0};
}

static void add(lm_hash *hash, const void *items, size_t count, size_t size) {
    *hash = lm_hash_join(*hash, lm_hash_bytes(items, items ? count * size : 0));
}

lm_hash lm_model_hash(const lm_model *model) {
    lm_hash hash = {0};
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        const lm_material *m = &s->material;
        add(&hash, s->positions, s->vertex_count, sizeof *s->positions);
        add(&hash, s->normals, s->vertex_count, sizeof *s->normals);
        add(&hash, s->uvs, s->vertex_count, sizeof *s->uvs);
        add(&hash, s->colours, s->vertex_count, sizeof *s->colours);
        add(&hash, s->triangles, s->triangle_count, sizeof *s->triangles);
        add(&hash, m->colour, 3, sizeof(float));
        add(&hash, (float[]){m->specular, m->roughness, m->softness}, 3, sizeof(float));
        add(&hash, m->texture.pixels, lm_image_values(&m->texture), sizeof(float));
        add(&hash, m->normal_map.pixels, lm_image_values(&m->normal_map), sizeof(float));
    }
    for (const lm_hair *hair = model->hairs; hair < model->hairs + model->hair_count; hair++) {
        add(&hash, hair->points, hair->strand_count, hair->points_each * sizeof *hair->points);
        add(&hash, hair->colours, hair->strand_count, sizeof *hair->colours);
    }
    return hash;
}

static void widen(lm_box *box, const float point[3]) {
    for (int k = 0; k < 3; k++) {
        box->low[k] = LM_MIN(box->low[k], point[k]);
        box->high[k] = LM_MAX(box->high[k], point[k]);
    }
}

lm_box lm_model_hair_bounds(const lm_model *model) {
    lm_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const lm_hair *hair = model->hairs; hair < model->hairs + model->hair_count; hair++)
        for (size_t i = 0; i < (size_t)hair->strand_count * hair->points_each; i++)
            widen(&box, hair->points[i]);
    return box;
}

lm_box lm_model_bounds(const lm_model *model) {
    lm_box box = lm_model_hair_bounds(model);
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0; i < s->vertex_count; i++)
            widen(&box, s->positions[i]);
    return box;
}

float lm_box_extent(const lm_box *box) {
    float longest = -1;
    for (int k = 0; k < 3; k++)
        longest = LM_MAX(longest, box->high[k] - box->low[k]);
    return longest;
}
