/* A light stage's table of lamps, in any of the forms that docs/captures.md lists. */
#ifndef LM_FORMATS_LIGHT_TABLE_H
#define LM_FORMATS_LIGHT_TABLE_H

#include "core/error.h"
#include "core/geometry.h"

enum { LM_LIGHT_TABLE_MAX_ROWS = 4096 };

/* Owns its arrays, which have `count` items or are NULL. Start it zeroed, and free it even if
 * reading fails. */
typedef struct {
    int count;
    lm_vec3 *directions; /* unit vectors towards the lamps; two may be the same */
    char **images;       /* each lamp's image as the table writes it, if it does */
    /* Of a table that lists a video's frames: each lamp's frame, and its share of the longest
     * flash; and the frames that are fully lit. */
    int *frames;
    double *strengths;
    int lit_count, *lit_frames;
} lm_light_table;

/* Reads "x,-y,z": the table's columns that point right, up and towards the camera. */
lm_status lm_axes_parse(const char *text, lm_mat3 *axes, lm_error *err) LM_CHECKED;

/* `axes` is as above, or NULL for x,y,z. Errors name the file and line. */
lm_status lm_light_table_read(const char *path, const char *axes, lm_light_table *table,
                              lm_error *err) LM_CHECKED;
void lm_light_table_free(lm_light_table *table);

#endif
