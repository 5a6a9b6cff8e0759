/* What a camera sees, traced once for all lamps. The samples of a pixel that would be shaded alike
 * are merged, so skin costs about one point a pixel however finely its edges are sampled. */
#ifndef LM_RELIGHT_STAGE_SIGHTINGS_H
#define LM_RELIGHT_STAGE_SIGHTINGS_H

#include "relight/capture.h"
#include "relight/trace/viewpoint.h"

typedef struct {
    lm_points points;
    int count;
    int pixel[LM_BATCH];
    float share[LM_BATCH]; /* of its pixel */
    /* For patches.h to fill: the patches that tell its shadow and its bounced light. */
    int shadow_patch[LM_BATCH], bounce_patch[LM_BATCH];
} lm_sighted;

/* The surfaces, or the strands, in one row of pixels. */
typedef struct {
    lm_sighted *batches;
    size_t count, capacity;
} lm_sighted_row;

/* Start it zeroed, and free it even if tracing fails. */
typedef struct {
    int count;
    lm_sighted_row *rows;
} lm_sightings;

/* Also fills the view's alpha, albedo and normals. */
lm_status lm_sightings_trace(const lm_scene *scene, const lm_viewpoint *viewpoint, int samples,
                             int threads, lm_sightings *sightings, lm_view *view,
                             lm_error *err) LM_CHECKED;
void lm_sightings_free(lm_sightings *sightings);

#endif
