/* Total Relighting's light maps: a panorama blurred by a diffuse or a Phong lobe, and looked up by
 * each pixel's normal or reflected ray. They know nothing of shadows. An even sky of 1 gives 1. */
#ifndef LM_RELIGHT_LIGHT_MAPS_H
#define LM_RELIGHT_LIGHT_MAPS_H

#include "core/pyramid.h"

/* Exponents 1, 16, 32 and 64. The first also serves the diffuse map. */
enum { LM_LOBES = 4 };

typedef struct {
    lm_pyramid blurred[LM_LOBES];
} lm_lobes;

lm_status lm_lobes_create(const lm_image *panorama, lm_lobes *lobes, lm_error *err) LM_CHECKED;
void lm_lobes_free(lm_lobes *lobes);

typedef struct {
    const lm_camera *camera;
    lm_mat3 rotation;     /* camera to panorama */
    const float *normals; /* in the camera's frame, with slack; a zero gives no light */
    float scale[3];
} lm_surface_view;

typedef struct {
    /* The weighted means of `map`'s planes (x, y, z, weight, red, green, blue) about one direction.
     */
    void (*lobes)(const float *map, size_t count, lm_vec3 axis, float means[LM_LOBES][3]);
    void (*draw)(const lm_image *bordered, const lm_surface_view *view, bool reflected, float *rgb);
} lm_light_map_kernels;
LM_DECLARE_KERNELS(lm_light_map_kernels)

/* `rgb` must have slack. */
static inline void lm_light_map_draw(const lm_lobes *lobes, int lobe, bool reflected,
                                     const lm_surface_view *view, float *rgb) {
    lm_light_map_kernels_get()->draw(&lobes->blurred[lobe].levels[0], view, reflected, rgb);
}

#endif
