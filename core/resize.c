/* The old image is taken as flat cells, and each new cell averages them through a window whose
 * edges are ramps. Neighbours share a ramp, so the windows sum to one everywhere and light is kept.
 */
#include "core/resize.h"

#include <stdbool.h>
#include <string.h>

#include "core/geometry.h"
#include "core/rows.h"

typedef enum { FLAT, WRAPPED, POLAR } axis_kind;

typedef struct {
    lm_taps *taps;
    float *weights;
} axis;

static void axis_free(axis *a) {
    free(a->taps);
    free(a->weights);
}

/* The length or solid angle from the start of an axis to the share `t` of it. */
static double measure(axis_kind kind, double t) {
    if (kind != WRAPPED)
        t = LM_CLAMP(t, 0, 1);
    return kind == POLAR ? pow(sin(t * LM_PI / 2), 2) : t;
}

typedef struct {
    double centre, half;
} ramp;

/* Symmetric in the measure, and inside the axis, so that a window is as large as its cell. */
static ramp ramp_at(axis_kind kind, double t, double reach) {
    double centre = measure(kind, t);
    return (ramp){centre,
                  fmin(centre - measure(kind, t - reach), measure(kind, t + reach) - centre)};
}

/* The integral of the ramp, up to `m`. */
static double under(ramp r, double m) {
    double d = m - r.centre;
    if (fabs(d) >= r.half)
        return fmax(d, 0);
    return (d + r.half) * (d + r.half) / (4 * r.half);
}

static lm_status axis_create(axis_kind kind, int from, int to, bool sharp, axis *a, lm_error *err) {
    /* Enlarging interpolates linearly; reducing softens the edges by half a new cell. */
    double reach = sharp || from == to ? 0 : fmax(0.5 / from, 0.25 / to);
    size_t most = (size_t)((1.0 / to + 2 * reach) * from) + 3;
    a->taps = lm_alloc(to, sizeof *a->taps);
    a->weights = lm_alloc(to * most, sizeof *a->weights);
    if (!a->taps || !a->weights)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < to; i++) {
        ramp rise = ramp_at(kind, (double)i / to, reach),
             fall = ramp_at(kind, (i + 1.0) / to, reach);
        int first = (int)floor(((double)i / to - reach) * from);
        int end = (int)ceil(((i + 1.0) / to + reach) * from), count = 0;
        float *weights = a->weights + i * most;
        double m = measure(kind, (double)first / from), before = under(rise, m) - under(fall, m);
        for (int k = first; k < end; k++) {
            m = measure(kind, (k + 1.0) / from);
            double after = under(rise, m) - under(fall, m);
            double weight = (after - before) / (fall.centre - rise.centre);
            before = after;
            /* Rounding must not let a neighbour's sun in. */
            if (weight > 1e-7)
                weights[count++] = (float)weight;
            else if (count == 0)
                first++;
        }
        a->taps[i] = (lm_taps){first, count, weights};
    }
    return LM_OK;
}

static lm_status resize(lm_array image, lm_size size, bool map, bool sharp, int threads,
                        lm_image *out, lm_error *err) {
    /* Fewer values than this are done before another thread would have started. */
    enum { SHARE = 1 << 17 };
    LM_TRY(lm_image_check_size(size.width, size.height, err));
    LM_AUTO(axis) columns = {0};
    LM_AUTO(axis) rows = {0};
    LM_TRY(axis_create(map ? WRAPPED : FLAT, image.width, size.width, sharp, &columns, err));
    LM_TRY(axis_create(map ? POLAR : FLAT, image.height, size.height, sharp, &rows, err));
    size_t length = (size_t)image.width * image.channels;
    size_t margin = (size_t)-columns.taps[0].first * image.channels;
    size_t each = length + 2 * margin + LM_SLACK / sizeof(float);
    threads = (int)LM_CLAMP(length * LM_MAX(image.height, size.height) / SHARE, 1,
                            (size_t)LM_MAX(threads, 1));
    LM_AUTO_FREE float *scratch = lm_alloc_zeroed(each * threads, sizeof *scratch);
    if (!scratch)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_image_create(out, size.width, size.height, image.channels, err));

#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int t = 0; t < threads; t++) {
        float *padded = scratch + t * each, *row = padded + margin;
        for (int y = size.height * t / threads; y < size.height * (t + 1) / threads; y++) {
            lm_array_kernels_get()->blend(&image, rows.taps[y], row);
            memcpy(padded, row + length - margin, margin * sizeof *row);
            memcpy(row + length, row, margin * sizeof *row);
            lm_row_kernels_get()->across(row, image.channels, columns.taps, size.width,
                                         lm_image_row(out, y));
        }
    }
    return LM_OK;
}

lm_status lm_resize(const lm_image *image, lm_size size, lm_image *out, lm_error *err) {
    return resize(lm_array_of(image), size, false, false, 1, out, err);
}

lm_status lm_resize_flat(const lm_array *image, lm_size size, lm_image *out, lm_error *err) {
    return resize(*image, size, false, false, 1, out, err);
}

lm_status lm_resize_map(const lm_image *map, lm_size size, lm_image *out, lm_error *err) {
    return resize(lm_array_of(map), size, true, false, 1, out, err);
}

lm_status lm_resize_map_box(const lm_image *map, lm_size size, lm_image *out, lm_error *err) {
    return resize(lm_array_of(map), size, true, true, 1, out, err);
}

lm_status lm_resize_array(const lm_array *map, lm_size size, bool box, int threads, lm_image *out,
                          lm_error *err) {
    return resize(*map, size, true, box, threads, out, err);
}

lm_size lm_size_within(lm_size size, int longest) {
    double scale = fmin(1, longest / fmax(size.width, size.height));
    return (lm_size){(int)fmax(1, round(size.width * scale)),
                     (int)fmax(1, round(size.height * scale))};
}
