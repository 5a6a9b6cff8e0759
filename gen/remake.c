#include "gen/remake.h"

#include <string.h>

#include "core/letters.h"
#include "gen/bundle.h"
#include "gen/workshop.h"
#include "splits/roll.h"
#include "splits/survey.h"
#include "store/mix.h"
#include "store/output.h"

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* `files` has a member for each hash that is wanted: null until its file is found. */
typedef struct {
    const lm_generate_request *request;
    json_t *files;
    size_t missing, done;
} hunt;

static void note_file(hunt *h, const char *file, lm_hash hash) {
    lm_hash_hex hex = lm_hash_format(hash);
    if (!json_is_null(json_object_get(h->files, hex.text)))
        return;
    LM_AUTO_FREE char *absolute = realpath(file, NULL);
    json_t *name = json_string_nocheck(absolute);
    h->missing -= name && !json_object_set_new(h->files, hex.text, name);
}

/* Hashes the files that have, or have not, the name of a source, until no source is missing. */
static lm_status hash_files(hunt *h, const lm_inputs *files, const json_t *names, bool named,
                            lm_error *err) {
    bool going = true;
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(h->request->threads))
    for (size_t i = 0; i < files->count; i++) {
        const char *file = files->items[i].file;
        bool wanted;
#pragma omp critical(lm_hunt)
        wanted = going && h->missing && named == !!json_object_get(names, lm_path_name(file));
        lm_hash hash;
        lm_error unreadable;
        if (!wanted || lm_file_hash(file, &hash, &unreadable))
            continue;
#pragma omp critical(lm_hunt)
        {
            note_file(h, file, hash);
            going &= lm_progress_step(h->request->progress, "files", (int64_t)++h->done,
                                      (int64_t)files->count);
        }
    }
    return going ? LM_OK : LM_FAIL(err, LM_STOPPED, "stopped while looking for the sources");
}

static lm_status find_sources(const lm_generate_request *request, const json_t *sources,
                              const lm_inputs *candidates, json_t *files, lm_error *err) {
    json_auto_t *names = json_object();
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        if (json_object_set_new(files, text_at(source, "hash"), json_null()) ||
            json_object_set_new(names, lm_path_name(text_at(source, "path")), json_null()))
            return LM_FAIL_MEMORY(err);
    }
    hunt h = {request, files, json_object_size(files)};
    LM_TRY(hash_files(&h, candidates, names, true, err));
    LM_TRY(hash_files(&h, candidates, names, false, err));
    lm_roll lost = {0};
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        if (json_is_null(json_object_get(files, text_at(source, "hash"))))
            lm_roll_add(&lost, text_at(source, "path"), "XXH128 ", text_at(source, "hash"));
    }
    if (lost.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%d of the bundle's %zu sources %s not among the panoramas; add the "
                       "original files, byte for byte, under any names:%s",
                       lost.count, json_array_size(sources), lost.count == 1 ? "is" : "are",
                       lost.text);
    return LM_OK;
}

static bool is_recorded(const lm_plan *plan) {
    return json_object_get(json_array_get(json_object_get(plan->json, "sources"), 0), "recording");
}

/* The built-in subjects need no mention. */
static lm_status choose_subjects(const json_t *planned, lm_texts *subjects, lm_error *err) {
    bool builtin = false, captured = false;
    for (size_t i = 0; i < json_array_size(planned); i++) {
        bool own = strncmp(text_at(json_array_get(planned, i), "path"), "builtin/", 8) == 0;
        builtin |= own;
        captured |= !own;
    }
    if (captured && !subjects->count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the corpus shows captures or meshes; give them with --subjects");
    subjects->count = json_array_size(planned) ? subjects->count : 0;
    for (int i = 0; i < subjects->count; i++)
        builtin &= lm_case_order(subjects->items[i], "builtin") != 0;
    if (builtin && subjects->count < LM_MAX_TEXTS)
        subjects->items[subjects->count++] = "builtin";
    return LM_OK;
}

/* Enough of `places` for a workshop to open. */
static lm_status place_inputs(const lm_remake_request *request, json_t *captures,
                              const lm_places *places, lm_plan *plan, lm_error *err) {
    const char *masks = text_at(json_object_get(plan->json, "config"), "masks");
    if (*masks && !request->masks)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the corpus drew its masks from a folder '%s'; give your copy with --masks",
                       masks);
    json_auto_t *files = json_object();
    /* Recordings are found by their names, and held to their hashes when they are opened. */
    if (!is_recorded(plan))
        LM_TRY(find_sources(&request->making, json_object_get(plan->json, "sources"),
                            &places->panorama_files, files, err));
    json_t *found = json_pack("{sO* s{ss*} sO}", "captures", captures, "config", "masks",
                              *masks ? request->masks : NULL, "files", files);
    return json_object_set_new(plan->json, "places", found) ? LM_FAIL_MEMORY(err) : LM_OK;
}

/* A bundle has no fingerprints, so they are taken anew. */
static lm_status survey(lm_catalogue *catalogue, lm_error *err) {
    LM_AUTO_FREE char **reasons = lm_alloc_zeroed(catalogue->count, sizeof *reasons);
    if (!reasons)
        return LM_FAIL_MEMORY(err);
    lm_status status = lm_survey(catalogue, reasons, err);
    for (int i = 0; i < catalogue->count; i++) {
        if (reasons[i] && !status)
            status = LM_FAIL(err, LM_BAD_DATA, "%s: %s", catalogue->sources[i].file, reasons[i]);
        free(reasons[i]);
    }
    return status;
}

static lm_status write_plan(const lm_remake_request *request, const json_t *entry, lm_plan *plan,
                            lm_error *err) {
    const lm_generate_request *making = &request->making;
    LM_AUTO(lm_plan) stored = {0};
    LM_AUTO(lm_places) places = {0};
    LM_TRY(lm_output_check(making->out, plan, false, &stored, err));
    const lm_recipe *recipe;
    LM_TRY(lm_config_find_recipe(text_at(plan->json, "recipe"), &recipe, err));
    LM_TRY(lm_places_find(recipe, &making->panoramas, &making->subjects, plan, LM_PLACES_GIVEN,
                          &places, err));
    LM_TRY(place_inputs(request, json_object_get(entry, "captures"), &places, plan, err));
    LM_AUTO(lm_workshop) shop = {0};
    lm_workshop_request wanted = {
        &making->panoramas,         &making->subjects,
        .cache = making->cache,     .cache_gigabytes = making->cache_gigabytes,
        .threads = making->threads, .progress = making->progress};
    LM_TRY(lm_workshop_open(plan, &wanted, &shop, err));
    LM_TRY(is_recorded(plan) ? LM_OK : survey(&shop.catalogue, err));
    lm_folder_options captures = lm_places_captures(plan);
    json_auto_t *found = lm_places_json(&places, &captures, &shop.config, &shop.catalogue, plan);
    json_object_del(plan->json, "places");
    if (json_object_update(plan->json, found))
        return LM_FAIL_MEMORY(err);
    /* The sources may lie elsewhere than on an earlier try. */
    json_object_del(stored.json, "inputs");
    return lm_output_fix_plan(making->out, plan, &stored, &shop.catalogue, err);
}

static void lm_kernel_set_free(const lm_kernel_set *before) {
    lm_cpu_limit_kernels(*before);
}

static void narrow_kernels(const json_t *proofs) {
    static const lm_option sets = {"kernels", LM_OPTION_CHOICE, .choices = LM_KERNEL_SETS};
    lm_kernel_set theirs;
    const char *name = text_at(json_array_get(proofs, 0), "kernels");
    if (!lm_option_parse(&sets, name, &theirs, &(lm_error){0}) && theirs < lm_cpu_kernels())
        lm_cpu_limit_kernels(theirs);
}

static const json_t *listing_of(const json_t *manifest, const lm_corpus *corpus, size_t shard) {
    lm_split split = corpus->shards[shard].split;
    const json_t *part = json_object_get(json_object_get(manifest, "splits"), lm_split_name(split));
    return json_array_get(json_object_get(part, "shards"),
                          shard - corpus->members->parts[split].first_shard);
}

static lm_status check(const lm_generate_request *making, const json_t *entry, lm_remade *made,
                       lm_error *err) {
    LM_AUTO(lm_corpus) corpus = {0};
    json_auto_t *proofs = NULL;
    LM_TRY(lm_corpus_open(making->out, &corpus, err));
    LM_TRY(lm_bundle_proofs(&corpus, 0, making->progress, &proofs, err));
    for (size_t i = 0; i < corpus.shard_count; i++) {
        const json_t *ours = json_array_get(proofs, i);
        const json_t *theirs = json_array_get(json_object_get(entry, "proofs"), i);
        if (json_equal(listing_of(corpus.members->manifest, &corpus, i),
                       listing_of(json_object_get(entry, "manifest"), &corpus, i)))
            made->identical++;
        else if (json_equal(ours, theirs))
            made->repacked++;
        else if (strcmp(text_at(ours, "kernels"), text_at(theirs, "kernels")) != 0)
            made->rounded++;
        else
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s/%s: its samples are not the published ones, though the corpus is "
                           "finished; use lightmill %s, on the publisher's kind of system",
                           making->out, corpus.shards[i].path,
                           text_at(corpus.members->manifest, "lightmill"));
    }
    return LM_OK;
}

static lm_status remake_corpus(lm_remake_request request, const json_t *entry, lm_remade *made,
                               lm_error *err) {
    LM_AUTO(lm_plan) plan = {0};
    LM_AUTO(lm_kernel_set) widest __attribute__((unused)) = lm_cpu_kernels();
    lm_status status = lm_plan_parse(json_object_get(entry, "manifest"), &plan, err);
    if (status)
        lm_error_prefix(err, "%s", request.bundle);
    LM_TRY(status);
    json_object_del(plan.json, "inputs");
    json_object_del(plan.json, "places");
    made->samples += plan.samples;
    made->shards += plan.shards;
    narrow_kernels(json_object_get(entry, "proofs"));
    request.making.panoramas = lm_places_suiting(&plan, &request.making.panoramas);
    LM_TRY(choose_subjects(json_object_get(plan.json, "subjects"), &request.making.subjects, err));
    LM_TRY(write_plan(&request, entry, &plan, err));
    if (request.making.plan_only)
        return LM_OK;
    LM_TRY(lm_resume(&request.making, &(lm_generate_summary){0}, err));
    return check(&request.making, entry, made, err);
}

static lm_status remake_mixture(const lm_remake_request *request, const json_t *bundle,
                                lm_remade *made, lm_error *err) {
    const json_t *corpora = json_object_get(bundle, "corpora");
    const json_t *mixture = json_object_get(bundle, "mixture");
    double weights[LM_MAX_TEXTS];
    lm_mix_request mix = {.weights = weights,
                          .samples = json_integer_value(json_object_get(mixture, "samples")),
                          .seed = json_integer_value(json_object_get(mixture, "seed")),
                          .out = request->making.out,
                          .threads = request->making.threads,
                          .progress = request->making.progress};
    LM_AUTO(lm_inputs) folders = {0};
    for (size_t i = 0; i < json_array_size(corpora); i++) {
        LM_AUTO_FREE char *folder = lm_format("%s/%zu", mix.out, i);
        LM_TRY(folder ? lm_inputs_add(&folders, folder, 0, err) : LM_FAIL_MEMORY(err));
        lm_remake_request member = *request;
        member.making.out = mix.corpora.items[mix.corpora.count++] = folders.items[i].file;
        weights[i] = json_number_value(json_array_get(json_object_get(mixture, "weights"), i));
        LM_TRY(remake_corpus(member, json_array_get(corpora, i), made, err));
    }
    LM_AUTO(lm_corpus) mixed = {0};
    return request->making.plan_only ? LM_OK : lm_mix(&mix, &mixed, err);
}

lm_status lm_remake(const lm_remake_request *request, lm_remade *made, lm_error *err) {
    json_auto_t *bundle = NULL;
    *made = (lm_remade){0};
    if (!request->making.panoramas.count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "say where the sources lie, with --panoramas or --photos");
    LM_TRY(lm_bundle_read(request->bundle, &bundle, err));
    if (json_object_get(bundle, "mixture"))
        return remake_mixture(request, bundle, made, err);
    return remake_corpus(*request, json_array_get(json_object_get(bundle, "corpora"), 0), made,
                         err);
}
