/* Crops of video frames. Codes are averaged as they are stored, with a tent as wide as two new
 * pixels, and only then become RGB. What lies outside the frame is black. */
#ifndef LM_GEN_PAIRED_CROP_H
#define LM_GEN_PAIRED_CROP_H

#include "core/zoom.h"
#include "formats/planes.h"
#include "gen/paired/settings.h"

/* One window of a frame; it borrows `codes`, which have slack. */
typedef struct {
    lm_planes planes;
    lm_window window;
    const uint8_t *codes;
} lm_frame_part;

/* Widens `window`, which may start zeroed, to all that a crop to `size` of this box reads. */
void lm_crop_widen(lm_window *window, lm_crop_box box, lm_size size, lm_size frame);

/* A window of an RGB picture as full-range YUV, with chroma between the columns. */
void lm_crop_to_yuv(const uint8_t *rgb, lm_size size, lm_window window, const lm_planes *layout,
                    uint8_t *planes);

/* One thread's memory. Start it zeroed. */
typedef struct {
    lm_zoom zooms[3];
} lm_cropper;

void lm_cropper_free(lm_cropper *cropper);
/* Fills a red, a green and a blue plane, one after another and followed by slack. */
lm_status lm_crop_colour(lm_cropper *cropper, const lm_frame_part *from, lm_crop_box box,
                         lm_size size, uint8_t *rgb, lm_error *err) LM_CHECKED;
/* Fills one plane, from alpha if there is any and else from brightness. */
lm_status lm_crop_matte(lm_cropper *cropper, const lm_frame_part *from, lm_crop_box box,
                        lm_size size, uint8_t *alpha, lm_error *err) LM_CHECKED;

typedef struct {
    /* The codes of a weighted sum of three rows. It may fill the slack of `out`. */
    void (*mix)(const float *const rows[3], const float weights[3], int count, uint8_t *out);
    /* Three planes as pixels, which are black where `alpha` is 0. That may be NULL. */
    void (*interleave)(const uint8_t *planes, const uint8_t *alpha, size_t area, uint8_t *pixels);
    /* By how much the three planes differ at most from a plate's, times gains in 128ths. */
    void (*differ)(const uint8_t *planes, const uint8_t *plate, const int gains[3], size_t area,
                   uint8_t *difference);
    /* The least or the most of each value's 3x3 neighbours, in place. `work` is as large. */
    void (*spread)(uint8_t *values, lm_size size, bool most, uint8_t *work);
} lm_crop_codes_kernels;
LM_DECLARE_KERNELS(lm_crop_codes_kernels)

#endif
