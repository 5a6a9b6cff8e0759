#include "relight/face/raster.h"

#include <string.h>

#include "core/vector.h"

/* Farther from the image than this, floats no longer place an edge within a pixel. */
#define FARTHEST 1e6

void lm_raster_free(lm_raster *raster) {
    free(raster->fragments);
    free(raster->projected);
    *raster = (lm_raster){0};
}

static void project(const lm_camera *camera, lm_vec3 point, float out[3]) {
    double x = NAN, y = NAN;
    /* A point beside the image still gets its place. */
    (void)lm_camera_project(camera, point, &x, &y);
    bool placed = fabs(x) < FARTHEST && fabs(y) < FARTHEST;
    out[0] = (float)x;
    out[1] = (float)y;
    out[2] = !placed                       ? 0
             : camera->model == LM_PINHOLE ? (float)(-1 / point.z)
                                           : (float)(1 / lm_vec3_length(point));
}

/* The pixel centres from the least to the greatest of three places, kept within `size`. With
 * none, `first` is beyond `last`. */
static inline void span(float a, float b, float c, int size, int *first, int *last) {
    float low = LM_MIN(a, LM_MIN(b, c)) - 0.5f, high = LM_MAX(a, LM_MAX(b, c)) - 0.5f;
    int below = (int)low;
    *first = LM_MAX(below + ((float)below < low), 0);
    *last = LM_MIN((int)high - (high < 0), size - 1);
}

/* Which of 4x4 pixels lie inside, as a bit for each, row by row. Most triangles cover fewer, and
 * to test those one by one would be all mispredicted branches. */
static inline unsigned covered(const float *a, const float *b, const float *c, int left, int top) {
    lm_vf middles = lm_vi_float(left + lm_vi_lanes()) + 0.5f;
    lm_vf ax = a[0] - middles, bx = b[0] - middles, cx = c[0] - middles;
    unsigned bits = 0;
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        float centre = (float)(top + row) + 0.5f;
        float ay = a[1] - centre, by = b[1] - centre, cy = c[1] - centre;
        /* Neighbours work out a shared edge from the same products, so none leaves a gap. */
        lm_vf wa = bx * cy - by * cx, wb = cx * ay - cy * ax, wc = ax * by - ay * bx;
        lm_vi inside =
            (lm_vf_min(wa, lm_vf_min(wb, wc)) < 0) ^ (lm_vf_max(wa, lm_vf_max(wb, wc)) > 0);
        bits |= (lm_vi_bits(inside) & 15) << 4 * row;
    }
    return bits;
}

/* Blocks are found first and filled afterwards, so that finding needs no branch on what it finds.
 */
typedef struct {
    int count;
    struct {
        int triangle, left, top;
        unsigned bits;
    } items[256];
} blocks;

static void fill_blocks(lm_raster *raster, const lm_raster_mesh *mesh, blocks *found) {
    for (int i = 0; i < found->count; i++) {
        const int index = found->items[i].triangle;
        const uint32_t *corners = mesh->triangles[index];
        const float *a = raster->projected[corners[0]], *b = raster->projected[corners[1]],
                    *c = raster->projected[corners[2]];
        for (unsigned bits = found->items[i].bits; bits; bits &= bits - 1) {
            int x = found->items[i].left + __builtin_ctz(bits) % 4;
            int y = found->items[i].top + __builtin_ctz(bits) / 4;
            float middle = (float)x + 0.5f, centre = (float)y + 0.5f;
            float ax = a[0] - middle, bx = b[0] - middle, cx = c[0] - middle;
            float ay = a[1] - centre, by = b[1] - centre, cy = c[1] - centre;
            float wa = bx * cy - by * cx, wb = cx * ay - cy * ax, wc = ax * by - ay * bx;
            float sum = wa * a[2] + wb * b[2] + wc * c[2], nearness = sum / (wa + wb + wc);
            lm_fragment *at = raster->fragments + (size_t)y * raster->size.width + x;
            if (nearness > at->nearness)
                *at = (lm_fragment){index, wb * b[2] / sum, wc * c[2] / sum, nearness};
        }
    }
    found->count = 0;
}

static inline void find_blocks(lm_raster *raster, const lm_raster_mesh *mesh, int index,
                               blocks *found) {
    const uint32_t *corners = mesh->triangles[index];
    const float *a = raster->projected[corners[0]], *b = raster->projected[corners[1]],
                *c = raster->projected[corners[2]];
    if (a[2] == 0 || b[2] == 0 || c[2] == 0)
        return;
    int left, right, row, bottom;
    span(a[0], b[0], c[0], raster->size.width, &left, &right);
    span(a[1], b[1], c[1], raster->size.height, &row, &bottom);
    do {
        int column = left;
        do {
            unsigned bits = covered(a, b, c, column, row);
            bits &= 0x1111 * (15u >> LM_CLAMP(column + 3 - right, 0, 4));
            bits &= 0xffffu >> 4 * LM_CLAMP(row + 3 - bottom, 0, 4);
            found->items[found->count].triangle = index;
            found->items[found->count].left = column;
            found->items[found->count].top = row;
            found->items[found->count].bits = bits;
            found->count += bits != 0;
            if (found->count == LM_COUNT(found->items))
                fill_blocks(raster, mesh, found);
        } while ((column += 4) <= right);
    } while ((row += 4) <= bottom);
}

lm_status lm_raster_draw(lm_raster *raster, const lm_raster_mesh *mesh, const lm_head_pose *pose,
                         const lm_camera *camera, lm_error *err) {
    size_t area = (size_t)camera->size.width * (size_t)camera->size.height;
    LM_TRY(
        lm_reserve(&raster->fragments, &raster->fragment_capacity, area, sizeof(lm_fragment), err));
    LM_TRY(lm_reserve(&raster->projected, &raster->vertex_capacity, mesh->vertex_count,
                      sizeof *raster->projected, err));
    raster->size = camera->size;
    for (size_t i = 0; i < area; i++)
        raster->fragments[i] = (lm_fragment){-1};
    for (int i = 0; i < mesh->vertex_count; i++)
        project(camera, lm_head_pose_apply(pose, lm_vec3_of(mesh->positions[i])),
                raster->projected[i]);
    blocks found = {0};
    for (int i = 0; i < mesh->triangle_count; i++)
        find_blocks(raster, mesh, i, &found);
    fill_blocks(raster, mesh, &found);
    return LM_OK;
}

void lm_raster_normals(const lm_raster_mesh *mesh, float (*normals)[3]) {
    memset(normals, 0, mesh->vertex_count * sizeof *normals);
    for (int i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i];
        lm_vec3 a = lm_vec3_of(mesh->positions[corners[0]]);
        lm_vec3 n = lm_vec3_cross(lm_vec3_sub(lm_vec3_of(mesh->positions[corners[1]]), a),
                                  lm_vec3_sub(lm_vec3_of(mesh->positions[corners[2]]), a));
        for (int k = 0; k < 3; k++) {
            float *sum = normals[corners[k]];
            sum[0] += (float)n.x, sum[1] += (float)n.y, sum[2] += (float)n.z;
        }
    }
    for (int i = 0; i < mesh->vertex_count; i++) {
        double length = lm_vec3_length(lm_vec3_of(normals[i]));
        for (int k = 0; k < 3; k++)
            normals[i][k] = length > 0 ? (float)(normals[i][k] / length) : (float)(k == 2);
    }
}
