#include "gen/phone/exposure.h"

#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "core/percentile.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_exposure_rule, key, __VA_ARGS__)
const lm_option lm_exposure_options[] = {
    {OPTION(rule, CHOICE, "percentile",
            "meter a percentile or the mean, fix the exposure at 1, or share the first camera's"),
     .choices = "percentile|mean|fixed|shared"},
    {OPTION(meter, CHOICE, "luminance", "meter luminance, or every channel value above 0"),
     .choices = "luminance|channels"},
    {OPTION(percentile, REAL, "90", "the percentile that is metered"), .max = 100},
    {OPTION(target, REAL, "0.8", "the value that the metered level is brought to"), .min = 0.001,
     .max = 16},
    {OPTION(encoded, FLAG, "false", "`target` is a value after the camera's curve, not before it")},
    {OPTION(stops, DISTRIBUTION, "0", "brightens the image, after the rule"), .min = -32,
     .max = 32},
    {0},
};

static void gather(const lm_exposure_rule *rule, const float *rgb, size_t count, float *values) {
    if (rule->meter == LM_METER_LUMINANCE)
        lm_colour_luminances(rgb, count, values);
    else
        memcpy(values, rgb, 3 * count * sizeof *rgb);
}

static double level(const lm_exposure_rule *rule, float *values, size_t count, bool skip_black) {
    size_t black = 0;
    if (skip_black)
        for (size_t i = 0; i < count; i++)
            black += values[i] == 0;
    if (black == count)
        return 0;
    if (rule->rule == LM_EXPOSE_PERCENTILE)
        return lm_ranked(values, count, black + (count - black - 1) * rule->percentile / 100);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)(count - black);
}

double lm_exposure_meter(const lm_exposure_rule *rule, double gamma, const float *rgb, size_t count,
                         float *scratch) {
    if (rule->rule == LM_EXPOSE_FIXED || rule->rule == LM_EXPOSE_SHARED)
        return 1;
    bool channels = rule->meter == LM_METER_CHANNELS;
    double metered = 0;
    /* A view that is mostly black is metered on the rest of it. */
    for (int skip_black = channels; skip_black <= 1 && metered == 0; skip_black++) {
        gather(rule, rgb, count, scratch);
        metered = level(rule, scratch, channels ? 3 * count : count, skip_black);
    }
    double target = rule->encoded ? lm_colour_decode(rule->target, gamma) : rule->target;
    return metered > 0 ? target / metered : 1;
}

float lm_exposure_step(double exposure, double stops) {
    /* With the limit on a source's values, these keep every stored radiance finite. */
    return (float)LM_CLAMP(exposure * exp2(stops), 1e-24, 1e14);
}
