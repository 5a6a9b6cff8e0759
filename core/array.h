/* A caller's image, read where it lies: any strides, three sizes of float, and no slack. */
#ifndef LM_CORE_ARRAY_H
#define LM_CORE_ARRAY_H

#include <stdbool.h>

#include "core/image.h"
#include "core/rows.h"

typedef enum { LM_SINGLES, LM_DOUBLES, LM_HALVES } lm_precision;

/* It borrows its values, which lie in one block of memory. */
typedef struct {
    const char *values;
    int width, height, channels; /* up to four */
    lm_precision precision;
    ptrdiff_t down, across, channel; /* bytes to the next row, pixel and channel */
    bool light;                      /* a negative value is read as 0 */
} lm_array;

static inline ptrdiff_t lm_precision_size(lm_precision precision) {
    return precision == LM_SINGLES ? 4 : precision == LM_DOUBLES ? 8 : 2;
}

static inline lm_array lm_array_of(const lm_image *image) {
    ptrdiff_t size = sizeof(float), pixel = size * image->channels;
    return (lm_array){
        (const char *)image->pixels, image->width, image->height, image->channels, LM_SINGLES,
        pixel * image->width,        pixel,        size};
}

/* A part of an array. */
static inline lm_array lm_array_window(lm_array array, int left, int top, lm_size size) {
    array.values += top * array.down + left * array.across;
    array.width = size.width;
    array.height = size.height;
    return array;
}

lm_status lm_array_copy(const lm_array *array, lm_image *copy, lm_error *err) LM_CHECKED;

typedef struct {
    /* The weighted sum of the rows that `taps` names, as one row of an lm_image. */
    void (*blend)(const lm_array *array, lm_taps taps, float *out);
    /* Adds rows `top` to `end` - 1, times a weight for each channel, to such rows. */
    void (*add)(const lm_array *array, int top, int end, const float *weights, float *sum);
    /* The sum of some values that have slack, and the highest. */
    double (*survey)(const float *values, int count, float *peak);
} lm_array_kernels;
LM_DECLARE_KERNELS(lm_array_kernels)

static inline void lm_array_row(const lm_array *array, int y, float *out) {
    lm_array_kernels_get()->blend(array, (lm_taps){y, 1, (const float[]){1}}, out);
}

#endif
