/* Marschner's inverse lighting: the distant light under which a setting looks like its photograph.
 * The map is in the camera's frame and the photograph's units. Threads do not change it. */
#ifndef LM_RELIGHT_SCENE_INVERSE_LIGHTING_H
#define LM_RELIGHT_SCENE_INVERSE_LIGHTING_H

#include "relight/scene/cells.h"
#include "relight/scene/setting.h"

/* Start it zeroed, and free it even if estimating fails. */
typedef struct {
    lm_light_cells cells;
    double radiance[LM_MOST_CELLS][3];
    int main_cell; /* the brightest */
    int pixels;    /* that were fitted */
    double psnr;   /* of the fit at those: linear values, with the brightest as the peak */
    lm_vec3 up;    /* the setting's */
    lm_image map;
} lm_photo_lighting;

/* `scene` is made of lm_setting_mesh's model. */
lm_status lm_photo_lighting_estimate(const lm_setting *setting, const lm_scene *scene,
                                     const lm_setting_options *options, lm_photo_lighting *lighting,
                                     lm_error *err) LM_CHECKED;
/* The same from what lm_setting_create takes. `render`, unless it is NULL, gets the setting path
 * traced under the estimate, in RGB of the setting's size. */
lm_status lm_photo_lighting_find(const lm_image *photo, const lm_depth *depth,
                                 const lm_image *albedo, const lm_setting_options *options,
                                 lm_photo_lighting *lighting, lm_image *render,
                                 lm_error *err) LM_CHECKED;
void lm_photo_lighting_free(lm_photo_lighting *lighting);

#endif
