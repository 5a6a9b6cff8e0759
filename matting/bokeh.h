/* Portrait blur: the background goes out of focus through a round aperture, in linear light, and
 * the subject is laid over it as it was. None of the subject's colour enters the blur. */
#ifndef LM_MATTING_BOKEH_H
#define LM_MATTING_BOKEH_H

#include "core/image.h"

#define LM_BOKEH_MOST_RADIUS 4096

/* Inverse depth is a disparity, in which nearer is larger. */
typedef enum { LM_DEPTH_AUTO, LM_DEPTH_DISTANCE, LM_DEPTH_INVERSE } lm_depth_kind;
#define LM_DEPTH_KINDS "auto|distance|inverse"

typedef struct {
    /* Of the disc, in pixels. With depth it is that of a point at infinity, and one at distance z
     * has radius x |1 - focus / z|, but no more than `radius`. -1 is 2% of the long side. */
    double radius;
    /* One channel in any unit, or NULL. Where it is NaN, or is a distance that is not above
     * 0, it has no reading. */
    const lm_image *depth;
    lm_depth_kind kind;
    double focus; /* in the depth's unit; 0 for the subject's median */
    int threads;
} lm_bokeh_request;

typedef struct {
    lm_depth_kind kind; /* as the depth was read */
    double radius, focus;
    int layers;
} lm_bokeh_report;

/* `image` is RGB, and `matte` is one channel. The matte and the depth may have any size of
 * the image's shape. Creates `out`, which is the same whatever the threads. */
lm_status lm_bokeh(const lm_image *image, const lm_image *matte, const lm_bokeh_request *given,
                   lm_image *out, lm_bokeh_report *report, lm_error *err) LM_CHECKED;

#endif
