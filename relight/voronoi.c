#include "relight/voronoi.h"

#include <omp.h>
#include <string.h>

#include "core/percentile.h"
#include "core/sphere.h"

/* In spacings. An even table's deepest point is at 0.75, the middle of a ring of eight at 1.3, and
 * that of a light stage's floor beyond 2. */
static const double REACH = 0.75, GAP_DEPTH = 1.75;
static const double LONE_SPACING = 30 * LM_DEGREE;

/* Lamps are sifted for a region of the grid, and again for each of its blocks. */
enum { BLOCK = 8, REGION = 4 * BLOCK };

typedef enum { REACHED, HOLE, GAP } cover;

typedef struct {
    const lm_vec3 *lamps;
    int count;
    lm_size size;
    lm_vec3 *columns, *rows; /* on the horizon; and on the meridian through +X */
    double reach, depth;     /* as cosines */
    uint16_t *owners;
    uint8_t *covers;
    double half_diagonal; /* of the largest texel, in radians */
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

/* The lamps that can be nearest to a texel in a square of the grid. */
typedef struct {
    int left, top, right, bottom;
    double nearest, radius; /* the cosine from its centre to a lamp; the angle that it spans */
    int count, *lamps;
} square;

static square sift(const diagram *d, const square *around, int left, int top, int side, int *room) {
    square s = {left,
                top,
                LM_MIN(left + side, d->size.width),
                LM_MIN(top + side, d->size.height),
                -2,
                side * d->half_diagonal,
                0,
                room};
    lm_vec3 centre = direction(d, (left + s.right) / 2, (top + s.bottom) / 2), best = {0};
    for (int i = 0; i < around->count; i++) {
        double cosine = lm_vec3_dot(centre, d->lamps[around->lamps[i]]);
        if (cosine > s.nearest) {
            s.nearest = cosine;
            best = d->lamps[around->lamps[i]];
        }
    }
    /* Another wins only beyond the plane halfway between the two. */
    for (int i = 0; i < around->count; i++) {
        lm_vec3 apart = lm_vec3_sub(best, d->lamps[around->lamps[i]]);
        double lead = lm_vec3_dot(centre, apart);
        room[s.count] = around->lamps[i];
        s.count += lead * lead <= s.radius * s.radius * lm_vec3_dot(apart, apart);
    }
    return s;
}

static cover cover_at(const diagram *d, double cosine) {
    return cosine < d->depth ? GAP : cosine < d->reach ? HOLE : REACHED;
}

static void assign_block(const diagram *d, const square *s) {
    const int width = s->right - s->left;
    /* A cosine changes no faster than its angle times the greatest sine on the way. */
    double change = s->radius * (sqrt(LM_MAX(1 - s->nearest * s->nearest, 0)) + s->radius);
    bool even =
        s->count == 1 && cover_at(d, s->nearest - change) == cover_at(d, s->nearest + change);
    for (int y = s->top; y < s->bottom; y++) {
        uint16_t *owners = d->owners + y * d->size.width + s->left;
        uint8_t *covers = d->covers + y * d->size.width + s->left;
        for (int x = 0; x < width; x++) {
            double nearest = even ? s->nearest : -2;
            int owner = s->lamps[0];
            for (int i = 0; !even && i < s->count; i++) {
                double cosine = lm_vec3_dot(direction(d, s->left + x, y), d->lamps[s->lamps[i]]);
                owner = cosine > nearest ? s->lamps[i] : owner;
                nearest = LM_MAX(cosine, nearest);
            }
            owners[x] = (uint16_t)owner;
            covers[x] = cover_at(d, nearest);
        }
    }
}

/* `room` holds a list of all the lamps, and two more for each thread. */
static void assign(const diagram *d, int threads, int *room) {
    square all = {.count = d->count, .lamps = room};
    for (int i = 0; i < d->count; i++)
        room[i] = i;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1)
    for (int top = 0; top < d->size.height; top += REGION)
        for (int left = 0; left < d->size.width; left += REGION) {
            int *own = room + (1 + 2 * omp_get_thread_num()) * d->count;
            square region = sift(d, &all, left, top, REGION, own);
            for (int y = top; y < region.bottom; y += BLOCK)
                for (int x = left; x < region.right; x += BLOCK) {
                    square block = sift(d, &region, x, y, BLOCK, own + d->count);
                    assign_block(d, &block);
                }
        }
}

/* Spreads each gap from its deep part over the rest of its hole. */
static void flood_gaps(const diagram *d, int *stack) {
    int width = d->size.width, area = width * d->size.height, waiting = 0;
    for (uint8_t *at = d->covers; (at = memchr(at, GAP, d->covers + area - at)); at++)
        stack[waiting++] = (int)(at - d->covers);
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

lm_status lm_voronoi(const lm_vec3 *lamps, int count, lm_size grid, int threads, uint16_t *owners,
                     lm_error *err) {
    size_t area = (size_t)grid.width * grid.height;
    LM_AUTO_FREE float *angles = lm_alloc(count, sizeof *angles);
    LM_AUTO_FREE int *candidates = lm_alloc(count, (1 + 2 * (size_t)threads) * sizeof *candidates);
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
    diagram d = {
        lamps, count, grid,   columns, rows,
        reach, depth, owners, covers,  hypot(2 * LM_PI / grid.width, LM_PI / grid.height) / 2};
    assign(&d, threads, candidates);
    flood_gaps(&d, stack);
    return LM_OK;
}
