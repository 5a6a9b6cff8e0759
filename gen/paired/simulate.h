/* A model face that moves and talks under a panorama, filmed by a head-worn fisheye and a frontal
 * camera. They have their own rates and start apart, and a flash joins them. Every frame is a pure
 * function of its time, so frames can be made in any order. docs/egocentric.md has the details. */
#ifndef LM_GEN_PAIRED_SIMULATE_H
#define LM_GEN_PAIRED_SIMULATE_H

#include <jansson.h>

#include "core/options.h"
#include "core/progress.h"
#include "gen/paired/footage.h"
#include "relight/face/model.h"

/* Wider panoramas show no more in frames of the usual sizes. */
enum { LM_SIMULATION_PANORAMA_WIDTH = 2048 };

typedef struct {
    int frames; /* of the frontal camera */
    struct lm_simulated_camera {
        lm_size size;
        double rate, fov;
    } ego, front;
    lm_distribution offset;
    double flash, flicker, motion, noise, jitter;
    enum { LM_SIMULATE_MATTE, LM_SIMULATE_PLATE } cutout;
    int supersample;
} lm_simulation_settings;

extern const lm_option lm_simulation_options[];

/* What decides a recording. */
typedef struct {
    const lm_simulation_settings *settings;
    const lm_face_model *model; /* has landmarks and the expression jawOpen */
    const lm_image *panorama;
    uint64_t seed, person; /* together they choose the face, what it does, and which way it looks */
} lm_simulation_plan;

/* Refuses what lm_simulate would, and is quick. It needs no panorama. */
lm_status lm_simulation_check(const lm_simulation_plan *plan, lm_error *err) LM_CHECKED;
/* `footage` borrows only the model. Free it even if this fails. */
lm_status lm_simulate(const lm_simulation_plan *plan, lm_footage *footage,
                      lm_error *err) LM_CHECKED;
/* Of simulated footage: its offset, cameras, and each frontal frame's pose and expression. NULL if
 * memory ran out. */
json_t *lm_simulation_truth(const lm_footage *footage);

typedef enum { LM_SAVE_PNG, LM_SAVE_JPEG, LM_SAVE_MP4 } lm_recording_format;
#define LM_RECORDING_FORMATS "png|jpg|mp4"

/* Writes simulated footage as a new folder that the paired recipe reads, with truth.json. The
 * folder appears whole or not at all. */
lm_status lm_simulation_save(const lm_footage *footage, const char *folder,
                             lm_recording_format format, int threads, const lm_progress *progress,
                             lm_error *err) LM_CHECKED;

#endif
