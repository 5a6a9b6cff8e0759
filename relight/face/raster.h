/* A z-buffer: which triangle of a mesh each pixel's centre sees, and where. Edges are drawn
 * straight between projected vertices, so under a lens that bends them triangles must be small. */
#ifndef LM_RELIGHT_FACE_RASTER_H
#define LM_RELIGHT_FACE_RASTER_H

#include "core/camera.h"

/* Takes a point of the model to the camera's frame: rotation x point + translation. */
typedef struct {
    lm_mat3 rotation;
    lm_vec3 translation;
} lm_head_pose;

static inline lm_vec3 lm_head_pose_apply(const lm_head_pose *pose, lm_vec3 point) {
    return lm_vec3_add(lm_mat3_apply(&pose->rotation, point), pose->translation);
}

static inline lm_vec3 lm_vec3_of(const float v[3]) {
    return (lm_vec3){v[0], v[1], v[2]};
}

/* Borrows its arrays. Triangles run anticlockwise as seen from outside. */
typedef struct {
    int vertex_count, triangle_count;
    float (*positions)[3];
    uint32_t (*triangles)[3];
} lm_raster_mesh;

typedef struct {
    int32_t triangle; /* -1 where there is none */
    float u, v;       /* weights of its second and third corners */
    float nearness;   /* 1 / depth: along -Z for a pinhole, else along the ray; 0 for nothing */
} lm_fragment;

/* Owns its arrays, and keeps them from one drawing to the next. Zeroed is empty. */
typedef struct {
    lm_size size;
    lm_fragment *fragments; /* top row first */
    float (*projected)[3];  /* each vertex's x, y and nearness; 0 nearness where it has no image */
    size_t fragment_capacity, vertex_capacity;
} lm_raster;

/* Draws both sides of every triangle, but none that reaches behind the camera. One thread. */
lm_status lm_raster_draw(lm_raster *raster, const lm_raster_mesh *mesh, const lm_head_pose *pose,
                         const lm_camera *camera, lm_error *err) LM_CHECKED;
void lm_raster_free(lm_raster *raster);

/* Unit normals of the vertices, in the mesh's frame, weighted by their triangles' areas. */
void lm_raster_normals(const lm_raster_mesh *mesh, float (*normals)[3]);

/* A fragment's blend of `values`, which holds `width` floats for each vertex. */
static inline void lm_fragment_blend(const lm_fragment *fragment, const lm_raster_mesh *mesh,
                                     const float *values, int width, float *out) {
    const uint32_t *corners = mesh->triangles[fragment->triangle];
    const float *a = values + (size_t)corners[0] * width, *b = values + (size_t)corners[1] * width,
                *c = values + (size_t)corners[2] * width;
    for (int k = 0; k < width; k++)
        out[k] = a[k] + fragment->u * (b[k] - a[k]) + fragment->v * (c[k] - a[k]);
}

#endif
