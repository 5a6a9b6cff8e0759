/* A model made ready for rays, through Embree. Threads may share a scene. */
#ifndef LM_RELIGHT_TRACE_SCENE_H
#define LM_RELIGHT_TRACE_SCENE_H

#include "relight/trace/rays.h"
#include "relight/trace/veil.h"

/* Start it zeroed, and free it even if creating it fails. */
typedef struct {
    const lm_model *model; /* borrowed */
    lm_box bounds;
    float clearance; /* how far off a surface a ray starts */
    bool small;      /* it has so few triangles that a batch tries them all */
    lm_veil veil;
    struct RTCDeviceTy *device;
    struct RTCSceneTy *surfaces, *strands;
} lm_scene;

lm_status lm_scene_create(const lm_model *model, lm_scene *scene, lm_error *err) LM_CHECKED;
void lm_scene_free(lm_scene *scene);

typedef enum { LM_SURFACES, LM_STRANDS } lm_scene_parts;

/* Of the `asked` lanes, one bit each, those that meet something within their reach. Their hits are
 * replaced. */
unsigned lm_scene_trace(const lm_scene *scene, lm_scene_parts parts, lm_rays *rays, unsigned asked);
/* The same, of surfaces, at any distance, and without finding where. */
unsigned lm_scene_blocks(const lm_scene *scene, const lm_rays *rays, unsigned asked);

/* The first surface or strand along a unit vector. */
bool lm_scene_hit(const lm_scene *scene, lm_vec3 origin, lm_vec3 direction, lm_point *point);
/* The same for a ray that leaves a surface; none goes through it. */
bool lm_scene_bounce(const lm_scene *scene, const lm_point *from, lm_vec3 direction,
                     lm_point *point);
/* Of the `asked` lanes, one bit each, those with no surface between them and a distant light. Hair
 * is the veil's business. `smooth` is as in lm_point. */
unsigned lm_scene_see(const lm_scene *scene, const lm_batch3 positions, const lm_batch3 smooth,
                      const lm_batch3 directions, unsigned asked);

#endif
