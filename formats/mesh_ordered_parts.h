/* What the readers of ordered meshes share. */
#ifndef LM_FORMATS_MESH_ORDERED_PARTS_H
#define LM_FORMATS_MESH_ORDERED_PARTS_H

#include "core/text.h"
#include "formats/file.h"
#include "formats/mesh_ordered.h"

enum { LM_MAX_CORNERS = 255 };

typedef struct {
    const char *path;
    bool colour;
    lm_ordered_mesh *mesh;
    size_t vertex_room, colour_room, triangle_room;
} lm_mesh_reading;

/* Errors leave out the file's name. An OBJ's text is changed. */
lm_status lm_obj_parse(lm_mesh_reading *reading, lm_bytes *bytes, lm_error *err) LM_CHECKED;
lm_status lm_ply_parse(lm_mesh_reading *reading, lm_bytes *bytes, lm_error *err) LM_CHECKED;
/* Whether a file of `size` bytes could hold what its start, which is changed, claims. */
bool lm_ply_header_fits(char *start, int64_t size);

/* `colour` is linear, or NULL. Unless every vertex has one, none keeps it. */
lm_status lm_reading_add_vertex(lm_mesh_reading *reading, const double position[3],
                                const float *colour, lm_error *err) LM_CHECKED;
/* Corners are checked against the vertices at the end. */
lm_status lm_reading_add_polygon(lm_mesh_reading *reading, const uint32_t *corners, int count,
                                 lm_error *err) LM_CHECKED;

static inline bool lm_is_digit(char letter) {
    return (unsigned)(letter - '0') < 10;
}

/* The next number on this line, which a blank must follow. Plain decimals of up to 15 digits are
 * exact as one division, and many times quicker so than through the C library. */
static inline bool lm_reading_number(const char **cursor, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    while (**cursor == ' ' || **cursor == '\t')
        ++*cursor;
    const char *first = *cursor + (**cursor == '-'), *at = first;
    uint64_t digits = 0;
    int decimals = 0;
    for (; lm_is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    bool whole = at > first;
    if (*at == '.')
        for (at++; lm_is_digit(*at); at++, decimals++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    if (whole && at - first <= 15 && (unsigned char)*at <= ' ') {
        *value = (double)(int64_t)digits / tens[decimals] * (first > *cursor ? -1 : 1);
        *cursor = at;
        return true;
    }
    return (unsigned char)**cursor > ' ' && lm_text_number(cursor, value) &&
           ((unsigned char)**cursor <= ' ' || (unsigned char)(*cursor)[-1] <= ' ');
}

#endif
