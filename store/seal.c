#include "store/seal.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "formats/file.h"
#include "formats/json.h"

#define KEY "checksum"
#define JSON_END "\"\n}\n"

enum { DIGITS = sizeof(lm_hash_hex) - 1, END_BYTES = sizeof JSON_END - 1 };

lm_status lm_seal_shard(const char *path, lm_hash *hash, int64_t *bytes, lm_error *err) {
    lm_hash body;
    LM_TRY(lm_file_hash_start(path, INT64_MAX, &body, hash, err));
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot write this shard", path);
    lm_hash_hex seal = lm_hash_format(body);
    ssize_t done = 0;
    for (ssize_t more; done < DIGITS; done += more)
        if ((more = write(descriptor, seal.text + done, DIGITS - done)) <= 0)
            break;
    *bytes = lseek(descriptor, 0, SEEK_CUR);
    if (close(descriptor) != 0 || done < DIGITS)
        return LM_FAIL_ERRNO(err, "%s: cannot write this shard", path);
    return LM_OK;
}

lm_status lm_seal_check_shard(const char *path, bool *intact, lm_hash *hash, int64_t *bytes,
                              lm_error *err) {
    int descriptor;
    char seal[DIGITS];
    *intact = false;
    LM_TRY(lm_file_open(path, &descriptor, bytes, err));
    lm_status status = *bytes < DIGITS
                           ? LM_OK
                           : lm_file_read_at(descriptor, path, seal, DIGITS, *bytes - DIGITS, err);
    close(descriptor);
    if (status || *bytes < DIGITS)
        return status;
    lm_hash body;
    LM_TRY(lm_file_hash_start(path, *bytes - DIGITS, &body, hash, err));
    *intact = memcmp(seal, lm_hash_format(body).text, DIGITS) == 0;
    return LM_OK;
}

lm_status lm_seal_write_json(const char *path, const json_t *object, lm_error *err) {
    json_auto_t *copy = json_copy((json_t *)object);
    json_object_del(copy, KEY);
    if (json_object_set_new(copy, KEY, json_string("")))
        return LM_FAIL_MEMORY(err);
    LM_AUTO_FREE char *text = json_dumps(copy, LM_JSON_STYLE | JSON_INDENT(1));
    if (!text)
        return LM_FAIL_MEMORY(err);
    size_t size = strrchr(text, '"') - text;
    lm_hash_hex seal = lm_hash_format(lm_hash_bytes(text, size));
    lm_bytes parts[] = {
        {(uint8_t *)text, size}, {(uint8_t *)seal.text, DIGITS}, {(uint8_t *)JSON_END, END_BYTES}};
    return lm_file_write_parts(path, parts, LM_COUNT(parts), err);
}

static bool is_sealed(lm_bytes text) {
    if (text.size < DIGITS + END_BYTES)
        return false;
    size_t size = text.size - DIGITS - END_BYTES;
    lm_hash_hex seal = lm_hash_format(lm_hash_bytes(text.data, size));
    return memcmp(text.data + size, seal.text, DIGITS) == 0 &&
           memcmp(text.data + size + DIGITS, JSON_END, END_BYTES) == 0;
}

lm_status lm_seal_read_json(const char *path, json_t **object, lm_error *err) {
    LM_AUTO(lm_bytes) text = {0};
    LM_TRY(lm_file_read(path, LM_MAX_JSON_BYTES, &text, err));
    if (!is_sealed(text))
        return LM_FAIL(err, LM_BAD_DATA, "%s: damaged or edited: its checksum is wrong", path);
    if (!object)
        return LM_OK;
    LM_TRY(lm_json_parse(path, (const char *)text.data, text.size, object, err));
    json_object_del(*object, KEY);
    return LM_OK;
}
