/* How near one image is to another: PSNR and SSIM, over the whole and on both sides of a mask. The
 * values are compared as they are, so encode them first. Threads do not change the results. */
#ifndef LM_CORE_METRICS_H
#define LM_CORE_METRICS_H

#include <math.h>
#include <stdbool.h>

#include "core/image.h"

typedef enum { LM_WHOLE, LM_SEEN, LM_UNSEEN, LM_REGIONS } lm_metric_region;

typedef enum { LM_OF_FLOATS, LM_OF_DOUBLES, LM_OF_UINT8, LM_OF_UINT16 } lm_compared_type;

typedef enum {
    LM_BY_SOLID_ANGLE, /* a lat-long map; SSIM's window wraps at the seam and reflects at a pole */
    LM_BY_TEXEL,       /* a flat picture; SSIM has only the windows that lie wholly inside it */
} lm_weighting;
#define LM_WEIGHTINGS "solid-angle|texel"

typedef enum {
    LM_WINDOW_GAUSSIAN, /* Wang et al.'s: 11x11, sigma 1.5 */
    LM_WINDOW_UNIFORM,  /* scikit-image's default: 7x7, with sample variances */
} lm_ssim_window;
#define LM_SSIM_WINDOWS "gaussian|uniform"

/* Borrows all. The arrays need no slack. */
typedef struct {
    const void *predicted, *truth; /* interleaved, with no padding between rows */
    lm_compared_type type;
    int width, height, channels;
    /* A byte a pixel, or NULL. No figure depends on a pixel where `valid` is 0. Without `seen`,
     * all is unseen. */
    const uint8_t *valid, *seen;
    lm_weighting weighting;
    int threads; /* 0 is 1 */
} lm_comparison;

/* Both give NaN for an empty region, and refuse values that are not finite as bad data. */
lm_status lm_metrics_mse(const lm_comparison *pair, double mse[LM_REGIONS],
                         lm_error *err) LM_CHECKED;
/* The mean over channels. A window belongs to the region of its centre. */
lm_status lm_metrics_ssim(const lm_comparison *pair, double peak, lm_ssim_window window,
                          double ssim[LM_REGIONS], lm_error *err) LM_CHECKED;

/* In decibels; infinite where there is no error. */
static inline double lm_metrics_psnr(double mse, double peak) {
    return 10 * log10(peak * peak / mse);
}

#endif
