/* Harris corners of a photograph, and the rotation that lays them on another photograph taken from
 * the same place. Patches are compared on the sphere's tangent planes, so the two may differ in
 * lens, roll and exposure. */
#ifndef LM_GEN_PHONE_FEATURES_H
#define LM_GEN_PHONE_FEATURES_H

#include "core/camera.h"

enum { LM_FEATURE_LEVELS = 4, LM_MAX_CORNERS = 512 };

/* Zeroed is empty. */
typedef struct {
    lm_camera camera;
    /* Log luminance, each half as wide as the last; NaN where something hides the scene. */
    lm_image levels[LM_FEATURE_LEVELS];
    int count;
    lm_vec3 *corners; /* unit rays in the camera's frame, strongest first */
} lm_features;

/* `rgba` has an alpha of 1 where it shows the scene, and is looked at in `size`; neither size need
 * be the camera's. Free the result even if this fails. */
lm_status lm_features_find(const lm_image *rgba, lm_size size, const lm_camera *camera,
                           lm_features *features, lm_error *err) LM_CHECKED;
void lm_features_free(lm_features *features);

typedef struct {
    lm_mat3 rotation;    /* from the first camera's frame to the second's */
    lm_mat3 information; /* the inverse covariance of a further small turn in the second's frame */
    int matches;
} lm_alignment;

/* Searches within `reach` radians of `guess`. False if too few corners agree on one rotation. */
bool lm_features_align(const lm_features *from, const lm_features *to, lm_mat3 guess, double reach,
                       lm_alignment *alignment);

#endif
