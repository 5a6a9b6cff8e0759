/* One picture of a relit subject in a scene, with the labels of its camera and light. A relighting
 * pair is two takes. */
#ifndef LM_GEN_PORTRAIT_TAKE_H
#define LM_GEN_PORTRAIT_TAKE_H

#include "gen/phone/augment.h"
#include "gen/portrait/background.h"
#include "gen/portrait/scene.h"
#include "relight/composite.h"

typedef struct {
    lm_framing_settings camera;
    lm_label_settings map;
    lm_exposure_rule exposure;
    lm_distribution noise;
    lm_sensor_settings sensor;
    enum { LM_BLEND_LINEAR, LM_BLEND_ENCODED } blend;
} lm_take_settings;

typedef struct {
    const lm_take_settings *settings;
    lm_labels labels;
    const lm_field *image, *foreground, *background, *hdr, *rotation, *left_out, *noise;
    bool real; /* its sensor is on, and has fields */
    lm_sensor_fields sensor;
} lm_take;

/* What the takes of one sample share. */
typedef struct {
    const lm_sitter *sitter;
    lm_augmentation augmentation;
    lm_framing framing;
    lm_sensor sensor;
    const lm_relit *relit;
    uint16_t *alpha; /* is written, with its slack */
    uint8_t *sample;
} lm_sitting;

/* What differs between them. */
typedef struct {
    const lm_portrait_scene *scene;
    lm_stance stance;
    int relit_index;
    lm_random random;
} lm_lit;

/* One thread's. Start it zeroed. */
typedef struct {
    lm_background background;
    lm_zoom subject;
    float *metered, *meter_scratch;
    /* For the sensor: the linear picture, whole planes of both layers, and its own. */
    float *light, *layers, *work;
} lm_take_scratch;

lm_status lm_take_open(lm_take *take, const lm_take_settings *settings, lm_fields *fields,
                       lm_error *err) LM_CHECKED;
lm_status lm_take_write(const lm_take *take, const lm_sitting *sitting, const lm_lit *lit,
                        lm_take_scratch *scratch, lm_error *err) LM_CHECKED;
/* Points `row` at row `y` of `alpha` and of the sample's pictures, and writes them. */
void lm_take_composite(const lm_take *take, lm_composite_row *row, int y, uint16_t *alpha,
                       uint8_t *sample);
/* Makes room for the sensor, if it is on. lm_take_write does so itself. */
lm_status lm_take_reserve(const lm_take *take, lm_take_scratch *scratch, lm_error *err) LM_CHECKED;
void lm_take_scratch_free(lm_take_scratch *scratch);

/* Camera to panorama, for the picture as it is stored. */
static inline lm_mat3 lm_take_rotation(const lm_sitting *sitting, const lm_lit *lit) {
    return lm_mat3_multiply(lit->stance.camera, lm_mat3_mirror(sitting->augmentation.mirrored));
}

#endif
