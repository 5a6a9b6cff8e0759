/* A simulated person as one mesh: a model's head on a plain torso, with what shades each vertex.
 * Everything is in the head's frame, so it is the torso that turns. Metres. */
#ifndef LM_GEN_PAIRED_SIMULATE_ACTOR_H
#define LM_GEN_PAIRED_SIMULATE_ACTOR_H

#include "core/lights.h"
#include "gen/paired/simulate_acting.h"
#include "relight/face/model.h"
#include "relight/face/raster.h"

/* Borrows the model, and owns its arrays. Threads may share it. */
typedef struct {
    const lm_face_model *model;
    int expressions[LM_ACTS]; /* in the model; -1 where it has none */
    lm_raster_mesh rest;      /* the model's vertices come first */
    bool hollow;              /* its eyes or open mouth show the backs of triangles */
    float (*albedo)[3];
    float *held;  /* how far each vertex stays with the body when the head turns, 0 to 1 */
    float *open;  /* the share of an even light that reaches each vertex */
    uint8_t *lit; /* for each of some directions, whether light from it reaches each vertex */
} lm_actor;

/* Free `actor` even if this fails. */
lm_status lm_actor_create(const lm_face_model *model, lm_random person, lm_actor *actor,
                          lm_error *err) LM_CHECKED;
void lm_actor_free(lm_actor *actor);

/* Of the head, when the origin of a head at rest would be at `seat`. */
lm_head_pose lm_actor_pose(const lm_acting *acting, lm_vec3 seat);
lm_vec3 lm_actor_landmark(const lm_actor *actor, const lm_acting *acting, int landmark);
/* Fills a row for each vertex. */
void lm_actor_move(const lm_actor *actor, const lm_acting *acting, float (*positions)[3]);
/* Copies the triangles that `eye` may see to `kept`, and makes them the mesh's. Those that face it
 * come first, and it gives their number. */
int lm_actor_cull(const lm_actor *actor, lm_vec3 eye, lm_raster_mesh *moved, uint32_t (*kept)[3]);

/* Finds `open` and `lit`, for the mesh at rest. */
lm_status lm_actor_find_shadows(lm_actor *actor, lm_error *err) LM_CHECKED;
/* The radiance that each vertex of `moved` sends to `eye`. */
lm_status lm_actor_shade(const lm_actor *actor, const lm_raster_mesh *moved,
                         const lm_lights *lights, lm_vec3 eye, float (*radiance)[3],
                         lm_error *err) LM_CHECKED;

#endif
