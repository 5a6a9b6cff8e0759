/* All that `matte trimap` does between reading and writing. */
#ifndef LM_MATTING_TRIMAP_MATTE_H
#define LM_MATTING_TRIMAP_MATTE_H

#include "core/cpu.h"
#include "matting/closed_form.h"

typedef struct {
    const lm_image *image; /* linear, grey or RGB; values that are not finite count as 0 */
    /* One of these: a trimap of the image's size, or a one-channel mask of 0 to 1 and any size. */
    const lm_image *trimap, *mask;
    double band; /* of a mask, in the image's pixels; 0 for lm_trimap_band */
    bool linear; /* subject and background were blended in linear light, not as sRGB values */
    lm_closed_form_settings settings;
} lm_trimap_job;

/* Start it zeroed, and free it even after a failure. */
typedef struct {
    lm_image alpha;
    lm_image subject; /* if asked for: linear RGBA, straight, and black where alpha is 0 */
    lm_image trimap;  /* that was made from a mask */
    double band;      /* likewise */
    lm_closed_form_report report;
} lm_trimap_matte;

lm_status lm_matte_trimap(const lm_trimap_job *job, bool with_subject, lm_trimap_matte *matte,
                          lm_error *err) LM_CHECKED;
void lm_trimap_matte_free(lm_trimap_matte *matte);

/* The sRGB curve, carried on below 0 and above 1 so that no colour is lost. Arrays have slack. */
typedef struct {
    /* Of `scale` x each value; with `linear`, only that. What is not finite becomes 0. */
    void (*encode)(const float *in, size_t count, float scale, bool linear, float *out);
    void (*decode)(float *values, size_t count);
} lm_blend_kernels;
LM_DECLARE_KERNELS(lm_blend_kernels)

#endif
