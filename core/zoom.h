/* Scaling, shifting and mirroring an image a row at a time, so that no whole copy of it is made.
 * Rows are one plane a channel. Enlarging is bilinear; reducing widens the same tent. */
#ifndef LM_CORE_ZOOM_H
#define LM_CORE_ZOOM_H

#include "core/cpu.h"
#include "core/image.h"

enum { LM_MAX_PLANES = 8 };

/* Old coordinate x comes to `offset` + `scale` x. A negative scale mirrors. */
typedef struct {
    double scale, offset;
} lm_stretch;

typedef struct {
    lm_size from, to;
    lm_stretch across, down; /* `down` may not mirror */
    int planes;
    /* Writes old row `y`. Each plane has slack. */
    void (*read)(const void *context, int y, float *const *planes);
    const void *context;
} lm_zoom_job;

/* New pixel i is the sum over k < taps of weights[k x stride + i] x old pixel firsts[i] + k. */
typedef struct {
    int taps, stride;
    int32_t *firsts;
    float *weights;
} lm_zoom_axis;

/* Start it zeroed; its memory is reused from job to job. */
typedef struct {
    lm_zoom_job job;
    lm_zoom_axis across, down;
    float *old[LM_MAX_PLANES], *row[LM_MAX_PLANES], *ring, *memory;
    size_t capacity;
    int next;              /* the first old row that has not been read */
    float *band, *columns; /* of a job on codes: some new rows, and room to work in */
    int band_top, band_rows;
} lm_zoom;

lm_status lm_zoom_start(lm_zoom *zoom, const lm_zoom_job *job, lm_error *err) LM_CHECKED;
/* The planes of new row `y`, which have slack and last until the next call. Ask for rows from the
 * top down. Outside the old image they are 0. */
float *const *lm_zoom_row(lm_zoom *zoom, int y);
/* In place of that, for a job of one plane and no `read`: new row `y` of these codes, which have
 * slack, less `zero`. Both stay the same throughout the job. Rows may be asked for in any order. */
const float *lm_zoom_codes(lm_zoom *zoom, const uint8_t *codes, float zero, int y);
void lm_zoom_free(lm_zoom *zoom);

typedef struct {
    void (*across)(const lm_zoom_axis *axis, int width, float *const *old, int planes, float *out);
    /* One plane of a row of an RGB image. */
    void (*channel)(const float *rgb, int width, int channel, float *plane);
    /* Fills the zoom's `band` with rows of codes less `zero`, from `top` on, and counts them. */
    int (*band)(const lm_zoom *zoom, const uint8_t *codes, float zero, int top);
} lm_zoom_kernels;
LM_DECLARE_KERNELS(lm_zoom_kernels)

/* A `read` whose context is an RGB lm_image. */
void lm_zoom_read_rgb(const void *image, int y, float *const *planes);

#endif
