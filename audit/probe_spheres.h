/* Pictures of the very spheres that the scores measure, drawn from their tables. They have no
 * noise, and each is lit as if it were alone. */
#ifndef LM_AUDIT_PROBE_SPHERES_H
#define LM_AUDIT_PROBE_SPHERES_H

#include "audit/score_spheres.h"
#include "relight/trace/environment.h"
#include "relight/trace/viewpoint.h"

/* Of radius 1. None may hide another. */
typedef struct {
    int count;
    lm_score_sphere kinds[3];
    lm_vec3 centres[3];
} lm_probe_spheres;

/* RGBA, as lm_render gives it. */
lm_status lm_probe_draw_spheres(const lm_probe_spheres *spheres, const lm_viewpoint *viewpoint,
                                const lm_environment *light, int threads, lm_image *image,
                                lm_error *err) LM_CHECKED;

#endif
