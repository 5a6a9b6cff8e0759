#include "splits/source.h"

#include <stdio.h>
#include <string.h>

#include "core/version.h"
#include "splits/cache.h"
#include "splits/stamp.h"

/* Raise it when an entry's layout, or the result of decoding, repair or reduction, changes. */
enum { ENTRY_VERSION = 2 };

typedef enum { STAMP, RECORD, PIXELS } entry_kind;

/* All that the catalogue learns from decoding a file. */
typedef struct {
    lm_size size;
    lm_repairs repairs;
    lm_highlights highlights;
    uint8_t ldr;
    lm_lighting_class lighting;
    lm_fingerprint fingerprint;
} record;
_Static_assert(offsetof(record, fingerprint) + sizeof(lm_fingerprint) == sizeof(record),
               "padding would be written to the cache");

/* Kernel sets round differently, and a hit must give the bytes that a miss would. */
static lm_hash key(entry_kind kind, lm_hash subject, int width) {
    int64_t terms[] = {ENTRY_VERSION, LM_RENDERER_VERSION, LM_FINGERPRINT_VERSION, kind, width};
    const char *kernels = kind == STAMP ? "" : lm_cpu_kernels_name();
    lm_hash versions =
        lm_hash_join(lm_hash_bytes(terms, sizeof terms), lm_hash_bytes(kernels, strlen(kernels)));
    return lm_hash_join(versions, subject);
}

static lm_cache_entry stamp_entry(const struct stat *facts, lm_hash *hash) {
    return (lm_cache_entry){key(STAMP, lm_stamp(facts), 0), {{(uint8_t *)hash, sizeof *hash}}};
}

/* Of all that a source's record and pixels come from. */
static lm_hash contents(const lm_catalogue *catalogue, const lm_source *source) {
    const lm_medium *medium = catalogue->request.medium;
    return medium ? lm_hash_join(lm_hash_join(source->hash, source->companion),
                                 lm_hash_bytes(medium->noun, strlen(medium->noun)))
                  : source->hash;
}

static lm_cache_entry record_entry(lm_hash hash, record *r) {
    return (lm_cache_entry){key(RECORD, hash, 0), {{(uint8_t *)r, sizeof *r}}};
}

static lm_cache_entry pixels_entry(lm_hash hash, const lm_panorama *panorama) {
    const lm_image *map = &panorama->radiance;
    return (lm_cache_entry){key(PIXELS, hash, map->width),
                            {{(uint8_t *)map->pixels, lm_image_values(map) * sizeof(float)},
                             {panorama->valid, panorama->valid ? lm_image_area(map) : 0}}};
}

static lm_size working_size(const lm_catalogue *catalogue, const lm_source *source) {
    return lm_medium_size(catalogue->request.medium, source->size,
                          catalogue->request.panorama.max_width);
}

static void apply_record(const record *r, lm_source *source) {
    source->size = r->size;
    source->repairs = r->repairs;
    source->ldr = r->ldr;
    source->lighting = r->lighting;
    source->highlights = r->highlights;
    source->fingerprint = r->fingerprint;
}

static bool recall_record(const lm_catalogue *catalogue, lm_source *source) {
    record r;
    lm_cache_entry entry = record_entry(contents(catalogue, source), &r);
    if (!lm_cache_get(catalogue->cache, &entry) ||
        (r.ldr && !catalogue->request.panorama.allow_ldr))
        return false;
    apply_record(&r, source);
    lm_cache_touch(catalogue->cache,
                   key(PIXELS, contents(catalogue, source), working_size(catalogue, source).width));
    return true;
}

/* Leaves `*path` NULL if the source has no companion. */
static lm_status name_companion(const lm_catalogue *catalogue, const lm_source *source, char **path,
                                lm_error *err) {
    const lm_medium *medium = catalogue->request.medium;
    if (medium && medium->companion && !(*path = medium->companion(source->file)))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

static bool recall_hash(const lm_catalogue *catalogue, const struct stat *facts, lm_hash *hash) {
    lm_cache_entry entry = stamp_entry(facts, hash);
    return lm_cache_get(catalogue->cache, &entry);
}

bool lm_source_recall(const lm_catalogue *catalogue, const struct stat *facts, lm_source *source) {
    LM_AUTO_FREE char *companion = NULL;
    struct stat beside;
    if (!recall_hash(catalogue, facts, &source->hash) ||
        name_companion(catalogue, source, &companion, &(lm_error){0}))
        return false;
    if (companion &&
        (stat(companion, &beside) != 0 || !recall_hash(catalogue, &beside, &source->companion)))
        return false;
    return recall_record(catalogue, source);
}

lm_status lm_source_hash(const lm_catalogue *catalogue, const char *file, lm_hash *hash,
                         lm_error *err) {
    struct stat facts;
    LM_TRY(lm_input_check(file, &facts, err));
    return recall_hash(catalogue, &facts, hash) ? LM_OK : lm_file_hash(file, hash, err);
}

lm_status lm_source_changed(const lm_catalogue *catalogue, const lm_source *source, char **file,
                            lm_error *err) {
    lm_hash hash;
    LM_TRY(lm_source_hash(catalogue, source->file, &hash, err));
    if (!lm_hash_equal(hash, source->hash))
        return (*file = strdup(source->file)) ? LM_OK : LM_FAIL_MEMORY(err);
    LM_AUTO_FREE char *companion = NULL;
    LM_TRY(name_companion(catalogue, source, &companion, err));
    if (!companion)
        return LM_OK;
    LM_TRY(lm_source_hash(catalogue, companion, &hash, err));
    if (!lm_hash_equal(hash, source->companion)) {
        *file = companion;
        companion = NULL;
    }
    return LM_OK;
}

/* A record, if one is wanted, is measured at full size, so that no recipe changes a split. */
static lm_status decode_panorama(lm_source_files *files, lm_panorama_options options,
                                 lm_panorama *panorama, record *r, lm_error *err) {
    lm_panorama_options whole = options;
    whole.max_width = 0;
    LM_TRY(lm_panorama_decode(files->bytes, files->paths[0], &whole, panorama, err));
    if (r) {
        *r = (record){panorama->original, panorama->repairs,
                      lm_highlights_measure(&panorama->radiance), panorama->ldr};
        LM_TRY(lm_lighting_classify(&panorama->radiance, &r->lighting, err));
        LM_TRY(lm_fingerprint_take(panorama, &r->fingerprint, err));
    }
    return lm_panorama_reduce(panorama, options.max_width, err);
}

static lm_status decode(const lm_catalogue *catalogue, const lm_source *source,
                        lm_source_files *files, lm_panorama *panorama, record *r, lm_error *err) {
    const lm_catalogue_request *request = &catalogue->request;
    LM_TRY(request->medium ? request->medium->decode(files, request->panorama.max_width, panorama,
                                                     r ? &r->fingerprint : NULL, err)
                           : decode_panorama(files, request->panorama, panorama, r, err));
    if (r)
        r->size = panorama->original;
    lm_cache_entry entry = pixels_entry(contents(catalogue, source), panorama);
    lm_cache_put(catalogue->cache, &entry);
    return LM_OK;
}

/* `facts` is the file's state from before the call. */
static lm_status read_and_stamp(const lm_catalogue *catalogue, const char *file,
                                const struct stat *facts, lm_bytes *bytes, lm_hash *hash,
                                lm_error *err) {
    bool settled = lm_stamp_is_settled(facts);
    LM_TRY(lm_file_read(file, LM_PICTURE_MAX_BYTES, bytes, err));
    *hash = lm_hash_bytes(bytes->data, bytes->size);
    struct stat after;
    lm_cache_entry entry = stamp_entry(facts, hash);
    if (settled && stat(file, &after) == 0 && lm_hash_equal(lm_stamp(&after), lm_stamp(facts)))
        lm_cache_put(catalogue->cache, &entry);
    return LM_OK;
}

static lm_status examine(const lm_catalogue *catalogue, const struct stat *facts,
                         const char *companion, lm_source *source, lm_error *err) {
    LM_AUTO(lm_source_files) files = {{source->file, companion}};
    LM_TRY(read_and_stamp(catalogue, source->file, facts, &files.bytes[0], &source->hash, err));
    if (companion) {
        struct stat beside;
        LM_TRY(lm_input_check(companion, &beside, err));
        LM_TRY(read_and_stamp(catalogue, companion, &beside, &files.bytes[1], &source->companion,
                              err));
    }
    if (recall_record(catalogue, source))
        return LM_OK;
    LM_AUTO(lm_panorama) panorama = {0};
    record r = {0};
    LM_TRY(decode(catalogue, source, &files, &panorama, &r, err));
    lm_cache_entry entry = record_entry(contents(catalogue, source), &r);
    lm_cache_put(catalogue->cache, &entry);
    apply_record(&r, source);
    return LM_OK;
}

lm_status lm_source_examine(const lm_catalogue *catalogue, const struct stat *facts,
                            lm_source *source, lm_error *err) {
    LM_AUTO_FREE char *companion = NULL;
    LM_TRY(name_companion(catalogue, source, &companion, err));
    lm_status status = examine(catalogue, facts, companion, source, err);
    if (!status || !companion || strncmp(err->message, companion, strlen(companion)) != 0)
        return status;
    /* The reason may go into a corpus, so it loses the folders that the two files share. */
    lm_error whole = *err;
    size_t shared = 0;
    for (size_t i = 0; companion[i] && companion[i] == source->file[i]; i++)
        shared = companion[i] == '/' ? i + 1 : shared;
    return LM_FAIL(err, status, "%s: %s", source->file, whole.message + shared);
}

static bool load_cached(const lm_catalogue *catalogue, const lm_source *source,
                        lm_panorama *panorama) {
    lm_size size = working_size(catalogue, source);
    lm_error ignored;
    *panorama =
        (lm_panorama){.original = source->size, .repairs = source->repairs, .ldr = source->ldr};
    if (lm_image_create(&panorama->radiance, size.width, size.height,
                        lm_medium_channels(catalogue->request.medium), &ignored))
        return false;
    if (lm_repairs_invalidate(source->repairs) &&
        !(panorama->valid = lm_alloc(lm_image_area(&panorama->radiance), 1)))
        return false;
    lm_cache_entry entry = pixels_entry(contents(catalogue, source), panorama);
    return lm_cache_get(catalogue->cache, &entry);
}

lm_status lm_catalogue_load(const lm_catalogue *catalogue, int source, lm_panorama *panorama,
                            lm_error *err) {
    const lm_source *s = &catalogue->sources[source];
    if (load_cached(catalogue, s, panorama))
        return LM_OK;
    lm_panorama_free(panorama);
    LM_AUTO_FREE char *companion = NULL;
    LM_TRY(name_companion(catalogue, s, &companion, err));
    LM_AUTO(lm_source_files) files = {{s->file, companion}};
    for (int i = 0; i < 2 && files.paths[i]; i++) {
        lm_bytes *bytes = &files.bytes[i];
        LM_TRY(lm_file_read(files.paths[i], LM_PICTURE_MAX_BYTES, bytes, err));
        if (!lm_hash_equal(lm_hash_bytes(bytes->data, bytes->size), i ? s->companion : s->hash))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: it has changed since it was catalogued; restore it, or start again",
                           files.paths[i]);
    }
    return decode(catalogue, s, &files, panorama, NULL, err);
}

char *lm_source_text(const char *text) {
    json_auto_t *checked = json_string(text);
    char *copy = malloc(4 * strlen(text) + 1), *end = copy;
    if (!copy)
        return NULL;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (checked || *at < 0x80)
            *end++ = (char)*at;
        else
            end += sprintf(end, "\\x%02x", *at);
    *end = '\0';
    return copy;
}

char *lm_source_reason(const char *file, const lm_error *err) {
    char reason[sizeof err->message], *end = reason;
    size_t length = strlen(file);
    const char *at = err->message;
    if (strncmp(at, file, length) == 0)
        at += length + strspn(at + length, "/: ");
    for (; *at; *end++ = *at++)
        if (strncmp(at, file, length) == 0)
            at += lm_path_name(file) - file;
    *end = '\0';
    return lm_source_text(reason);
}

json_t *lm_source_json(const lm_source *source) {
    char *path = lm_source_text(source->path);
    const lm_repairs *r = &source->repairs;
    json_t *json = json_pack("{ss ss si ss si si s{sI sI sI sI}}", "path", path, "hash",
                             lm_hash_format(source->hash).text, "scene", source->scene, "split",
                             lm_split_name(source->split), "width", source->size.width, "height",
                             source->size.height, "repairs", "nan", (json_int_t)r->nan, "infinite",
                             (json_int_t)r->infinite, "negative", (json_int_t)r->negative, "hole",
                             (json_int_t)r->hole);
    free(path);
    bool alone = lm_hash_equal(source->companion, (lm_hash){0});
    lm_hash_hex companion = lm_hash_format(source->companion);
    json_t *labels =
        json_pack("{sf ss* sO* sO* ss* sO*}", "weight", source->weight, "collection",
                  source->collection, "groups", source->groups, "tags", source->tags, "companion",
                  alone ? NULL : companion.text, "recording", source->recording);
    const lm_highlights *h = &source->highlights;
    json_t *highlights = json_pack("{sf sf sI sb}", "peak", h->peak, "median", h->median, "clipped",
                                   (json_int_t)h->clipped, "ldr", source->ldr);
    if ((json_object_set_new(json, "highlights", highlights) |
         json_object_update_new(json, labels)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

bool lm_split_parse(const char *name, lm_split *split) {
    for (lm_split known = 0; name && known < LM_SPLITS; known++)
        if (strcmp(name, lm_split_name(known)) == 0) {
            *split = known;
            return true;
        }
    return false;
}

bool lm_source_parse(json_t *json, lm_source *source) {
    const char *hash, *split;
    json_int_t nan, infinite, negative, hole;
    *source = (lm_source){.weight = json_number_value(json_object_get(json, "weight")),
                          .collection = json_string_value(json_object_get(json, "collection")),
                          .groups = json_object_get(json, "groups"),
                          .tags = json_object_get(json, "tags"),
                          .recording = json_object_get(json, "recording")};
    if (json_unpack(json, "{ss ss si ss si si s{sI sI sI sI}}", "path", &source->path, "hash",
                    &hash, "scene", &source->scene, "split", &split, "width", &source->size.width,
                    "height", &source->size.height, "repairs", "nan", &nan, "infinite", &infinite,
                    "negative", &negative, "hole", &hole) != 0)
        return false;
    source->repairs =
        (lm_repairs){.nan = nan, .infinite = infinite, .negative = negative, .hole = hole};
    const json_t *highlights = json_object_get(json, "highlights");
    source->highlights =
        (lm_highlights){json_number_value(json_object_get(highlights, "peak")),
                        json_number_value(json_object_get(highlights, "median")),
                        json_integer_value(json_object_get(highlights, "clipped"))};
    lm_hash_parse(json_string_value(json_object_get(json, "companion")), &source->companion);
    source->ldr = json_is_true(json_object_get(highlights, "ldr"));
    return lm_hash_parse(hash, &source->hash) && lm_split_parse(split, &source->split) &&
           source->scene >= 0;
}
