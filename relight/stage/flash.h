/* One lamp's image, from what the camera saw. */
#ifndef LM_RELIGHT_STAGE_FLASH_H
#define LM_RELIGHT_STAGE_FLASH_H

#include "relight/stage/patches.h"

/* `direction` is towards the lamp, in the scene's frame, and `radius` is its angular size. Adds the
 * lamp's light to an RGB image of the camera's size. */
lm_status lm_flash(const lm_scene *scene, const lm_sightings *sightings, const lm_patches *patches,
                   lm_vec3 direction, double radius, lm_image *image, lm_error *err) LM_CHECKED;

#endif
