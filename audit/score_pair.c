#include "audit/score_pair.h"

#include <string.h>

#include "audit/score_lights.h"
#include "audit/score_object.h"
#include "audit/score_spheres.h"
#include "core/colour.h"
#include "core/percentile.h"

/* The prediction or the truth. */
typedef struct {
    lm_score_rows spheres[LM_SPHERES]; /* the mirror is the map */
    lm_image tables[LM_MIRROR], encoded;
} side;

static void side_free(side *s) {
    for (int sphere = 0; sphere < LM_SPHERES; sphere++)
        lm_score_rows_free(&s->spheres[sphere]);
    lm_image_free(&s->tables[LM_DIFFUSE]);
    lm_image_free(&s->tables[LM_MATTE_SILVER]);
    lm_image_free(&s->encoded);
}

static lm_status encode(side *s, lm_score_curve curve, lm_error *err) {
    lm_score_rows *map = &s->spheres[LM_MIRROR];
    if (!s->encoded.pixels)
        LM_TRY(lm_image_create(&s->encoded, map->size.width, map->size.height, 3, err));
    for (int y = 0; y < map->size.height; y++) {
        LM_TRY(lm_score_read_row(map, y, err));
        lm_score_kernels_get()->encode(map->row, 3 * map->size.width, curve,
                                       lm_image_row(&s->encoded, y));
    }
    return LM_OK;
}

static lm_status render(side *s, lm_error *err) {
    LM_TRY(lm_score_render_spheres(&s->spheres[LM_MIRROR], s->tables, err));
    for (int sphere = 0; sphere < LM_MIRROR; sphere++) {
        const lm_image *table = &s->tables[sphere];
        s->spheres[sphere] = (lm_score_rows){
            table->pixels, {table->width, table->height}, NULL, s->spheres[LM_MIRROR].whose};
    }
    return LM_OK;
}

/* Of the valid texels' values; NaN if there are none. */
static lm_status find_mean(lm_score_rows *map, double *mean, lm_error *err) {
    double sum = 0, texels = 0;
    for (int y = 0; y < map->size.height; y++) {
        LM_TRY(lm_score_read_row(map, y, err));
        sum += map->sum;
        texels += map->size.width - lm_score_clear_invalid(map, y, 3, map->row);
    }
    *mean = sum / (3 * texels);
    return LM_OK;
}

/* Exact, unlike the meter for previews, whose steps would show in a score. Black does not count. */
static lm_status meter(lm_score_rows *map, double *exposure, lm_error *err) {
    LM_AUTO_FREE float *levels = lm_alloc(map->size.height, map->size.width * sizeof *levels);
    if (!levels)
        return LM_FAIL_MEMORY(err);
    size_t count = 0;
    for (int y = 0; y < map->size.height; y++) {
        LM_TRY(lm_score_read_row(map, y, err));
        for (int x = 0; x < map->size.width; x++) {
            levels[count] = lm_luminance(map->row + 3 * x);
            count += levels[count] > 1e-24f;
        }
    }
    *exposure *= count ? 0.8 / lm_percentile(levels, count, 90) : 1;
    return LM_OK;
}

typedef struct {
    const lm_score_pair *pair;
    const lm_score_settings *settings;
    side predicted, truth;
    lm_object_pictures objects;
    double exposure;
} work;

static void work_free(work *w) {
    side_free(&w->predicted);
    side_free(&w->truth);
    lm_object_pictures_free(&w->objects);
}

static lm_status find_curve(work *w, lm_score_encoding encoding, lm_score_curve *curve,
                            lm_error *err) {
    *curve = (lm_score_curve){encoding, (float)w->exposure, (float)w->settings->log_decades};
    double mean;
    if (encoding == LM_AS_LOG) {
        LM_TRY(find_mean(&w->truth.spheres[LM_MIRROR], &mean, err));
        curve->scale = mean > 0 ? (float)fmin(w->settings->log_mean / mean, 1e30) : 1;
    }
    return LM_OK;
}

static lm_status compare_pixels(work *w, lm_score_curve curve, lm_scores *scores, lm_error *err) {
    const lm_score_pair *pair = w->pair;
    lm_score_encoding encoding = curve.encoding;
    /* Linear light is compared as it was given, so that a negative value counts in full. */
    bool raw = encoding == LM_AS_LINEAR;
    if (!raw) {
        LM_TRY(encode(&w->predicted, curve, err));
        LM_TRY(encode(&w->truth, curve, err));
    }
    double peak = lm_score_peak(w->settings, encoding) / (raw ? w->exposure : 1);
    lm_comparison both = {
        .predicted = raw ? pair->predicted : w->predicted.encoded.pixels,
        .truth = raw ? pair->truth : w->truth.encoded.pixels,
        .width = pair->size.width,
        .height = pair->size.height,
        .channels = 3,
        .valid = pair->valid,
        .seen = pair->seen,
        .weighting = w->settings->weighting,
        .threads = pair->threads,
    };
    double mse[LM_REGIONS], ssim[LM_REGIONS];
    LM_TRY(lm_metrics_mse(&both, mse, err));
    LM_TRY(lm_metrics_ssim(&both, peak, w->settings->window, ssim, err));
    for (int region = 0; region < (pair->seen ? LM_REGIONS : 1); region++) {
        double psnr = lm_metrics_psnr(mse[region], peak);
        scores->psnr[encoding][region] = psnr > LM_HIGHEST_PSNR ? LM_HIGHEST_PSNR : psnr;
        scores->ssim[encoding][region] = ssim[region];
    }
    return LM_OK;
}

static lm_status compare(work *w, lm_score_encoding encoding, lm_scores *scores, lm_error *err) {
    lm_score_curve curve;
    LM_TRY(find_curve(w, encoding, &curve, err));
    if (lm_score_wants(w->settings, LM_SPHERE_METRICS))
        for (lm_score_sphere sphere = 0; sphere < LM_SPHERES; sphere++)
            LM_TRY(lm_score_compare_spheres(sphere, &w->predicted.spheres[sphere],
                                            &w->truth.spheres[sphere], curve,
                                            scores->spheres[encoding][sphere], err));
    if (lm_score_wants(w->settings, LM_OBJECT_METRICS))
        LM_TRY(lm_score_compare_objects(&w->objects, curve, scores->object[encoding], err));
    return lm_score_wants(w->settings, LM_PIXELS) ? compare_pixels(w, curve, scores, err) : LM_OK;
}

lm_status lm_score_prepare(const lm_score_settings *settings, lm_showcase *showcase,
                           lm_error *err) {
    return lm_score_wants(settings, LM_OBJECT_METRICS)
               ? lm_showcase_open(&settings->showcase, showcase, err)
               : LM_OK;
}

lm_status lm_score_one(const lm_score_pair *pair, const lm_score_settings *settings,
                       lm_scores *scores, lm_error *err) {
    for (int i = 0; i < LM_FIGURES; i++)
        scores->values[i] = NAN;
    LM_TRY(lm_image_check_size(pair->size.width, pair->size.height, err));
    /* Two empty maps would otherwise agree perfectly. */
    size_t area = (size_t)pair->size.width * pair->size.height;
    if (pair->valid && !pair->valid[0] && memcmp(pair->valid, pair->valid + 1, area - 1) == 0)
        return LM_OK;
    LM_AUTO(work) w = {pair, settings, .exposure = settings->exposure};
    lm_score_rows *predicted = &w.predicted.spheres[LM_MIRROR],
                  *truth = &w.truth.spheres[LM_MIRROR];
    *predicted = (lm_score_rows){pair->predicted, pair->size, pair->valid, "prediction"};
    *truth = (lm_score_rows){pair->truth, pair->size, pair->valid, "truth"};
    if (lm_score_wants(settings, LM_LIGHT_ANGLES))
        LM_TRY(lm_score_angular_error(predicted, truth, &scores->angular_error, err));
    if (settings->metrics == LM_LIGHT_ANGLES && !lm_score_wants(settings, LM_OBJECT_METRICS))
        return LM_OK;
    if (settings->meter)
        LM_TRY(meter(truth, &w.exposure, err));
    if (lm_score_wants(settings, LM_SPHERE_METRICS)) {
        LM_TRY(render(&w.predicted, err));
        LM_TRY(render(&w.truth, err));
    }
    if (lm_score_wants(settings, LM_OBJECT_METRICS))
        LM_TRY(lm_score_render_object(pair->showcase, predicted, truth, settings->object_samples,
                                      pair->threads, &w.objects, err));
    for (lm_score_encoding encoding = 0; encoding < LM_SCORE_ENCODINGS; encoding++)
        if (lm_score_encodes(settings, encoding))
            LM_TRY(compare(&w, encoding, scores, err));
    return LM_OK;
}
