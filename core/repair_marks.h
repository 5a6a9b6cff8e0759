/* What the stages of a repair share: a mark on each texel, and regions of equal marks. Texels touch
 * by edge or corner, and across the seam. */
#ifndef LM_CORE_REPAIR_MARKS_H
#define LM_CORE_REPAIR_MARKS_H

#include "core/repair.h"

/* Only the first two are left at the end, when the marks become the mask of valid texels. */
typedef enum {
    LM_MARK_MADE_UP,
    LM_MARK_SOUND,
    LM_MARK_MISSING,  /* its zero channels wait for lm_repair_fill */
    LM_MARK_OVERFLOW, /* it still has a value that is too large */
    LM_MARK_BLACK,    /* perhaps part of the tripod hole */
    LM_MARK_VISITED,
} lm_mark;

typedef struct {
    lm_image map;   /* borrowed */
    uint8_t *marks; /* owned; NULL while every texel is sound */
} lm_marked;

typedef struct {
    int y, x, count;
} lm_span;

/* Zeroed is empty. */
typedef struct {
    lm_span *spans;
    size_t count, capacity;
} lm_region;

void lm_marked_free(lm_marked *marked);
/* Makes the marks, all sound, unless they exist. */
lm_status lm_marked_prepare(lm_marked *marked, lm_error *err) LM_CHECKED;

static inline uint8_t *lm_marked_row(const lm_marked *marked, int y) {
    return marked->marks + (size_t)y * (size_t)marked->map.width;
}

void lm_region_free(lm_region *region);
/* Adds to `region` the texels that have the mark of (x, y) and connect to it, and marks them
 * visited. */
lm_status lm_region_flood(const lm_marked *marked, int x, int y, lm_region *region,
                          lm_error *err) LM_CHECKED;
/* Replaces `ring` with the sound texels that touch `region`, and marks them visited. */
lm_status lm_region_surround(const lm_marked *marked, const lm_region *region, lm_region *ring,
                             lm_error *err) LM_CHECKED;
void lm_region_mark(const lm_marked *marked, const lm_region *region, lm_mark mark);
int64_t lm_region_texels(const lm_region *region);

/* Marks the black hole under a tripod as missing, if there is one, and counts its texels. */
lm_status lm_repair_find_hole(lm_marked *marked, int64_t *texels, lm_error *err) LM_CHECKED;
/* Gives missing texels a smooth blend of the sound ones that touch them. */
lm_status lm_repair_fill(const lm_marked *marked, lm_error *err) LM_CHECKED;

#endif
