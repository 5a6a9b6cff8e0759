#include "formats/json.h"

#include <string.h>

#include "formats/text_file.h"

lm_status lm_json_parse(const char *path, const char *text, size_t size, json_t **value,
                        lm_error *err) {
    json_error_t fault;
    *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!*value)
        return LM_FAIL(err, LM_BAD_DATA, "%s:%d: not valid JSON: %s", path, fault.line, fault.text);
    return LM_OK;
}

lm_status lm_json_read(const char *path, json_t **value, lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_text_file_read(path, LM_MAX_JSON_BYTES, &bytes, err));
    return lm_json_parse(path, (const char *)bytes.data, bytes.size, value, err);
}

lm_status lm_json_write(const char *path, const json_t *value, lm_error *err) {
    LM_AUTO_FREE char *text = json_dumps(value, LM_JSON_STYLE | JSON_INDENT(1));
    if (!text)
        return LM_FAIL_MEMORY(err);
    lm_bytes parts[] = {{(uint8_t *)text, strlen(text)}, {(uint8_t *)"\n", 1}};
    return lm_file_write_parts(path, parts, 2, err);
}

json_t *lm_json_numbers(const double *values, int count) {
    json_auto_t *array = json_array();
    for (int i = 0; i < count; i++)
        if (json_array_append_new(array, json_real(values[i])) != 0)
            return NULL;
    return json_incref(array);
}
