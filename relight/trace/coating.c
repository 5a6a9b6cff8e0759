#include "relight/trace/coating.h"

static void coat(lm_material *material, lm_coating coating) {
    bool glossy = coating == LM_COATING_GLOSSY;
    material->specular = glossy ? 0.04f : (float)(coating == LM_COATING_MIRROR);
    material->roughness = glossy ? 0.3f : 0;
    material->softness = 0;
}

void lm_model_coat(lm_model *model, lm_coating coating) {
    for (int i = 0; i < model->surface_count; i++)
        coat(&model->surfaces[i].material, coating);
}
