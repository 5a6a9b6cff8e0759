/* One camera's fields, and the steps from its linear view to them. */
#ifndef LM_GEN_PHONE_SHOT_H
#define LM_GEN_PHONE_SHOT_H

#include "gen/phone/rig.h"
#include "store/fields.h"

typedef struct {
    const lm_rig_camera *settings;
    const lm_field *image, *rotation, *intrinsics, *exposure, *present;
    bool real; /* its sensor is on, and has fields */
    lm_sensor_fields sensor;
    char encoding[24];
} lm_shot;

/* Adds NAME/image and the rest. `shot` must stay where it is. */
lm_status lm_shot_open(lm_shot *shot, const lm_rig_camera *settings, lm_fields *fields,
                       lm_error *err) LM_CHECKED;
/* The camera's exposure for `count` RGB pixels; `scratch` is as for lm_exposure_meter. `stops` is
 * the whole sample's, and `gain` the first camera's exposure. */
float lm_shot_expose(const lm_shot *shot, const float *rgb, size_t count, float *scratch,
                     double stops, float gain, lm_random random);

/* One picture as it is taken. */
typedef struct {
    const lm_placed_camera *placed;
    lm_sensor sensor;
    float *rgb;     /* the linear view, with slack; motion blur changes it */
    float *scratch; /* lm_sensor_scratch floats, which are enough for lm_shot_expose too */
    float exposure;
} lm_snap;

/* The streams are as in lm_sensor_chance. */
lm_sensor lm_shot_sensor(const lm_shot *shot, const lm_placed_camera *placed, lm_random lasting,
                         lm_random moment);
/* Passes the view through the sensor and fills the fields, which are all 0 if the camera is absent.
 */
lm_status lm_shot_write(const lm_shot *shot, lm_snap *snap, uint8_t *sample,
                        lm_error *err) LM_CHECKED;
/* The camera where the phone believes it to be, which is where to stitch its picture. */
lm_placed_camera lm_snap_reported(const lm_snap *snap);

#endif
