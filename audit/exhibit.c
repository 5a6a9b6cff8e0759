#include "audit/exhibit.h"

#include "audit/tree.h"
#include "core/text.h"
#include "gen/renderer.h"

enum { MAP_WIDTH = 256, LIGHTS = 5 };

static bool is_corpus(const char *path) {
    if (!lm_path_is_folder(path))
        return lm_text_ends_with(path, ".json") || lm_text_ends_with(path, ".h5");
    return lm_corpus_is_in(path) || lm_corpus_split_in(path) != LM_SPLITS;
}

static lm_status gather(json_t *all, const json_t *list, int member, lm_error *err) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        if (!json_is_object(entry))
            return LM_FAIL(err, LM_BAD_DATA, "its list of inputs is damaged; run lightmill verify");
        if (json_object_update_new(entry, json_pack("{si si}", "number", (int)json_array_size(all),
                                                    "member", member)) ||
            json_array_append(all, entry))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

static lm_status make_segments(lm_exhibit *exhibit, size_t count, lm_error *err) {
    exhibit->segments = lm_alloc(count, sizeof(lm_segment));
    return exhibit->segments ? LM_OK : LM_FAIL_MEMORY(err);
}

static void add_segment(lm_exhibit *exhibit, lm_split split, int64_t samples) {
    exhibit->segments[exhibit->segment_count++] = (lm_segment){split, exhibit->samples, samples};
    exhibit->samples += samples;
    exhibit->split_samples[split] += samples;
}

static lm_status open_corpus(lm_exhibit *exhibit, lm_error *err) {
    const lm_exhibit_request *request = exhibit->request;
    if (request->config || request->set.count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: a corpus has its own config; --config and --set are for panoramas",
                       request->path);
    lm_corpus *corpus = &exhibit->corpus;
    LM_TRY(lm_corpus_open(request->path, corpus, err));
    for (int i = 0; i < corpus->member_count; i++) {
        const json_t *manifest = corpus->members[i].manifest;
        LM_TRY(gather(exhibit->sources, json_object_get(manifest, "sources"), i, err));
        LM_TRY(gather(exhibit->subjects, json_object_get(manifest, "subjects"), i, err));
        LM_TRY(gather(exhibit->skipped, json_object_get(manifest, "skipped"), i, err));
    }
    LM_TRY(make_segments(exhibit, corpus->shard_count, err));
    for (size_t i = 0; i < corpus->shard_count; i++)
        add_segment(exhibit, corpus->shards[i].split, corpus->shards[i].samples);
    return LM_OK;
}

static lm_status declare_fields(lm_exhibit *exhibit, lm_error *err) {
    static const lm_field fields[] = {
        {"gain", LM_FLOAT32, {0}, "puts the 90th percentile at 0.8", "none", "linear"},
        {"envmap",
         LM_FLOAT32,
         {MAP_WIDTH / 2, MAP_WIDTH, 3},
         "lat-long map of the panorama",
         "source radiance x gain",
         "linear"},
        {"lights", LM_FLOAT32, {LIGHTS, 7}, "strongest first", "as in a corpus", "linear"},
    };
    exhibit->fields = malloc(sizeof *exhibit->fields);
    if (!exhibit->fields)
        return LM_FAIL_MEMORY(err);
    lm_fields_start(exhibit->fields, NULL, NULL);
    const lm_field *added;
    for (size_t i = 0; i < LM_COUNT(fields); i++)
        LM_TRY(lm_fields_add(exhibit->fields, fields[i], &added, err));
    return LM_OK;
}

/* At the config's working width, so that the `gen` that follows decodes nothing. */
static lm_status build_catalogue(lm_exhibit *exhibit, lm_error *err) {
    const lm_exhibit_request *request = exhibit->request;
    lm_config *config = &exhibit->config;
    LM_TRY(lm_config_load(request->config ? request->config : "dual-camera", request->set.items,
                          request->set.count, config, err));
    LM_AUTO(lm_renderer) renderer = {0};
    LM_TRY(lm_renderer_open(config, &renderer, err));
    exhibit->focal_length =
        fmax(renderer.needs.focal_length, renderer.needs.least_panorama_width / LM_PI);
    lm_catalogue_request wanted = {.inputs = &request->path,
                                   .input_count = 1,
                                   .panorama = {renderer.needs.panorama_width, .allow_ldr = true},
                                   .splits = config->splits,
                                   .collections = config->collections,
                                   .skip_bad = true,
                                   .cache = request->cache,
                                   .cache_gigabytes = request->cache_gigabytes,
                                   .threads = request->threads,
                                   .progress = request->progress};
    return lm_catalogue_build(&wanted, &exhibit->catalogue, err);
}

static lm_status open_panoramas(lm_exhibit *exhibit, lm_error *err) {
    LM_TRY(declare_fields(exhibit, err));
    LM_TRY(build_catalogue(exhibit, err));
    const lm_catalogue *catalogue = &exhibit->catalogue;
    LM_TRY(make_segments(exhibit, catalogue->count, err));
    json_auto_t *sources = json_array();
    for (int i = 0; i < catalogue->count; i++) {
        add_segment(exhibit, catalogue->sources[i].split, 1);
        lm_tree_push(&sources, lm_source_json(&catalogue->sources[i]));
    }
    for (int i = 0; i < catalogue->skipped_count; i++)
        lm_tree_push(&exhibit->skipped, lm_skipped_json(&catalogue->skipped[i]));
    if (!sources || !exhibit->skipped)
        return LM_FAIL_MEMORY(err);
    return gather(exhibit->sources, sources, 0, err);
}

lm_status lm_exhibit_open(const lm_exhibit_request *request, lm_exhibit *exhibit, lm_error *err) {
    *exhibit = (lm_exhibit){request, .sources = json_array(), .subjects = json_array(),
                            .skipped = json_array()};
    return is_corpus(request->path) ? open_corpus(exhibit, err) : open_panoramas(exhibit, err);
}

void lm_exhibit_free(lm_exhibit *exhibit) {
    json_decref(exhibit->sources);
    json_decref(exhibit->subjects);
    json_decref(exhibit->skipped);
    lm_corpus_free(&exhibit->corpus);
    lm_catalogue_free(&exhibit->catalogue);
    lm_config_free(&exhibit->config);
    free(exhibit->segments);
    free(exhibit->fields);
    *exhibit = (lm_exhibit){0};
}

int64_t lm_exhibit_pick(const lm_exhibit *exhibit, lm_split split, int64_t most,
                        int64_t *positions) {
    int64_t total = split == LM_SPLITS ? exhibit->samples : exhibit->split_samples[split];
    int64_t count = LM_MIN(most, total), before = 0;
    const lm_segment *segment = exhibit->segments;
    for (int64_t i = 0; i < count; i++) {
        int64_t wanted = (int64_t)(((double)i + 0.5) * ((double)total / (double)count));
        for (;; segment++) {
            int64_t samples = split == LM_SPLITS || segment->split == split ? segment->samples : 0;
            if (wanted < before + samples)
                break;
            before += samples;
        }
        positions[i] = segment->first + wanted - before;
    }
    return count;
}

json_t *lm_specimen_input(const lm_exhibit *exhibit, const lm_specimen *specimen, const char *list,
                          int32_t index) {
    return lm_exhibit_is_folder(exhibit)
               ? json_array_get(exhibit->sources, index)
               : lm_corpus_input(&exhibit->corpus.members[specimen->member], list, index);
}
