/* The public functions that compare a prediction with the truth. */
#include <string.h>

#include "api/call.h"
#include "audit/score_pair.h"
#include "core/cpu.h"

_Static_assert((int)LIGHTMILL_MAX_FIGURES == LM_FIGURES, "the public array holds every figure");

static lm_status take_pair(const lightmill_pair *pair, double peak, bool sphere,
                           lm_comparison *taken, lm_error *err) {
    LM_REQUIRE(pair, err);
    LM_REQUIRE(pair->predicted, err);
    LM_REQUIRE(pair->truth, err);
    if (pair->channels < 1 || pair->channels > 4 || (unsigned)pair->type > LIGHTMILL_PAIR_UINT16)
        return LM_FAIL(err, LM_BAD_USAGE, "a pair needs 1 to 4 channels, and a known type");
    if (!(peak >= 1e-12 && peak <= 1e12))
        return LM_FAIL(err, LM_BAD_USAGE, "peak: %g is not between 1e-12 and 1e12", peak);
    /* The two lists of types are in the same order. */
    *taken = (lm_comparison){pair->predicted,
                             pair->truth,
                             (lm_compared_type)pair->type,
                             pair->width,
                             pair->height,
                             pair->channels,
                             pair->valid,
                             pair->seen,
                             sphere ? LM_BY_SOLID_ANGLE : LM_BY_TEXEL,
                             lm_cpu_threads(pair->threads)};
    return LM_OK;
}

static lm_status measure_psnr(const lightmill_pair *pair, double peak, bool sphere, double *psnr,
                              lm_error *err) {
    lm_comparison taken;
    LM_REQUIRE(psnr, err);
    LM_TRY(take_pair(pair, peak, sphere, &taken, err));
    LM_TRY(lm_metrics_mse(&taken, psnr, err));
    for (int region = 0; region < LM_REGIONS; region++)
        psnr[region] = lm_metrics_psnr(psnr[region], peak);
    return LM_OK;
}

lightmill_status lightmill_psnr(const lightmill_pair *pair, double peak, bool sphere,
                                double psnr[3]) {
    return lm_api_status(measure_psnr(pair, peak, sphere, psnr, lm_api_error()));
}

static lm_status measure_ssim(const lightmill_pair *pair, double peak, bool sphere,
                              lm_ssim_window window, double *ssim, lm_error *err) {
    lm_comparison taken;
    LM_REQUIRE(ssim, err);
    LM_TRY(take_pair(pair, peak, sphere, &taken, err));
    return lm_metrics_ssim(&taken, peak, window, ssim, err);
}

lightmill_status lightmill_ssim(const lightmill_pair *pair, double peak, bool sphere, bool uniform,
                                double ssim[3]) {
    lm_ssim_window window = uniform ? LM_WINDOW_UNIFORM : LM_WINDOW_GAUSSIAN;
    return lm_api_status(measure_ssim(pair, peak, sphere, window, ssim, lm_api_error()));
}

static lm_status score(const lightmill_pair *pair, const char *const *set,
                       lightmill_figure *figures, int *count, lm_error *err) {
    static const lm_option options[] = {LM_SCORE_OPTIONS, {0}};
    lm_comparison taken;
    lm_score_settings settings = {0};
    lm_scores scores;
    LM_REQUIRE(figures, err);
    LM_REQUIRE(count, err);
    LM_TRY(take_pair(pair, 1, true, &taken, err));
    LM_TRY(lm_api_take_settings(options, set, &settings, err));
    if (taken.type != LM_OF_FLOATS || taken.channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "maps to score must be RGB floats");
    LM_AUTO(lm_showcase) showcase = {0};
    LM_TRY(lm_score_prepare(&settings, &showcase, err));
    lm_score_pair maps = {taken.predicted, taken.truth, {taken.width, taken.height},
                          taken.valid,     taken.seen,  taken.threads,
                          &showcase};
    LM_TRY(lm_score_one(&maps, &settings, &scores, err));
    *count = 0;
    for (int i = 0; i < LM_FIGURES; i++) {
        lm_figure f = lm_score_figure(&settings, i);
        if (!isnan(scores.values[i]))
            figures[(*count)++] = (lightmill_figure){f.metric, f.part, f.encoding,      f.weighting,
                                                     f.unit,   f.peak, scores.values[i]};
    }
    return LM_OK;
}

lightmill_status lightmill_score(const lightmill_pair *pair, const char *const *set,
                                 lightmill_figure figures[LIGHTMILL_MAX_FIGURES], int *count) {
    return lm_api_status(score(pair, set, figures, count, lm_api_error()));
}
