/* A camera's frame, read a span at a time in linear Rec. 709, from any number of threads. An
 * uncompressed 16-bit TIFF is read where it lies, since making floats of it all costs more than
 * most work on them. Any other picture is decoded whole. Alpha is ignored. */
#ifndef LM_FORMATS_FRAME_H
#define LM_FORMATS_FRAME_H

#include "core/cpu.h"
#include "formats/tiff.h"

typedef struct {
    const char *name; /* for errors; borrowed */
    lm_size size;
    lm_curve curve;
    bool clips; /* it has integer codes, which stop at 1 */
    lm_image image;
    lm_bytes mapping;
    lm_tiff_rows tiff;
} lm_frame;

/* A frame must be freed even if this fails. */
lm_status lm_frame_open(const char *path, lm_transfer transfer, int threads, lm_frame *frame,
                        lm_error *err) LM_CHECKED;
void lm_frame_free(lm_frame *frame);
/* Borrows the image, and is not to be freed. */
lm_frame lm_frame_of(const lm_image *image, const char *name);

/* Refuses frames of different sizes. Any but the first may be NULL. */
lm_status lm_frames_match(const lm_frame *const *frames, int count, lm_error *err) LM_CHECKED;
/* Adds a weighted sum of red, green and blue to each of `count` values. Grey stands for all three.
 * The span lies inside the frame. */
void lm_frame_add(const lm_frame *frame, int x, int y, int count, lm_vec3 weights, float *sums);

/* The weights that pick one channel. */
static inline lm_vec3 lm_frame_channel(int channel) {
    return (lm_vec3){channel == 0, channel == 1, channel == 2};
}

typedef struct {
    /* lm_frame_add for the first of `count` pixels of RGB codes, and gives how many it did. */
    int (*add_rgb)(const uint16_t *codes, int count, lm_curve curve, const float weights[3],
                   float *sums);
} lm_frame_kernels;
LM_DECLARE_KERNELS(lm_frame_kernels)

#endif
