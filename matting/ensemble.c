#include "matting/ensemble.h"

#include <math.h>
#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "core/loop.h"
#include "core/resize.h"

#define LEAST_SCALE 0.05
#define MOST_SCALE 4.0

lm_status lm_ensemble_check(const lm_ensemble_views *views, int matters, lm_error *err) {
    for (int i = 0; i < views->scales.count; i++)
        if (!(views->scales.items[i] >= LEAST_SCALE && views->scales.items[i] <= MOST_SCALE))
            return LM_FAIL(err, LM_BAD_USAGE, "scales: give factors from %g to %g, not %g",
                           LEAST_SCALE, MOST_SCALE, views->scales.items[i]);
    for (int i = 0; i < views->rotations.count; i++)
        if (!(fabs(views->rotations.items[i]) <= 360))
            return LM_FAIL(err, LM_BAD_USAGE, "rotations: give degrees from -360 to 360, not %g",
                           views->rotations.items[i]);
    int count = lm_ensemble_view_count(views);
    if (count < 1 || matters < 1 || matters > LM_MOST_MEMBERS / count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%d matters times %d views is not 1 to %d members; change the matters, "
                       "scales or rotations",
                       matters, count, LM_MOST_MEMBERS);
    return LM_OK;
}

typedef struct {
    int scale; /* its index */
    lm_size scaled, size;
    double cosine, sine, mirror;
} placement;

static lm_size scale_size(lm_size size, double across, double down) {
    return (lm_size){(int)LM_MAX(lround(size.width * across), 1),
                     (int)LM_MAX(lround(size.height * down), 1)};
}

static placement place(const lm_ensemble_views *views, int view, lm_size photograph) {
    int mirrors = 1 + views->mirror;
    double degrees = views->rotations.items[view / mirrors % views->rotations.count];
    placement p = {.scale = view / mirrors / views->rotations.count,
                   .cosine = cos(degrees * LM_DEGREE),
                   .sine = sin(degrees * LM_DEGREE),
                   .mirror = view % mirrors ? -1 : 1};
    /* So that quarter turns only move pixels. */
    if (fmod(degrees, 90) == 0)
        p.cosine = round(p.cosine), p.sine = round(p.sine);
    p.scaled = scale_size(photograph, views->scales.items[p.scale], views->scales.items[p.scale]);
    p.size = (lm_size){(int)ceil(p.scaled.width * fabs(p.cosine) + p.scaled.height * fabs(p.sine)),
                       (int)ceil(p.scaled.width * fabs(p.sine) + p.scaled.height * fabs(p.cosine))};
    return p;
}

double lm_ensemble_view_scale(const lm_ensemble_views *views, int view) {
    return views->scales.items[place(views, view, (lm_size){1, 1}).scale];
}

static lm_size size_of(const lm_image *image) {
    return (lm_size){image->width, image->height};
}

/* Row `y` of an image of size `to`, whose offsets from its centre become, through the row-major
 * `matrix`, offsets from the centre of `from`. */
static lm_sampling_line line_of(const double matrix[4], const lm_image *from, lm_size to, int y) {
    double left = (1 - to.width) / 2.0, down = y + (1 - to.height) / 2.0;
    return (lm_sampling_line){matrix[0] * left + matrix[1] * down + (from->width - 1) / 2.0,
                              matrix[2] * left + matrix[3] * down + (from->height - 1) / 2.0,
                              matrix[0], matrix[2], to.width};
}

static void clip(const lm_image *image) {
    const size_t count = lm_image_values(image);
    float *values = image->pixels;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float value = values[i] > 0 ? values[i] : 0;
        values[i] = value < 1 ? value : 1;
    }
}

lm_status lm_ensemble_shot_scale(lm_ensemble_shot *shot, int threads, lm_error *err) {
    clip(&shot->layers[LM_LAYER_IMAGE]);
    clip(&shot->layers[LM_LAYER_PLATE]);
    lm_loop loop = {(int64_t)shot->views->scales.count * LM_LAYERS, err};
#pragma omp parallel num_threads(threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        const int64_t i = turn.index;
        const lm_image *layer = &shot->layers[i % LM_LAYERS];
        double scale = shot->views->scales.items[i / LM_LAYERS];
        if (layer->pixels && scale != 1)
            turn.status = lm_resize(layer, scale_size(size_of(layer), scale, scale),
                                    &shot->scaled[i / LM_LAYERS][i % LM_LAYERS], &turn.err);
    }
    return loop.status;
}

static void show_row(const lm_ensemble_shot *shot, const placement *p, lm_layer layer, int y,
                     float *row) {
    const lm_image *from = &shot->scaled[p->scale][layer];
    from = from->pixels ? from : &shot->layers[layer];
    const double back[] = {p->cosine * p->mirror, p->sine, -p->sine * p->mirror, p->cosine};
    lm_ensemble_kernels_get()->sample(from, line_of(back, from, p->size, y), row);
    for (int x = 0; layer == LM_LAYER_TRIMAP && x < p->size.width; x++)
        row[x] = row[x] < 0.1f ? 0 : row[x] > 0.9f ? 1 : 0.5f;
}

lm_status lm_ensemble_shot_show(const lm_ensemble_shot *shot, int view, lm_layer layer,
                                lm_image *shown, lm_error *err) {
    const placement p = place(shot->views, view, size_of(&shot->layers[layer]));
    LM_TRY(lm_image_create(shown, p.size.width, p.size.height, shot->layers[layer].channels, err));
    for (int y = 0; y < p.size.height; y++)
        show_row(shot, &p, layer, y, lm_image_row(shown, y));
    return LM_OK;
}

lm_status lm_ensemble_shot_encode(const lm_ensemble_shot *shot, int view, lm_layer layer,
                                  lm_view_codes *shown, lm_error *err) {
    const placement p = place(shot->views, view, size_of(&shot->layers[layer]));
    const int channels = shot->layers[layer].channels;
    const size_t length = (size_t)p.size.width * channels;
    *shown = (lm_view_codes){p.size, channels, lm_alloc(p.size.height, length)};
    LM_AUTO_FREE float *row = lm_alloc(length, sizeof(float));
    if (!row || !shown->codes)
        return LM_FAIL_MEMORY(err);
    for (int y = 0; y < p.size.height; y++) {
        uint8_t *codes = shown->codes + y * length;
        show_row(shot, &p, layer, y, row);
        if (channels == 1)
            lm_ensemble_kernels_get()->bytes(row, p.size.width, codes);
        else
            lm_colour_codes(row, length, 1, LM_SRGB, codes);
    }
    return LM_OK;
}

void lm_ensemble_shot_free(lm_ensemble_shot *shot) {
    for (int layer = 0; layer < LM_LAYERS; layer++) {
        lm_image_free(&shot->layers[layer]);
        for (int scale = 0; scale < LM_MOST_VIEW_STEPS; scale++)
            lm_image_free(&shot->scaled[scale][layer]);
    }
}

static lm_status check_answer(const lm_image *answer, lm_size view, lm_error *err) {
    /* Networks round each side to a multiple of 32 or so. */
    double skew = (double)answer->width * view.height / ((double)answer->height * view.width);
    if (fabs(log(skew)) > 0.1 + 1.0 / LM_MIN(view.width, view.height))
        return LM_FAIL(err, LM_BAD_DATA, "a matte of %dx%d answers a view of %dx%d; keep the size",
                       answer->width, answer->height, view.width, view.height);
    return LM_OK;
}

lm_status lm_ensemble_add(lm_ensemble *ensemble, int member, const lm_image *answer,
                          lm_error *err) {
    const lm_size size = ensemble->size;
    placement p = place(ensemble->views, member % lm_ensemble_view_count(ensemble->views), size);
    LM_TRY(check_answer(answer, p.size, err));
    double across = (double)p.scaled.width / size.width,
           down = (double)p.scaled.height / size.height;
    /* What is finer than the photograph is averaged first, or thin hair would alias. */
    LM_AUTO(lm_image) reduced = {0};
    lm_size matching = scale_size(p.size, 1 / across, 1 / down);
    if (answer->width > 1.05 * matching.width) {
        LM_TRY(lm_resize(answer, matching, &reduced, err));
        answer = &reduced;
    }
    double wide = p.mirror * answer->width / p.size.width,
           tall = (double)answer->height / p.size.height;
    const double forth[] = {wide * p.cosine * across, -wide * p.sine * down, tall * p.sine * across,
                            tall * p.cosine * down};
    LM_AUTO_FREE float *row = lm_alloc(size.width, sizeof(float));
    uint16_t *codes = row ? lm_alloc((size_t)size.width * size.height, sizeof *codes) : NULL;
    if (!(ensemble->members[member] = codes))
        return LM_FAIL_MEMORY(err);
    const lm_ensemble_kernels *kernels = lm_ensemble_kernels_get();
    for (int y = 0; y < size.height; y++, codes += size.width) {
        kernels->sample(answer, line_of(forth, answer, size, y), row);
        kernels->codes(row, size.width, codes);
    }
    return LM_OK;
}

int lm_ensemble_count(const lm_ensemble *ensemble) {
    int count = 0;
    for (int m = 0; m < LM_MOST_MEMBERS; m++)
        count += ensemble->members[m] != NULL;
    return count;
}

lm_status lm_ensemble_aggregate(const lm_ensemble *ensemble, double trim, int threads,
                                lm_image *alpha, lm_image *disagreement, lm_error *err) {
    enum { SPAN = 1 << 14 };
    const uint16_t *members[LM_MOST_MEMBERS];
    int count = 0;
    for (int m = 0; m < LM_MOST_MEMBERS; m++)
        if (ensemble->members[m])
            members[count++] = ensemble->members[m];
    LM_TRY(lm_image_create(alpha, ensemble->size.width, ensemble->size.height, 1, err));
    LM_TRY(lm_image_create(disagreement, alpha->width, alpha->height, 1, err));
    const int dropped = LM_MIN((int)(trim * count), (count - 1) / 2);
    const size_t area = lm_image_area(alpha);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t at = 0; at < area; at += SPAN)
        lm_ensemble_kernels_get()->aggregate(members, count, dropped, at, LM_MIN(at + SPAN, area),
                                             alpha->pixels, disagreement->pixels);
    return LM_OK;
}

void lm_ensemble_free(lm_ensemble *ensemble) {
    for (int m = 0; m < LM_MOST_MEMBERS; m++)
        free(ensemble->members[m]);
    memset(ensemble->members, 0, sizeof ensemble->members);
}
