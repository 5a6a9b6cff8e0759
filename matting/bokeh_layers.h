/* The background in layers of one blur each, laid over each other from the back. A layer is blurred
 * with its weight and divided by the blurred weight of all that is not in front of it, so what is
 * hidden, or beyond the frame, is made up from what surrounds it (Ikoma and others, 2021). */
#ifndef LM_MATTING_BOKEH_LAYERS_H
#define LM_MATTING_BOKEH_LAYERS_H

#include "core/image.h"

typedef struct {
    const lm_image *image, *alpha;
    const lm_image *front, *back; /* the colours that edges mix; these two alone may be smaller */
    const uint8_t *near;          /* 1 where the subject may reach past its matte */
    const lm_image *defocus;      /* signed radii, or NULL for `radius` everywhere */
    double radius;
    int threads;
} lm_bokeh_scene;

/* Fills `out` with the subject over its blurred background. */
lm_status lm_bokeh_layers(const lm_bokeh_scene *scene, lm_image *out, int *layers,
                          lm_error *err) LM_CHECKED;

#endif
