/* What JPEG does to a picture, as a step of a camera. Files go through formats/picture.h.
 *
 * Only the steps that lose something are run, with libjpeg's tables. Its own round trip spends most
 * of its time on Huffman codes, which lose nothing. */
#ifndef LM_FORMATS_JPEG_H
#define LM_FORMATS_JPEG_H

#include "core/cpu.h"
#include "core/image.h"

static inline size_t lm_jpeg_scratch(lm_size size) {
    return 2 * ((size_t)size.width + 64) * (size.height + 32);
}

/* Makes RGB codes, which have slack, what they would be if saved as phones do, with colour at half
 * resolution, and read back. `scratch` holds lm_jpeg_scratch floats. */
lm_status lm_jpeg_degrade(uint8_t *codes, lm_size size, int quality, float *scratch,
                          lm_error *err) LM_CHECKED;

/* The quantiser's steps for luma and for chroma, row by row. */
typedef struct {
    float steps[2][64];
} lm_jpeg_tables;

typedef struct {
    void (*degrade)(uint8_t *, lm_size, const lm_jpeg_tables *, float *);
} lm_jpeg_kernels;
LM_DECLARE_KERNELS(lm_jpeg_kernels)

#endif
