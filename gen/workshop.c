#include "gen/workshop.h"

#include <string.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "core/version.h"
#include "splits/source.h"

static const char *path_of(const json_t *entry) {
    const char *path = json_string_value(json_object_get(entry, "path"));
    return path ? path : "";
}

/* A file to free(), even for a source that is not there, so that its message can name one. */
static char *locate(const lm_plan *plan, const lm_places *places, const lm_catalogue *catalogue,
                    const json_t *entry, lm_hash wanted) {
    const char *recorded = lm_places_file(plan, entry);
    if (recorded && lm_path_exists(recorded))
        return strdup(recorded);
    int count;
    const lm_input *named = lm_places_named(&places->panorama_files, path_of(entry), &count);
    for (; count > 1; named++, count--) {
        lm_hash hash;
        lm_error ignored;
        if (!lm_source_hash(catalogue, named->file, &hash, &ignored) && lm_hash_equal(hash, wanted))
            break;
    }
    if (named)
        return strdup(named->file);
    /* It may be there, and only have ceased to count as an input. */
    const lm_medium *medium = catalogue->request.medium;
    for (int i = places->panoramas.count - 1;; i--) {
        char *file = lm_format("%s/%s%s", i < 0 ? "." : places->panoramas.items[i],
                               medium ? medium->below : "", path_of(entry));
        if (!file || i <= 0 || lm_path_exists(file))
            return file;
        free(file);
    }
}

static lm_status restore_sources(const lm_plan *plan, const lm_places *places,
                                 lm_catalogue *catalogue, lm_error *err) {
    const json_t *entries = json_object_get(plan->json, "sources");
    const lm_catalogue_request *request = &catalogue->request;
    LM_TRY(lm_cache_open(request->cache, request->cache_gigabytes, &catalogue->cache, err));
    if (!(catalogue->sources = lm_alloc(json_array_size(entries), sizeof(lm_source))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        lm_source *source = &catalogue->sources[catalogue->count++];
        lm_source_parse(entry, source);
        if (!(source->file = locate(plan, places, catalogue, entry, source->hash)))
            return LM_FAIL_MEMORY(err);
        source->path = path_of(entry);
        catalogue->scenes = LM_MAX(catalogue->scenes, source->scene + 1);
    }
    return LM_OK;
}

/* The files among which a plan's subjects are sought. */
typedef struct {
    const lm_subject_kind *kind;
    const lm_inputs *files;
    const lm_folder_options *options;
    lm_cache *cache;
    lm_hash *hashes; /* of each file; zero until it is identified */
} subject_search;

/* Leaves the subject closed if the file is another subject. */
static lm_status try_subject(const subject_search *search, const lm_input *input,
                             lm_subject *subject, lm_error *err) {
    lm_hash *known = &search->hashes[input - search->files->items];
    if (!lm_hash_equal(*known, (lm_hash){0}) && !lm_hash_equal(*known, subject->hash))
        return LM_OK;
    LM_AUTO(lm_subject) found = {0};
    LM_TRY(search->kind->identify(input->file, search->options, search->cache, &found, err));
    *known = found.hash;
    if (!lm_hash_equal(found.hash, subject->hash))
        return LM_OK;
    if (!lm_subject_is_open(&found))
        LM_TRY(search->kind->pack(input->file, search->options, search->cache, &found, err));
    subject->pack = found.pack;
    subject->file = found.file;
    found = (lm_subject){0};
    return LM_OK;
}

static lm_status open_subject(const subject_search *search, lm_subject *subject, lm_error *err) {
    const lm_inputs *files = search->files;
    int count;
    const lm_input *named = lm_places_named(files, subject->path, &count);
    /* A task may show few of many objects, and so reads none ahead. */
    if (count == 1 && !search->kind->pack)
        return (subject->file = strdup(named->file)) ? LM_OK : LM_FAIL_MEMORY(err);
    for (int i = 0; i < count && !lm_subject_is_open(subject); i++) {
        lm_status status = try_subject(search, &named[i], subject, err);
        LM_TRY(status == LM_BAD_DATA && count > 1 ? LM_OK : status);
    }
    /* It may have been renamed. */
    for (size_t i = 0; i < files->count && !lm_subject_is_open(subject); i++) {
        lm_status status = try_subject(search, &files->items[i], subject, err);
        LM_TRY(status == LM_BAD_DATA ? LM_OK : status);
    }
    if (lm_subject_is_open(subject))
        return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA,
                   "the subject %s %s since the corpus was planned; restore it, or say with "
                   "--subjects where it lies",
                   subject->path, count ? "has changed" : "has gone");
}

static lm_status restore_subjects(const lm_plan *plan, const lm_places *places,
                                  const lm_workshop_request *request, lm_workshop *workshop,
                                  lm_error *err) {
    const json_t *entries = json_object_get(plan->json, "subjects");
    lm_subjects *subjects = &workshop->subjects;
    lm_folder_options options = request->captures ? *request->captures : lm_places_captures(plan);
    options.threads = workshop->catalogue.request.threads;
    options.progress = request->progress;
    options.surface = true;
    LM_AUTO_FREE lm_hash *hashes = lm_alloc_zeroed(places->subject_files.count, sizeof *hashes);
    subject_search search = {lm_recipe_subjects(workshop->config.recipe), &places->subject_files,
                             &options, workshop->catalogue.cache, hashes};
    if (!hashes || !(subjects->items = lm_alloc(json_array_size(entries), sizeof(lm_subject))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        lm_subject *subject = &subjects->items[subjects->count++];
        *subject = (lm_subject){strdup(path_of(entry))};
        if (!subject->path)
            return LM_FAIL_MEMORY(err);
        lm_hash_parse(json_string_value(json_object_get(entry, "hash")), &subject->hash);
        lm_split_parse(json_string_value(json_object_get(entry, "split")), &subject->split);
        subject->person = (int)json_integer_value(json_object_get(entry, "person"));
        subjects->people = LM_MAX(subjects->people, subject->person + 1);
        if (!request->unused[subject->split])
            LM_TRY(open_subject(&search, subject, err));
    }
    return workshop->config.recipe->meet(workshop->renderer.state, subjects, err);
}

lm_status lm_workshop_stock(const lm_plan *plan, const lm_places *places,
                            const lm_workshop_request *request, lm_workshop *workshop,
                            lm_error *err) {
    workshop->restored = true;
    workshop->catalogue.request = (lm_catalogue_request){
        .panorama = {workshop->renderer.needs.panorama_width, workshop->config.allow_ldr},
        .cache = request->cache,
        .cache_gigabytes = request->cache_gigabytes,
        .threads = lm_cpu_threads(request->threads),
        .progress = request->progress,
        .medium = places->medium};
    LM_TRY(restore_sources(plan, places, &workshop->catalogue, err));
    return workshop->config.recipe->meet ? restore_subjects(plan, places, request, workshop, err)
                                         : LM_OK;
}

lm_status lm_workshop_open(const lm_plan *plan, const lm_workshop_request *request,
                           lm_workshop *workshop, lm_error *err) {
    json_int_t version = json_integer_value(json_object_get(plan->json, "renderer"));
    if (version != LM_RENDERER_VERSION)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the corpus was made by renderer %lld, and this is renderer %d; use the "
                       "lightmill that made it",
                       version, LM_RENDERER_VERSION);
    LM_AUTO_FREE char *text = lm_places_config(plan);
    if (!text)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_config_parse(text, "the plan's config", NULL, 0, &workshop->config, err));
    LM_TRY(lm_renderer_open(&workshop->config, &workshop->renderer, err));
    lm_hash planned;
    if (!lm_hash_parse(json_string_value(json_object_get(plan->json, "recipe_inputs")), &planned) ||
        !lm_hash_equal(planned, workshop->renderer.needs.inputs))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the files that the plan's config names have changed; restore them");
    LM_AUTO(lm_places) places = {0};
    lm_status status = lm_places_find(workshop->config.recipe, request->panoramas,
                                      request->subjects, plan, LM_PLACES_GIVEN, &places, err);
    if (status == LM_SYSTEM)
        lm_error_append(err, "; if the inputs have moved, give --panoramas or --subjects");
    LM_TRY(status);
    return lm_workshop_stock(plan, &places, request, workshop, err);
}

lm_status lm_workshop_prepare(const lm_workshop *workshop, int source, void **prepared,
                              lm_error *err) {
    const lm_source *planned = &workshop->catalogue.sources[source];
    LM_AUTO_FREE char *changed = NULL;
    *prepared = NULL;
    /* Without a cache, loading checks the hash itself. */
    lm_status status = workshop->restored && workshop->catalogue.cache && !planned->recording
                           ? lm_source_changed(&workshop->catalogue, planned, &changed, err)
                           : LM_OK;
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; restore it, or say with --panoramas where it lies");
    LM_TRY(status);
    if (changed)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has changed since the corpus was planned; restore it, or start "
                       "again in another folder",
                       changed);
    return lm_renderer_prepare(&workshop->renderer, &workshop->catalogue, source, prepared, err);
}

void lm_workshop_free(lm_workshop *workshop) {
    lm_renderer_free(&workshop->renderer);
    lm_subjects_free(&workshop->subjects);
    lm_catalogue_free(&workshop->catalogue);
    lm_config_free(&workshop->config);
}
