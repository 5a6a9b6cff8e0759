#include "relight/scene/showcase.h"

#include "relight/trace/card.h"

static lm_status open_ground(float albedo, lm_showcase *showcase, lm_error *err) {
    LM_TRY(lm_model_add_card(&showcase->ground, (lm_vec3){0}, (lm_vec3){2, 0, 0},
                             (lm_vec3){0, 0, -2}, (lm_material){{albedo, albedo, albedo}}, err));
    return lm_scene_create(&showcase->ground, &showcase->ground_scene, err);
}

lm_status lm_showcase_open(const lm_showcase_options *options, lm_showcase *showcase,
                           lm_error *err) {
    LM_TRY(lm_object_load(options->object ? options->object : LM_USUAL_OBJECT,
                          &(lm_object_options){.up = options->up, .size = 1}, &showcase->object,
                          err));
    lm_model_coat(&showcase->object, options->material);
    LM_TRY(lm_scene_create(&showcase->object, &showcase->object_scene, err));
    return options->ground > 0 ? open_ground((float)options->ground, showcase, err) : LM_OK;
}

void lm_showcase_free(lm_showcase *showcase) {
    lm_scene_free(&showcase->object_scene);
    lm_scene_free(&showcase->ground_scene);
    lm_model_free(&showcase->object);
    lm_model_free(&showcase->ground);
}

lm_tracing lm_showcase_tracing(const lm_showcase *showcase, lm_size size) {
    const float *high = showcase->object_scene.bounds.high;
    lm_mat3 rotation = lm_mat3_pose(0, -25 * LM_DEGREE, 0);
    double diagonal = lm_vec3_length((lm_vec3){2 * high[0], high[1], 2 * high[2]});
    lm_vec3 back = lm_mat3_apply(&rotation, (lm_vec3){0, 0, 1.5 * diagonal});
    return (lm_tracing){&showcase->object_scene,
                        showcase->ground.surface_count ? &showcase->ground_scene : NULL,
                        .viewpoint = {lm_camera_pinhole(size, 40 * LM_DEGREE, LM_SHORT_SIDE),
                                      rotation, lm_vec3_add((lm_vec3){0, high[1] / 2, 0}, back)}};
}
