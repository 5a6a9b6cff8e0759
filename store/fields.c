#include "store/fields.h"

#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "store/bytes.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [LM_UINT8] = {"uint8", 1}, [LM_UINT16] = {"uint16", 2},   [LM_INT32] = {"int32", 4},
    [LM_INT64] = {"int64", 8}, [LM_FLOAT32] = {"float32", 4},
};

size_t lm_type_size(lm_type type) {
    return types[type].size;
}

const char *lm_type_name(lm_type type) {
    return types[type].name;
}

int lm_field_rank(const lm_field *field) {
    int rank = 0;
    while (rank < LM_MAX_RANK && field->shape[rank] > 0)
        rank++;
    return rank;
}

/* Stops growing once past the limit, so that it cannot overflow. */
static size_t size_of(const lm_field *field) {
    size_t bytes = lm_type_size(field->type);
    for (int axis = 0; axis < lm_field_rank(field) && bytes <= LM_MAX_FIELD_BYTES; axis++)
        bytes *= (size_t)field->shape[axis];
    return bytes;
}

static const lm_field *append(lm_fields *fields, lm_field field, bool stored) {
    field.stored = stored;
    field.offset = fields->sample_bytes;
    field.bytes = size_of(&field);
    fields->sample_bytes += (field.bytes + 2 * LM_SLACK - 1) / LM_SLACK * LM_SLACK;
    fields->items[fields->count] = field;
    return &fields->items[fields->count++];
}

void lm_fields_start(lm_fields *fields, const lm_texts *only, const lm_texts *extra) {
    static const lm_field first[] = {
        [LM_FIELD_ID] = {"id", LM_INT64, .meaning = "unique sample id", .units = "none",
                         .encoding = "index"},
        [LM_FIELD_SOURCE] = {"source", LM_INT32, .meaning = "index into the corpus's sources",
                             .units = "none", .encoding = "index"},
    };
    *fields = (lm_fields){.only = only, .extra = extra};
    for (size_t i = 0; i < LM_COUNT(first); i++)
        append(fields, first[i], true);
}

static bool listed(const lm_texts *patterns, const char *name) {
    for (int i = 0; patterns && i < patterns->count; i++)
        if (lm_wildcard_fits_any_case(patterns->items[i], name))
            return true;
    return false;
}

/* Whether they are the same, or one is the other's group. */
static bool clash(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b || (!*a && *b == '/') || (!*b && *a == '/');
}

lm_status lm_fields_add(lm_fields *fields, lm_field field, const lm_field **added, lm_error *err) {
    lm_field plain = field;
    if (fields->group)
        snprintf(field.name, sizeof field.name, "%.32s/%.30s", fields->group, plain.name);
    if (fields->count == LM_MAX_FIELDS)
        return LM_FAIL(err, LM_BAD_USAGE, "field '%s': a sample may have only %d fields",
                       field.name, LM_MAX_FIELDS);
    if (size_of(&field) > LM_MAX_FIELD_BYTES)
        return LM_FAIL(err, LM_BAD_USAGE, "field '%s': more than %zu MiB a sample; make it smaller",
                       field.name, LM_MAX_FIELD_BYTES >> 20);
    for (int i = 0; i < fields->count; i++)
        if (clash(field.name, fields->items[i].name))
            return LM_FAIL(err, LM_BAD_USAGE, "field '%s' clashes with field '%s'; rename one",
                           field.name, fields->items[i].name);
    bool chosen =
        fields->only && fields->only->count ? listed(fields->only, field.name) : !field.optional;
    *added = append(fields, field, chosen || listed(fields->extra, field.name));
    return LM_OK;
}

lm_status lm_fields_add_rows(lm_fields *fields, const lm_field_row *rows, lm_error *err) {
    for (; rows->added; rows++)
        LM_TRY(lm_fields_add(fields, rows->field, rows->added, err));
    return LM_OK;
}

static lm_status check_pattern(const lm_fields *fields, const char *key, const char *pattern,
                               lm_error *err) {
    const char *nearest = fields->items[0].name;
    for (int i = 0; i < fields->count; i++) {
        const char *name = fields->items[i].name;
        if (lm_wildcard_fits_any_case(pattern, name))
            return LM_OK;
        if (lm_text_distance(pattern, name) < lm_text_distance(pattern, nearest))
            nearest = name;
    }
    return LM_FAIL(err, LM_BAD_USAGE, "%s: there is no field '%s'; did you mean '%s'?", key,
                   pattern, nearest);
}

lm_status lm_fields_check(const lm_fields *fields, lm_error *err) {
    const lm_texts *lists[] = {fields->only, fields->extra};
    for (size_t list = 0; list < LM_COUNT(lists); list++)
        for (int i = 0; lists[list] && i < lists[list]->count; i++)
            LM_TRY(check_pattern(fields, list ? "extra_fields" : "fields", lists[list]->items[i],
                                 err));
    return LM_OK;
}

void lm_fields_round(const lm_fields *fields, uint8_t *sample) {
    for (int i = 0; i < fields->count; i++) {
        const lm_field *field = &fields->items[i];
        int bits = field->mantissa_bits;
        if (field->stored && field->type == LM_FLOAT32 && bits > 0 && bits < 23)
            lm_byte_kernels_get()->round(lm_field_in(field, sample), lm_field_values(field), bits);
    }
}

const lm_field *lm_fields_find(const lm_fields *fields, const char *name) {
    for (int i = 0; i < fields->count; i++)
        if (strcmp(fields->items[i].name, name) == 0)
            return &fields->items[i];
    return NULL;
}

lm_field_pictures lm_field_as_pictures(const lm_field *field) {
    /* A field narrower than this is a table of numbers. */
    enum { SMALLEST_SIDE = 8 };
    int axes = lm_field_rank(field), channels = 1;
    if (axes >= 3 && field->shape[axes - 1] <= 4)
        channels = field->shape[--axes];
    bool wide_integers = field->type == LM_INT32 || field->type == LM_INT64;
    if (wide_integers || lm_field_is_small(field) || axes < 2 ||
        field->shape[axes - 1] < SMALLEST_SIDE || field->shape[axes - 2] < SMALLEST_SIDE)
        return (lm_field_pictures){0};
    lm_size size = {field->shape[axes - 1], field->shape[axes - 2]};
    int count = (int)(lm_field_values(field) / size.width / size.height / channels);
    return (lm_field_pictures){count, channels, size, .stacked = axes > 2};
}

int64_t lm_integer_at(lm_type type, const void *values, size_t i) {
    return type == LM_UINT8    ? ((const uint8_t *)values)[i]
           : type == LM_UINT16 ? ((const uint16_t *)values)[i]
           : type == LM_INT32  ? ((const int32_t *)values)[i]
                               : ((const int64_t *)values)[i];
}
