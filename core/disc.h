/* Blurring by a disc with a smooth rim, a row at a time. The work grows with the radius, not with
 * its square, and nothing is subtracted, so a sun leaves no rounding error beyond its own disc. */
#ifndef LM_CORE_DISC_H
#define LM_CORE_DISC_H

#include <stddef.h>

#include "core/cpu.h"

/* For a larger disc, reduce the picture first. */
enum { LM_DISC_MOST_RADIUS = 32 };

/* One quarter of the weights. Column x is whole on the rows under `whole[x]` from the centre, and
 * has `rim[x][y]` on those from there to `end[x]`. */
typedef struct {
    int reach; /* pixels from the centre to the last that counts */
    int whole[LM_DISC_MOST_RADIUS + 1], end[LM_DISC_MOST_RADIUS + 1];
    float rim[LM_DISC_MOST_RADIUS + 1][LM_DISC_MOST_RADIUS + 1];
    float scale; /* brings their sum to 1 */
} lm_disc;

/* `radius` is in pixels, from 0 to the most. */
void lm_disc_shape(double radius, lm_disc *disc);

/* Rows of floats, with `channels` of them, at most 4, to a pixel. */
typedef struct {
    const float *centre; /* under the first result */
    ptrdiff_t stride;
    int channels;
} lm_disc_input;

typedef struct {
    void (*row)(const lm_disc *, lm_disc_input, size_t, float *);
} lm_disc_kernels;
LM_DECLARE_KERNELS(lm_disc_kernels)

/* Writes exactly `length` floats. It reads `reach` pixels beyond them each way, and then up to
 * LM_SLACK bytes. `out` may start at or before the first float that it reads. */
static inline void lm_disc_row(const lm_disc *disc, lm_disc_input in, size_t length, float *out) {
    lm_disc_kernels_get()->row(disc, in, length, out);
}

#endif
