#include "store/corpus.h"

#include <string.h>
#include <sys/stat.h>

#include "core/text.h"
#include "core/version.h"
#include "formats/file.h"
#include "formats/json.h"
#include "store/manifest.h"
#include "store/mix_file.h"

/* So that no sum over the shards of all members overflows. */
#define MOST_BYTES (INT64_MAX / LM_SPLITS / LM_MAX_TEXTS)

static lm_status list_split(lm_corpus *corpus, lm_split split, lm_error *err) {
    int member = corpus->member_count - 1;
    const char *name = lm_split_name(split);
    json_t *entry =
        json_object_get(json_object_get(corpus->members[member].manifest, "splits"), name);
    json_t *shards = json_object_get(entry, "shards");
    lm_corpus_part *part = &corpus->members[member].parts[split];
    *part = (lm_corpus_part){corpus->shard_count, json_array_size(shards)};
    LM_TRY(lm_reserve(&corpus->shards, &corpus->shard_capacity, corpus->shard_count + part->shards,
                      sizeof *corpus->shards, err));
    for (size_t i = 0; i < part->shards; i++) {
        const json_t *shard = json_array_get(shards, i);
        const char *path = json_string_value(json_object_get(shard, "path"));
        json_int_t samples = json_integer_value(json_object_get(shard, "samples"));
        json_int_t bytes = json_integer_value(json_object_get(shard, "bytes"));
        if (!path || samples < 1 || samples > INT32_MAX || bytes < 1 ||
            bytes > MOST_BYTES / (int64_t)part->shards)
            return LM_FAIL(err, LM_BAD_DATA, "the entry for shard %zu of '%s' is wrong", i, name);
        if (!lm_path_stays_inside(path))
            return LM_FAIL(err, LM_BAD_DATA,
                           "the shard '%.200s' lies outside the corpus's folder; to use other "
                           "corpora's shards, run 'lightmill mix'",
                           path);
        corpus->shards[corpus->shard_count++] =
            (lm_corpus_shard){path, member, split, part->samples, samples, bytes};
        part->draws = part->samples += samples;
    }
    if (part->samples != json_integer_value(json_object_get(entry, "samples")))
        return LM_FAIL(err, LM_BAD_DATA, "the shards of '%s' do not add up to its samples", name);
    return LM_OK;
}

/* Of the last member, whose manifest came from `path`. */
static lm_status list_shards(lm_corpus *corpus, const char *path, lm_error *err) {
    const json_t *manifest = corpus->members[corpus->member_count - 1].manifest;
    json_int_t format = json_integer_value(json_object_get(manifest, "format"));
    if (format > LM_FORMAT_VERSION)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: it has format %lld, and this lightmill reads format %d; update lightmill", path,
            format, LM_FORMAT_VERSION);
    size_t before = corpus->shard_count;
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        lm_status status = list_split(corpus, split, err);
        if (status) {
            lm_error_prefix(err, "%s", path);
            return status;
        }
    }
    if (format < 1 || corpus->shard_count == before)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it does not describe a lightmill corpus", path);
    return LM_OK;
}

static lm_status add_member(lm_corpus *corpus, const char *folder, lm_corpus_member **member,
                            lm_error *err) {
    LM_TRY(lm_reserve(&corpus->members, &corpus->member_capacity, corpus->member_count + 1,
                      sizeof **member, err));
    *member = &corpus->members[corpus->member_count++];
    **member = (lm_corpus_member){strdup(folder)};
    return (*member)->folder ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status refuse_folder(const char *folder, lm_error *err) {
    if (lm_folder_holds(folder, "plan.json"))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: this corpus is not finished: it has a plan.json but no corpus.json; "
                       "'lightmill status' says what is left to do",
                       folder);
    return LM_FAIL(err, LM_BAD_DATA,
                   "%s: not a corpus: it has no corpus.json; name the folder that 'lightmill gen' "
                   "wrote, or if that file is lost, run 'lightmill finalize'",
                   folder);
}

lm_status lm_corpus_add(lm_corpus *corpus, const char *folder, lm_error *err) {
    lm_corpus_member *member;
    LM_TRY(add_member(corpus, folder, &member, err));
    LM_AUTO_FREE char *path = lm_format("%s/corpus.json", folder);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return refuse_folder(folder, err);
    LM_AUTO(lm_bytes) text = {0};
    LM_TRY(lm_file_read(path, LM_MAX_JSON_BYTES, &text, err));
    member->hash = lm_hash_bytes(text.data, text.size);
    LM_TRY(lm_json_parse(path, (const char *)text.data, text.size, &member->manifest, err));
    return list_shards(corpus, path, err);
}

static lm_status add_shard(lm_corpus *corpus, const char *folder, const char *path, lm_error *err) {
    lm_corpus_member *member;
    LM_TRY(add_member(corpus, folder, &member, err));
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_reader_open(path, &reader, err));
    struct stat facts;
    if (stat(path, &facts) != 0)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", path);
    member->manifest = json_incref(reader.attributes);
    const char *split = json_string_value(json_object_get(member->manifest, "split"));
    json_int_t samples = reader.samples;
    if (json_object_set_new(member->manifest, "splits",
                            json_pack("{s{sI s[{ss sI sI}]}}", split, "samples", samples, "shards",
                                      "path", lm_path_name(path), "samples", samples, "bytes",
                                      (json_int_t)facts.st_size)))
        return LM_FAIL(err, LM_BAD_DATA, "%s: not a lightmill shard: it names no split", path);
    return list_shards(corpus, path, err);
}

bool lm_corpus_is_in(const char *folder) {
    return lm_folder_holds(folder, "corpus.json") || lm_folder_holds(folder, "plan.json") ||
           lm_folder_holds(folder, LM_MIX_FILE);
}

lm_split lm_corpus_split_in(const char *folder) {
    LM_AUTO_FREE char *real = realpath(folder, NULL);
    for (lm_split split = 0; real && split < LM_SPLITS; split++)
        if (strcmp(lm_path_name(real), lm_split_name(split)) == 0 && !lm_corpus_is_in(real) &&
            lm_folder_holds(real, "../corpus.json"))
            return split;
    return LM_SPLITS;
}

lm_status lm_corpus_locate(const char *path, lm_corpus_kind *kind, char **folder, lm_error *err) {
    if (!lm_path_exists(path))
        return LM_FAIL_ERRNO(err, "%s: cannot open it", path);
    const char *name = lm_path_name(path);
    bool is_folder = lm_path_is_folder(path);
    if (is_folder && lm_corpus_split_in(path) != LM_SPLITS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: this is one split of a corpus; name the folder that holds it", path);
    if (is_folder)
        *kind = lm_folder_holds(path, LM_MIX_FILE) && !lm_folder_holds(path, "plan.json")
                    ? LM_MIXTURE
                    : LM_PLAIN_CORPUS;
    else if (strcmp(name, "corpus.json") == 0 || strcmp(name, "plan.json") == 0)
        *kind = LM_PLAIN_CORPUS;
    else
        *kind = lm_text_ends_with(name, ".json") ? LM_MIXTURE : LM_SINGLE_SHARD;
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *folder = is_folder ? lm_format("%.*s", length, path) : lm_path_folder(path);
    return *folder ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status add_mixture(lm_corpus *corpus, const char *path, lm_error *err) {
    LM_AUTO(lm_mix_file) file = {0};
    LM_TRY(lm_mix_file_read(path, &file, err));
    corpus->mixture = json_incref(file.json);
    for (int i = 0; i < file.count; i++) {
        LM_TRY(lm_mix_file_check_member(&file, i, err));
        LM_TRY(lm_corpus_add(corpus, file.members[i].folder, err));
        lm_corpus_part *train = &corpus->members[i].parts[LM_TRAIN];
        train->draws = train->samples ? file.members[i].draws : 0;
    }
    return LM_OK;
}

lm_status lm_corpus_open(const char *path, lm_corpus *corpus, lm_error *err) {
    *corpus = (lm_corpus){0};
    lm_corpus_kind kind;
    LM_AUTO_FREE char *folder = NULL;
    LM_TRY(lm_corpus_locate(path, &kind, &folder, err));
    return kind == LM_MIXTURE        ? add_mixture(corpus, path, err)
           : kind == LM_SINGLE_SHARD ? add_shard(corpus, folder, path, err)
                                     : lm_corpus_add(corpus, folder, err);
}

void lm_corpus_free(lm_corpus *corpus) {
    for (int i = 0; i < corpus->member_count; i++) {
        json_decref(corpus->members[i].manifest);
        free(corpus->members[i].folder);
    }
    json_decref(corpus->mixture);
    free(corpus->members);
    free(corpus->shards);
    *corpus = (lm_corpus){0};
}

static bool is_listed(const lm_reader *reader, const json_t *manifest,
                      const lm_corpus_shard *shard) {
    const char *split = json_string_value(json_object_get(reader->attributes, "split"));
    const char *place = json_string_value(json_object_get(reader->attributes, "shard"));
    bool alone = json_object_get(manifest, "split");
    return reader->samples == shard->samples && split &&
           strcmp(split, lm_split_name(shard->split)) == 0 &&
           (alone || (place && strcmp(place, shard->path) == 0)) &&
           lm_record_admits(manifest, json_object_get(reader->attributes, "plan"));
}

lm_status lm_corpus_open_shard(const lm_corpus *corpus, const lm_corpus_shard *shard,
                               lm_reader *reader, lm_error *err) {
    const lm_corpus_member *member = &corpus->members[shard->member];
    LM_AUTO_FREE char *path = lm_format("%s/%s", member->folder, shard->path);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA, "%s: this shard is missing; copy or make it again", path);
    LM_TRY(lm_reader_open(path, reader, err));
    if (!is_listed(reader, member->manifest, shard))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: not the shard that corpus.json lists; copy or make it again", path);
    return LM_OK;
}

json_t *lm_corpus_input(const lm_corpus_member *member, const char *list, int32_t index) {
    const json_t *inputs = json_object_get(member->manifest, list);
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
