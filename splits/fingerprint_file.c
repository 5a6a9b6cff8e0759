/* The file is a title line, records in order of hash, and the hash of all that. Hashes are in hex,
 * so nothing depends on byte order. */
#include "splits/fingerprint_file.h"

#include <string.h>

#define TITLE "lightmill fingerprints " LM_QUOTE(LM_FINGERPRINT_VERSION) "\n"
#define REMEDY "run the gen command that made the corpus again, to restore it"

enum { TITLE_SIZE = sizeof TITLE - 1, DIGITS = sizeof(lm_hash_hex) - 1 };

typedef struct {
    char hash[DIGITS];
    lm_fingerprint print;
} record;

static int by_hash(const void *a, const void *b) {
    return memcmp(a, b, DIGITS);
}

lm_status lm_fingerprints_encode(const lm_source *sources, int count, lm_bytes *bytes,
                                 lm_error *err) {
    size_t summed = TITLE_SIZE + count * sizeof(record);
    *bytes = (lm_bytes){lm_alloc(summed + DIGITS, 1), summed + DIGITS};
    if (!bytes->data)
        return LM_FAIL_MEMORY(err);
    memcpy(bytes->data, TITLE, TITLE_SIZE);
    record *records = (record *)(bytes->data + TITLE_SIZE);
    for (int i = 0; i < count; i++) {
        memcpy(records[i].hash, lm_hash_format(sources[i].hash).text, DIGITS);
        records[i].print = sources[i].fingerprint;
    }
    qsort(records, count, sizeof(record), by_hash);
    memcpy(bytes->data + summed, lm_hash_format(lm_hash_bytes(bytes->data, summed)).text, DIGITS);
    return LM_OK;
}

static bool is_sound(const lm_bytes *bytes) {
    size_t summed = bytes->size - DIGITS;
    return bytes->size >= TITLE_SIZE + DIGITS && memcmp(bytes->data, TITLE, TITLE_SIZE) == 0 &&
           by_hash(bytes->data + summed, lm_hash_format(lm_hash_bytes(bytes->data, summed)).text) ==
               0;
}

lm_status lm_fingerprints_read(const char *folder, lm_source *sources, int count, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/" LM_FINGERPRINT_FILE, folder);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (!lm_path_exists(path))
        return LM_FAIL(err, LM_BAD_DATA, "%s: it is missing; " REMEDY, path);
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_file_read(path, SIZE_MAX / 2, &bytes, err));
    if (!is_sound(&bytes))
        return LM_FAIL(err, LM_BAD_DATA, "%s: it is damaged, or of another version; " REMEDY, path);
    size_t records = (bytes.size - TITLE_SIZE - DIGITS) / sizeof(record);
    for (lm_source *source = sources; source < sources + count; source++) {
        const record *found = bsearch(lm_hash_format(source->hash).text, bytes.data + TITLE_SIZE,
                                      records, sizeof(record), by_hash);
        if (!found)
            return LM_FAIL(err, LM_BAD_DATA, "%s: it lacks %s; " REMEDY, path, source->path);
        source->fingerprint = found->print;
    }
    return LM_OK;
}
