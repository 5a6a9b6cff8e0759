#include "store/sample_files.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/json.h"
#include "formats/picture.h"

/* Nested arrays from `axis` on, of the values from `*next` on. JSON has only finite numbers. */
static json_t *numbers_json(const lm_field *field, const void *values, int axis, size_t *next) {
    if (axis == lm_field_rank(field)) {
        if (field->type != LM_FLOAT32)
            return json_integer(lm_integer_at(field->type, values, (*next)++));
        float value = ((const float *)values)[(*next)++];
        return isfinite(value) ? json_real(value) : json_null();
    }
    json_auto_t *array = json_array();
    for (int i = 0; i < field->shape[axis]; i++)
        if (json_array_append_new(array, numbers_json(field, values, axis + 1, next)))
            return NULL;
    return json_incref(array);
}

/* Bits take red, green and blue in turn, at levels whose sums all differ. */
static lm_status write_bits(const char *path, const uint8_t *bits, lm_size size, lm_error *err) {
    static const uint8_t levels[] = {146, 73, 36};
    size_t area = (size_t)size.width * size.height;
    LM_AUTO_FREE uint8_t *codes = lm_alloc_zeroed(area, 3);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < area; i++)
        for (int bit = 0; bit < 8; bit++)
            codes[3 * i + bit % 3] += (bits[i] >> bit & 1) * levels[bit / 3];
    return lm_picture_write_codes(path, codes, size, 3, 8, err);
}

static lm_status write_png(const char *path, const lm_field *field, lm_field_pictures form,
                           const void *values, lm_error *err) {
    if (strcmp(field->encoding, "bits") == 0 && field->type == LM_UINT8 && form.channels == 1)
        return write_bits(path, values, form.size, err);
    if (strcmp(field->encoding, "flag") != 0)
        return lm_picture_write_codes(path, values, form.size, form.channels,
                                      8 * (int)lm_type_size(field->type), err);
    size_t count = lm_field_values(field) / form.count;
    LM_AUTO_FREE uint8_t *codes = lm_alloc(count, 1);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        codes[i] = lm_integer_at(field->type, values, i) ? 255 : 0;
    return lm_picture_write_codes(path, codes, form.size, form.channels, 8, err);
}

static lm_status write_exr(const char *path, lm_field_pictures form, const void *values,
                           lm_error *err) {
    lm_image image = {form.size.width, form.size.height, form.channels, (float *)values};
    return lm_picture_write(path, &image, NULL, err);
}

/* To free(); or NULL. */
static char *picture_path(const char *stem, const lm_field *field, lm_field_pictures form,
                          int index) {
    char name[LM_MAX_FIELD_NAME];
    memcpy(name, field->name, sizeof name);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    const char *extension = field->type == LM_FLOAT32 ? "exr" : "png";
    return form.stacked ? lm_format("%s.%s.%03d.%s", stem, name, index, extension)
                        : lm_format("%s.%s.%s", stem, name, extension);
}

static lm_status write_pictures(const char *stem, const lm_field *field, lm_field_pictures form,
                                const uint8_t *values, json_t *files, lm_error *err) {
    json_auto_t *names = json_array();
    for (int i = 0; i < form.count; i++, values += field->bytes / form.count) {
        LM_AUTO_FREE char *path = picture_path(stem, field, form, i);
        if (!path || json_array_append_new(names, json_string(lm_path_name(path))))
            return LM_FAIL_MEMORY(err);
        LM_TRY(field->type == LM_FLOAT32 ? write_exr(path, form, values, err)
                                         : write_png(path, field, form, values, err));
    }
    if (json_object_set(files, field->name, form.stacked ? names : json_array_get(names, 0)))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_sample_write_files(const char *folder, const lm_fields *fields, const uint8_t *sample,
                                json_t *description, lm_error *err) {
    const int64_t *id = lm_field_in(&fields->items[LM_FIELD_ID], sample);
    LM_AUTO_FREE char *stem = lm_format("%s/%" PRId64, folder, *id);
    LM_AUTO_FREE char *path = stem ? lm_format("%s.json", stem) : NULL;
    json_auto_t *numbers = json_object(), *files = json_object();
    if (!path || json_object_set(description, "fields", numbers) ||
        json_object_set(description, "files", files))
        return LM_FAIL_MEMORY(err);
    for (const lm_field *field = fields->items; field < fields->items + fields->count; field++) {
        const uint8_t *values = lm_field_in(field, sample);
        lm_field_pictures form = lm_field_as_pictures(field);
        if (form.count)
            LM_TRY(write_pictures(stem, field, form, values, files, err));
        else if (json_object_set_new(numbers, field->name,
                                     numbers_json(field, values, 0, &(size_t){0})))
            return LM_FAIL_MEMORY(err);
    }
    return lm_json_write(path, description, err);
}
