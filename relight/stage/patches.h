/* The model cut into small patches, each with one point that stands for it. A lamp's shadows are
 * found patch by patch, and traced point by point only where neighbours disagree. Bounced light is
 * passed between patches along rays that were traced once for all lamps. */
#ifndef LM_RELIGHT_STAGE_PATCHES_H
#define LM_RELIGHT_STAGE_PATCHES_H

#include "relight/stage/sightings.h"

/* Patch 0 is no place: it is black, and tells nothing about shadows. */
enum { LM_NO_PATCH };

/* For each patch, a list of patches: those from starts[patch] to starts[patch + 1]. */
typedef struct {
    int *starts, *items;
    size_t count, starts_capacity, capacity;
} lm_patch_lists;

enum { LM_PATCH_RAYS = 32 };

/* Start it zeroed, and free it even if building fails. */
typedef struct {
    int count;
    double side;
    lm_points *points;         /* in batches; all are diffuse */
    lm_patch_lists neighbours; /* itself included; a patch of strands has no other */
    lm_patch_lists fellows;    /* the neighbouring surfaces that face the same way, and itself */
    lm_patch_lists sources;    /* what its LM_PATCH_RAYS rays met */
} lm_patches;

/* Also tells each sighting its patches. */
lm_status lm_patches_build(const lm_scene *scene, lm_sightings *sightings, int threads,
                           lm_patches *patches, lm_error *err) LM_CHECKED;
void lm_patches_free(lm_patches *patches);

#endif
