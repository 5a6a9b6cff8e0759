/* Images in memory: interleaved floats, top row first, no padding between rows. Colour is linear
 * Rec. 709. An image owns its pixels, which come from lm_alloc; a zeroed lm_image is empty and may
 * be freed. */
#ifndef LM_CORE_IMAGE_H
#define LM_CORE_IMAGE_H

#include <stdint.h>

#include "core/memory.h"

/* Room for a 32768x16384 panorama. */
#define LM_IMAGE_MAX_SIDE 65536
#define LM_IMAGE_MAX_PIXELS (INT64_C(1) << 29)

typedef struct {
    int width, height;
} lm_size;

typedef struct {
    int width, height, channels;
    float *pixels;
} lm_image;

/* Refuses an empty size or one beyond the limits. */
lm_status lm_image_check_size(int64_t width, int64_t height, lm_error *err) LM_CHECKED;
/* The pixels are not cleared. */
lm_status lm_image_create(lm_image *image, int64_t width, int64_t height, int channels,
                          lm_error *err) LM_CHECKED;
lm_status lm_image_copy(const lm_image *image, lm_image *copy, lm_error *err) LM_CHECKED;
void lm_image_free(lm_image *image);

/* Hands the pixels over, leaving `image` empty. */
static inline lm_image lm_image_take(lm_image *image) {
    lm_image taken = *image;
    *image = (lm_image){0};
    return taken;
}
static inline size_t lm_image_area(const lm_image *image) {
    return (size_t)image->width * (size_t)image->height;
}
static inline size_t lm_image_values(const lm_image *image) {
    return lm_image_area(image) * (size_t)image->channels;
}
static inline float *lm_image_row(const lm_image *image, int y) {
    return image->pixels + (size_t)y * (size_t)image->width * (size_t)image->channels;
}
static inline float *lm_image_at(const lm_image *image, int x, int y) {
    return lm_image_row(image, y) + (size_t)x * (size_t)image->channels;
}

#endif
