/* The fields of a sample. In memory a sample is one block from lm_alloc, in which each field has
 * its own offset, aligned to LM_SLACK and followed by at least that many spare bytes. */
#ifndef LM_STORE_FIELDS_H
#define LM_STORE_FIELDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/options.h"

typedef enum { LM_UINT8, LM_UINT16, LM_INT32, LM_INT64, LM_FLOAT32 } lm_type;

enum { LM_MAX_FIELDS = 192, LM_MAX_RANK = 4, LM_MAX_FIELD_NAME = 64 };
/* Of one field in one sample. */
#define LM_MAX_FIELD_BYTES ((size_t)1 << 30)

typedef struct {
    char name[LM_MAX_FIELD_NAME]; /* "envmap", "front/image" */
    lm_type type;
    int shape[LM_MAX_RANK]; /* of one sample; unused axes are 0 */
    /* Borrowed. `encoding` is "linear", "srgb", "gamma 2.4", "bits", "index" and the like. */
    const char *meaning, *units, *encoding;
    int mantissa_bits; /* a float field is rounded to this many; 0 keeps all */
    bool optional;     /* stored only when asked for */
    /* Set by lm_fields_add: */
    bool stored;
    size_t offset, bytes;
} lm_field;

typedef struct {
    /* Names, or patterns with `*`. If `only` has any, it takes the place of the default fields. */
    const lm_texts *only, *extra;
    const char *group; /* while it is set, added fields are named GROUP/NAME */
    int count;
    lm_field items[LM_MAX_FIELDS];
    size_t sample_bytes;
} lm_fields;

/* Every sample starts with these two, which the engine fills: an int64 and an int32, always stored.
 */
enum { LM_FIELD_ID, LM_FIELD_SOURCE };

/* Either list may be NULL; both are borrowed. */
void lm_fields_start(lm_fields *fields, const lm_texts *only, const lm_texts *extra);
/* `*added` points into `fields`. A field that is not stored still has its room in the sample. */
lm_status lm_fields_add(lm_fields *fields, lm_field field, const lm_field **added,
                        lm_error *err) LM_CHECKED;

/* A table of fields to add, which ends with {0}. */
typedef struct {
    const lm_field **added;
    lm_field field;
} lm_field_row;

lm_status lm_fields_add_rows(lm_fields *fields, const lm_field_row *rows, lm_error *err) LM_CHECKED;

/* Refuses a name in either list that matched no field, and offers the nearest. */
lm_status lm_fields_check(const lm_fields *fields, lm_error *err) LM_CHECKED;
/* Rounds the stored float fields to their mantissa bits, in place. */
void lm_fields_round(const lm_fields *fields, uint8_t *sample);
/* NULL if there is none of that name. */
const lm_field *lm_fields_find(const lm_fields *fields, const char *name);

size_t lm_type_size(lm_type type);
/* As NumPy spells it. */
const char *lm_type_name(lm_type type);
/* The axes of one sample: 0 for a single number. */
int lm_field_rank(const lm_field *field);

/* A field as a stack of pictures; `count` is 0 if it is not one. */
typedef struct {
    int count, channels;
    lm_size size;
    bool stacked;
} lm_field_pictures;

lm_field_pictures lm_field_as_pictures(const lm_field *field);
/* Value `i` of an array of any type but float. */
int64_t lm_integer_at(lm_type type, const void *values, size_t i);

static inline size_t lm_field_values(const lm_field *field) {
    return field->bytes / lm_type_size(field->type);
}
/* A few numbers, such as a matrix, rather than an image. */
static inline bool lm_field_is_small(const lm_field *field) {
    return lm_field_values(field) <= 64;
}
static inline void *lm_field_in(const lm_field *field, const uint8_t *sample) {
    return (uint8_t *)sample + field->offset;
}
/* Copies in all of a field's values. */
static inline void lm_field_set(const lm_field *field, uint8_t *sample, const void *values) {
    memcpy(lm_field_in(field, sample), values, field->bytes);
}

#endif
