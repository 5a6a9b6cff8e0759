/* One camera's fields, and the steps from its linear view to them. */
#ifndef LM_GEN_PHONE_SHOT_H
#define LM_GEN_PHONE_SHOT_H

#include "gen/phone/rig.h"
#include "store/fields.h"

typedef struct {
    const lm_rig_camera *settings;
    const lm_field *image, *rotation, *intrinsics, *exposure, *present;
    char encoding[24];
} lm_shot;

/* Adds NAME/image and the rest. `shot` must stay where it is. */
lm_status lm_shot_open(lm_shot *shot, const lm_rig_camera *settings, lm_fields *fields,
                       lm_error *err) LM_CHECKED;
/* The camera's exposure for `count` RGB pixels; `scratch` is as for lm_exposure_meter. `stops` is
 * the whole sample's, and `gain` the first camera's exposure. */
float lm_shot_expose(const lm_shot *shot, const float *rgb, size_t count, float *scratch,
                     double stops, float gain, lm_random random);
/* Encodes the view and fills the fields, which are all 0 if the camera is absent. */
void lm_shot_write(const lm_shot *shot, const lm_placed_camera *placed, const float *rgb,
                   float exposure, uint8_t *sample);

#endif
