/* A user's table of photographs and poses: a row a moment, with a picture from either camera or
 * from both. docs/stitch.md lists the columns. */
#ifndef LM_GEN_PHONE_MOSAIC_TABLE_H
#define LM_GEN_PHONE_MOSAIC_TABLE_H

#include "gen/phone/mosaic.h"

typedef struct {
    double fovs[2]; /* of the back and the front camera, where the table has none; 0 if unknown */
    enum {
        LM_UP_UNSAID,
        LM_UP_Y,
        LM_UP_Z
    } up; /* of the world that quaternions turn the phone into */
    bool face, mirrored;
} lm_mosaic_reading;
#define LM_UP_AXES "unset|y|z"

typedef struct {
    char *path, *mask; /* the mask may be NULL */
    int line;
    lm_mosaic_photo photo; /* all but its pixels and mask */
} lm_mosaic_entry;

/* Zeroed is empty. */
typedef struct {
    int count;
    size_t capacity;
    lm_mosaic_entry *entries;
} lm_mosaic_table;

/* Paths are relative to the table's folder. Free the result even if this fails. */
lm_status lm_mosaic_table_read(const char *path, const lm_mosaic_reading *how,
                               lm_mosaic_table *table, lm_error *err) LM_CHECKED;
void lm_mosaic_table_free(lm_mosaic_table *table);
/* Reads an entry's files and adds them. Exif gives what the table leaves out. */
lm_status lm_mosaic_add_entry(lm_mosaic *mosaic, const lm_mosaic_entry *entry,
                              lm_error *err) LM_CHECKED;

#endif
