#include "audit/census.h"

#include <inttypes.h>

#include "audit/checks.h"
#include "audit/tree.h"

enum { RARE = 1000 };

/* What is kept of every sample. */
typedef struct lm_mark {
    uint64_t content;
    int64_t id, position;
    int32_t source;
    int16_t member;
    int8_t split;
    bool read;
} mark;

static void count_input(lm_tally *tally, const lm_specimen *s) {
    if (!tally->samples++ || s->position < tally->example.position)
        tally->example = lm_site_of(s);
}

static void count_sample(lm_census *census, const lm_specimen *s, const double *values,
                         double focal_length) {
    for (lm_measure i = 0; i < LM_MEASURES; i++)
        if (!isnan(values[i]))
            lm_histogram_add(&census->histograms[i][s->split], i, values[i]);
    double yaw = values[LM_MEASURE_LIGHT_YAW], pitch = values[LM_MEASURE_LIGHT_PITCH];
    if (!isnan(yaw + pitch)) {
        int row = (int)((1 - sin(pitch * LM_DEGREE)) / 2 * LM_SKY_ROWS);
        int column = (int)((yaw / 360 + 0.5) * LM_SKY_COLUMNS);
        census->sky[s->split][LM_MIN(row, LM_SKY_ROWS - 1)][column % LM_SKY_COLUMNS]++;
    }
    if (s->source >= 0) {
        lm_tally *tally = &census->sources[s->source];
        count_input(tally, s);
        tally->focal_length = fmax(tally->focal_length, focal_length);
    }
    if (s->subject >= 0) {
        count_input(&census->subjects[s->subject], s);
        double tone = values[LM_MEASURE_SKIN_TONE];
        if (!isnan(tone))
            census->subjects[s->subject].tones[LM_MIN((int)(tone + 90), LM_TONE_BINS - 1)]++;
    }
}

/* The report is passed around, so it names no folder of this machine. */
static const char *without_folder(const lm_exhibit *exhibit, const lm_specimen *s) {
    const char *folder = lm_exhibit_is_folder(exhibit) ? exhibit->request->path
                                                       : exhibit->corpus.members[s->member].folder;
    size_t length = strlen(folder);
    return strncmp(s->damage, folder, length)
               ? s->damage
               : s->damage + length + strspn(s->damage + length, "/");
}

static lm_status visit(void *context, int64_t index, const lm_specimen *s, lm_error *err) {
    lm_census *census = context;
    if (s->damage) {
        lm_findings_add(&census->findings, LM_FAULT_UNREADABLE, lm_rank_of(s->position),
                        lm_site_of(s), "%s", without_folder(census->exhibit, s));
        return LM_OK;
    }
    lm_checked checked = lm_check_specimen(census->exhibit, s, &census->findings);
    census->marks[index] =
        (mark){checked.content, s->id, s->position, s->source, s->member, s->split, true};
    lm_measured measured;
    LM_TRY(lm_measure_specimen(s, &measured, err));
#pragma omp critical(lm_census)
    count_sample(census, s, measured.values, checked.focal_length);
    return LM_OK;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_content(const void *first, const void *second) {
    const mark *a = first, *b = second;
    int order = ORDER(a->content, b->content);
    return order ? order : ORDER(a->position, b->position);
}

static int by_id(const void *first, const void *second) {
    const mark *a = first, *b = second;
    int order = a->member != b->member ? a->member - b->member : ORDER(a->id, b->id);
    return order ? order : ORDER(a->position, b->position);
}

static bool are_twins(const mark *a, const mark *b, lm_fault fault) {
    /* The members of a mixture may show one view under different labels. */
    return a->read && b->read && (a->member == b->member || a->split != b->split) &&
           (fault == LM_FAULT_DUPLICATE ? a->content && a->content == b->content
                                        : a->member == b->member && a->id == b->id);
}

static void find_twins(lm_census *census, lm_fault fault) {
    const mark *marks = census->marks;
    qsort(census->marks, census->samples, sizeof(mark),
          fault == LM_FAULT_DUPLICATE ? by_content : by_id);
    for (int64_t i = 0; i < census->samples; i++) {
        const mark *m = &marks[i];
        const mark *twin = i > 0 && are_twins(m, m - 1, fault)                     ? m - 1
                           : i + 1 < census->samples && are_twins(m, m + 1, fault) ? m + 1
                                                                                   : NULL;
        if (!twin)
            continue;
        /* Among very many poses in one source, a few meet by chance. */
        if (twin->source != m->source || twin->split != m->split ||
            (census->findings.items[fault].count + 1) * RARE >= census->samples)
            lm_findings_raise(&census->findings, fault, LM_SEVERITY_SERIOUS);
        lm_findings_add(
            &census->findings, fault, fault == LM_FAULT_DUPLICATE ? m->content : lm_rank_of(m->id),
            (lm_site){m->position, m->id, m->split, m->source, -1},
            "the same %s as %" PRId64 " in %s", fault == LM_FAULT_DUPLICATE ? "pictures" : "id",
            twin->id, lm_split_name(twin->split));
    }
}

lm_status lm_census_take(const lm_exhibit *exhibit, int64_t most, lm_census *census,
                         lm_error *err) {
    bool all = !most || most >= exhibit->samples;
    size_t sources = json_array_size(exhibit->sources),
           subjects = json_array_size(exhibit->subjects);
    census->exhibit = exhibit;
    census->samples = all ? exhibit->samples : most;
    census->marks = lm_alloc_zeroed(census->samples, sizeof(mark));
    census->sources = lm_alloc_zeroed(sources, sizeof(lm_tally));
    census->subjects = lm_alloc_zeroed(subjects, sizeof(lm_tally));
    census->tones = lm_alloc_zeroed(subjects, LM_TONE_BINS * sizeof *census->tones);
    LM_AUTO_FREE int64_t *positions = all ? NULL : lm_alloc(most, sizeof *positions);
    if (!census->marks || !census->sources || !census->subjects || !census->tones ||
        (!all && !positions))
        return LM_FAIL(err, LM_SYSTEM, "out of memory; look at fewer samples, with --samples");
    for (size_t i = 0; i < sources; i++)
        census->sources[i].example = LM_NO_SITE;
    for (size_t i = 0; i < subjects; i++)
        census->subjects[i] =
            (lm_tally){.example = LM_NO_SITE, .tones = census->tones + i * LM_TONE_BINS};
    if (!all) {
        lm_exhibit_pick(exhibit, LM_SPLITS, most, positions);
        lm_findings_add(&census->findings, LM_FAULT_UNCHECKED, 0, LM_NO_SITE,
                        "only %" PRId64 " of %" PRId64 " samples were read", most,
                        exhibit->samples);
    }
    lm_tour tour = {positions, census->samples, "samples", visit, census};
    LM_TRY(lm_exhibit_visit(exhibit, &tour, err));
    find_twins(census, LM_FAULT_DUPLICATE);
    find_twins(census, LM_FAULT_DUPLICATE_ID);
    return LM_OK;
}

void lm_census_free(lm_census *census) {
    free(census->marks);
    free(census->sources);
    free(census->subjects);
    free(census->tones);
}

/* A small gap is not worth telling, however sure. A wide one is told even if it may be chance,
 * unless it is in a bearing, which has no ends to differ at. */
#define LEAST_GAP 0.3
#define WIDE_GAP 0.85
/* Kolmogorov's coefficient for a chance of 1 in 1,000. */
#define UNLIKELY 1.95

static double draws(const json_t *summary, lm_split split, lm_measure measure, int64_t samples) {
    static const char *const keys[] = {"samples", "scenes", "people"};
    const json_t *totals =
        json_object_get(json_object_get(summary, "splits"), lm_split_name(split));
    lm_draw_kind by = lm_measure_infos[measure].by;
    /* Alpha covers as much as its subject does. */
    if (measure == LM_MEASURE_COVERAGE && lm_tree_integer(totals, "people"))
        by = LM_BY_PERSON;
    return (double)LM_CLAMP(lm_tree_integer(totals, keys[by]), 1, samples);
}

void lm_census_compare_splits(lm_census *census, const json_t *summary) {
    for (lm_measure i = 0; i < LM_MEASURES; i++)
        for (lm_split split = LM_VAL; split < LM_SPLITS; split++) {
            const lm_histogram *a = &census->histograms[i][LM_TRAIN];
            const lm_histogram *b = &census->histograms[i][split];
            if (!a->count || !b->count)
                continue;
            double gap = lm_histogram_distance(a, b);
            double n = draws(summary, LM_TRAIN, i, a->count),
                   m = draws(summary, split, i, b->count);
            bool is_bearing = i == LM_MEASURE_YAW || i == LM_MEASURE_LIGHT_YAW;
            bool sure = gap >= fmax(LEAST_GAP, UNLIKELY * sqrt(1 / n + 1 / m));
            if (!sure && (gap < WIDE_GAP || n < 2 || is_bearing))
                continue;
            if (sure)
                lm_findings_raise(&census->findings, LM_FAULT_SHIFT, LM_SEVERITY_WARNING);
            lm_site site = LM_NO_SITE;
            for (size_t k = 0; k < json_array_size(census->exhibit->sources) && site.id < 0; k++)
                if (census->sources[k].example.split == split)
                    site = census->sources[k].example;
            lm_findings_add(
                &census->findings, LM_FAULT_SHIFT, (uint64_t)(!sure * 2e6 + (1.5 - gap) * 1e6),
                site, "%s averages %.4g %s in %s and %.4g in train; distance %.2f%s",
                lm_measure_infos[i].name, lm_histogram_mean(b, i), lm_measure_infos[i].units,
                lm_split_name(split), lm_histogram_mean(a, i), gap,
                sure ? "" : ", which with so few may be chance");
        }
}
