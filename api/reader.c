/* The public functions that read a corpus. */
#include <inttypes.h>

#include "api/corpora.h"
#include "formats/json.h"
#include "store/dataset.h"

struct lightmill_corpus {
    lm_dataset dataset;
    lightmill_field fields[LM_MAX_FIELDS + 1];
};

static lm_status open_corpus(const lightmill_selection *asked, lightmill_corpus *corpus,
                             lm_error *err) {
    LM_REQUIRE(asked, err);
    LM_REQUIRE(asked->path, err);
    if (!corpus)
        return LM_FAIL_MEMORY(err);
    lm_dataset *dataset = &corpus->dataset;
    lm_split split;
    lm_texts fields = {0};
    LM_TRY(lm_api_split(asked->split, &split, err));
    LM_TRY(lm_api_take_texts(asked->fields, &fields, err));
    LM_TRY(lm_dataset_open(asked->path, split, &fields, asked->open_files, dataset, err));
    for (int i = 0; i < dataset->field_count; i++)
        corpus->fields[i] = lm_api_field(&dataset->fields[i]);
    return asked->lazy ? LM_OK : lm_dataset_check(dataset, err);
}

static lm_status give_corpus(const lightmill_selection *asked, lightmill_corpus **corpus,
                             lm_error *err) {
    LM_REQUIRE(corpus, err);
    *corpus = calloc(1, sizeof **corpus);
    lm_status status = open_corpus(asked, *corpus, err);
    if (status) {
        lightmill_corpus_close(*corpus);
        *corpus = NULL;
    }
    return status;
}

lightmill_status lightmill_corpus_open(const lightmill_selection *selection,
                                       lightmill_corpus **corpus) {
    return lm_api_status(give_corpus(selection, corpus, lm_api_error()));
}

void lightmill_corpus_close(lightmill_corpus *corpus) {
    if (corpus)
        lm_dataset_free(&corpus->dataset);
    free(corpus);
}

lightmill_contents lightmill_corpus_contents(const lightmill_corpus *corpus) {
    const lm_dataset *d = &corpus->dataset;
    return (lightmill_contents){d->length, d->corpus.mixture ? d->corpus.member_count : 0,
                                d->field_count, corpus->fields};
}

static lm_status manifest(const lightmill_corpus *corpus, int member, char **json, lm_error *err) {
    LM_REQUIRE(corpus, err);
    LM_REQUIRE(json, err);
    const lm_corpus *whole = &corpus->dataset.corpus;
    if (member < 0 || member >= whole->member_count)
        return LM_FAIL(err, LM_BAD_USAGE, "there is no member %d; ask for 0 to %d", member,
                       whole->member_count - 1);
    *json = json_dumps(whole->members[member].manifest, LM_JSON_STYLE);
    return *json ? LM_OK : LM_FAIL_MEMORY(err);
}

lightmill_status lightmill_corpus_manifest(const lightmill_corpus *corpus, int member,
                                           char **json) {
    return lm_api_status(manifest(corpus, member, json, lm_api_error()));
}

static lm_status read_batch(lightmill_corpus *corpus, const lm_batch *batch, lm_error *err) {
    LM_REQUIRE(corpus, err);
    if (batch->count <= 0)
        return batch->count ? LM_FAIL(err, LM_BAD_USAGE, "the count is negative") : LM_OK;
    LM_REQUIRE(batch->indices, err);
    LM_REQUIRE(batch->values, err);
    for (int i = 0; i < corpus->dataset.field_count; i++)
        LM_REQUIRE(batch->values[i], err);
    return lm_dataset_read(&corpus->dataset, batch, err);
}

lightmill_status lightmill_corpus_read(lightmill_corpus *corpus, int64_t epoch,
                                       const int64_t *indices, int64_t count, void *const *values,
                                       int threads) {
    lm_batch batch = {epoch, count, indices, values, threads};
    return lm_api_status(read_batch(corpus, &batch, lm_api_error()));
}

static lm_status shuffle(lm_random key, int64_t length, int64_t *indices, int64_t count,
                         lm_error *err) {
    LM_REQUIRE(indices, err);
    for (int64_t i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= length)
            return LM_FAIL(err, LM_BAD_USAGE, "%" PRId64 " is not a place among %" PRId64,
                           indices[i], length);
    lm_random_kernels_get()->shuffle(key, length, indices, count);
    return LM_OK;
}

lightmill_status lightmill_shuffle(int64_t seed, int64_t epoch, int64_t length, int64_t *indices,
                                   int64_t count) {
    lm_random key = lm_random_for(lm_random_start(seed, (lm_hash){0}, epoch), "sampler");
    return lm_api_status(shuffle(key, length, indices, count, lm_api_error()));
}
