#include "matting/laplacian_vector.h"
#include "matting/multigrid.h"
#include "matting/trimap.h"

/* The share of a node in a pixel that lies `offset` past it. It reaches six pixels and not seven,
 * so that A, which reaches two, links a node only to its neighbours. */
LM_INLINE double share(int offset) {
    static const double shares[] = {1. / 3, 2. / 3, 1, 1, 2. / 3, 1. / 3};
    return offset >= -3 && offset <= 2 ? shares[offset + 3] : 0;
}

/* Which link goes to the node that is (dx, dy) away, or -1 if that node holds it. */
LM_INLINE int link_to(int dx, int dy) {
    return dx >= -1 && dx <= 1 && dy <= 1 && 3 * dy + dx >= 0 ? 3 * dy + dx : -1;
}

LM_INLINE lm_d4 features(const float *rgb) {
    lm_v4 values = lm_v4_load(rgb);
    values[3] = 1;
    return lm_v4_widen(values);
}

LM_INLINE lm_d4 sum_each(const lm_d4 *v) {
    const lm_d4 low = __builtin_shufflevector(v[0], v[1], 0, 4, 2, 6) +
                      __builtin_shufflevector(v[0], v[1], 1, 5, 3, 7);
    const lm_d4 high = __builtin_shufflevector(v[2], v[3], 0, 4, 2, 6) +
                       __builtin_shufflevector(v[2], v[3], 1, 5, 3, 7);
    return __builtin_shufflevector(low, high, 0, 1, 4, 5) +
           __builtin_shufflevector(low, high, 2, 3, 6, 7);
}

/* The transposed block times `v`. */
LM_INLINE lm_d4 mix_rows(const lm_block *block, const lm_d4 *v) {
    return (block->rows[0] * (*v)[0] + block->rows[1] * (*v)[1]) +
           (block->rows[2] * (*v)[2] + block->rows[3] * (*v)[3]);
}

LM_INLINE int span_place(const lm_grid *grid, lm_span span) {
    return lm_grid_place(grid, span.x / LM_NODE_PITCH, span.y / LM_NODE_PITCH);
}

enum { PATCH = LM_SPAN + 2 * LM_REACH };

/* The features around a span, and 0 for each pixel that is not unknown. */
static void read_patch(const lm_laplacian *matrix, lm_span span, lm_d4 patch[5][PATCH]) {
    const lm_image *image = matrix->image;
    for (int j = 0, y = span.y - LM_REACH; j < 5; j++, y++)
        for (int i = 0, x = span.x - LM_REACH; i < PATCH; i++, x++) {
            patch[j][i] = (lm_d4){0};
            if (x >= 0 && y >= 0 && x < image->width && y < image->height &&
                lm_trimap_is_unknown(*lm_image_at(matrix->trimap, x, y)))
                patch[j][i] = features(lm_image_at(image, x, y));
        }
}

/* One pixel's row of A P, over the 3x3 nodes from `left` and `top` on, counted from the span's. */
LM_INLINE void project_row(const lm_span_rows *rows, lm_d4 patch[5][PATCH], int lane, int phase,
                           int left, int top, lm_d4 out[3][3]) {
    double taps[LM_TAPS], own = 0;
    UNROLLED for (int t = 0; t < LM_TAPS; t++) own -= taps[t] = rows->taps[t][lane];
    taps[LM_OWN_TAP] = own + 2 * taps[LM_OWN_TAP];
    for (int j = 0; j < 5; j++) {
        lm_d4 across[3] = {0};
        UNROLLED for (int i = 0; i < 5; i++) {
            UNROLLED for (int k = 0; k < 3; k++) {
                const double part = share(lane + i - LM_REACH - (left + k) * LM_NODE_PITCH);
                if (part != 0)
                    across[k] += patch[j][lane + i] * (taps[5 * j + i] * part);
            }
        }
        UNROLLED for (int m = 0; m < 3; m++) {
            const double part = share(phase + j - LM_REACH - (top + m) * LM_NODE_PITCH);
            UNROLLED for (int k = 0; k < 3; k++) out[m][k] += across[k] * part;
        }
    }
}

/* Adds `own` times a row of A P to the links of the node that is (x, y) into that row. */
LM_INLINE void add_links(lm_node *node, const lm_d4 *own, lm_d4 row[3][3], int x, int y) {
    for (int m = y; m < 3; m++) {
        UNROLLED for (int k = 0; k < 3; k++) {
            const int link = link_to(k - x, m - y);
            UNROLLED for (int a = 0; a < 4; a++) {
                if (link >= 0)
                    node->links[link].rows[a] += row[m][k] * (*own)[a];
            }
        }
    }
}

static void project_pixels(const void *context, int first, int end) {
    const lm_grid_pass *pass = context;
    const lm_grid *grid = pass->coarse;
    for (int s = first; s < end; s++) {
        const lm_span span = pass->matrix->spans[s];
        const int phase = span.y % LM_NODE_PITCH, top = phase ? 0 : -1;
        const int *numbers = grid->numbers + span_place(grid, span);
        lm_d4 patch[5][PATCH];
        read_patch(pass->matrix, span, patch);
        UNROLLED for (int lane = 0; lane < LM_SPAN; lane++) {
            if (!(span.unknown >> lane & 1))
                continue;
            const int left = (lane + 3) / LM_NODE_PITCH - 1;
            lm_d4 row[3][3] = {0};
            project_row(&pass->matrix->rows[s], patch, lane, phase, left, top, row);
            for (int y = top; y < top + 2; y++)
                for (int x = left; x < left + 2; x++) {
                    const double part =
                        share(lane - x * LM_NODE_PITCH) * share(phase - y * LM_NODE_PITCH);
                    const lm_d4 own = patch[LM_REACH][lane + LM_REACH] * part;
                    if (part != 0)
                        add_links(&grid->nodes[numbers[y * grid->stride + x]], &own, row, x - left,
                                  y - top);
                }
        }
    }
}

static void gather_pixels(const void *context, int first, int end) {
    const lm_grid_pass *pass = context;
    const lm_grid *grid = pass->coarse;
    for (int s = first; s < end; s++) {
        const lm_span span = pass->matrix->spans[s];
        const float *rgb = lm_image_at(pass->matrix->image, span.x, span.y);
        const lm_v8 both = pass->wanted[s] - pass->got[s];
        const lm_d4 left[] = {lm_v4_widen(__builtin_shufflevector(both, both, 0, 1, 2, 3)),
                              lm_v4_widen(__builtin_shufflevector(both, both, 4, 5, 6, 7))};
        lm_d4 sums[3] = {0}, *out = grid->wanted + span_place(grid, span);
        UNROLLED for (int lane = 0; lane < LM_SPAN; lane++) {
            const lm_d4 own = features(rgb + 3 * lane) * left[lane / 4][lane % 4];
            UNROLLED for (int k = 0; k < 3; k++) {
                if (share(lane - k * LM_NODE_PITCH) != 0)
                    sums[k] += own * share(lane - k * LM_NODE_PITCH);
            }
        }
        const double upper = share(span.y % LM_NODE_PITCH);
        UNROLLED for (int k = 0; k < 3; k++) {
            out[k] += sums[k] * upper;
            out[grid->stride + k] += sums[k] * (1 - upper);
        }
    }
}

static void correct_pixels(const void *context, int first, int end) {
    typedef int32_t bits __attribute__((vector_size(sizeof(lm_v8))));
    const lm_grid_pass *pass = context;
    const lm_grid *grid = pass->coarse;
    for (int s = first; s < end; s++) {
        const lm_span span = pass->matrix->spans[s];
        const float *rgb = lm_image_at(pass->matrix->image, span.x, span.y);
        const lm_d4 *in = grid->values + span_place(grid, span);
        const double upper = share(span.y % LM_NODE_PITCH);
        lm_d4 nodes[3], terms[LM_SPAN];
        UNROLLED for (int k = 0; k < 3; k++) nodes[k] =
            in[k] * upper + in[grid->stride + k] * (1 - upper);
        UNROLLED for (int lane = 0; lane < LM_SPAN; lane++) {
            const lm_d4 *pair = nodes + lane / LM_NODE_PITCH;
            const double part = share(lane % LM_NODE_PITCH);
            terms[lane] = features(rgb + 3 * lane) * (pair[1] + (pair[0] - pair[1]) * part);
        }
        const lm_v8 step = __builtin_shufflevector(
            __builtin_convertvector(sum_each(terms), lm_v4),
            __builtin_convertvector(sum_each(terms + 4), lm_v4), 0, 1, 2, 3, 4, 5, 6, 7);
        const bits unknown = ((int32_t)span.unknown & (bits){1, 2, 4, 8, 16, 32, 64, 128}) != 0;
        *lm_laplacian_span(pass->matrix, s) += (lm_v8)((bits)step & unknown);
    }
}

LM_INLINE int link_step(const lm_grid *grid, int link) {
    return link < 2 ? link : grid->stride + link - 3;
}

LM_INLINE lm_d4 residual(const lm_grid *grid, int n) {
    const int place = grid->places[n];
    lm_d4 own[4] = {0}, left = grid->wanted[place];
    UNROLLED for (int link = 0; link < LM_NODE_LINKS; link++) {
        const int step = link_step(grid, link);
        UNROLLED for (int a = 0; a < 4; a++) own[a] +=
            grid->nodes[n].links[link].rows[a] * grid->values[place + step];
        if (link > 0)
            left -= mix_rows(&grid->nodes[grid->numbers[place - step]].links[link],
                             &grid->values[place - step]);
    }
    return left - sum_each(own);
}

LM_INLINE void relax(const lm_grid *grid, int n) {
    const lm_d4 left = residual(grid, n);
    grid->values[grid->places[n]] += mix_rows(&grid->nodes[n].inverse, &left);
}

static void forwards(const void *context, int first, int end) {
    const lm_grid grid = *((const lm_grid_pass *)context)->fine;
    for (int n = first; n < end; n++)
        relax(&grid, n);
}

static void backwards(const void *context, int first, int end) {
    const lm_grid grid = *((const lm_grid_pass *)context)->fine;
    for (int n = end - 1; n >= first; n--)
        relax(&grid, n);
}

/* By Gram-Schmidt in the block's own metric. Where colours are grey or even, some combinations of
 * the coefficients change no pixel, and those are left out. */
static void invert(const void *context, int first, int end) {
    const lm_grid *grid = ((const lm_grid_pass *)context)->fine;
    for (lm_node *node = grid->nodes + first; node < grid->nodes + end; node++) {
        const lm_block *block = &node->links[0];
        double least = 0;
        for (int a = 0; a < 4; a++)
            least += 1e-10 * fabs(block->rows[a][a]);
        for (int a = 3; a >= 0; a--) {
            lm_d4 direction = -mix_rows(&node->inverse, &block->rows[a]);
            direction[a] += 1;
            const lm_d4 terms = direction * mix_rows(block, &direction);
            const double energy = terms[0] + terms[1] + terms[2] + terms[3];
            for (int b = 0; b < 4 && energy > least; b++)
                node->inverse.rows[b] += direction * (direction[b] / energy);
        }
    }
}

/* The four coarse places whose mean a fine node is. Some are the same. */
typedef struct {
    int first, right, down;
} parents;

LM_INLINE parents parents_of(const lm_grid_pass *pass, int place) {
    const int x = place % pass->fine->stride - 2, y = place / pass->fine->stride - 2;
    return (parents){lm_grid_place(pass->coarse, x / 2, y / 2), x & 1,
                     (y & 1) * pass->coarse->stride};
}

/* Adds P' `block` P, for the block of the fine matrix that links (x, y) to (x + dx, y + dy). */
LM_INLINE void spread_block(const lm_grid *grid, const lm_block *block, int x, int y, int dx,
                            int dy) {
    const int to_x = x + dx, to_y = y + dy;
    const double part = 1. / (1 << ((x & 1) + (y & 1) + (to_x & 1) + (to_y & 1)));
    for (int j = y / 2; j <= (y + 1) / 2; j++)
        for (int i = x / 2; i <= (x + 1) / 2; i++) {
            lm_node *node = &grid->nodes[grid->numbers[lm_grid_place(grid, i, j)]];
            for (int m = to_y / 2; m <= (to_y + 1) / 2; m++)
                for (int k = to_x / 2; k <= (to_x + 1) / 2; k++) {
                    const int link = link_to(k - i, m - j);
                    for (int a = 0; a < 4 && link >= 0; a++)
                        node->links[link].rows[a] += block->rows[a] * part;
                }
        }
}

static void project_nodes(const void *context, int first, int end) {
    const lm_grid_pass *pass = context;
    const lm_grid *fine = pass->fine;
    for (int n = first; n < end; n++) {
        const int place = fine->places[n];
        const int x = place % fine->stride - 2, y = place / fine->stride - 2;
        for (int link = 0; link < LM_NODE_LINKS; link++) {
            const int dy = link >= 2, dx = link - 3 * dy;
            if (fine->numbers[place + link_step(fine, link)] < 0)
                continue;
            const lm_block *block = &fine->nodes[n].links[link];
            spread_block(pass->coarse, block, x, y, dx, dy);
            if (link == 0)
                continue;
            lm_block turned;
            UNROLLED for (int i = 0; i < 16; i++) turned.rows[i / 4][i % 4] =
                block->rows[i % 4][i / 4];
            spread_block(pass->coarse, &turned, x + dx, y + dy, -dx, -dy);
        }
    }
}

static void gather_nodes(const void *context, int first, int end) {
    const lm_grid_pass *pass = context;
    const lm_grid fine = *pass->fine;
    for (int n = first; n < end; n++) {
        const parents above = parents_of(pass, fine.places[n]);
        const lm_d4 quarter = residual(&fine, n) * 0.25;
        lm_d4 *out = pass->coarse->wanted + above.first;
        out[0] += quarter, out[above.right] += quarter;
        out[above.down] += quarter, out[above.down + above.right] += quarter;
    }
}

static void correct_nodes(const void *context, int first, int end) {
    const lm_grid_pass *pass = context;
    for (int n = first; n < end; n++) {
        const parents above = parents_of(pass, pass->fine->places[n]);
        const lm_d4 *in = pass->coarse->values + above.first;
        pass->fine->values[pass->fine->places[n]] +=
            (in[0] + in[above.right] + in[above.down] + in[above.down + above.right]) * 0.25;
    }
}

LM_DEFINE_KERNELS(lm_multigrid_kernels) = {{project_pixels, gather_pixels, correct_pixels},
                                           {project_nodes, gather_nodes, correct_nodes},
                                           invert,
                                           forwards,
                                           backwards};
