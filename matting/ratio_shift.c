/* The shift that best fits some windows of backing. Costs are sums of logarithms, so a window that
 * holds hair or an edge, and fits at no shift, has little say. */
#include "matting/ratio_shift.h"

#include <string.h>

#include "core/rows.h"

enum {
    MOST_SITES = 96,
    SIDE = 12,
    MARGIN = LM_MOST_SHIFT + LM_TAPS_BEFORE,
    SPAN = SIDE + 2 * LM_MOST_SHIFT + LM_TAPS + 1, /* with a pixel each side to blur from */
    STRIDE = LM_WINDOW_STRIDE(SPAN),
};

/* Both are blurred. Interpolating raw noise would lessen it, and so favour half a pixel. */
typedef struct {
    float silhouette[LM_WINDOW_FLOATS(SPAN, SPAN)], plate[LM_WINDOW_FLOATS(SPAN, SPAN)];
} site;

typedef struct {
    /* Detail within the sites shows a shift best. A plate with none may still slope, and then the
     * sites' ratios agree only at the right shift. */
    enum { BY_DETAIL, BY_SLOPE } method;
    double ratio_variance; /* that noise gives one site's ratio */
    int count;
    site *sites;
} search;

static void blur(float *values) {
    static const float weights[] = {0.25f, 0.5f, 0.25f};
    const lm_taps taps = {0, 3, weights};
    lm_row_kernels_get()->blend(values, STRIDE, taps, STRIDE * (SPAN - 2), values);
    lm_row_kernels_get()->blend(values, 1, taps, STRIDE * (SPAN - 2), values);
}

static void add_site(search *in, const lm_pair *pair, const lm_patch *patch) {
    const lm_size size = pair->frames.plate->size;
    const int lead = MARGIN + 1 + (SIDE - patch->window.width) / 2;
    lm_window window = {LM_CLAMP(patch->window.x - lead, 0, size.width - SPAN),
                        LM_CLAMP(patch->window.y - lead, 0, size.height - SPAN), SPAN, SPAN};
    site *added = memset(&in->sites[in->count], 0, sizeof *added);
    lm_pair_silhouette(pair, window, added->silhouette);
    lm_pair_plate(pair, window, added->plate);
    float sum = 0;
    for (int i = 0; i < STRIDE * SPAN; i++)
        sum += added->silhouette[i] + added->plate[i];
    blur(added->silhouette);
    blur(added->plate);
    in->count += isfinite(sum) != 0;
}

/* Gives the misfit as a share of the silhouette's power, with the site's own best `ratio`. */
static double compare(const site *at, const double shift[2], double *ratio) {
    const double left = floor(-shift[0]), top = floor(-shift[1]);
    const float *plate =
        at->plate + (LM_MOST_SHIFT + (int)top) * STRIDE + LM_MOST_SHIFT + (int)left;
    const float *s = at->silhouette + MARGIN * STRIDE + MARGIN;
    float b[LM_WINDOW_FLOATS(SPAN, SIDE)];
    lm_window_interpolate(plate, STRIDE, SIDE, -shift[0] - left, -shift[1] - top, b);
    double ss = 0, sb = 0, bb = 0;
    for (int y = 0; y < SIDE; y++)
        for (int i = y * STRIDE; i < y * STRIDE + SIDE; i++) {
            ss += (double)s[i] * s[i];
            sb += (double)s[i] * b[i];
            bb += (double)b[i] * b[i];
        }
    *ratio = sb > 0 ? sb / bb : 0;
    return sb > 0 ? 1 - *ratio * sb / ss : 1;
}

static double cost(const search *in, const double shift[2]) {
    const double rounding = 1e-9; /* of 16-bit codes, squared */
    double sum = 0, ratio;
    lm_tally ratios = {0};
    for (int i = 0; i < in->count; i++) {
        sum += log(compare(&in->sites[i], shift, &ratio) + rounding);
        lm_tally_add(&ratios, ratio);
    }
    if (in->method == BY_DETAIL)
        return sum;
    /* Off the middle, so as never to fall between the backing and a veil of the same area. */
    const double usual = lm_tally_percentile(&ratios, 60);
    for (int i = 0; i < in->count; i++)
        sum += log(pow(ratios.values[i] - usual, 2) + in->ratio_variance + rounding);
    return sum;
}

/* Moves to the best point of a grid around `shift`, and gives its cost. */
static double improve(const search *in, double step, int reach, double least, double shift[2]) {
    const double x = shift[0], y = shift[1];
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++) {
            double tried[2] = {x + across * step, y + down * step};
            if ((!across && !down) || fmax(fabs(tried[0]), fabs(tried[1])) > LM_MOST_SHIFT)
                continue;
            double found = cost(in, tried);
            if (found < least) {
                least = found;
                memcpy(shift, tried, sizeof tried);
            }
        }
    return least;
}

/* False, with no shift, unless one gains several times what noise could. */
static bool find(const search *in, double shift[2]) {
    enum { HALVINGS = 8 };
    const double chance = 2.5 * sqrt(in->count), still = cost(in, shift);
    double least = improve(in, 1, in->method == BY_DETAIL ? LM_MOST_SHIFT : 2, still, shift);
    for (int i = 1; i <= HALVINGS && (i <= 3 || still - least > chance / 2); i++)
        least = improve(in, ldexp(1, -i), 1, least, shift);
    if (still - least <= chance) {
        shift[0] = shift[1] = 0;
        return false;
    }
    /* Stripes and slopes say nothing of movement along them. */
    const int lesser = cost(in, (double[]){shift[0], 0}) < cost(in, (double[]){0, shift[1]});
    const double found = shift[lesser];
    shift[lesser] = 0;
    if (cost(in, shift) - least > chance / 2)
        shift[lesser] = found;
    return true;
}

static float detail(const lm_patch *patch) {
    return patch->plate_variance / (patch->plate * patch->plate);
}

static void choose_detail(search *in, const lm_pair *pair, const lm_survey *survey, float high) {
    const lm_patch *const end = survey->patches + survey->count;
    lm_tally details = {0};
    for (const lm_patch *patch = survey->patches; patch < end; patch++)
        if (patch->ratio > 0.6f * high)
            lm_tally_add(&details, detail(patch));
    const float least =
        lm_tally_percentile(&details, 100 - 100.0 * MOST_SITES / LM_MAX(details.count, MOST_SITES));
    /* Those that only tie, as on a plate that is mostly even, come last. */
    for (int ties = 0; ties < 2; ties++)
        for (const lm_patch *patch = survey->patches; patch < end && in->count < MOST_SITES;
             patch++)
            if (patch->ratio > 0.6f * high &&
                (ties ? detail(patch) == least : detail(patch) > least))
                add_site(in, pair, patch);
}

static void choose_slopes(search *in, const lm_pair *pair, const lm_survey *survey, float peak) {
    const lm_patch *near[LM_MOST_PATCHES];
    int count = 0;
    lm_tally variances = {0};
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count; patch++)
        if (fabsf(patch->ratio - peak) < 0.02f * peak) {
            near[count++] = patch;
            lm_tally_add(&variances, patch->misfit / (patch->plate * patch->plate));
        }
    in->ratio_variance = lm_tally_percentile(&variances, 50) / (SIDE * SIDE);
    for (int i = 0, wanted = LM_MIN(count, MOST_SITES); i < wanted; i++)
        add_site(in, pair, near[i * count / wanted]);
}

lm_status lm_ratio_find_shift(lm_pair *pair, const lm_survey *survey, lm_error *err) {
    if (LM_MIN(pair->frames.plate->size.width, pair->frames.plate->size.height) < SPAN)
        return LM_OK;
    LM_AUTO_FREE site *sites = lm_alloc(MOST_SITES, sizeof *sites);
    if (!sites)
        return LM_FAIL_MEMORY(err);
    lm_tally ratios = {0}, backing = {0};
    for (const lm_patch *patch = survey->patches; patch < survey->patches + survey->count;
         patch++) {
        lm_tally_add(&ratios, patch->ratio);
        if (patch->backing)
            lm_tally_add(&backing, patch->ratio);
    }
    search by_detail = {BY_DETAIL, .sites = sites}, by_slope = {BY_SLOPE, .sites = sites};
    choose_detail(&by_detail, pair, survey, lm_tally_percentile(&ratios, 97));
    if (!find(&by_detail, pair->shift)) {
        choose_slopes(&by_slope, pair, survey, lm_tally_percentile(&backing, 50));
        find(&by_slope, pair->shift);
    }
    return LM_OK;
}
