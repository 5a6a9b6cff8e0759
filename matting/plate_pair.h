/* What the steps of a plate matte share: an image and its plate, in pixels and in cells. A cell is
 * a square of pixels, of which a few hundred span the frame, so the steps that work on cells see
 * the same thing at any resolution. Colours are RGB, finite, not negative, and about 0 to 1. */
#ifndef LM_MATTING_PLATE_PAIR_H
#define LM_MATTING_PLATE_PAIR_H

#include "core/image.h"
#include "core/vector.h"

/* Of the value at which a frame clips: noise and compression bring some that clipped this low. */
#define LM_PLATE_NEAR_TOP 0.97f

/* The variance of image less plate, in a channel where both have some value. */
typedef struct {
    float constant, linear, square;
} lm_plate_noise;

typedef struct {
    lm_image image, plate;
    lm_plate_noise noise;
} lm_plate_level;

typedef struct {
    lm_plate_level pixels, cells;
    int cell, threads;
    /* Where the image clips, and above which the plate had clipped; very high if they do not. */
    float image_top;
    lm_v4 plate_top;
    int left, top, right, bottom; /* the first and last pixels that the moved plate covers */
} lm_plate_pair;

/* Whether the plate shows what is behind a square of pixels. */
LM_INLINE bool lm_plate_covers(const lm_plate_pair *pair, int x, int y, int side) {
    return x >= pair->left && y >= pair->top &&
           LM_MIN(x + side, pair->pixels.image.width) - 1 <= pair->right &&
           LM_MIN(y + side, pair->pixels.image.height) - 1 <= pair->bottom;
}
/* The channels in which image over plate means nothing. */
LM_INLINE lm_vi lm_plate_clipped(const lm_plate_pair *pair, lm_v4 seen, lm_v4 bare) {
    return (bare >= pair->plate_top) | (seen >= LM_PLATE_NEAR_TOP * pair->image_top);
}
/* What the image shows of a background that keeps `shade` of its light. Where the plate had
 * clipped, that may be anything brighter, and so is taken to be what was `seen`. */
LM_INLINE lm_v4 lm_plate_behind(const lm_plate_pair *pair, lm_v4 seen, lm_v4 bare, lm_v4 shade) {
    const lm_v4 shaded = bare * shade;
    return lm_vf_min(lm_vf_select(bare >= pair->plate_top, lm_vf_max(shaded, seen), shaded),
                     lm_vf_all(pair->image_top));
}

/* Colours have 0 in their fourth lane. */
LM_INLINE lm_v4 lm_plate_colour(const lm_image *image, size_t pixel) {
    return (lm_v4)((lm_vi)lm_v4_load(image->pixels + 3 * pixel) & (lm_vi){-1, -1, -1, 0});
}
LM_INLINE void lm_plate_store(const lm_image *image, size_t pixel, lm_v4 colour) {
    memcpy(image->pixels + 3 * pixel, &colour, sizeof(float[3]));
}
LM_INLINE float lm_plate_sum(lm_v4 colour) {
    return colour[0] + colour[1] + colour[2];
}
/* Never 0, since rounding to codes leaves errors that do not show as noise. */
LM_INLINE lm_v4 lm_plate_variance(lm_plate_noise noise, lm_v4 value) {
    return (noise.constant + 2e-8f) + value * ((noise.linear + 2e-6f) + value * noise.square);
}
/* The squared change in colour from one pixel to the next. */
LM_INLINE lm_v4 lm_plate_slope(const lm_image *image, int x, int y) {
    const size_t at = (size_t)y * image->width + x, row = image->width;
    const lm_v4 across =
        lm_plate_colour(image, at + (x + 1 < image->width)) - lm_plate_colour(image, at - (x > 0));
    const lm_v4 down = lm_plate_colour(image, at + (y + 1 < image->height) * row) -
                       lm_plate_colour(image, at - (y > 0) * row);
    return (across * across + down * down) * 0.25f;
}

#endif
