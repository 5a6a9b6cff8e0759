/* One sample as ordinary files, chosen by each field's shape, type and encoding alone: ID.json for
 * its numbers, and ID.FIELD.png or ID.FIELD.exr for each picture. */
#ifndef LM_STORE_SAMPLE_FILES_H
#define LM_STORE_SAMPLE_FILES_H

#include <jansson.h>

#include "store/fields.h"

/* Adds `fields` and `files` to `description`, and writes that last as the JSON file. */
lm_status lm_sample_write_files(const char *folder, const lm_fields *fields, const uint8_t *sample,
                                json_t *description, lm_error *err) LM_CHECKED;

#endif
