#include "core/repair_marks.h"

#include <string.h>

#include "core/geometry.h"

void lm_marked_free(lm_marked *marked) {
    free(marked->marks);
    marked->marks = NULL;
}

lm_status lm_marked_prepare(lm_marked *marked, lm_error *err) {
    if (marked->marks)
        return LM_OK;
    marked->marks = lm_alloc(lm_image_area(&marked->map), 1);
    if (!marked->marks)
        return LM_FAIL_MEMORY(err);
    memset(marked->marks, LM_MARK_SOUND, lm_image_area(&marked->map));
    return LM_OK;
}

void lm_region_free(lm_region *region) {
    free(region->spans);
    *region = (lm_region){0};
}

typedef struct {
    const lm_marked *marked;
    lm_mark mark;
    bool whole_runs; /* follow a run of the mark beyond the span that was searched */
    lm_region *found;
} search;

static lm_status claim(const search *s, lm_span span, lm_error *err) {
    uint8_t *row = lm_marked_row(s->marked, span.y);
    uint8_t *end = row + span.x + span.count;
    uint8_t *limit = s->whole_runs ? row + s->marked->map.width : end;
    for (uint8_t *at = row + span.x; at < end && (at = memchr(at, (int)s->mark, end - at));) {
        uint8_t *first = at;
        while (s->whole_runs && first > row && first[-1] == s->mark)
            first--;
        while (at < limit && *at == s->mark)
            at++;
        memset(first, LM_MARK_VISITED, at - first);
        lm_region *found = s->found;
        LM_TRY(lm_reserve(&found->spans, &found->capacity, found->count + 1, sizeof span, err));
        found->spans[found->count++] = (lm_span){span.y, first - row, at - first};
    }
    return LM_OK;
}

static lm_status claim_around(const search *s, lm_span span, lm_error *err) {
    int width = s->marked->map.width, last = LM_MIN(span.y + 1, s->marked->map.height - 1);
    for (int y = LM_MAX(span.y - 1, 0); y <= last; y++) {
        LM_TRY(claim(s, (lm_span){y, span.x, span.count}, err));
        LM_TRY(claim(s, (lm_span){y, (span.x + width - 1) % width, 1}, err));
        LM_TRY(claim(s, (lm_span){y, (span.x + span.count) % width, 1}, err));
    }
    return LM_OK;
}

lm_status lm_region_flood(const lm_marked *marked, int x, int y, lm_region *region, lm_error *err) {
    search s = {marked, lm_marked_row(marked, y)[x], true, region};
    size_t next = region->count;
    LM_TRY(claim(&s, (lm_span){y, x, 1}, err));
    for (; next < region->count; next++)
        LM_TRY(claim_around(&s, region->spans[next], err));
    return LM_OK;
}

lm_status lm_region_surround(const lm_marked *marked, const lm_region *region, lm_region *ring,
                             lm_error *err) {
    search s = {marked, LM_MARK_SOUND, false, ring};
    ring->count = 0;
    for (size_t i = 0; i < region->count; i++)
        LM_TRY(claim_around(&s, region->spans[i], err));
    return LM_OK;
}

void lm_region_mark(const lm_marked *marked, const lm_region *region, lm_mark mark) {
    for (size_t i = 0; i < region->count; i++) {
        lm_span span = region->spans[i];
        memset(lm_marked_row(marked, span.y) + span.x, (int)mark, span.count);
    }
}

int64_t lm_region_texels(const lm_region *region) {
    int64_t texels = 0;
    for (size_t i = 0; i < region->count; i++)
        texels += region->spans[i].count;
    return texels;
}
