#include "relight/trace/card.h"

#include <string.h>

lm_status lm_model_add_card(lm_model *model, lm_vec3 centre, lm_vec3 a, lm_vec3 b,
                            lm_material material, lm_error *err) {
    static const uint32_t triangles[2][3] = {{0, 1, 3}, {0, 3, 2}};
    lm_surface *card = &model->surfaces[model->surface_count++];
    *card = (lm_surface){4,
                         2,
                         lm_alloc(4, sizeof *card->positions),
                         lm_alloc(4, sizeof *card->normals),
                         .triangles = lm_alloc(1, sizeof triangles),
                         .material = material};
    if (!card->positions || !card->normals || !card->triangles)
        return LM_FAIL_MEMORY(err);
    memcpy(card->triangles, triangles, sizeof triangles);
    lm_vec3 normal = lm_vec3_unit(lm_vec3_cross(a, b));
    for (int i = 0; i < 4; i++) {
        lm_vec3 at = lm_vec3_add(centre, lm_vec3_add(lm_vec3_scale(a, i & 1 ? 1 : -1),
                                                     lm_vec3_scale(b, i & 2 ? 1 : -1)));
        memcpy(card->positions[i], (float[]){at.x, at.y, at.z}, sizeof *card->positions);
        memcpy(card->normals[i], (float[]){normal.x, normal.y, normal.z}, sizeof *card->normals);
    }
    return LM_OK;
}
