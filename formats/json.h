/* JSON files, through jansson. */
#ifndef LM_FORMATS_JSON_H
#define LM_FORMATS_JSON_H

#include <jansson.h>

#include "core/error.h"

/* The flags of all JSON that lightmill writes. Fifteen digits give back what a person typed. */
#define LM_JSON_STYLE JSON_REAL_PRECISION(15)

enum { LM_MAX_JSON_BYTES = 1 << 30 };

/* `path` is for errors. */
lm_status lm_json_parse(const char *path, const char *text, size_t size, json_t **value,
                        lm_error *err) LM_CHECKED;
lm_status lm_json_read(const char *path, json_t **value, lm_error *err) LM_CHECKED;
/* The file appears whole or not at all. A NULL `value`, which is what jansson's constructors give
 * when they fail, is reported as a lack of memory. */
lm_status lm_json_write(const char *path, const json_t *value, lm_error *err) LM_CHECKED;
/* A new array, or NULL. */
json_t *lm_json_numbers(const double *values, int count);

#endif
