#include "audit/measures.h"

#include "audit/tree.h"

/* The sum counts in these parts of a bin. */
enum { PARTS = 1024 };

static double bin_width(lm_measure measure) {
    return (lm_measure_infos[measure].high - lm_measure_infos[measure].low) / LM_BINS;
}

void lm_histogram_add(lm_histogram *h, lm_measure measure, double value) {
    /* The nudge keeps a constant 0 and its rounding errors in one bin. */
    double place = (value - lm_measure_infos[measure].low) / bin_width(measure) + 1e-3;
    place = LM_CLAMP(place, 0, LM_BINS);
    h->bins[LM_MIN((int)place, LM_BINS - 1)]++;
    h->sum += (int64_t)(place * PARTS);
    h->least = h->count ? fmin(h->least, value) : value;
    h->most = h->count ? fmax(h->most, value) : value;
    h->count++;
}

double lm_histogram_mean(const lm_histogram *h, lm_measure measure) {
    double place = (double)h->sum / (double)h->count / PARTS;
    return LM_CLAMP(lm_measure_infos[measure].low + place * bin_width(measure), h->least, h->most);
}

double lm_histogram_distance(const lm_histogram *a, const lm_histogram *b) {
    double gap = 0, widest = 0;
    for (int i = 0; i < LM_BINS; i++) {
        gap += (double)a->bins[i] / (double)a->count - (double)b->bins[i] / (double)b->count;
        widest = fmax(widest, fabs(gap));
    }
    return widest;
}

static json_t *rounded(double value) {
    return json_real(round(value * 1000) / 1000 + 0.0);
}

json_t *lm_histograms_json(const lm_histogram histograms[LM_SPLITS], lm_measure measure) {
    int first = LM_BINS, last = 0;
    for (int i = 0; i < LM_BINS * LM_SPLITS; i++)
        if (histograms[i % LM_SPLITS].bins[i / LM_SPLITS]) {
            last = i / LM_SPLITS;
            first = LM_MIN(first, last);
        }
    json_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        const lm_histogram *h = &histograms[split];
        if (!h->count)
            continue;
        json_t *counts = json_array();
        for (int i = first; i <= last; i++)
            lm_tree_push(&counts, json_integer(h->bins[i]));
        lm_tree_put(&splits, lm_split_name(split),
                    json_pack("{sI so so so so}", "samples", (json_int_t)h->count, "mean",
                              rounded(lm_histogram_mean(h, measure)), "least", rounded(h->least),
                              "most", rounded(h->most), "counts", counts));
    }
    const lm_measure_info *info = &lm_measure_infos[measure];
    return json_pack("{ss ss ss sf sf so}", "title", info->title, "units", info->units, "meaning",
                     info->meaning, "from", info->low + first * bin_width(measure), "step",
                     bin_width(measure), "splits", splits);
}
