/* A setting rendered under every cell of the sphere at once, at a few thousand of its pixels:
 * seen = albedo (bounced + the sum over cells of direct x radiance). Threads do not change it. */
#ifndef LM_RELIGHT_SCENE_TRANSPORT_H
#define LM_RELIGHT_SCENE_TRANSPORT_H

#include "relight/scene/cells.h"
#include "relight/scene/setting.h"

typedef struct {
    int x, y;
    lm_vec3 position;
    float seen[3], albedo[3], bounced[3];
} lm_site;

/* Start it zeroed, and free it even if tracing fails. */
typedef struct {
    const lm_setting *setting; /* borrowed, as are the next two */
    const lm_scene *scene;
    const lm_light_cells *cells;
    int threads, count;
    lm_site *sites;
    float *direct; /* sites x cells: what a white surface shows under that cell alone, at 1 */
} lm_transport;

/* Fill in the first four members. */
lm_status lm_transport_trace(lm_transport *transport, lm_error *err) LM_CHECKED;
void lm_transport_free(lm_transport *transport);

#endif
