/* A silhouette and its plate as two comparable grey images: less the dark frame, with their
 * channels mixed, the flicker divided out, and the plate moved into the silhouette's frame. */
#ifndef LM_MATTING_RATIO_PAIR_H
#define LM_MATTING_RATIO_PAIR_H

#include "matting/ratio.h"

typedef struct {
    lm_ratio_frames frames;
    lm_vec3 weights, flicker;
    double shift[2];
} lm_pair;

/* May reach outside the frame, whose edge is then repeated. */
typedef struct {
    int x, y, width, height;
} lm_window;

/* Interpolation takes this many values, the first of them LM_TAPS_BEFORE before the position. */
enum { LM_TAPS = 6, LM_TAPS_BEFORE = 2 };

/* A window's buffer has room for those values, and for whole vectors. */
#define LM_WINDOW_STRIDE(width) ((width) + LM_TAPS - 1)
#define LM_WINDOW_FLOATS(width, height)                                                            \
    (LM_WINDOW_STRIDE(width) * LM_WINDOW_STRIDE(height) + LM_SLACK / (int)sizeof(float))

void lm_pair_silhouette(const lm_pair *pair, lm_window window, float *out);
void lm_pair_plate(const lm_pair *pair, lm_window window, float *out);

/* `out` gets `rows` rows of what lies LM_TAPS_BEFORE plus a fraction right of and below each value
 * of `in`. Both have the same stride, and may be the same buffer. */
void lm_window_interpolate(const float *in, int stride, int rows, double across, double down,
                           float *out);

#endif
