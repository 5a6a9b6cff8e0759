#include "relight/weights.h"

#include "core/colour.h"
#include "core/sphere.h"
#include "core/vector.h"
#include "relight/voronoi.h"

/* Texels are divided until the map is this fine, so that cells have their true outlines. */
static const lm_size FINEST = {512, 256};

typedef struct {
    uint32_t at;  /* of the first texel's first value */
    float weight; /* each one's solid angle in the cell, over pi */
    int texels;   /* side by side */
} piece;

struct lm_cells {
    int lamp_count, cell_count; /* the gaps are one more cell */
    int *cell_of, *sharers;     /* for each lamp; for each cell */
    size_t *starts;             /* of each cell's pieces */
    piece *pieces;
};

/* The owners of a map's texels, each divided `across` by `down`. */
typedef struct {
    lm_size map;
    int across, down;
    const uint16_t *owners;
} division;

void lm_cells_free(lm_cells *cells) {
    if (!cells)
        return;
    free(cells->cell_of);
    free(cells->sharers);
    free(cells->starts);
    free(cells->pieces);
    free(cells);
}

static void merge_repeats(lm_cells *cells, const lm_vec3 *lamps, const lm_mat3 *to_map,
                          lm_vec3 *centres) {
    double same = cos(LM_SAME_LAMP);
    for (int lamp = 0; lamp < cells->lamp_count; lamp++) {
        lm_vec3 towards = lm_vec3_unit(lm_mat3_apply(to_map, lamps[lamp]));
        int cell = 0;
        while (cell < cells->cell_count && lm_vec3_dot(towards, centres[cell]) < same)
            cell++;
        if (cell == cells->cell_count)
            centres[cells->cell_count++] = towards;
        cells->cell_of[lamp] = cell;
        cells->sharers[cell]++;
    }
}

/* As cut, for undivided texels, of which a piece takes several. */
static void cut_whole(const division *d, const float *areas, size_t *ends, piece *pieces) {
    enum { LONGEST = 32 };
    const uint16_t *row = d->owners;
    for (int y = 0; y < d->map.height; y++, row += d->map.width)
        for (int x = 0, end; x < d->map.width; x = end) {
            int limit = LM_MIN(x + LONGEST, d->map.width);
            for (end = x + 1; end < limit && row[end] == row[x];)
                end++;
            if (pieces)
                pieces[ends[row[x]]] =
                    (piece){3 * (uint32_t)(y * d->map.width + x), areas[y], end - x};
            ends[row[x]]++;
        }
}

/* Advances `ends[cell]` once for each texel that the cell touches, and fills `pieces` if given.
 * `areas` has the weight of a part in each row of parts; `last` is scratch, one for each cell. */
static void cut(const division *d, const float *areas, size_t *ends, uint32_t *last,
                piece *pieces) {
    if (d->across == 1 && d->down == 1) {
        cut_whole(d, areas, ends, pieces);
        return;
    }
    size_t stride = (size_t)d->map.width * d->across;
    uint32_t after = 0;
    for (int y = 0; y < d->map.height; y++)
        for (int x = 0; x < d->map.width; x++) {
            after += 3;
            for (int row = y * d->down; row < (y + 1) * d->down; row++)
                for (int column = x * d->across; column < (x + 1) * d->across; column++) {
                    int cell = d->owners[row * stride + column];
                    bool first = last[cell] != after;
                    last[cell] = after;
                    ends[cell] += first;
                    if (!pieces)
                        continue;
                    piece *p = &pieces[ends[cell] - 1];
                    *p = (piece){after - 3, (first ? 0 : p->weight) + areas[row], 1};
                }
        }
}

static lm_status gather_pieces(lm_cells *cells, const division *d, lm_error *err) {
    int count = cells->cell_count + 1, rows = d->map.height * d->down;
    LM_AUTO_FREE float *areas = lm_alloc(rows, sizeof *areas);
    LM_AUTO_FREE size_t *ends = lm_alloc_zeroed(count, sizeof *ends);
    LM_AUTO_FREE uint32_t *last = lm_alloc_zeroed(count, sizeof *last);
    if (!areas || !ends || !last)
        return LM_FAIL_MEMORY(err);
    for (int row = 0; row < rows; row++)
        areas[row] = (float)(lm_sphere_texel_area(row, d->map.width * d->across, rows) / LM_PI);
    cut(d, areas, ends, last, NULL);
    for (int cell = 0; cell < count; cell++) {
        cells->starts[cell + 1] = cells->starts[cell] + ends[cell];
        ends[cell] = cells->starts[cell];
        last[cell] = 0;
    }
    if (!(cells->pieces = lm_alloc(cells->starts[count], sizeof(piece))))
        return LM_FAIL_MEMORY(err);
    cut(d, areas, ends, last, cells->pieces);
    return LM_OK;
}

static lm_status build(lm_cells *cells, const lm_vec3 *lamps, const lm_mat3 *to_map, lm_size map,
                       int threads, lm_error *err) {
    int across = (FINEST.width - 1) / map.width + 1, down = (FINEST.height - 1) / map.height + 1;
    lm_size grid = {map.width * across, map.height * down};
    LM_AUTO_FREE lm_vec3 *centres = lm_alloc(cells->lamp_count, sizeof *centres);
    LM_AUTO_FREE uint16_t *owners = lm_alloc((size_t)grid.width * grid.height, sizeof *owners);
    cells->cell_of = lm_alloc(cells->lamp_count, sizeof(int));
    cells->sharers = lm_alloc_zeroed(cells->lamp_count, sizeof(int));
    cells->starts = lm_alloc_zeroed(cells->lamp_count + 2, sizeof(size_t));
    if (!centres || !owners || !cells->cell_of || !cells->sharers || !cells->starts)
        return LM_FAIL_MEMORY(err);
    merge_repeats(cells, lamps, to_map, centres);
    LM_TRY(lm_voronoi(centres, cells->cell_count, grid, threads, owners, err));
    return gather_pieces(cells, &(division){map, across, down, owners}, err);
}

lm_status lm_cells_create(const lm_vec3 *lamps, int count, const lm_mat3 *to_map, lm_size map,
                          int threads, lm_cells **cells, lm_error *err) {
    if (!(*cells = lm_alloc_zeroed(1, sizeof **cells)))
        return LM_FAIL_MEMORY(err);
    (*cells)->lamp_count = count;
    lm_status status = build(*cells, lamps, to_map, map, threads, err);
    if (status) {
        lm_cells_free(*cells);
        *cells = NULL;
    }
    return status;
}

static void integrate(const lm_cells *cells, int cell, const float *map, float rgb[3]) {
    /* Short runs in floats are fast; adding the runs in doubles keeps a large cell exact. */
    enum { RUN = 64 };
    double total[3] = {0};
    const piece *p = cells->pieces + cells->starts[cell];
    const piece *end = cells->pieces + cells->starts[cell + 1];
    while (p < end) {
        lm_v4 sum = {0};
        for (const piece *stop = p + LM_MIN(RUN, end - p); p < stop; p++) {
            lm_v4 run = lm_v4_load(map + p->at);
            for (int i = 1; i < p->texels; i++)
                run += lm_v4_load(map + p->at + 3 * i);
            sum += run * p->weight;
        }
        for (int c = 0; c < 3; c++)
            total[c] += sum[c];
    }
    for (int c = 0; c < 3; c++)
        rgb[c] = (float)total[c];
}

double lm_cells_weigh(const lm_cells *cells, const float *map, float *weights) {
    double kept = 0;
    for (int lamp = 0; lamp < cells->lamp_count; lamp++, weights += 3) {
        int cell = cells->cell_of[lamp];
        integrate(cells, cell, map, weights);
        for (int c = 0; c < 3; c++)
            weights[c] /= (float)cells->sharers[cell];
        kept += lm_luminance(weights);
    }
    float gaps[3];
    integrate(cells, cells->cell_count, map, gaps);
    double lost = lm_luminance(gaps);
    return lost > 0 ? lost / (lost + kept) : 0;
}
