#include "gen/insertion/carpet.h"

#include <string.h>

#include "core/sphere.h"

/* Rings widen outwards, so that each facet looks about as large from the object. */
enum { RINGS = 48, SECTORS = 64, VERTICES = RINGS * SECTORS };
#define RIM 40.0
#define CORE 0.5

lm_status lm_carpet_create(lm_carpet *carpet, lm_error *err) {
    lm_surface *s = &carpet->model.surfaces[carpet->model.surface_count++];
    *s = (lm_surface){VERTICES,
                      .positions = lm_alloc_zeroed(VERTICES, sizeof *s->positions),
                      .normals = lm_alloc_zeroed(VERTICES, sizeof *s->normals),
                      .colours = lm_alloc_zeroed(VERTICES, sizeof *s->colours),
                      .triangles = lm_alloc(2 * VERTICES, sizeof *s->triangles),
                      .material = {{1, 1, 1}}};
    if (!s->positions || !s->normals || !s->colours || !s->triangles)
        return LM_FAIL_MEMORY(err);
    for (uint32_t i = 0; i < VERTICES; i++) {
        uint32_t ring = i / SECTORS, next = ring * SECTORS + (i + 1) % SECTORS;
        double radius = CORE * sinh(asinh(RIM / CORE) * ring / (RINGS - 1));
        s->positions[i][0] = (float)(radius * cos(2 * LM_PI * (i % SECTORS) / SECTORS));
        s->positions[i][2] = (float)(radius * sin(2 * LM_PI * (i % SECTORS) / SECTORS));
        s->normals[i][1] = 1;
        const uint32_t pair[2][3] = {{i, next, i - SECTORS}, {next, next - SECTORS, i - SECTORS}};
        int count = (int)LM_MIN(ring, 2);
        memcpy(s->triangles[s->triangle_count], pair, count * sizeof *pair);
        s->triangle_count += count;
    }
    return lm_scene_create(&carpet->model, &carpet->scene, err);
}

void lm_carpet_dye(lm_carpet *carpet, const lm_insertion_site *site, const lm_tableau *tableau) {
    const lm_surface *s = carpet->model.surfaces;
    const lm_image *albedo = &site->albedo;
    for (int i = 0; i < VERTICES; i++) {
        lm_vec3 seen = lm_vec3_sub((lm_vec3){s->positions[i][0], 0, s->positions[i][2]},
                                   tableau->viewpoint.position);
        double u, v;
        lm_sphere_locate(lm_mat3_apply(&tableau->to_panorama, seen), &u, &v);
        memcpy(s->colours[i],
               lm_image_at(albedo, LM_MIN((int)(u * albedo->width), albedo->width - 1),
                           LM_MIN((int)(v * albedo->height), albedo->height - 1)),
               sizeof *s->colours);
    }
}

void lm_carpet_free(lm_carpet *carpet) {
    lm_scene_free(&carpet->scene);
    lm_model_free(&carpet->model);
}
