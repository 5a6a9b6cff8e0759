#include "core/vector.h"
#include "relight/face/raster_blocks.h"

/* Blocks that wait to be tested, with their triangles' corners and last pixels. */
typedef struct {
    lm_raster_blocks blocks;
    float corners[3][2][LM_RASTER_BLOCKS];
    int32_t right[LM_RASTER_BLOCKS], bottom[LM_RASTER_BLOCKS];
} waiting;

/* A block to a lane. Products are compared, never subtracted: fused, the two triangles at an edge
 * would round differently and leave a gap. */
static void cover(waiting *w) {
    for (int at = 0; at < w->blocks.count; at += LM_LANES) {
        lm_vi left = lm_vi_load(w->blocks.left + at), top = lm_vi_load(w->blocks.top + at);
        lm_vi bits = {0};
        for (int row = 0; row < 4; row++) {
            lm_vi in_row = top + row <= lm_vi_load(w->bottom + at);
#pragma GCC unroll 4
            for (int column = 0; column < 4; column++) {
                lm_vf x[3], y[3];
                lm_vi below = {0}, above = {0};
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++) {
                    x[k] = lm_vf_load(w->corners[k][0] + at) - (lm_vi_float(left + column) + 0.5f);
                    y[k] = lm_vf_load(w->corners[k][1] + at) - (lm_vi_float(top + row) + 0.5f);
                }
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++) {
                    lm_vf first = x[k] * y[(k + 1) % 3], second = y[k] * x[(k + 1) % 3];
                    below |= first < second;
                    above |= first > second;
                }
                bits |= (below ^ above) & in_row & (left + column <= lm_vi_load(w->right + at)) &
                        1 << (4 * row + column);
            }
        }
        lm_vi_store(w->blocks.bits + at, bits);
    }
}

LM_INLINE lm_v4i rounded_down(lm_v4 v) {
    lm_v4i whole = __builtin_convertvector(v, lm_v4i);
    return whole + (__builtin_convertvector(whole, lm_v4) > v);
}

static void find(lm_raster *raster, const lm_raster_mesh *mesh, lm_raster_fill *fill) {
    waiting w = {0};
    const lm_v4 least = {0}, most = {raster->size.width - 1, raster->size.height - 1};
    int count = 0;
    for (int index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        const float *a = raster->projected[corners[0]], *b = raster->projected[corners[1]],
                    *c = raster->projected[corners[2]];
        if (a[2] == 0 || b[2] == 0 || c[2] == 0)
            continue;
        const lm_v4 p[] = {{a[0], a[1]}, {b[0], b[1]}, {c[0], c[1]}};
        /* The pixel centres within its bounds and the image's. */
        lm_v4 low = lm_v4_min(p[0], lm_v4_min(p[1], p[2])) - 0.5f;
        lm_v4 high = lm_v4_max(p[0], lm_v4_max(p[1], p[2])) - 0.5f;
        const lm_v4i first = -rounded_down(-lm_v4_max(low, least));
        const lm_v4i last = rounded_down(lm_v4_min(high, most));
        const bool any = (first[0] <= last[0]) & (first[1] <= last[1]);
        int top = first[1];
        do {
            int left = first[0];
            do {
                w.blocks.triangle[count] = index;
                w.blocks.left[count] = left, w.blocks.top[count] = top;
                w.right[count] = last[0], w.bottom[count] = last[1];
#pragma GCC unroll 3
                for (int k = 0; k < 3; k++)
                    w.corners[k][0][count] = p[k][0], w.corners[k][1][count] = p[k][1];
                if ((count += any) == LM_RASTER_BLOCKS) {
                    w.blocks.count = count, count = 0;
                    cover(&w);
                    fill(raster, mesh, &w.blocks);
                }
            } while ((left += 4) <= last[0]);
        } while ((top += 4) <= last[1]);
    }
    w.blocks.count = count;
    cover(&w);
    fill(raster, mesh, &w.blocks);
}

LM_DEFINE_KERNELS(lm_raster_kernels) = {find};
