#include "splits/catalogue.h"

#include <inttypes.h>
#include <string.h>

#include "splits/cache.h"
#include "splits/exclude.h"
#include "splits/inputs.h"
#include "splits/roll.h"
#include "splits/scenes_find.h"
#include "splits/settle.h"
#include "splits/source.h"
#include "splits/survey.h"

static int by_path(const void *first, const void *second) {
    const lm_source *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    order = order ? order : lm_hash_compare(a->hash, b->hash);
    return order ? order : strcmp(a->file, b->file);
}

static int by_hash(const void *a, const void *b) {
    int order = lm_hash_compare(((const lm_source *)a)->hash, ((const lm_source *)b)->hash);
    return order ? order : by_path(a, b);
}

static int by_skipped_path(const void *first, const void *second) {
    const lm_skipped *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->reason, b->reason);
}

static lm_status find_sources(lm_catalogue *catalogue, lm_error *err) {
    LM_AUTO(lm_inputs) inputs = {0};
    for (int i = 0; i < catalogue->request.input_count; i++)
        LM_TRY(
            lm_medium_find(catalogue->request.medium, catalogue->request.inputs[i], &inputs, err));
    if (!inputs.count)
        return LM_FAIL(err, LM_BAD_USAGE, "no panoramas were named; give a folder, file or list");
    const lm_catalogue_request *request = &catalogue->request;
    lm_rule_scope scope = {&request->splits, request->collections, false, request->progress,
                           request->comparing};
    LM_TRY(lm_rules_read(scope, &inputs, &catalogue->rules, err));
    LM_AUTO_FREE bool *excluded = lm_alloc_zeroed(inputs.count, sizeof *excluded);
    catalogue->sources = lm_alloc(inputs.count, sizeof *catalogue->sources);
    if (!catalogue->sources || !excluded)
        return LM_FAIL_MEMORY(err);
    if (request->exclude)
        LM_TRY(lm_exclude(request->exclude, &inputs, request->progress, excluded, err));
    for (; inputs.count; inputs.count--) {
        lm_input input = inputs.items[inputs.count - 1];
        if (excluded[inputs.count - 1])
            free(input.file);
        else
            catalogue->sources[catalogue->count++] =
                (lm_source){input.file, input.path, .input = (int)inputs.count - 1};
    }
    qsort(catalogue->sources, catalogue->count, sizeof(lm_source), by_path);
    return LM_OK;
}

lm_status lm_catalogue_skip(lm_catalogue *catalogue, const char *path, const char *reason,
                            lm_error *err) {
    LM_TRY(lm_reserve(&catalogue->skipped, &catalogue->skipped_capacity,
                      catalogue->skipped_count + 1, sizeof(lm_skipped), err));
    lm_skipped skipped = {lm_source_text(path), strdup(reason)};
    catalogue->skipped[catalogue->skipped_count++] = skipped;
    return skipped.path && skipped.reason ? LM_OK : LM_FAIL_MEMORY(err);
}

/* Moves the sources that have a reason to `skipped`, and frees the reasons. */
static lm_status set_aside(lm_catalogue *catalogue, char **reasons, lm_roll *bad, lm_error *err) {
    int found = catalogue->count;
    lm_status status = LM_OK;
    catalogue->count = 0;
    for (int i = 0; i < found; i++) {
        lm_source source = catalogue->sources[i];
        if (!reasons[i]) {
            catalogue->sources[catalogue->count++] = source;
            continue;
        }
        lm_roll_add(bad, source.file, reasons[i], "");
        if (!status)
            status = lm_catalogue_skip(catalogue, source.path, reasons[i], err);
        free(source.file);
        free(reasons[i]);
    }
    return status;
}

static lm_status keep_good(lm_catalogue *catalogue, lm_error *err) {
    int found = catalogue->count;
    LM_AUTO_FREE char **reasons = lm_alloc_zeroed(found, sizeof *reasons);
    if (!reasons)
        return LM_FAIL_MEMORY(err);
    lm_roll bad = {0};
    lm_status surveyed = lm_survey(catalogue, reasons, err);
    LM_TRY(set_aside(catalogue, reasons, &bad, err));
    LM_TRY(surveyed);
    if (!catalogue->count)
        return LM_FAIL(err, LM_BAD_DATA, "no usable %s in %d file%s, so --skip-bad cannot help:%s",
                       lm_medium_noun(catalogue->request.medium), found, lm_plural(found),
                       bad.text);
    if (bad.count && !catalogue->request.skip_bad)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%d of %d files cannot be used; --skip-bad goes on without them:%s",
                       bad.count, found, bad.text);
    if (!bad.count)
        return LM_OK;
    lm_progress_note(catalogue->request.progress, "skipped %d of %d files:%s", bad.count, found,
                     bad.text);
    qsort(catalogue->skipped, catalogue->skipped_count, sizeof(lm_skipped), by_skipped_path);
    return LM_OK;
}

/* Moves the copies past the end of the sources, each with the `input` of the one that stays. */
static lm_status drop_copies(lm_catalogue *catalogue, lm_error *err) {
    lm_status status = LM_OK;
    lm_source *sources = catalogue->sources;
    qsort(sources, catalogue->count, sizeof *sources, by_hash);
    lm_roll copies = {0};
    int kept = 1;
    for (int i = 1; i < catalogue->count; i++)
        if (lm_hash_equal(sources[i].hash, sources[kept - 1].hash)) {
            lm_roll_add(&copies, sources[i].file, "the same bytes as ", sources[kept - 1].file);
            if (!status)
                status = lm_rules_merge(&catalogue->rules, sources[kept - 1].input,
                                        sources[i].input, err);
            sources[i].input = sources[kept - 1].input;
        } else {
            lm_source displaced = sources[kept];
            sources[kept++] = sources[i];
            sources[i] = displaced;
        }
    catalogue->count = kept;
    qsort(sources, kept, sizeof *sources, by_path);
    if (copies.count)
        lm_progress_note(catalogue->request.progress, "left out %d identical file%s:%s",
                         copies.count, lm_plural(copies.count), copies.text);
    return status;
}

static void note_repairs(const lm_catalogue *catalogue) {
    lm_repairs sum = {0};
    int repaired = 0, holes = 0;
    for (int i = 0; i < catalogue->count; i++) {
        lm_repairs repairs = catalogue->sources[i].repairs;
        sum.nan += repairs.nan;
        sum.infinite += repairs.infinite;
        sum.negative += repairs.negative;
        holes += repairs.hole > 0;
        repaired += repairs.negative || lm_repairs_invalidate(repairs);
    }
    if (repaired)
        lm_progress_note(catalogue->request.progress,
                         "repaired %d panorama%s: %" PRId64 " NaN, %" PRId64
                         " infinite and %" PRId64 " negative texels, and %d tripod hole%s",
                         repaired, lm_plural(repaired), sum.nan, sum.infinite, sum.negative, holes,
                         lm_plural(holes));
}

/* A copy's name may be the only one that tells of a series. */
static lm_status find_scenes(lm_catalogue *catalogue, int copies, int inputs, lm_error *err) {
    const lm_source *sources = catalogue->sources, *dropped = sources + catalogue->count;
    LM_AUTO_FREE lm_source_name *aliases = lm_alloc(copies, sizeof *aliases);
    LM_AUTO_FREE int *source_of = lm_alloc(inputs, sizeof *source_of);
    if (!aliases || !source_of)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < catalogue->count; i++)
        source_of[sources[i].input] = i;
    for (int i = 0; i < copies; i++)
        aliases[i] = (lm_source_name){dropped[i].path, source_of[dropped[i].input]};
    const lm_catalogue_request *request = &catalogue->request;
    lm_scene_search search = {catalogue->cache, request->threads, request->progress, aliases,
                              copies};
    LM_TRY(lm_scenes_create(catalogue->count, &catalogue->joined, err));
    return lm_scenes_find(sources, &search, &catalogue->joined, err);
}

static lm_status unite(lm_catalogue *catalogue, int inputs, lm_error *err) {
    int files = catalogue->count;
    lm_status status = drop_copies(catalogue, err);
    if (!status)
        status = find_scenes(catalogue, files - catalogue->count, inputs, err);
    for (int i = catalogue->count; i < files; i++)
        free(catalogue->sources[i].file);
    return status;
}

static lm_status build(lm_catalogue *catalogue, lm_error *err) {
    const lm_catalogue_request *request = &catalogue->request;
    if (request->medium && !request->medium->decode)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s are not split by scene; 'lightmill gen --plan-only' lists their blocks",
                       request->medium->plural);
    LM_TRY(lm_splits_check(&request->splits, err));
    LM_TRY(find_sources(catalogue, err));
    int inputs = catalogue->count;
    LM_TRY(lm_cache_open(request->cache, request->cache_gigabytes, &catalogue->cache, err));
    LM_TRY(keep_good(catalogue, err));
    lm_cache_report(catalogue->cache, request->progress);
    LM_TRY(unite(catalogue, inputs, err));
    note_repairs(catalogue);
    return lm_catalogue_settle(catalogue, err);
}

lm_status lm_catalogue_build(const lm_catalogue_request *request, lm_catalogue *catalogue,
                             lm_error *err) {
    *catalogue = (lm_catalogue){.request = *request};
    lm_status status = build(catalogue, err);
    if (status)
        lm_catalogue_free(catalogue);
    return status;
}

void lm_catalogue_free(lm_catalogue *catalogue) {
    lm_cache_report(catalogue->cache, catalogue->request.progress);
    lm_cache_close(catalogue->cache);
    for (int i = 0; i < catalogue->count; i++)
        free(catalogue->sources[i].file);
    for (int i = 0; i < catalogue->skipped_count; i++) {
        free(catalogue->skipped[i].path);
        free(catalogue->skipped[i].reason);
    }
    lm_rules_free(&catalogue->rules);
    lm_scenes_free(&catalogue->joined);
    json_decref(catalogue->recordings);
    free(catalogue->sources);
    free(catalogue->skipped);
    *catalogue = (lm_catalogue){0};
}
