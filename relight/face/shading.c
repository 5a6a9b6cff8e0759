#include "relight/face/shading.h"

#include <string.h>

#include "core/sphere.h"

enum { SKY_DIRECTIONS = 40 };
/* The angular radius that lamps are taken to have, so that highlights do not show them singly. */
#define LAMP_RADIUS 0.1f

void lm_face_shading_free(lm_face_shading *shading) {
    lm_scene_free(&shading->scene);
    lm_model_free(&shading->body);
    free(shading->points);
    free(shading->openness);
}

void lm_face_fit_tint(const lm_face_fit *fit, lm_surface *surface) {
    for (int i = 0; i < surface->vertex_count; i++)
        for (int c = 0; c < 3; c++)
            surface->colours[i][c] = LM_CLAMP((float)fit->tone[c] * surface->colours[i][c], 0, 1);
}

static void aim(lm_batch3 directions, lm_vec3 direction) {
    const float parts[3] = {(float)direction.x, (float)direction.y, (float)direction.z};
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < LM_BATCH; i++)
            directions[k][i] = parts[k];
}

unsigned lm_face_shading_reach(const lm_face_shading *shading, int batch, lm_vec3 direction) {
    const lm_points *points = &shading->points[batch];
    lm_batch3 directions;
    aim(directions, direction);
    return lm_scene_see(&shading->scene, points->position, points->smooth, directions,
                        lm_points_facing(points, directions));
}

void lm_face_shade(const lm_points *points, lm_vec3 direction, unsigned reached, lm_batch3 out) {
    if (!reached) {
        memset(out, 0, sizeof(lm_batch3));
        return;
    }
    lm_incident light = {.radius = LAMP_RADIUS};
    aim(light.direction, direction);
    lm_points_shade(points, &light, out);
    LM_EACH_BIT(i, ~reached & ((1u << LM_BATCH) - 1)) {
        out[0][i] = out[1][i] = out[2][i] = 0;
    }
}

static void measure_openness(lm_face_shading *shading, int batch) {
    double open[LM_BATCH] = {0}, all[LM_BATCH] = {0};
    for (int k = 0; k < SKY_DIRECTIONS; k++) {
        lm_vec3 direction = lm_sphere_lattice(k, SKY_DIRECTIONS);
        unsigned reached = lm_face_shading_reach(shading, batch, direction);
        for (int i = 0; i < LM_BATCH; i++) {
            double cosine = lm_vec3_dot(lm_batch3_get(shading->points[batch].smooth, i), direction);
            all[i] += LM_MAX(cosine, 0);
            open[i] += reached >> i & 1 ? LM_MAX(cosine, 0) : 0;
        }
    }
    for (int i = 0; i < LM_BATCH; i++)
        shading->openness[batch * LM_BATCH + i] = all[i] > 0 ? (float)(open[i] / all[i]) : 1;
}

/* The last batch is filled up with the last vertex. */
static void set_points(lm_face_shading *shading) {
    const lm_surface *surface = &shading->body.surfaces[0];
    for (int i = 0; i < shading->batches * LM_BATCH; i++) {
        int v = LM_MIN(i, surface->vertex_count - 1);
        lm_vec3 position = lm_vec3_load(surface->positions[v]);
        lm_vec3 normal = lm_vec3_load(surface->normals[v]);
        lm_point point = {position,
                          lm_vec3_scale(lm_vec3_unit(position), -1),
                          normal,
                          normal,
                          .specular = surface->material.specular,
                          .roughness = surface->material.roughness,
                          .softness = surface->material.softness};
        memcpy(point.colour, surface->colours[v], sizeof point.colour);
        lm_points_set(&shading->points[i / LM_BATCH], i % LM_BATCH, &point);
    }
}

/* What hides the sky from a vertex is taken to be as bright as the vertex. */
static void add_bounces(lm_face_shading *shading) {
    for (int i = 0; i < shading->batches * LM_BATCH; i++)
        for (int c = 0; c < 3; c++) {
            float *diffuse = &shading->points[i / LM_BATCH].diffuse[c][i % LM_BATCH];
            *diffuse /= 1 - LM_MIN(*diffuse, 0.8f) * (1 - shading->openness[i]);
        }
}

lm_status lm_face_shading_pose(lm_face_shading *shading, const lm_face_model *model,
                               const lm_face_fit *fit, bool cast, int threads, lm_error *err) {
    lm_surface *surface = &shading->body.surfaces[0];
    if (!shading->batches) {
        shading->body.surface_count = 1;
        LM_TRY(lm_face_surface(model, &fit->weights, surface, err));
        shading->mesh = (lm_raster_mesh){surface->vertex_count, surface->triangle_count,
                                         surface->positions, surface->triangles};
        shading->batches = (model->vertex_count + LM_BATCH - 1) / LM_BATCH;
        shading->points = lm_alloc_zeroed(shading->batches, sizeof *shading->points);
        shading->openness = lm_alloc(shading->batches, LM_BATCH * sizeof *shading->openness);
    }
    if (!shading->points || !shading->openness)
        return LM_FAIL_MEMORY(err);
    if (cast)
        lm_scene_free(&shading->scene);
    lm_face_positions(model, &fit->weights, surface->positions);
    lm_face_albedo(model, &fit->weights, surface->colours);
    lm_face_fit_tint(fit, surface);
    for (int i = 0; i < surface->vertex_count; i++)
        lm_vec3_store(lm_head_pose_apply(&fit->pose, lm_vec3_load(surface->positions[i])),
                      surface->positions[i]);
    lm_raster_normals(&shading->mesh, surface->normals);
    set_points(shading);
    if (cast) {
        LM_TRY(lm_scene_create(&shading->body, &shading->scene, err));
#pragma omp parallel for schedule(dynamic, 16) num_threads(lm_cpu_threads(threads))
        for (int batch = 0; batch < shading->batches; batch++)
            measure_openness(shading, batch);
    }
    add_bounces(shading);
    return LM_OK;
}

void lm_face_shade_all(const lm_face_shading *shading, const lm_face_light *light, int threads,
                       float (*colours)[3]) {
#pragma omp parallel for schedule(dynamic, 16) num_threads(lm_cpu_threads(threads))
    for (int batch = 0; batch < shading->batches; batch++) {
        lm_batch3 sum = {0}, shaded;
        for (int k = 0; k < light->count; k++) {
            lm_vec3 direction = light->directions[k];
            lm_face_shade(&shading->points[batch], direction,
                          lm_face_shading_reach(shading, batch, direction), shaded);
            for (int c = 0; c < 3; c++)
                for (int i = 0; i < LM_BATCH; i++)
                    sum[c][i] += light->weights[k][c] * shaded[c][i];
        }
        for (int i = 0; i < LM_BATCH; i++)
            for (int c = 0; c < 3; c++)
                colours[batch * LM_BATCH + i][c] = LM_MAX(sum[c][i], 0);
    }
}

lm_status lm_face_shading_draw(const lm_face_shading *shading, const lm_camera *camera,
                               lm_raster *raster, lm_error *err) {
    return lm_raster_draw(raster, &shading->mesh, &(lm_head_pose){lm_mat3_diagonal(1, 1, 1)},
                          camera, err);
}

bool lm_fragment_is_outside(const lm_raster *raster, const lm_raster_mesh *mesh,
                            const lm_fragment *fragment) {
    if (fragment->triangle < 0)
        return false;
    const uint32_t *corners = mesh->triangles[fragment->triangle];
    const float *a = raster->projected[corners[0]], *b = raster->projected[corners[1]],
                *c = raster->projected[corners[2]];
    return (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]);
}
