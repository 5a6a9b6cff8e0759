/* The sensor's loops over pixels. */
#ifndef LM_GEN_PHONE_SENSOR_KERNELS_H
#define LM_GEN_PHONE_SENSOR_KERNELS_H

#include "core/cpu.h"
#include "gen/phone/sensor.h"

/* A tile's sides are multiples of this, except at the image's edges. */
enum { LM_STREAK_TILE = 16 };

/* Each value of a tile becomes a weighted sum of those at `offsets` from it. Up to three rows below
 * the tile, and a vector beyond it, are read. */
typedef struct {
    int count;
    int offsets[4 * LM_LONGEST_STREAK];
    float weights[4 * LM_LONGEST_STREAK];
} lm_streak;

typedef struct {
    const float *from;
    float *to;
    ptrdiff_t from_stride, to_stride;
    int length, rows;
} lm_streak_tile;

typedef struct {
    void (*smear)(const lm_streak *, lm_streak_tile);
    /* Vignetting to tone curve. `corner` is the farthest one's distance, in focal lengths. */
    void (*develop)(const lm_sensor *, const lm_sensor_picture *, float corner, float *scratch);
} lm_sensor_kernels;
LM_DECLARE_KERNELS(lm_sensor_kernels)

#endif
