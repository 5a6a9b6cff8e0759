/* One view of a panorama, which reads only the texels that it shows. As in a corpus's views, a
 * pixel stands for the mean of the bilinear panorama over its area. For many views of one panorama,
 * core/pyramid.h is faster. */
#ifndef LM_CORE_CROP_H
#define LM_CORE_CROP_H

#include "core/array.h"
#include "core/camera.h"

typedef struct {
    lm_camera camera; /* a pinhole or a fisheye, which is black outside its circle */
    lm_mat3 rotation; /* camera to panorama */
    bool unfiltered;  /* a pixel is only the look-up at its centre */
    int threads;      /* 0 is 1; the result does not depend on it */
} lm_framing;

lm_status lm_crop(const lm_array *panorama, const lm_framing *framing, lm_image *view,
                  lm_error *err) LM_CHECKED;
/* A row of the panorama below which that view reads nothing. */
int lm_crop_lowest_row(const lm_array *panorama, const lm_framing *framing);

typedef struct {
    /* Rows `top` to `end` - 1 of the view. */
    void (*draw)(const lm_array *panorama, const lm_framing *framing, int top, int end,
                 lm_image *view);
} lm_crop_kernels;
LM_DECLARE_KERNELS(lm_crop_kernels)

#endif
