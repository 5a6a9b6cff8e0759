#include "relight/voronoi.h"

#include "core/percentile.h"
#include "core/sphere.h"

/* In spacings. An even table's deepest point is at 0.75, the middle of a ring of eight at 1.3, and
 * that of a light stage's floor beyond 2. */
static const double REACH = 0.75, GAP_DEPTH = 1.75;
static const double LONE_SPACING = 30 * LM_DEGREE;

enum { BLOCK = 8 };

typedef enum { REACHED, HOLE, GAP } cover;

typedef struct {
    const lm_vec3 *lamps;
    int count;
    lm_size size;
    lm_vec3 *columns, *rows; /* on the horizon; and on the meridian through +X */
    double reach, depth;     /* as cosines */
    uint16_t *owners;
    uint8_t *covers;
    int *candidates;
} diagram;

/* The angle to a lamp's second neighbour that nine lamps in ten stay within. The first neighbour
 * would mislead where lamps are mounted in twos. */
static double spacing(const lm_vec3 *lamps, int count, float *angles) {
    if (count == 1)
        return LONE_SPACING;
    for (int i = 0; i < count; i++) {
        double first = -1, second = -1;
        for (int j = 0; j < count; j++) {
            double cosine = j == i ? -1 : lm_vec3_dot(lamps[i], lamps[j]);
            second = LM_MAX(second, LM_MIN(first, cosine));
            first = LM_MAX(first, cosine);
        }
        angles[i] = (float)acos(count == 2 ? first : second);
    }
    return lm_percentile(angles, (size_t)count, 90);
}

static lm_vec3 direction(const diagram *d, int x, int y) {
    return (lm_vec3){d->columns[x].x * d->rows[y].x, d->rows[y].y, d->columns[x].z * d->rows[y].x};
}

/* Lists the lamps that can be nearest to a point within `radius` of `centre`. */
static int find_candidates(const diagram *d, lm_vec3 centre, double radius) {
    double nearest = -1;
    for (int i = 0; i < d->count; i++)
        nearest = LM_MAX(nearest, lm_vec3_dot(centre, d->lamps[i]));
    double farthest = acos(LM_MIN(nearest, 1)) + 2 * radius;
    double least = farthest < LM_PI ? cos(farthest) : -2;
    int found = 0;
    for (int i = 0; i < d->count; i++)
        if (lm_vec3_dot(centre, d->lamps[i]) >= least)
            d->candidates[found++] = i;
    return found;
}

static void assign_block(const diagram *d, int left, int top) {
    int right = LM_MIN(left + BLOCK, d->size.width), bottom = LM_MIN(top + BLOCK, d->size.height);
    double radius = BLOCK / 2.0 * hypot(2 * LM_PI / d->size.width, LM_PI / d->size.height);
    int found = find_candidates(d, direction(d, (left + right) / 2, (top + bottom) / 2), radius);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            lm_vec3 towards = direction(d, x, y);
            double nearest = -2;
            int at = y * d->size.width + x;
            for (int i = 0; i < found; i++) {
                double cosine = lm_vec3_dot(towards, d->lamps[d->candidates[i]]);
                if (cosine > nearest) {
                    nearest = cosine;
                    d->owners[at] = (uint16_t)d->candidates[i];
                }
            }
            d->covers[at] = nearest < d->depth ? GAP : nearest < d->reach ? HOLE : REACHED;
        }
}

/* Spreads each gap from its deep part over the rest of its hole. */
static void flood_gaps(const diagram *d, int *stack) {
    int width = d->size.width, area = width * d->size.height, waiting = 0;
    for (int at = 0; at < area; at++)
        if (d->covers[at] == GAP)
            stack[waiting++] = at;
    while (waiting) {
        int at = stack[--waiting], x = at % width;
        d->owners[at] = (uint16_t)d->count;
        int around[] = {at - width, at + width, x ? at - 1 : at + width - 1,
                        x + 1 < width ? at + 1 : at - x};
        for (int i = 0; i < 4; i++)
            if (around[i] >= 0 && around[i] < area && d->covers[around[i]] == HOLE) {
                d->covers[around[i]] = GAP;
                stack[waiting++] = around[i];
            }
    }
}

lm_status lm_voronoi(const lm_vec3 *lamps, int count, lm_size grid, uint16_t *owners,
                     lm_error *err) {
    size_t area = (size_t)grid.width * grid.height;
    LM_AUTO_FREE float *angles = lm_alloc(count, sizeof *angles);
    LM_AUTO_FREE int *candidates = lm_alloc(count, sizeof *candidates);
    LM_AUTO_FREE lm_vec3 *columns = lm_alloc(grid.width, sizeof *columns);
    LM_AUTO_FREE lm_vec3 *rows = lm_alloc(grid.height, sizeof *rows);
    LM_AUTO_FREE uint8_t *covers = lm_alloc(area, sizeof *covers);
    LM_AUTO_FREE int *stack = lm_alloc(area, sizeof *stack);
    if (!angles || !candidates || !columns || !rows || !covers || !stack)
        return LM_FAIL_MEMORY(err);
    for (int x = 0; x < grid.width; x++)
        columns[x] = lm_sphere_direction((x + 0.5) / grid.width, 0.5);
    for (int y = 0; y < grid.height; y++)
        rows[y] = lm_sphere_direction(0.75, (y + 0.5) / grid.height);
    double apart = spacing(lamps, count, angles);
    double reach = cos(REACH * apart), depth = cos(LM_MIN(GAP_DEPTH * apart, LM_PI));
    diagram d = {lamps, count, grid, columns, rows, reach, depth, owners, covers, candidates};
    for (int top = 0; top < grid.height; top += BLOCK)
        for (int left = 0; left < grid.width; left += BLOCK)
            assign_block(&d, left, top);
    flood_gaps(&d, stack);
    return LM_OK;
}
