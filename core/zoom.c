#include "core/zoom.h"

#include "core/geometry.h"
#include "core/rows.h"

enum { MOST_LANES = 16 };

/* Floats in a plane of this width, with its slack. */
static int padded(int width) {
    enum { STEP = LM_SLACK / sizeof(float) };
    return (width + STEP - 1) / STEP * STEP + STEP + 16;
}

static double reach_of(lm_stretch stretch) {
    return fmax(1, 1 / fabs(stretch.scale));
}

static lm_zoom_axis shape_axis(lm_stretch stretch, int from, int to) {
    return (lm_zoom_axis){(int)fmin(ceil(2 * reach_of(stretch)), from), padded(to)};
}

static void fill_axis(const lm_zoom_axis *axis, lm_stretch stretch, int from) {
    double reach = reach_of(stretch), step = 1 / stretch.scale, half = fabs(step) / 2;
    for (int i = 0; i < axis->stride; i++) {
        double centre = (i + 0.5 - stretch.offset) * step;
        double inside = (LM_MIN(centre + half, from) - LM_MAX(centre - half, 0)) / (2 * half);
        centre = LM_CLAMP(centre, 0.5, from - 0.5) - 0.5;
        int first = axis->firsts[i] = LM_MIN((int)LM_MAX(centre - reach + 1, 0), from - axis->taps);
        double sum = 0;
        for (int k = 0; k < axis->taps; k++)
            sum += axis->weights[k * axis->stride + i] =
                LM_MAX(reach - fabs(first + k - centre), 0);
        for (int k = 0; k < axis->taps; k++)
            axis->weights[k * axis->stride + i] *= (float)(LM_MAX(inside, 0) / sum);
    }
}

/* Takes the next `count` floats of the zoom's memory, or only counts them if it has none. */
static float *carve(float *memory, size_t *used, size_t count) {
    *used += count;
    return memory ? memory + *used - count : NULL;
}

static size_t lay_out(lm_zoom *z, float *memory) {
    size_t used = 0, stride = z->across.stride;
    for (int c = 0; c < z->job.planes; c++) {
        z->old[c] = carve(memory, &used, padded(z->job.from.width));
        z->row[c] = carve(memory, &used, stride);
    }
    if (!z->job.read) {
        size_t old = padded(z->job.from.width);
        z->band = carve(memory, &used, MOST_LANES * LM_MAX(old, stride));
        z->columns = carve(memory, &used, MOST_LANES * old);
    }
    z->ring = carve(memory, &used, stride * z->job.planes * z->down.taps);
    lm_zoom_axis *axes[] = {&z->across, &z->down};
    for (int i = 0; i < 2; i++) {
        axes[i]->firsts = (int32_t *)carve(memory, &used, axes[i]->stride);
        axes[i]->weights = carve(memory, &used, (size_t)axes[i]->stride * axes[i]->taps);
    }
    /* The weights of one row, in the ring's order. */
    carve(memory, &used, z->down.taps);
    return used;
}

lm_status lm_zoom_start(lm_zoom *z, const lm_zoom_job *job, lm_error *err) {
    z->job = *job;
    z->next = z->band_rows = 0;
    z->across = shape_axis(job->across, job->from.width, job->to.width);
    z->down = shape_axis(job->down, job->from.height, job->to.height);
    size_t needed = lay_out(z, NULL);
    if (needed > z->capacity) {
        free(z->memory);
        z->capacity = 0;
        if (!(z->memory = lm_alloc_zeroed(needed, sizeof *z->memory)))
            return LM_FAIL_MEMORY(err);
        z->capacity = needed;
    }
    lay_out(z, z->memory);
    fill_axis(&z->across, job->across, job->from.width);
    fill_axis(&z->down, job->down, job->from.height);
    return LM_OK;
}

static bool changes_nothing(lm_stretch stretch, int from, int to) {
    return stretch.scale == 1 && stretch.offset == 0 && from == to;
}

float *const *lm_zoom_row(lm_zoom *z, int y) {
    const lm_zoom_job *job = &z->job;
    if (changes_nothing(job->across, job->from.width, job->to.width) &&
        changes_nothing(job->down, job->from.height, job->to.height)) {
        job->read(job->context, y, z->old);
        return z->old;
    }
    int taps = z->down.taps, first = z->down.firsts[y];
    size_t stride = z->across.stride, slot = stride * job->planes;
    for (z->next = LM_MAX(z->next, first); z->next < first + taps; z->next++) {
        job->read(job->context, z->next, z->old);
        lm_zoom_kernels_get()->across(&z->across, job->to.width, z->old, job->planes,
                                      z->ring + z->next % taps * slot);
    }
    float *weights = z->down.weights + (size_t)z->down.stride * taps;
    for (int k = 0; k < taps; k++)
        weights[(first + k) % taps] = z->down.weights[k * z->down.stride + y];
    const lm_row_kernels *kernels = lm_row_kernels_get();
    for (int c = 0; c < job->planes; c++)
        kernels->blend(z->ring + c * stride, (ptrdiff_t)slot, (lm_taps){0, taps, weights},
                       job->to.width, z->row[c]);
    return z->row;
}

const float *lm_zoom_codes(lm_zoom *z, const uint8_t *codes, float zero, int y) {
    if (y < z->band_top || y >= z->band_top + z->band_rows) {
        z->band_rows = lm_zoom_kernels_get()->band(z, codes, zero, y);
        z->band_top = y;
    }
    return z->band + (size_t)(y - z->band_top) * z->across.stride;
}

void lm_zoom_free(lm_zoom *zoom) {
    free(zoom->memory);
    *zoom = (lm_zoom){0};
}

void lm_zoom_read_rgb(const void *image, int y, float *const *planes) {
    const lm_image *rgb = image;
    for (int c = 0; c < 3; c++)
        lm_zoom_kernels_get()->channel(lm_image_row(rgb, y), rgb->width, c, planes[c]);
}
