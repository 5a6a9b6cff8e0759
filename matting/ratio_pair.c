#include "matting/ratio_pair.h"

#include <string.h>

#include "core/rows.h"

static void read_window(const lm_frame *frame, const lm_frame *dark, lm_vec3 weights,
                        lm_window window, int stride, float *out) {
    const int first = LM_CLAMP(window.x, 0, frame->size.width - 1);
    const int count = LM_CLAMP(window.x + window.width - 1, 0, frame->size.width - 1) - first + 1;
    const int before = LM_CLAMP(first - window.x, 0, window.width - count);
    for (int row = 0; row < window.height; row++, out += stride) {
        int y = LM_CLAMP(window.y + row, 0, frame->size.height - 1);
        memset(out, 0, stride * sizeof *out);
        lm_frame_add(frame, first, y, count, weights, out + before);
        if (dark)
            lm_frame_add(dark, first, y, count, lm_vec3_scale(weights, -1), out + before);
        for (int x = 0; x < before; x++)
            out[x] = out[before];
        for (int x = before + count; x < stride; x++)
            out[x] = out[before + count - 1];
    }
}

/* Lagrange's polynomial, which is exact on smooth light and leaves whole shifts as they are. */
static lm_taps taps_at(double fraction, float weights[LM_TAPS]) {
    for (int k = 0; k < LM_TAPS; k++) {
        double above = 1, below = 1;
        for (int other = 0; other < LM_TAPS; other++)
            if (other != k) {
                above *= fraction + LM_TAPS_BEFORE - other;
                below *= k - other;
            }
        weights[k] = (float)(above / below);
    }
    return fraction == 0 ? (lm_taps){LM_TAPS_BEFORE, 1, weights + LM_TAPS_BEFORE}
                         : (lm_taps){0, LM_TAPS, weights};
}

void lm_window_interpolate(const float *in, int stride, int rows, double across, double down,
                           float *out) {
    const lm_row_kernels *kernels = lm_row_kernels_get();
    const size_t length = (size_t)stride * rows;
    float weights[LM_TAPS];
    kernels->blend(in, stride, taps_at(down, weights), length, out);
    kernels->blend(out, 1, taps_at(across, weights), length - (LM_TAPS - 1), out);
}

void lm_pair_silhouette(const lm_pair *pair, lm_window window, float *out) {
    lm_vec3 w = pair->weights, f = pair->flicker, weights = {w.x / f.x, w.y / f.y, w.z / f.z};
    read_window(pair->frames.silhouette, pair->frames.dark, weights, window,
                LM_WINDOW_STRIDE(window.width), out);
}

void lm_pair_plate(const lm_pair *pair, lm_window window, float *out) {
    const int stride = LM_WINDOW_STRIDE(window.width), rows = window.height;
    const double left = floor(-pair->shift[0]), top = floor(-pair->shift[1]);
    const bool shifted = pair->shift[0] != 0 || pair->shift[1] != 0;
    if (shifted)
        window = (lm_window){window.x + (int)left - LM_TAPS_BEFORE,
                             window.y + (int)top - LM_TAPS_BEFORE, stride, LM_WINDOW_STRIDE(rows)};
    read_window(pair->frames.plate, pair->frames.dark, pair->weights, window, stride, out);
    if (shifted)
        lm_window_interpolate(out, stride, rows, -pair->shift[0] - left, -pair->shift[1] - top,
                              out);
}
