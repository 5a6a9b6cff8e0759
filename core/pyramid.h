/* A panorama filtered ahead of time for pixels of several sizes, so that one bilinear look-up
 * stands for the mean of the bilinear panorama over a whole pixel. Each level is blurred equally in
 * all directions on the sphere. A texel affects only pixels within about their own width of it. */
#ifndef LM_CORE_PYRAMID_H
#define LM_CORE_PYRAMID_H

#include "core/camera.h"
#include "core/cpu.h"

enum { LM_MAX_LEVELS = 48 };

typedef struct {
    /* Level k serves pixels of solid angle `unit` x `ratio`^k - `blur`. */
    float unit, ratio, blur;
    int first, last; /* the levels that were built */
    /* RGB, with a border of one texel: wrapped at the seam, repeated at the poles. */
    lm_image levels[LM_MAX_LEVELS];
} lm_pyramid;

/* The width of panorama that holds all the detail that this camera can show. */
int lm_pyramid_width(const lm_camera *camera);
/* `source_width` is the panorama's width before any reduction. */
lm_status lm_pyramid_build(const lm_image *panorama, int source_width, lm_footprints footprints,
                           lm_pyramid *pyramid, lm_error *err) LM_CHECKED;
void lm_pyramid_free(lm_pyramid *pyramid);

typedef struct {
    void (*view)(const lm_pyramid *, const lm_camera *, const lm_mat3 *, const float *, float *);
} lm_pyramid_kernels;
LM_DECLARE_KERNELS(lm_pyramid_kernels)

/* What `camera` sees, times `scale`. `rotation` is camera to panorama. `rgb` must have slack. */
static inline void lm_pyramid_view(const lm_pyramid *pyramid, const lm_camera *camera,
                                   const lm_mat3 *rotation, const float scale[3], float *rgb) {
    lm_pyramid_kernels_get()->view(pyramid, camera, rotation, scale, rgb);
}

#endif
