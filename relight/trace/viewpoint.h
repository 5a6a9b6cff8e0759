/* A camera placed in a scene, and the evenly spread samples that are taken through it. */
#ifndef LM_RELIGHT_TRACE_VIEWPOINT_H
#define LM_RELIGHT_TRACE_VIEWPOINT_H

#include "core/camera.h"
#include "core/random.h"
#include "relight/trace/scene.h"

typedef struct {
    lm_camera camera;
    lm_mat3 rotation; /* camera to scene */
    lm_vec3 position;
} lm_viewpoint;

/* `count` points that cover the unit square evenly, though each alone is uniformly random. */
typedef struct {
    int count;
    uint32_t
        order; /* shuffled, or the points of two lattices would go in step and never converge */
    double shift[2];
} lm_lattice;

lm_lattice lm_lattice_create(int count, lm_random *random);
void lm_lattice_point(const lm_lattice *lattice, int index, double point[2]);

/* What is seen through point `index` of a lattice laid over pixel (x, y). */
bool lm_viewpoint_hit(const lm_viewpoint *viewpoint, const lm_scene *scene, int x, int y,
                      const lm_lattice *lattice, int index, lm_point *point);

#endif
