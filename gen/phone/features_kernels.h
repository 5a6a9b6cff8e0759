/* The vector loops of features.h. All arrays need slack. */
#ifndef LM_GEN_PHONE_FEATURES_KERNELS_H
#define LM_GEN_PHONE_FEATURES_KERNELS_H

#include "core/camera.h"
#include "core/cpu.h"

enum { LM_TEMPLATE_SIDE = 8 };

/* A square of rays: its centre, and the steps to the next column and row. */
typedef struct {
    lm_vec3 centre, across, down;
} lm_tangent;

typedef struct {
    /* Of RGBA pixels; NaN where alpha is not 1. */
    void (*luminances)(const float *rgba, size_t count, float *out);
    /* log2 of each value plus `floor`, in place; NaN stays. */
    void (*logarithms)(float *values, size_t count, float floor);
    /* Harris's response of all but the three outermost rows and columns. `scratch` holds three
     * images. */
    void (*harris)(const lm_image *grey, float *scratch, float *response);
    /* side x side look-ups; NaN outside the image. */
    void (*patch)(const lm_image *grey, const lm_camera *camera, const lm_tangent *rays, int side,
                  float *out);
    /* The best normalised correlation within a side x side window of a template whose mean is 0
     * and whose norm is 1, and the column and row of its corner there. */
    float (*search)(const float *window, int side, const float *template, int at[2]);
} lm_feature_kernels;
LM_DECLARE_KERNELS(lm_feature_kernels)

#endif
