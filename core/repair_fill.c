/* Fills missing texels with a membrane stretched over their rim. The rim is averaged into ever
 * coarser grids; on the way back each grid starts from the one below and is relaxed towards
 * Laplace's equation on the sphere, so nothing streaks towards a pole. Every value is a blend of
 * rim values with positive weights: a sun near the rim does not leak in. */
#include <string.h>

#include "core/geometry.h"
#include "core/repair_marks.h"

/* Colour, and how many rim texels lie in the cell. Until it is solved, colour is their sum. */
typedef float cell __attribute__((vector_size(16)));
enum { WEIGHT = 3 };
static const cell COLOUR = {1, 1, 1, 0};

/* About the most columns that a membrane needs. */
enum { FINEST = 1024 };

/* Whole rings of the sphere, between two angles from the zenith. */
typedef struct {
    int width, height;
    double north, south;
    cell *cells;
} grid;

static void grid_free(grid *g) {
    free(g->cells);
}

static cell *grid_row(const grid *g, int y) {
    return g->cells + (size_t)y * (size_t)g->width;
}

static lm_status create_coarser(const grid *fine, int factor, grid *coarse, lm_error *err) {
    *coarse = (grid){(fine->width + factor - 1) / factor, (fine->height + factor - 1) / factor,
                     fine->north, fine->south};
    coarse->cells = lm_alloc_zeroed((size_t)coarse->width * (size_t)coarse->height, sizeof(cell));
    return coarse->cells ? LM_OK : LM_FAIL_MEMORY(err);
}

static cell *parent(const grid *fine, int x, int y, const grid *coarse) {
    return grid_row(coarse, (int64_t)y * coarse->height / fine->height) +
           (int64_t)x * coarse->width / fine->width;
}

/* Of a column less than a turn outside the map. */
static int wrap(int x, int width) {
    return x < 0 ? x + width : x < width ? x : x - width;
}

/* Sets `line` to the coarse grid's colours along row `y` of the fine one. */
static void interpolate(const grid *coarse, const grid *fine, int y, cell *line) {
    float v = ((float)y + 0.5f) * (float)coarse->height / (float)fine->height - 0.5f;
    int top = (int)floorf(v), width = coarse->width, fine_width = fine->width;
    const cell *above = grid_row(coarse, LM_MAX(top, 0));
    const cell *below = grid_row(coarse, LM_MIN(top + 1, coarse->height - 1));
    float down = v - (float)top, step = (float)width / (float)fine_width;
    cell *wrapped = line + fine_width;
    /* Beyond a pole lies the same row, half a turn away. */
    int turn_above = top < 0 && coarse->north == 0 ? width / 2 : 0;
    int turn_below = top + 1 == coarse->height && coarse->south == LM_PI ? width / 2 : 0;
    for (int x = 0; x < width; x++)
        wrapped[x + 1] = (above[wrap(x + turn_above, width)] * (1 - down) +
                          below[wrap(x + turn_below, width)] * down) *
                         COLOUR;
    wrapped[0] = wrapped[width];
    wrapped[width + 1] = wrapped[1];
    for (int x = 0; x < fine_width; x++) {
        float u = ((float)x + 0.5f) * step + 0.5f, across = u - (float)(int)u;
        line[x] = wrapped[(int)u] * (1 - across) + wrapped[(int)u + 1] * across;
    }
}

/* One Gauss-Seidel sweep. Nothing flows through the first and the last edge. */
static void relax(const grid *g) {
    double tall = (g->south - g->north) / g->height, wide = 2 * LM_PI / g->width;
    for (int y = 0; y < g->height; y++) {
        double edge = g->north + y * tall;
        double side = tall * tall / (wide * wide * sin(edge + tall / 2));
        double up = y > 0 ? sin(edge) : 0, down = y + 1 < g->height ? sin(edge + tall) : 0;
        double total = 2 * side + up + down;
        float to_side = side / total, to_up = up / total, to_down = down / total;
        cell *row = grid_row(g, y), *above = grid_row(g, LM_MAX(y - 1, 0));
        cell *below = grid_row(g, LM_MIN(y + 1, g->height - 1));
        for (int x = 0; x < g->width; x++)
            if (row[x][WEIGHT] == 0) {
                cell blend = above[x] * to_up + below[x] * to_down +
                             (row[wrap(x + 1, g->width)] + row[wrap(x - 1, g->width)]) * to_side;
                row[x] = blend * COLOUR;
            }
    }
}

/* Gives every cell a colour. `line` is room for a row and a wrapped coarser one. */
static lm_status solve(const grid *g, cell *line, lm_error *err) {
    LM_AUTO(grid) coarse = {0};
    if (g->width == 1 && g->height == 1) {
        g->cells[0] /= LM_MAX(g->cells[0][WEIGHT], 1);
        return LM_OK;
    }
    LM_TRY(create_coarser(g, 2, &coarse, err));
    for (int y = 0; y < g->height; y++)
        for (int x = 0; x < g->width; x++)
            if (grid_row(g, y)[x][WEIGHT] > 0)
                *parent(g, x, y, &coarse) += grid_row(g, y)[x];
    LM_TRY(solve(&coarse, line, err));
    for (int y = 0; y < g->height; y++) {
        cell *row = grid_row(g, y);
        interpolate(&coarse, g, y, line);
        for (int x = 0; x < g->width; x++)
            row[x] = row[x][WEIGHT] > 0 ? row[x] / row[x][WEIGHT] : line[x];
    }
    /* Coarse grids settle the shape, and cost little. */
    for (int sweeps = LM_MIN(2 * FINEST / g->width, 32); sweeps > 0; sweeps--)
        relax(g);
    return LM_OK;
}

static void settle(float texel[3], uint8_t *mark, cell colour) {
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        texel[c] = texel[c] > 0 ? texel[c] : colour[c];
    *mark = LM_MARK_MADE_UP;
}

/* Settles the missing texels of a row that touch sound ones, at the mean of those, and adds them to
 * the rim. */
static void settle_rim(const lm_marked *marked, int y, const grid *band, int band_y,
                       const grid *rim) {
    int width = marked->map.width;
    int first = LM_MAX(y - 1, 0), last = LM_MIN(y + 1, marked->map.height - 1);
    if (!memchr(lm_marked_row(marked, first), LM_MARK_SOUND, (last - first + 1) * width))
        return;
    for (int x = 0; x < width; x++) {
        if (lm_marked_row(marked, y)[x] != LM_MARK_MISSING)
            continue;
        int columns[] = {wrap(x - 1, width), x, wrap(x + 1, width)};
        cell sum = {0};
        for (int row = first; row <= last; row++)
            for (int i = 0; i < 3; i++)
                if (lm_marked_row(marked, row)[columns[i]] == LM_MARK_SOUND) {
                    const float *texel = lm_image_at(&marked->map, columns[i], row);
                    sum += (cell){texel[0], texel[1], texel[2], 1};
                }
        if (sum[WEIGHT] > 0) {
            settle(lm_image_at(&marked->map, x, y), lm_marked_row(marked, y) + x,
                   sum / sum[WEIGHT]);
            *parent(band, x, band_y, rim) += sum / sum[WEIGHT];
        }
    }
}

static bool has_missing(const lm_marked *marked, int y) {
    return y < marked->map.height &&
           memchr(lm_marked_row(marked, y), LM_MARK_MISSING, marked->map.width);
}

static lm_status fill_rows(const lm_marked *marked, int first, int end, cell *line, lm_error *err) {
    double rows = marked->map.height;
    const grid band = {marked->map.width, end - first, first / rows * LM_PI, end / rows * LM_PI};
    LM_AUTO(grid) rim = {0};
    LM_TRY(create_coarser(&band, LM_MAX(band.width / FINEST, 2), &rim, err));
    for (int y = first; y < end; y++)
        settle_rim(marked, y, &band, y - first, &rim);
    int y = first;
    while (y < end && !has_missing(marked, y))
        y++;
    if (y < end)
        LM_TRY(solve(&rim, line, err));
    for (; y < end; y++) {
        interpolate(&rim, &band, y - first, line);
        float *row = lm_image_row(&marked->map, y);
        uint8_t *marks = lm_marked_row(marked, y);
        for (int x = 0, width = band.width; x < width; x++)
            if (marks[x] == LM_MARK_MISSING)
                settle(row + 3 * x, marks + x, line[x]);
    }
    return LM_OK;
}

lm_status lm_repair_fill(const lm_marked *marked, lm_error *err) {
    LM_AUTO_FREE cell *line = lm_alloc(2 * marked->map.width + 2, sizeof *line);
    if (!line)
        return LM_FAIL_MEMORY(err);
    for (int first = 0, end = 0; first < marked->map.height; first = ++end) {
        while (has_missing(marked, end))
            end++;
        if (end > first)
            LM_TRY(fill_rows(marked, first, end, line, err));
    }
    return LM_OK;
}
