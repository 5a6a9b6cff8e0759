/* How a camera chooses its exposure: the factor from the source's radiance to its image. */
#ifndef LM_GEN_PHONE_EXPOSURE_H
#define LM_GEN_PHONE_EXPOSURE_H

#include "core/options.h"

typedef struct {
    enum { LM_EXPOSE_PERCENTILE, LM_EXPOSE_MEAN, LM_EXPOSE_FIXED, LM_EXPOSE_SHARED } rule;
    enum { LM_METER_LUMINANCE, LM_METER_CHANNELS } meter;
    double percentile, target;
    bool encoded;
    lm_distribution stops;
} lm_exposure_rule;

extern const lm_option lm_exposure_options[];

/* The exposure that `rule` gives `count` RGB pixels, before its stops; 1 if it is fixed or shared.
 * `rgb` and `scratch` come from lm_alloc, and both hold 3 x `count` floats. */
double lm_exposure_meter(const lm_exposure_rule *rule, double gamma, const float *rgb, size_t count,
                         float *scratch);
/* `exposure`, brightened by `stops`. */
float lm_exposure_step(double exposure, double stops);

#endif
