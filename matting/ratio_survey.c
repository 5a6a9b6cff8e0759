#include "matting/ratio_survey.h"

#include <string.h>

#include "core/percentile.h"

/* A silhouette dimmer than this is all subject, not a backlight that flickered. */
static const float least_flicker = 0.3f;

float lm_tally_percentile(const lm_tally *tally, double percent) {
    float copy[LM_MOST_PATCHES + LM_SLACK / sizeof(float)];
    memcpy(copy, tally->values, tally->count * sizeof *copy);
    return tally->count ? lm_percentile(copy, (size_t)tally->count, percent) : 0;
}

static double square(double x) {
    return x * x;
}

static lm_patch measure(const lm_pair *pair, lm_window window) {
    float s[LM_WINDOW_FLOATS(LM_PATCH_SIDE, LM_PATCH_SIDE)], b[LM_COUNT(s)];
    lm_pair_silhouette(pair, window, s);
    lm_pair_plate(pair, window, b);
    const int area = window.width * window.height, stride = LM_WINDOW_STRIDE(window.width);
    double mean_s = 0, mean_b = 0, spread_s = 0, spread_b = 0, misfit = 0, grain = 0;
    for (int y = 0; y < window.height; y++)
        for (int i = y * stride; i < y * stride + window.width; i++) {
            mean_s += s[i];
            mean_b += b[i];
        }
    if (!isfinite(mean_s + mean_b))
        return (lm_patch){window};
    mean_s /= area;
    mean_b /= area;
    const double ratio = mean_b > 0 ? mean_s / mean_b : 0;
    for (int y = 0; y < window.height; y++)
        for (int x = 0, i = y * stride; x < window.width; x++, i++) {
            int neighbour = x ? i - 1 : i + (window.width > 1);
            spread_s += square(s[i] - mean_s);
            spread_b += square(b[i] - mean_b);
            misfit += square(s[i] - ratio * b[i]);
            grain += square(s[i] - s[neighbour] - ratio * (b[i] - b[neighbour])) / 2;
        }
    const double freedom = LM_MAX(area - 1, 1);
    return (lm_patch){window, mean_s,           mean_b,      spread_s / freedom, spread_b / freedom,
                      ratio,  misfit / freedom, grain / area};
}

/* The first and last patches touch the frame's edges, where backing is likeliest. */
static int place(int index, int count, int room) {
    return count > 1 ? (int)((int64_t)index * room / (count - 1)) : 0;
}

void lm_survey_take(const lm_pair *pair, int threads, lm_survey *survey) {
    const lm_size size = pair->frames.plate->size;
    /* In a small frame, whole patches would seldom miss the subject. */
    const int side = LM_CLAMP(LM_MIN(size.width, size.height) / 8, 1, LM_PATCH_SIDE);
    const int even = (int)sqrt((double)LM_MOST_PATCHES * size.width / size.height);
    const int across = LM_CLAMP(LM_MIN(even, size.width / side), 1, LM_MOST_PATCHES);
    const int down = LM_MIN(LM_MOST_PATCHES / across, size.height / side);
    survey->count = across * down;
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int i = 0; i < across * down; i++)
        survey->patches[i] =
            measure(pair, (lm_window){place(i % across, across, size.width - side),
                                      place(i / across, down, size.height - side), side, side});
    lm_tally levels = {0};
    for (int i = 0; i < survey->count; i++)
        lm_tally_add(&levels, survey->patches[i].plate);
    survey->bright = lm_tally_percentile(&levels, 95);
    for (int i = 0; i < survey->count; i++)
        if (survey->patches[i].plate <= LM_DARKEST_PLATE * survey->bright)
            survey->patches[i].ratio = 0;
}

/* Bright, and with no more of a slope or an edge than noise and resampling explain. */
static bool may_be_backing(const lm_patch *patch) {
    return patch->ratio > least_flicker && patch->misfit <= 4 * patch->grain +
                                                                0.05 * patch->plate_variance +
                                                                square(3e-4 * patch->silhouette);
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int count_below(const lm_tally *sorted, float value) {
    int low = 0, high = sorted->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int count_near(const lm_tally *sorted, float value, float reach) {
    return count_below(sorted, value + reach) - count_below(sorted, value - reach);
}

/* The subject only ever darkens, so the backing is the highest peak, however small its share. */
static float highest_peak(const lm_tally *sorted, float reach) {
    enum { CLIMBS = 12, SMALLEST_PEAK = 10 }; /* as a fraction of the largest */
    int most = 0, at = sorted->count - 1;
    for (int i = 0; i < sorted->count; i++) {
        int near = count_near(sorted, sorted->values[i], reach);
        most = LM_MAX(most, near);
    }
    while (at > 0 && count_near(sorted, sorted->values[at], reach) * SMALLEST_PEAK < most)
        at--;
    for (int climb = 0; climb < CLIMBS; climb++) {
        float centre = sorted->values[at];
        at = count_below(sorted, centre - reach) + count_near(sorted, centre, reach) / 2;
    }
    return sorted->values[at];
}

/* Of one patch's ratio. */
static double standard_error(const lm_patch *patch) {
    return sqrt((double)patch->misfit / (patch->window.width * patch->window.height)) /
           patch->plate;
}

float lm_survey_find_backing(lm_survey *survey) {
    lm_patch *const end = survey->patches + survey->count;
    lm_tally ratios = {0}, errors = {0};
    for (lm_patch *patch = survey->patches; patch < end; patch++)
        if (may_be_backing(patch))
            lm_tally_add(&ratios, patch->ratio);
    if (!ratios.count)
        return 0;
    qsort(ratios.values, (size_t)ratios.count, sizeof(float), ascending);
    const float high = lm_tally_percentile(&ratios, 75);
    for (lm_patch *patch = survey->patches; patch < end; patch++)
        if (may_be_backing(patch) && patch->ratio >= high)
            lm_tally_add(&errors, standard_error(patch));
    const float reach = 3 * lm_tally_percentile(&errors, 25) + 5e-4f * high;
    const float peak = highest_peak(&ratios, reach);
    for (lm_patch *patch = survey->patches; patch < end; patch++)
        patch->backing = may_be_backing(patch) && fabsf(patch->ratio - peak) <= 1.5f * reach;
    return peak;
}
