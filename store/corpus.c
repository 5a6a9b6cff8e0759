#include "store/corpus.h"

#include <string.h>
#include <sys/stat.h>

#include "core/version.h"
#include "formats/file.h"
#include "formats/json.h"
#include "store/manifest.h"

static lm_status list_split(lm_corpus *corpus, lm_split split, size_t *capacity, lm_error *err) {
    json_t *entry =
        json_object_get(json_object_get(corpus->manifest, "splits"), lm_split_name(split));
    json_t *shards = json_object_get(entry, "shards");
    size_t count = json_array_size(shards);
    LM_TRY(lm_reserve(&corpus->shards, capacity, corpus->shard_count + count,
                      sizeof *corpus->shards, err));
    json_int_t unlisted = json_integer_value(json_object_get(entry, "samples"));
    for (size_t i = 0; i < count; i++) {
        const char *path;
        json_int_t samples, bytes;
        if (json_unpack(json_array_get(shards, i), "{ss sI sI}", "path", &path, "samples", &samples,
                        "bytes", &bytes) ||
            samples < 1 || samples > INT32_MAX || samples > unlisted || bytes < 1 ||
            bytes > INT64_MAX / (int64_t)(LM_SPLITS * count))
            return LM_FAIL(err, LM_BAD_DATA, "the entry for shard %zu of '%s' is wrong", i,
                           lm_split_name(split));
        corpus->shards[corpus->shard_count++] = (lm_corpus_shard){path, split, samples, bytes};
        unlisted -= samples;
    }
    if (unlisted)
        return LM_FAIL(err, LM_BAD_DATA, "the shards of '%s' do not add up to its samples",
                       lm_split_name(split));
    return LM_OK;
}

static lm_status list_shards(lm_corpus *corpus, lm_error *err) {
    json_int_t format = json_integer_value(json_object_get(corpus->manifest, "format"));
    if (format > LM_FORMAT_VERSION)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it has format %lld, and this lightmill reads format %d; update lightmill",
                       format, LM_FORMAT_VERSION);
    size_t capacity = 0;
    for (lm_split split = 0; split < LM_SPLITS; split++)
        LM_TRY(list_split(corpus, split, &capacity, err));
    if (format < 1 || !corpus->shard_count)
        return LM_FAIL(err, LM_BAD_DATA, "it does not describe a lightmill corpus");
    return LM_OK;
}

static lm_status read_manifest(const char *folder, json_t **manifest, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/corpus.json", folder);
    LM_AUTO_FREE char *plan = lm_format("%s/plan.json", folder);
    if (!path || !plan)
        return LM_FAIL_MEMORY(err);
    if (lm_path_exists(path))
        return lm_json_read(path, manifest, err);
    if (lm_path_exists(plan))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: this corpus is not finished: it has a plan.json but no corpus.json; "
                       "run the same 'lightmill gen' again to finish it",
                       folder);
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s: not a corpus: it has no corpus.json; name the folder that 'lightmill gen' "
                   "wrote, or one shard",
                   folder);
}

static lm_status manifest_of_shard(const char *path, json_t **manifest, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_reader_open(path, &reader, err));
    struct stat facts;
    if (stat(path, &facts) != 0)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", path);
    *manifest = json_incref(reader.attributes);
    const char *split = json_string_value(json_object_get(*manifest, "split"));
    json_int_t samples = reader.samples;
    if (json_object_set_new(*manifest, "splits",
                            json_pack("{s{sI s[{ss sI sI}]}}", split, "samples", samples, "shards",
                                      "path", lm_path_name(path), "samples", samples, "bytes",
                                      (json_int_t)facts.st_size)))
        return LM_FAIL(err, LM_BAD_DATA, "%s: not a lightmill shard: it names no split", path);
    return LM_OK;
}

lm_status lm_corpus_open(const char *path, lm_corpus *corpus, lm_error *err) {
    bool folder = lm_path_is_folder(path);
    *corpus = (lm_corpus){.folder = folder ? strdup(path) : lm_path_folder(path)};
    if (!corpus->folder)
        return LM_FAIL_MEMORY(err);
    bool whole = folder || strcmp(lm_path_name(path), "corpus.json") == 0;
    LM_TRY(whole ? read_manifest(corpus->folder, &corpus->manifest, err)
                 : manifest_of_shard(path, &corpus->manifest, err));
    lm_status status = list_shards(corpus, err);
    if (status)
        lm_error_prefix(err, folder ? "%s/corpus.json" : "%s", path);
    return status;
}

void lm_corpus_free(lm_corpus *corpus) {
    json_decref(corpus->manifest);
    free(corpus->shards);
    free(corpus->folder);
    *corpus = (lm_corpus){0};
}

lm_status lm_corpus_open_shard(const lm_corpus *corpus, const lm_corpus_shard *shard,
                               lm_reader *reader, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", corpus->folder, shard->path);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA, "%s: this shard is missing; copy or make it again", path);
    LM_TRY(lm_reader_open(path, reader, err));
    const char *split = json_string_value(json_object_get(reader->attributes, "split"));
    if (reader->samples != shard->samples || !split ||
        strcmp(split, lm_split_name(shard->split)) != 0 ||
        !lm_record_admits(corpus->manifest, json_object_get(reader->attributes, "plan")))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: not the shard that corpus.json lists; copy or make it again", path);
    return LM_OK;
}

json_t *lm_corpus_input(const lm_corpus *corpus, const char *list, int32_t index) {
    const json_t *inputs = json_object_get(corpus->manifest, list);
    /* A shard lists only its own, each with its index in the corpus. */
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *its_index = json_object_get(json_array_get(inputs, i), "index");
        if (!its_index)
            return json_array_get(inputs, index);
        if (json_integer_value(its_index) == index)
            return json_array_get(inputs, i);
    }
    return NULL;
}
