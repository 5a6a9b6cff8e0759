#include "relight/trace/model.h"

void lm_model_free(lm_model *model) {
    for (lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        free(s->positions);
        free(s->normals);
        free(s->uvs);
        free(s->colours);
        free(s->triangles);
        lm_image_free(&s->material.texture);
        lm_image_free(&s->material.normal_map);
    }
    for (lm_hair *hair = model->hairs; hair < model->hairs + model->hair_count; hair++) {
        free(hair->points);
        free(hair->colours);
    }
    *model = (lm_model){0};
}
