#include "core/repair.h"

#include <math.h>
#include <string.h>

#include "core/geometry.h"
#include "core/repair_marks.h"

/* Counts a texel's faults and zeroes what needs no neighbours. */
static lm_mark examine(float texel[3], lm_repairs *repairs) {
    bool nan = false, overflow = false, bottomless = false, negative = false;
    for (int c = 0; c < 3; c++) {
        nan |= isnan(texel[c]);
        overflow |= texel[c] > LM_BRIGHTEST;
        bottomless |= texel[c] == -INFINITY;
        negative |= texel[c] < 0 && texel[c] != -INFINITY;
    }
    for (int c = 0; c < 3; c++)
        if (!(texel[c] > 0))
            texel[c] = overflow && isnan(texel[c]) ? INFINITY : 0;
    repairs->nan += nan;
    repairs->infinite += overflow || bottomless;
    repairs->negative += negative;
    if (overflow)
        return LM_MARK_OVERFLOW;
    if (nan)
        return LM_MARK_MISSING;
    return bottomless ? LM_MARK_MADE_UP : LM_MARK_SOUND;
}

static lm_status mark_faults(lm_marked *marked, lm_repairs *repairs, lm_error *err) {
    const lm_repair_kernels *kernels = lm_repair_kernels_get();
    float *pixels = marked->map.pixels;
    size_t area = lm_image_area(&marked->map);
    for (size_t i = 0; (i += kernels->count_sound(pixels + 3 * i, 3 * (area - i)) / 3) < area;
         i++) {
        lm_mark mark = examine(pixels + 3 * i, repairs);
        if (mark != LM_MARK_SOUND) {
            LM_TRY(lm_marked_prepare(marked, err));
            marked->marks[i] = mark;
        }
    }
    return LM_OK;
}

/* An overflowed sun was at least as bright as anything on its rim. */
static void cap_region(const lm_image *map, const lm_region *sun, const lm_region *rim) {
    float brightest[3] = {0};
    for (size_t i = 0; i < rim->count; i++) {
        const float *values = lm_image_at(map, rim->spans[i].x, rim->spans[i].y);
        for (int at = 0; at < 3 * rim->spans[i].count; at++)
            brightest[at % 3] = LM_MAX(brightest[at % 3], values[at]);
    }
    for (size_t i = 0; i < sun->count; i++) {
        float *values = lm_image_at(map, sun->spans[i].x, sun->spans[i].y);
        for (int at = 0; at < 3 * sun->spans[i].count; at++)
            if (values[at] > LM_BRIGHTEST)
                values[at] = brightest[at % 3];
    }
}

static lm_status cap_overflows(const lm_marked *marked, lm_error *err) {
    LM_AUTO(lm_region) sun = {0};
    LM_AUTO(lm_region) rim = {0};
    int width = marked->map.width;
    uint8_t *end = marked->marks + lm_image_area(&marked->map);
    for (uint8_t *at = marked->marks; (at = memchr(at, LM_MARK_OVERFLOW, end - at));) {
        ptrdiff_t index = at - marked->marks;
        sun.count = 0;
        LM_TRY(lm_region_flood(marked, index % width, index / width, &sun, err));
        LM_TRY(lm_region_surround(marked, &sun, &rim, err));
        cap_region(&marked->map, &sun, &rim);
        lm_region_mark(marked, &rim, LM_MARK_SOUND);
        lm_region_mark(marked, &sun, rim.count ? LM_MARK_MADE_UP : LM_MARK_MISSING);
    }
    return LM_OK;
}

lm_status lm_repair(lm_image *map, uint8_t **valid, lm_repairs *repairs, lm_error *err) {
    LM_AUTO(lm_marked) marked = {*map};
    *valid = NULL;
    *repairs = (lm_repairs){0};
    LM_TRY(mark_faults(&marked, repairs, err));
    if (marked.marks)
        LM_TRY(cap_overflows(&marked, err));
    LM_TRY(lm_repair_find_hole(&marked, &repairs->hole, err));
    if (!lm_repairs_invalidate(*repairs))
        return LM_OK;
    LM_TRY(lm_repair_fill(&marked, err));
    *valid = marked.marks;
    marked.marks = NULL;
    return LM_OK;
}

bool lm_repair_shows_faults(const lm_image *means) {
    const float diluted = LM_BRIGHTEST / (float)LM_IMAGE_MAX_PIXELS;
    enum { BLOCK = 1 << 14 };
    for (size_t i = 0, count = lm_image_values(means); i < count; i += BLOCK) {
        float peak;
        double sum =
            lm_array_kernels_get()->survey(means->pixels + i, (int)LM_MIN(BLOCK, count - i), &peak);
        if (!isfinite(sum) || peak > diluted)
            return true;
    }
    return false;
}
