#include "gen/bundle.h"

#include "core/text.h"
#include "store/plan.h"
#include "store/seal.h"

enum { BUNDLE_VERSION = 1 };

static lm_status prove(const lm_corpus *corpus, const lm_corpus_shard *shard, json_t *proofs,
                       lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_AUTO(lm_unpacker) unpacker = {0};
    LM_TRY(lm_corpus_open_shard(corpus, shard, &reader, err));
    LM_AUTO_FREE uint8_t *sample = lm_alloc(reader.fields.sample_bytes, 1);
    if (!sample)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reader_read_sample(&reader, 0, &unpacker, sample, err));
    lm_hash hash = {0};
    for (const lm_field *f = reader.fields.items; f < reader.fields.items + reader.fields.count;
         f++)
        hash = lm_hash_join(hash, lm_hash_bytes(lm_field_in(f, sample), f->bytes));
    json_t *proof = json_pack("{sO? ss}", "kernels", json_object_get(reader.attributes, "kernels"),
                              "first_sample", lm_hash_format(hash).text);
    return json_array_append_new(proofs, proof) ? LM_FAIL_MEMORY(err) : LM_OK;
}

lm_status lm_bundle_proofs(const lm_corpus *corpus, int member, const lm_progress *progress,
                           json_t **proofs, lm_error *err) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < corpus->shard_count; i++) {
        if (corpus->shards[i].member != member)
            continue;
        LM_TRY(prove(corpus, &corpus->shards[i], list, err));
        if (!lm_progress_step(progress, "shards", (int64_t)i + 1, (int64_t)corpus->shard_count))
            return LM_FAIL(err, LM_STOPPED, "stopped while reading the shards");
    }
    *proofs = json_incref(list);
    return LM_OK;
}

/* Of plan.json it takes only what names no place. */
static lm_status add_corpus(const lm_corpus *corpus, int member, const lm_progress *progress,
                            json_t *corpora, lm_error *err) {
    const char *folder = corpus->members[member].folder;
    LM_AUTO_FREE char *path = lm_format("%s/corpus.json", folder);
    json_auto_t *manifest = NULL, *proofs = NULL;
    lm_status status = path ? lm_seal_read_json(path, &manifest, err) : LM_FAIL_MEMORY(err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; run 'lightmill verify' on it");
    LM_TRY(status);
    LM_AUTO(lm_plan) plan = {0};
    if (json_array_size(json_object_get(manifest, "subjects")))
        LM_TRY(lm_plan_read(folder, &plan, err));
    LM_TRY(lm_bundle_proofs(corpus, member, progress, &proofs, err));
    json_t *captures = json_object_get(json_object_get(plan.json, "places"), "captures");
    json_t *entry =
        json_pack("{sO sO* sO}", "manifest", manifest, "captures", captures, "proofs", proofs);
    return json_array_append_new(corpora, entry) ? LM_FAIL_MEMORY(err) : LM_OK;
}

static json_t *mixture_json(const lm_corpus *corpus) {
    const json_t *members = json_object_get(corpus->mixture, "members");
    json_auto_t *weights = json_array();
    for (size_t i = 0; i < json_array_size(members); i++)
        if (json_array_append(weights, json_object_get(json_array_get(members, i), "weight")))
            return NULL;
    return json_pack("{sO sI sO}", "seed", json_object_get(corpus->mixture, "seed"), "samples",
                     (json_int_t)lm_corpus_length(corpus, LM_TRAIN), "weights", weights);
}

static json_t *summary_json(const lm_corpus *corpus, const char *path) {
    json_int_t sources = 0, subjects = 0, samples = 0;
    for (const lm_corpus_member *m = corpus->members; m < corpus->members + corpus->member_count;
         m++) {
        sources += (json_int_t)json_array_size(json_object_get(m->manifest, "sources"));
        subjects += (json_int_t)json_array_size(json_object_get(m->manifest, "subjects"));
        for (lm_split split = 0; split < LM_SPLITS; split++)
            samples += m->parts[split].samples;
    }
    return json_pack("{so? si sI sI sI}", "bundle", json_string(path), "corpora",
                     corpus->member_count, "samples", samples, "sources", sources, "subjects",
                     subjects);
}

static lm_status check_places(const char *corpus, const char *path, lm_error *err) {
    lm_corpus_kind kind;
    LM_AUTO_FREE char *folder = NULL;
    LM_TRY(lm_corpus_locate(corpus, &kind, &folder, err));
    if (kind == LM_SINGLE_SHARD)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a single file; name a corpus's folder", corpus);
    json_auto_t *earlier = NULL;
    if (lm_path_exists(path) && lm_bundle_read(path, &earlier, err))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s exists, and is not a bundle; remove it, or choose another place", path);
    return LM_OK;
}

lm_status lm_bundle_publish(const char *place, const char *out, const lm_progress *progress,
                            json_t **summary, lm_error *err) {
    bool named = lm_text_ends_with(out, ".json") && !lm_path_is_folder(out);
    LM_AUTO_FREE char *path = lm_format(named ? "%s" : "%s/" LM_BUNDLE_FILE, out);
    LM_AUTO_FREE char *folder = path ? lm_path_folder(path) : NULL;
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(check_places(place, path, err));
    LM_AUTO(lm_corpus) corpus = {0};
    LM_TRY(lm_corpus_open(place, &corpus, err));
    json_auto_t *corpora = json_array();
    for (int member = 0; member < corpus.member_count; member++)
        LM_TRY(add_corpus(&corpus, member, progress, corpora, err));
    json_auto_t *mixture = corpus.mixture ? mixture_json(&corpus) : NULL;
    json_auto_t *bundle = json_pack("{si ss sO* sO}", "bundle", BUNDLE_VERSION, "use",
                                    "lightmill remake THIS_FILE --panoramas YOUR_COPIES --out DIR",
                                    "mixture", mixture, "corpora", corpora);
    if (!bundle || (corpus.mixture && !mixture) || !(*summary = summary_json(&corpus, path)))
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(folder, err));
    return lm_seal_write_json(path, bundle, err);
}

lm_status lm_bundle_read(const char *place, json_t **bundle, lm_error *err) {
    LM_AUTO_FREE char *path =
        lm_format(lm_path_is_folder(place) ? "%s/" LM_BUNDLE_FILE : "%s", place);
    lm_status status = path ? lm_seal_read_json(path, bundle, err) : LM_FAIL_MEMORY(err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; get the bundle again, and let nothing change its line ends");
    LM_TRY(status);
    size_t count = json_array_size(json_object_get(*bundle, "corpora"));
    const json_t *weights = json_object_get(json_object_get(*bundle, "mixture"), "weights");
    if (json_integer_value(json_object_get(*bundle, "bundle")) != BUNDLE_VERSION || !count ||
        count > LM_MAX_TEXTS || count != (weights ? json_array_size(weights) : 1))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: not a bundle that this lightmill reads; name what 'lightmill publish' "
                       "wrote, or update lightmill",
                       path);
    return LM_OK;
}
