/* An ensemble of mattes, in memory. A photograph is shown in several views. A member is one
 * matter's answer to one view, mapped back onto the photograph, and the members are aggregated. */
#ifndef LM_MATTING_ENSEMBLE_H
#define LM_MATTING_ENSEMBLE_H

#include <stdbool.h>

#include "matting/ensemble_kernels.h"

#define LM_ENSEMBLE_TRIM 0.25
enum { LM_MOST_VIEW_STEPS = 16 };

typedef struct {
    int count;
    double items[LM_MOST_VIEW_STEPS];
} lm_view_steps;

/* Every scale at every rotation, and then perhaps mirrored. Views are numbered in that order. */
typedef struct {
    lm_view_steps scales, rotations; /* degrees, clockwise */
    bool mirror;
} lm_ensemble_views;

static inline int lm_ensemble_view_count(const lm_ensemble_views *views) {
    return views->scales.count * views->rotations.count * (1 + views->mirror);
}
/* Refuses, as bad usage, views out of range or too many members. */
lm_status lm_ensemble_check(const lm_ensemble_views *views, int matters, lm_error *err) LM_CHECKED;
double lm_ensemble_view_scale(const lm_ensemble_views *views, int view);

/* What a matter may be shown. Colour is linear RGB, and the other two have one channel. */
typedef enum { LM_LAYER_IMAGE, LM_LAYER_MASK, LM_LAYER_TRIMAP, LM_LAYER_PLATE, LM_LAYERS } lm_layer;

/* Start it zeroed but for `views` and `layers`, which it owns. These are of one size, and any but
 * the image may be empty. */
typedef struct {
    const lm_ensemble_views *views;
    lm_image layers[LM_LAYERS], scaled[LM_MOST_VIEW_STEPS][LM_LAYERS];
} lm_ensemble_shot;

/* Call it once, before any view is shown. It clips colour to 0..1. */
lm_status lm_ensemble_shot_scale(lm_ensemble_shot *shot, int threads, lm_error *err) LM_CHECKED;
/* Creates one view of a layer, from any thread. A rotated view grows to hold the whole photograph,
 * which is reflected into its corners. */
lm_status lm_ensemble_shot_show(const lm_ensemble_shot *shot, int view, lm_layer layer,
                                lm_image *shown, lm_error *err) LM_CHECKED;
void lm_ensemble_shot_free(lm_ensemble_shot *shot);

typedef struct {
    lm_size size;
    int channels;
    uint8_t *codes;
} lm_view_codes;

/* The same view in 8 bits: colour as sRGB, and the rest with no curve. */
lm_status lm_ensemble_shot_encode(const lm_ensemble_shot *shot, int view, lm_layer layer,
                                  lm_view_codes *shown, lm_error *err) LM_CHECKED;
static inline void lm_view_codes_free(lm_view_codes *shown) {
    free(shown->codes);
}

/* Start it zeroed but for `views` and the photograph's `size`. A member that failed stays NULL. */
typedef struct {
    const lm_ensemble_views *views;
    lm_size size;
    uint16_t *members[LM_MOST_MEMBERS];
} lm_ensemble;

/* Maps back an answer of one channel, in the view's proportions. Member m answers view m modulo
 * their number. Threads may add different members at once. An unfit answer is LM_BAD_DATA. */
lm_status lm_ensemble_add(lm_ensemble *ensemble, int member, const lm_image *answer,
                          lm_error *err) LM_CHECKED;
int lm_ensemble_count(const lm_ensemble *ensemble);
/* Creates both, from at least one member. `trim` is the share of members left out at each end: 0
 * gives the mean and 0.5 the median. `disagreement` is twice their standard deviation. */
lm_status lm_ensemble_aggregate(const lm_ensemble *ensemble, double trim, int threads,
                                lm_image *alpha, lm_image *disagreement, lm_error *err) LM_CHECKED;
void lm_ensemble_free(lm_ensemble *ensemble);

#endif
