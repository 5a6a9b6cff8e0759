/* The census's tallies as the report's plots. */
#include "audit/census.h"
#include "audit/skin.h"
#include "audit/tree.h"

enum { MOST_BARS = 200 };

static json_t *sky_json(const lm_census *census) {
    json_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        json_t *counts = json_array();
        for (int i = 0; i < LM_SKY_ROWS * LM_SKY_COLUMNS; i++)
            lm_tree_push(&counts,
                         json_integer(census->sky[split][i / LM_SKY_COLUMNS][i % LM_SKY_COLUMNS]));
        lm_tree_put(&splits, lm_split_name(split), counts);
    }
    return json_pack("{si si so}", "rows", LM_SKY_ROWS, "columns", LM_SKY_COLUMNS, "splits",
                     splits);
}

static int falling(const void *a, const void *b) {
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

/* Most first. Of many sources, evenly spaced ranks from the first to the last. */
static json_t *ranked_json(const lm_census *census, lm_split split) {
    const json_t *sources = census->exhibit->sources;
    LM_AUTO_FREE int64_t *samples = lm_alloc(json_array_size(sources), sizeof *samples);
    if (!samples)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(sources); i++)
        if (strcmp(lm_tree_text(json_array_get(sources, i), "split"), lm_split_name(split)) == 0)
            samples[count++] = census->sources[i].samples;
    qsort(samples, count, sizeof *samples, falling);
    json_t *ranked = json_array();
    size_t bars = LM_MIN(count, MOST_BARS);
    for (size_t i = 0; i < bars; i++)
        lm_tree_push(&ranked, json_integer(samples[i ? i * (count - 1) / (bars - 1) : 0]));
    return json_pack("{sI so}", "sources", (json_int_t)count, "ranked", ranked);
}

/* A row of a balance has its `inputs`, and its samples in each split. */
static void weigh(json_t **balance, const char *name, const json_t *input, int64_t samples) {
    if (!json_object_get(*balance, name))
        lm_tree_put(balance, name,
                    json_pack("{si si si si}", "inputs", 0, "train", 0, "val", 0, "test", 0));
    const json_t *row = json_object_get(*balance, name);
    const char *split = lm_tree_text(input, "split");
    json_integer_set(json_object_get(row, "inputs"), lm_tree_integer(row, "inputs") + !!input);
    json_integer_set(json_object_get(row, split), lm_tree_integer(row, split) + samples);
}

static json_t *tags_json(const json_t *inputs, const lm_tally *tallies) {
    json_t *balance = json_object();
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        json_t *input = json_array_get(inputs, i), *tags = json_object_get(input, "tags");
        for (size_t k = 0; k < json_array_size(tags); k++)
            if (json_is_string(json_array_get(tags, k)))
                weigh(&balance, json_string_value(json_array_get(tags, k)), input,
                      tallies[i].samples);
        if (json_object_set_new(input, "audited", json_integer(tallies[i].samples))) {
            json_decref(balance);
            return NULL;
        }
    }
    return balance;
}

static double median_tone(const uint32_t *tones) {
    int64_t total = 0, seen = 0;
    for (int i = 0; i < LM_TONE_BINS; i++)
        total += tones[i];
    for (int i = 0; i < LM_TONE_BINS && total; i++)
        if (2 * (seen += tones[i]) >= total)
            return i - 89.5;
    return NAN;
}

/* One sample's light can mislead, so a subject is classed by its median. */
static json_t *skin_json(const lm_census *census) {
    const json_t *subjects = census->exhibit->subjects;
    json_auto_t *balance = json_object();
    for (int i = 0; i < LM_SKIN_CLASSES && json_array_size(subjects); i++)
        weigh(&balance, lm_skin_class_name(i), NULL, 0);
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        json_t *subject = json_array_get(subjects, i);
        double tone = median_tone(census->subjects[i].tones);
        weigh(&balance, isnan(tone) ? "not measured" : lm_skin_class_name(lm_skin_class(tone)),
              subject, census->subjects[i].samples);
        if (json_object_set_new(subject, "skin_tone", isnan(tone) ? json_null() : json_real(tone)))
            return NULL;
    }
    return json_incref(balance);
}

json_t *lm_census_plots(const lm_census *census) {
    json_t *histograms = json_object(), *ranks = json_object();
    for (lm_measure i = 0; i < LM_MEASURES; i++) {
        const lm_histogram *h = census->histograms[i];
        if (h[LM_TRAIN].count || h[LM_VAL].count || h[LM_TEST].count)
            lm_tree_put(&histograms, lm_measure_infos[i].name, lm_histograms_json(h, i));
    }
    for (lm_split split = 0; split < LM_SPLITS; split++)
        lm_tree_put(&ranks, lm_split_name(split), ranked_json(census, split));
    return json_pack("{so so so s{so so so}}", "histograms", histograms, "light_direction",
                     sky_json(census), "samples_per_source", ranks, "balance", "skin_tone",
                     skin_json(census), "subject_tags",
                     tags_json(census->exhibit->subjects, census->subjects), "source_tags",
                     tags_json(census->exhibit->sources, census->sources));
}
