/* The first half of drawing: which pixels each triangle covers. They are found first and filled
 * afterwards, so that finding needs no branch on what it finds. */
#ifndef LM_RELIGHT_FACE_RASTER_BLOCKS_H
#define LM_RELIGHT_FACE_RASTER_BLOCKS_H

#include "core/cpu.h"
#include "relight/face/raster.h"

enum { LM_RASTER_BLOCKS = 256 };

/* Squares of 4x4 pixels, each with a bit for every pixel that its triangle covers, row by row. */
typedef struct {
    int count;
    int32_t triangle[LM_RASTER_BLOCKS], left[LM_RASTER_BLOCKS], top[LM_RASTER_BLOCKS];
    uint32_t bits[LM_RASTER_BLOCKS];
} lm_raster_blocks;

typedef void lm_raster_fill(lm_raster *, const lm_raster_mesh *, const lm_raster_blocks *);

typedef struct {
    /* Hands them to `fill` some at a time, in the triangles' order. The vertices are projected. */
    void (*find)(lm_raster *raster, const lm_raster_mesh *mesh, lm_raster_fill *fill);
} lm_raster_kernels;
LM_DECLARE_KERNELS(lm_raster_kernels)

#endif
