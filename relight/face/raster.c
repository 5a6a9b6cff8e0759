#include "relight/face/raster.h"

#include <string.h>

#include "relight/face/raster_blocks.h"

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

static void fill_pixel(lm_raster *raster, const lm_raster_mesh *mesh, int triangle, int x, int y) {
    const uint32_t *corners = mesh->triangles[triangle];
    const float *a = raster->projected[corners[0]], *b = raster->projected[corners[1]],
                *c = raster->projected[corners[2]];
    float middle = (float)x + 0.5f, centre = (float)y + 0.5f;
    float ax = a[0] - middle, bx = b[0] - middle, cx = c[0] - middle;
    float ay = a[1] - centre, by = b[1] - centre, cy = c[1] - centre;
    float wa = bx * cy - by * cx, wb = cx * ay - cy * ax, wc = ax * by - ay * bx;
    float sum = wa * a[2] + wb * b[2] + wc * c[2], nearness = sum / (wa + wb + wc);
    lm_fragment *at = raster->fragments + (size_t)y * raster->size.width + x;
    if (nearness > at->nearness)
        *at = (lm_fragment){triangle, wb * b[2] / sum, wc * c[2] / sum, nearness};
}

/* Most blocks have one pixel or none, so the pixels are listed first, with few branches. */
static void fill(lm_raster *raster, const lm_raster_mesh *mesh, const lm_raster_blocks *found) {
    uint16_t pixels[16 * LM_RASTER_BLOCKS + 2];
    int count = 0;
    for (int i = 0; i < found->count; i++) {
        unsigned bits = found->bits[i];
        do
            for (int twice = 0; twice < 2; twice++, bits &= bits - 1) {
                pixels[count] = (uint16_t)(16 * i + __builtin_ctz(bits | 1u << 16));
                count += bits != 0;
            }
        while (bits);
    }
    for (int k = 0; k < count; k++) {
        int i = pixels[k] / 16;
        fill_pixel(raster, mesh, found->triangle[i], found->left[i] + pixels[k] % 4,
                   found->top[i] + pixels[k] / 4 % 4);
    }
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
    lm_raster_kernels_get()->find(raster, mesh, fill);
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
