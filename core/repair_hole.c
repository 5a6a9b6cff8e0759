/* Finds the black hole that a tripod leaves at the bottom of a panorama. */
#include <string.h>

#include "core/colour.h"
#include "core/repair_marks.h"
#include "core/sphere.h"

/* Degrees from the nadir. Black that reaches further is a floor, or the ground of a sky map. */
#define FURTHEST 55.0
/* Degrees. Black with less area than a cap of this radius is stray texels. */
#define SMALLEST 2.0
/* A ring is darkened if the next one out, or the outermost, is brighter by such a factor. */
#define FRINGE_STEP 1.1
#define FRINGE_DEPTH 4.0
/* A block of lossy compression, and the reach of a resizing filter. */
enum { WIDEST_FRINGE = 12 };

static bool is_black(const float texel[3]) {
    return texel[0] + texel[1] + texel[2] == 0;
}

/* The lowest row whose centre is too far from the nadir. */
static int furthest_row(int height) {
    return (int)(height * (1 - FURTHEST / 180) - 0.5);
}

static bool has_black_bottom(const lm_image *map) {
    for (int x = 0; x < map->width; x++)
        if (is_black(lm_image_at(map, x, map->height - 1)))
            return true;
    return false;
}

/* Works upwards until a row has no black, or `top` is done. Returns the last row that it read. */
static int mark_black(const lm_marked *marked, int top) {
    int width = marked->map.width;
    for (int y = marked->map.height - 1;; y--) {
        uint8_t *marks = lm_marked_row(marked, y);
        const float *row = lm_image_row(&marked->map, y);
        for (int x = 0; x < width; x++)
            if (is_black(row + 3 * x) && marks[x] == LM_MARK_SOUND)
                marks[x] = LM_MARK_BLACK;
        if (y == top || !memchr(marks, LM_MARK_BLACK, width))
            return y;
    }
}

static lm_status flood_row(const lm_marked *marked, int y, lm_mark mark, lm_region *region,
                           lm_error *err) {
    uint8_t *row = lm_marked_row(marked, y), *end = row + marked->map.width;
    for (uint8_t *at = row; (at = memchr(at, (int)mark, end - at));)
        LM_TRY(lm_region_flood(marked, at - row, y, region, err));
    return LM_OK;
}

/* The black texels that connect to the bottom row, as far up as row `top`. */
static lm_status flood_black(const lm_marked *marked, int top, lm_region *black, lm_error *err) {
    int bottom = marked->map.height - 1;
    uint8_t *at = lm_marked_row(marked, mark_black(marked, top));
    LM_TRY(flood_row(marked, bottom, LM_MARK_BLACK, black, err));
    for (uint8_t *end = lm_marked_row(marked, bottom); (at = memchr(at, LM_MARK_BLACK, end - at));)
        *at = LM_MARK_SOUND;
    return LM_OK;
}

static bool is_hole(const lm_image *map, const lm_region *black, int top) {
    double area = 0;
    for (size_t i = 0; i < black->count; i++) {
        lm_span span = black->spans[i];
        if (span.y == top)
            return false;
        area += span.count * lm_sphere_texel_area(span.y, map->width, map->height);
    }
    return area >= 2 * LM_PI * (1 - cos(SMALLEST * LM_PI / 180)) &&
           lm_region_texels(black) >= map->width;
}

/* The mean of the logarithm, which a lamp on the ring hardly moves. */
static double ring_level(const lm_image *map, const lm_region *ring) {
    const double darkest = 1e-12;
    double sum = 0;
    for (size_t i = 0; i < ring->count; i++) {
        lm_span span = ring->spans[i];
        for (int x = span.x; x < span.x + span.count; x++)
            sum += log(lm_luminance(lm_image_at(map, x, span.y)) + darkest);
    }
    return sum / (double)lm_region_texels(ring);
}

static void erase(const lm_marked *marked, const lm_region *region) {
    for (size_t i = 0; i < region->count; i++) {
        lm_span span = region->spans[i];
        memset(lm_image_at(&marked->map, span.x, span.y), 0, sizeof(float[3]) * span.count);
    }
    lm_region_mark(marked, region, LM_MARK_MISSING);
}

/* Specks that the hole encloses, such as a filter's ringing, join it. */
static lm_status absorb_islands(const lm_marked *marked, lm_region *hole, lm_error *err) {
    int above = marked->map.height;
    for (size_t i = 0; i < hole->count; i++)
        above = LM_MIN(above, hole->spans[i].y - 1);
    /* Only the rows from there down need a search. */
    lm_marked foot = {.map = {marked->map.width, marked->map.height - above},
                      .marks = lm_marked_row(marked, above)};
    LM_AUTO(lm_region) outside = {0};
    LM_TRY(flood_row(&foot, 0, LM_MARK_SOUND, &outside, err));
    size_t known = hole->count;
    for (int y = above + 1; y < marked->map.height; y++)
        LM_TRY(flood_row(marked, y, LM_MARK_SOUND, hole, err));
    erase(marked, &(lm_region){hole->spans + known, hole->count - known});
    lm_region_mark(&foot, &outside, LM_MARK_SOUND);
    return LM_OK;
}

/* The rings of texels around a hole, from the inside out. */
typedef struct {
    int count;
    lm_region rings[WIDEST_FRINGE + 1];
    double levels[WIDEST_FRINGE + 1];
} surroundings;

static void surroundings_free(surroundings *s) {
    for (size_t i = 0; i < LM_COUNT(s->rings); i++)
        lm_region_free(&s->rings[i]);
}

/* Resizing and lossy compression mix the hole's black into its rim, which would darken the whole
 * fill. The fringe is the rings that are darkened, and one more, where a filter overshoots. A sharp
 * hole has none. */
static int fringe_width(const surroundings *s) {
    int dark = 0, last = s->count - 1;
    while (dark < last && (s->levels[dark + 1] - s->levels[dark] > log(FRINGE_STEP) ||
                           s->levels[last] - s->levels[dark] > log(FRINGE_DEPTH)))
        dark++;
    return dark ? LM_MIN(dark + 1, last) : 0;
}

static lm_status erase_fringe(const lm_marked *marked, const lm_region *hole, int64_t *texels,
                              lm_error *err) {
    LM_AUTO(surroundings) s = {0};
    /* In a small picture, that many texels would be much of the floor. */
    int widest = LM_MIN(WIDEST_FRINGE, marked->map.height / 24);
    for (const lm_region *inner = hole; s.count <= widest; inner = &s.rings[s.count++]) {
        LM_TRY(lm_region_surround(marked, inner, &s.rings[s.count], err));
        if (!s.rings[s.count].count)
            break;
        s.levels[s.count] = ring_level(&marked->map, &s.rings[s.count]);
    }
    int width = fringe_width(&s);
    for (int i = 0; i < width; i++) {
        erase(marked, &s.rings[i]);
        *texels += lm_region_texels(&s.rings[i]);
    }
    for (int i = width; i < s.count; i++)
        lm_region_mark(marked, &s.rings[i], LM_MARK_SOUND);
    return LM_OK;
}

lm_status lm_repair_find_hole(lm_marked *marked, int64_t *texels, lm_error *err) {
    if (!has_black_bottom(&marked->map))
        return LM_OK;
    LM_TRY(lm_marked_prepare(marked, err));
    int top = furthest_row(marked->map.height);
    LM_AUTO(lm_region) black = {0};
    LM_TRY(flood_black(marked, top, &black, err));
    bool hole = is_hole(&marked->map, &black, top);
    lm_region_mark(marked, &black, hole ? LM_MARK_MISSING : LM_MARK_SOUND);
    if (!hole)
        return LM_OK;
    LM_TRY(absorb_islands(marked, &black, err));
    *texels = lm_region_texels(&black);
    return erase_fringe(marked, &black, texels, err);
}

static bool row_has_black(const lm_array *map, int y) {
    enum { BLOCK = 256 };
    const int colours = map->channels < 3 ? 1 : 3;
    for (int left = 0; left < map->width; left += BLOCK) {
        float row[4 * BLOCK];
        lm_array part =
            lm_array_window(*map, left, y, (lm_size){LM_MIN(BLOCK, map->width - left), 1});
        lm_array_row(&part, 0, row);
        for (const float *at = row; at < row + part.width * map->channels; at += map->channels)
            if (at[0] + at[colours / 2] + at[colours - 1] == 0)
                return true;
    }
    return false;
}

/* A hole has black in every row from the bottom to its top. */
bool lm_repair_hole_may_reach(const lm_array *map, int lowest) {
    int bottom = map->height - 1, row = LM_MIN(lowest + WIDEST_FRINGE, bottom);
    return map->light && row > furthest_row(map->height) && row_has_black(map, bottom) &&
           row_has_black(map, row);
}
