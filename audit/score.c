#include "audit/score.h"

#include <string.h>

#include "audit/score_pair.h"
#include "audit/score_report.h"
#include "audit/score_scenes.h"
#include "core/geometry.h"
#include "core/loop.h"
#include "splits/source.h"

/* A bootstrap over fewer gives intervals that are clearly too narrow. */
enum { ENOUGH_SCENES = 10 };

typedef struct {
    const lm_score_request *request;
    int threads;
    lm_map_set predicted, truth, masks;
    lm_map_matches matches;
    lm_showcase showcase;
    /* One a match. `looks` is NULL unless scenes must be told by fingerprint. */
    lm_scores *scores;
    lm_source *looks;
    int *scenes;
} job;

static void job_free(job *j) {
    lm_map_set_free(&j->predicted);
    lm_map_set_free(&j->truth);
    lm_map_set_free(&j->masks);
    lm_map_matches_free(&j->matches);
    lm_showcase_free(&j->showcase);
    free(j->scores);
    free(j->looks);
    free(j->scenes);
}

/* A key of the true corpus's `encodings`, by which its `target` was made. */
static double target_setting(const job *j, const lm_map_entry *truth, const char *key,
                             double otherwise) {
    const lm_corpus *corpus = &j->truth.corpus;
    if (corpus->shard_count)
        json_unpack(corpus->members[corpus->shards[truth->part].member].manifest, "{s{s{sF}}}",
                    "config", "encodings", key, &otherwise);
    return otherwise;
}

/* Undoes `target`, with the scale that the true map gives it. */
static void decode_target(const job *j, const lm_map_entry *entry, const lm_image *truth,
                          lm_image *predicted) {
    double mean = target_setting(j, entry, "mean", j->request->settings.log_mean), sum = 0;
    float decades = (float)target_setting(j, entry, "decades", j->request->settings.log_decades);
    for (size_t i = 0; i < lm_image_values(truth); i++)
        sum += truth->pixels[i] > 0 ? truth->pixels[i] : 0;
    float unit = (float)(sum / (double)lm_image_values(truth) / mean);
    float per_unit = decades / 2 * log2f(10);
    for (size_t i = 0; i < lm_image_values(predicted); i++)
        predicted->pixels[i] = (exp2f((predicted->pixels[i] + 1) * per_unit) - 1) * unit;
}

static lm_status load(const job *j, const lm_map_match *match, lm_map_cursor *cursors[2],
                      lm_scored_map *predicted, lm_scored_map *truth, lm_error *err) {
    LM_TRY(j->predicted.read(&j->predicted, match->predicted, cursors[0], predicted, err));
    LM_TRY(j->truth.read(&j->truth, match->truth, cursors[1], truth, err));
    if (j->request->as_target || j->predicted.is_target)
        decode_target(j, match->truth, &truth->radiance, &predicted->radiance);
    if (j->request->size.width) {
        LM_TRY(lm_scored_map_resize(predicted, j->request->size, err));
        LM_TRY(lm_scored_map_resize(truth, j->request->size, err));
    }
    lm_size size = {truth->radiance.width, truth->radiance.height};
    return match->mask
               ? lm_maps_read_mask(lm_maps_place(&j->masks, match->mask), size, &truth->seen, err)
               : LM_OK;
}

static lm_status compare(const job *j, size_t index, const lm_image *predicted,
                         const lm_scored_map *truth, lm_error *err) {
    lm_size size = {truth->radiance.width, truth->radiance.height};
    if (predicted->width != size.width || predicted->height != size.height)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "it is %dx%d and the truth is %dx%d; give --size to compare both at one size",
            predicted->width, predicted->height, size.width, size.height);
    lm_score_pair pair = {predicted->pixels,
                          truth->radiance.pixels,
                          size,
                          truth->valid,
                          truth->seen,
                          j->matches.count == 1 ? j->threads : 1,
                          &j->showcase};
    return lm_score_one(&pair, &j->request->settings, &j->scores[index], err);
}

static lm_status take_look(const job *j, size_t index, lm_scored_map *truth, lm_error *err) {
    const lm_map_entry *entry = j->matches.items[index].truth;
    lm_source *look = &j->looks[index];
    look->path = j->truth.table || !j->truth.files.count ? entry->name
                                                         : j->truth.files.items[entry->part].path;
    look->hash =
        lm_hash_bytes(truth->radiance.pixels, lm_image_values(&truth->radiance) * sizeof(float));
    LM_AUTO(lm_panorama) panorama = {lm_image_take(&truth->radiance)};
    LM_TRY(lm_repair(&panorama.radiance, &panorama.valid, &panorama.repairs, err));
    return lm_fingerprint_take(&panorama, &look->fingerprint, err);
}

static lm_status score_match(const job *j, size_t index, lm_map_cursor *cursors[2], lm_error *err) {
    const lm_map_match *match = &j->matches.items[index];
    LM_AUTO(lm_scored_map) predicted = {0}, truth = {0};
    LM_TRY(load(j, match, cursors, &predicted, &truth, err));
    lm_status status = compare(j, index, &predicted.radiance, &truth, err);
    if (status)
        lm_error_prefix(err, "%s: id '%s'", lm_maps_place(&j->predicted, match->predicted),
                        match->predicted->key);
    return !status && j->looks ? take_look(j, index, &truth, err) : status;
}

static int by_storage(const void *first, const void *second, void *context) {
    const job *j = context;
    const lm_map_match *matches[] = {&j->matches.items[*(const size_t *)first],
                                     &j->matches.items[*(const size_t *)second]};
    const lm_map_entry *a = j->predicted.sequential ? matches[0]->predicted : matches[0]->truth;
    const lm_map_entry *b = j->predicted.sequential ? matches[1]->predicted : matches[1]->truth;
    return a->part != b->part ? a->part - b->part : (a->row > b->row) - (a->row < b->row);
}

static lm_status score_all(job *j, lm_error *err) {
    size_t count = j->matches.count;
    LM_AUTO_FREE size_t *order = lm_alloc(count, sizeof *order);
    if (!order)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_storage, j);
    lm_loop loop = {(int64_t)count, err, 1, j->request->progress, "maps"};
#pragma omp parallel num_threads(j->threads) if (count > 1)
    {
        LM_AUTO(lm_map_cursor) of_predicted = {0}, of_truth = {0};
        lm_map_cursor *cursors[] = {&of_predicted, &of_truth};
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
            turn.status = score_match(j, order[turn.index], cursors, &turn.err);
    }
    return loop.status;
}

static lm_status open_sets(job *j, lm_error *err) {
    const lm_score_request *request = j->request;
    j->predicted = (lm_map_set){request->predicted, request->field, false, request->split};
    j->truth = (lm_map_set){request->truth, NULL, true, request->split};
    j->masks = (lm_map_set){request->masks, "mask", false, LM_SPLITS};
    LM_TRY(lm_maps_open(&j->predicted, err));
    LM_TRY(lm_maps_open(&j->truth, err));
    if (request->split != LM_SPLITS && !j->truth.corpus.shard_count &&
        !j->predicted.corpus.shard_count)
        return LM_FAIL(err, LM_BAD_USAGE, "--split: only a corpus has splits; leave it out");
    LM_TRY(lm_maps_join(&j->predicted, &j->truth, request->partial, &j->matches, err));
    if (!request->masks)
        return LM_OK;
    LM_TRY(lm_maps_open(&j->masks, err));
    return lm_maps_join_masks(&j->masks, &j->matches, err);
}

static lm_status prepare(job *j, lm_error *err) {
    size_t count = j->matches.count;
    bool unlabelled = false;
    for (size_t i = 0; !j->request->scenes && count > 1 && i < count; i++)
        unlabelled |= j->matches.items[i].truth->scene == LM_NO_SCENE;
    if (unlabelled && count > LM_MOST_COMPARED_MAPS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: more than %d maps are too many to sort into scenes; give --scenes",
                       j->truth.path, LM_MOST_COMPARED_MAPS);
    if (!(j->scores = lm_alloc(count, sizeof *j->scores)) ||
        !(j->scenes = lm_alloc(count, sizeof *j->scenes)) ||
        (unlabelled && !(j->looks = lm_alloc_zeroed(count, sizeof *j->looks))))
        return LM_FAIL_MEMORY(err);
    return j->request->scenes
               ? lm_score_read_scenes(j->request->scenes, &j->matches, j->scenes, err)
               : LM_OK;
}

static json_t *samples_json(const job *j) {
    json_auto_t *samples = json_array();
    for (size_t i = 0; i < j->matches.count; i++) {
        LM_AUTO_FREE char *id = lm_source_text(j->matches.items[i].truth->key);
        if (json_array_append_new(
                samples, json_pack("{ss si so}", "id", id, "scene", j->scenes[i], "figures",
                                   lm_scores_json(&j->request->settings, &j->scores[i]))))
            return NULL;
    }
    return json_incref(samples);
}

static json_t *splits_json(const job *j) {
    json_int_t counts[LM_SPLITS + 1] = {0};
    for (size_t i = 0; i < j->matches.count; i++)
        counts[j->matches.items[i].truth->split]++;
    json_auto_t *splits = json_object();
    for (lm_split split = 0; split < LM_SPLITS; split++)
        if (counts[split] &&
            json_object_set_new(splits, lm_split_name(split), json_integer(counts[split])))
            return NULL;
    if (counts[LM_TRAIN])
        lm_progress_note(j->request->progress,
                         "%lld of these samples are in train; --split test scores unseen scenes",
                         counts[LM_TRAIN]);
    return json_incref(splits);
}

static json_t *object_json(const lm_score_settings *settings) {
    static const lm_option coatings = {.choices = LM_COATINGS};
    const lm_showcase_options *showcase = &settings->showcase;
    int length;
    const char *material = lm_option_choice(&coatings, (int)showcase->material, &length);
    LM_AUTO_FREE char *name = lm_source_text(showcase->object ? showcase->object : LM_USUAL_OBJECT);
    return json_pack("{ss ss# sf si}", "name", name, "material", material, length, "ground",
                     showcase->ground, "samples", settings->object_samples);
}

static json_t *report_json(const job *j) {
    const lm_score_request *request = j->request;
    const lm_score_settings *settings = &request->settings;
    lm_score_sample sample = {settings,  j->scores,          j->scenes,           j->matches.count,
                              0,         request->resamples, request->confidence, request->seed,
                              j->threads};
    for (size_t i = 0; i < sample.count; i++)
        sample.scene_count = LM_MAX(sample.scene_count, j->scenes[i] + 1);
    if (sample.scene_count > 1 && sample.scene_count < ENOUGH_SCENES)
        lm_progress_note(request->progress, "with only %d scenes the intervals are too narrow",
                         sample.scene_count);
    json_auto_t *report =
        json_pack("{sI si so sI sI s{sf si sI} s{ss sf sb sf sf si} so}", "samples",
                  (json_int_t)sample.count, "scenes", sample.scene_count, "splits", splits_json(j),
                  "unpredicted", (json_int_t)j->matches.unpredicted, "unmatched",
                  (json_int_t)j->matches.unmatched, "bootstrap", "confidence", request->confidence,
                  "resamples", request->resamples, "seed", (json_int_t)request->seed, "settings",
                  "window", settings->window == LM_WINDOW_UNIFORM ? "uniform" : "gaussian",
                  "exposure", settings->exposure, "meter", settings->meter, "log_mean",
                  settings->log_mean, "log_decades", settings->log_decades, "highest_psnr",
                  LM_HIGHEST_PSNR, "figures", lm_score_figures_json(&sample));
    if (lm_score_wants(settings, LM_OBJECT_METRICS) &&
        json_object_set_new(json_object_get(report, "settings"), "object", object_json(settings)))
        return NULL;
    if (request->per_sample && json_object_set_new(report, "per_sample", samples_json(j)))
        return NULL;
    return json_incref(report);
}

lm_status lm_score(const lm_score_request *request, json_t **report, lm_error *err) {
    LM_AUTO(job) j = {request, lm_cpu_threads(request->threads)};
    LM_TRY(lm_score_prepare(&request->settings, &j.showcase, err));
    LM_TRY(open_sets(&j, err));
    LM_TRY(prepare(&j, err));
    LM_TRY(score_all(&j, err));
    lm_scene_search search = {.threads = j.threads, .progress = request->progress};
    if (!request->scenes)
        LM_TRY(lm_score_find_scenes(&j.matches, j.looks, &search, j.scenes, err));
    json_auto_t *made = report_json(&j);
    if (!made)
        return LM_FAIL_MEMORY(err);
    if (!json_array_size(json_object_get(made, "figures")))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no figure applies to any sample, as when no texel is valid; name maps "
                       "whose light is known",
                       request->truth);
    *report = json_incref(made);
    return LM_OK;
}
