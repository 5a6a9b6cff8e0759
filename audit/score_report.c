#include "audit/score_report.h"

#include <stdio.h>

/* Of some samples: each figure's sum, and how many of them have it. */
typedef struct {
    double sums[LM_FIGURES], counts[LM_FIGURES];
} totals;

static void add(totals *to, const totals *more) {
    for (int i = 0; i < LM_FIGURES; i++) {
        to->sums[i] += more->sums[i];
        to->counts[i] += more->counts[i];
    }
}

/* Scenes are drawn whole, since the samples of one say much the same. `means` is by figure. */
static void resample(const lm_score_sample *sample, const totals *scenes, double *means) {
    lm_random start = lm_random_start(sample->seed, (lm_hash){0}, 0);
#pragma omp parallel for num_threads(sample->threads)
    for (int round = 0; round < sample->resamples; round++) {
        lm_random random = lm_random_at(start, round);
        totals drawn = {0};
        for (int i = 0; i < sample->scene_count; i++)
            add(&drawn, &scenes[lm_random_below(&random, sample->scene_count)]);
        for (int i = 0; i < LM_FIGURES; i++)
            means[(size_t)i * sample->resamples + round] =
                drawn.counts[i] ? drawn.sums[i] / drawn.counts[i] : INFINITY;
    }
}

static int rising(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static void find_interval(double *means, int count, double confidence, double ends[2]) {
    qsort(means, count, sizeof *means, rising);
    while (count && isinf(means[count - 1]))
        count--;
    int tail = (int)((1 - confidence) / 2 * count);
    ends[0] = count ? means[tail] : NAN;
    ends[1] = count ? means[count - 1 - tail] : NAN;
}

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

typedef struct {
    char text[64];
} figure_name;

static figure_name name_of(lm_figure figure) {
    figure_name name;
    snprintf(name.text, sizeof name.text, "%s/%s/%s", figure.metric, figure.part, figure.encoding);
    return name;
}

json_t *lm_scores_json(const lm_score_settings *settings, const lm_scores *scores) {
    json_auto_t *figures = json_object();
    for (int i = 0; i < LM_FIGURES; i++)
        if (!isnan(scores->values[i]) &&
            json_object_set_new(figures, name_of(lm_score_figure(settings, i)).text,
                                json_real(scores->values[i])))
            return NULL;
    return json_incref(figures);
}

static json_t *figure_json(const lm_score_sample *sample, int index, const totals *scenes,
                           const totals *all, double *means) {
    lm_figure figure = lm_score_figure(sample->settings, index);
    int scene_count = 0;
    for (int i = 0; i < sample->scene_count; i++)
        scene_count += scenes[i].counts[index] > 0;
    double ends[2] = {NAN, NAN};
    if (scene_count > 1)
        find_interval(means, sample->resamples, sample->confidence, ends);
    return json_pack("{ss ss ss ss so ss ss sf so so sI si}", "name", name_of(figure).text,
                     "metric", figure.metric, "part", figure.part, "encoding", figure.encoding,
                     "peak", number_or_null(figure.peak), "weighting", figure.weighting, "unit",
                     figure.unit, "mean", all->sums[index] / all->counts[index], "low",
                     number_or_null(ends[0]), "high", number_or_null(ends[1]), "samples",
                     (json_int_t)all->counts[index], "scenes", scene_count);
}

json_t *lm_score_figures_json(const lm_score_sample *sample) {
    LM_AUTO_FREE totals *scenes = lm_alloc_zeroed(sample->scene_count, sizeof *scenes);
    LM_AUTO_FREE double *means = lm_alloc(sample->resamples, sizeof(double[LM_FIGURES]));
    if (!scenes || !means)
        return NULL;
    totals all = {0};
    for (size_t k = 0; k < sample->count; k++) {
        totals one = {0};
        for (int i = 0; i < LM_FIGURES; i++)
            if ((one.counts[i] = !isnan(sample->scores[k].values[i])))
                one.sums[i] = sample->scores[k].values[i];
        add(&scenes[sample->scenes[k]], &one);
        add(&all, &one);
    }
    resample(sample, scenes, means);
    json_auto_t *figures = json_array();
    for (int i = 0; i < LM_FIGURES; i++)
        if (all.counts[i] &&
            json_array_append_new(figures, figure_json(sample, i, scenes, &all,
                                                       means + (size_t)i * sample->resamples)))
            return NULL;
    return json_incref(figures);
}
