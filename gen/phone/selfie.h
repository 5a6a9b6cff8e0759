/* The user in the front camera: a light-stage subject, lit by the panorama in that camera's frame,
 * who hides a part of it. Subjects are relit in batches: begin a run; then for each batch pose its
 * samples, relight them, and show each. */
#ifndef LM_GEN_PHONE_SELFIE_H
#define LM_GEN_PHONE_SELFIE_H

#include "gen/phone/augment.h"
#include "gen/phone/shot.h"
#include "gen/phone/stitch.h"
#include "gen/portrait/relit.h"
#include "gen/recipe.h"

typedef struct {
    lm_framing_settings framing; /* its zoom and shifts */
    int run;
} lm_selfie_settings;

extern const lm_option lm_selfie_options[];

/* Start it zeroed, and fill `cast` once the subjects are known. */
typedef struct {
    lm_selfie_settings settings;
    int camera; /* its index in the rig */
    const lm_field *alpha, *subject, *view, *rotation, *left_out;
    lm_cast cast;
} lm_selfie;

lm_status lm_selfie_open(lm_selfie *selfie, const lm_selfie_settings *settings, const lm_rig *rig,
                         lm_fields *fields, lm_error *err) LM_CHECKED;

typedef struct {
    lm_framing framing;
    lm_mat3 rotation; /* the capture's camera to the map frame */
    float left_out;
} lm_selfie_stance;

/* One thread's. Start it zeroed. */
typedef struct {
    const lm_selfie *selfie;
    const lm_turntable *light;
    const lm_sitter *sitter;
    int batch; /* the most samples that may be posed at once */
    lm_selfie_stance stances[LM_RELIGHT_BATCH];
    lm_relit relit;
    lm_zoom zoom;
    float *map, *alpha, *weights;
    size_t weight_capacity;
} lm_selfie_session;

/* Chooses the run's subject. `light` is from lm_sitter_light. */
lm_status lm_selfie_begin(lm_selfie_session *session, const lm_selfie *selfie,
                          const lm_turntable *light, const lm_run *run, lm_error *err) LM_CHECKED;
void lm_selfie_pose(lm_selfie_session *session, int slot, const lm_placement *placement,
                    const lm_augmentation *augmentation, lm_random random);
lm_status lm_selfie_relight(lm_selfie_session *session, int count, lm_error *err) LM_CHECKED;
/* Lays the subject over the front camera's linear view, and fills the fields. */
lm_status lm_selfie_show(lm_selfie_session *session, int slot, const lm_snap *snap, uint8_t *sample,
                         lm_error *err) LM_CHECKED;
void lm_selfie_session_free(lm_selfie_session *session);

/* Takes back the texels that the subject would colour. Call it right after the front camera is
 * stitched, so that a later one may fill them. */
void lm_selfie_hide(const lm_selfie *selfie, const lm_canvas *canvas,
                    const lm_placed_camera *placed, const uint8_t *sample);

#endif
