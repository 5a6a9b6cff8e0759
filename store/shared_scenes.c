#include "store/shared_scenes.h"

#include "formats/file.h"
#include "formats/json.h"
#include "splits/report.h"
#include "store/corpus.h"

/* Owns what the overlap borrows. */
typedef struct {
    json_t *record;
    lm_corpus mixture;
    lm_catalogue catalogue;
} side;

/* Leaves `*record` NULL if the place is no corpus. */
static lm_status read_record(const char *place, json_t **record, lm_error *err) {
    static const char *const names[] = {"plan.json", "corpus.json"};
    for (size_t i = 0; i < LM_COUNT(names) && !*record; i++) {
        LM_AUTO_FREE char *path = lm_format("%s/%s", place, names[i]);
        if (!path)
            return LM_FAIL_MEMORY(err);
        if (lm_path_exists(path))
            LM_TRY(lm_json_read(path, record, err));
    }
    if (*record && !json_array_size(json_object_get(*record, "sources")))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its plan lists no sources; run 'lightmill verify' on it", place);
    return LM_OK;
}

static lm_status add_mixture(const char *place, lm_corpus *mixture, lm_overlap *overlap,
                             lm_error *err) {
    LM_TRY(lm_corpus_open(place, mixture, err));
    for (int i = 0; i < mixture->member_count; i++) {
        const lm_corpus_member *member = &mixture->members[i];
        LM_TRY(lm_overlap_add_corpus(overlap, member->folder,
                                     json_object_get(member->manifest, "sources"), err));
        if (i)
            lm_overlap_merge(overlap);
    }
    return LM_OK;
}

static lm_status add_side(lm_catalogue_request request, int input, side *s, lm_overlap *overlap,
                          lm_error *err) {
    request.inputs += input;
    request.input_count = 1;
    request.comparing = true;
    const char *place = *request.inputs;
    lm_corpus_kind kind;
    LM_AUTO_FREE char *folder = NULL;
    LM_TRY(lm_corpus_locate(place, &kind, &folder, err));
    if (kind == LM_MIXTURE)
        return add_mixture(place, &s->mixture, overlap, err);
    if (kind == LM_PLAIN_CORPUS)
        LM_TRY(read_record(folder, &s->record, err));
    if (s->record)
        return lm_overlap_add_corpus(overlap, folder, json_object_get(s->record, "sources"), err);
    LM_TRY(lm_catalogue_build(&request, &s->catalogue, err));
    return lm_overlap_add(overlap, s->catalogue.sources, s->catalogue.count, err);
}

static lm_status compare(const lm_catalogue_request *request, side *sides, json_t **report,
                         lm_error *err) {
    LM_AUTO(lm_overlap) overlap = {0};
    LM_AUTO_FREE bool *is_corpus = lm_alloc(request->input_count, sizeof *is_corpus);
    if (!is_corpus)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < request->input_count; i++) {
        LM_TRY(add_side(*request, i, &sides[i], &overlap, err));
        is_corpus[i] = !sides[i].catalogue.count;
    }
    lm_scene_search search = {.threads = request->threads, .progress = request->progress};
    LM_TRY(lm_overlap_find(&overlap, &search, err));
    *report = lm_overlap_report(&overlap, is_corpus);
    return *report ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_shared_scenes(const lm_catalogue_request *request, json_t **report, lm_error *err) {
    LM_AUTO_FREE side *sides = lm_alloc_zeroed(request->input_count, sizeof *sides);
    if (!sides)
        return LM_FAIL_MEMORY(err);
    lm_status status = compare(request, sides, report, err);
    for (int i = 0; i < request->input_count; i++) {
        json_decref(sides[i].record);
        lm_corpus_free(&sides[i].mixture);
        lm_catalogue_free(&sides[i].catalogue);
    }
    return status;
}
