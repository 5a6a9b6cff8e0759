/* The figures that a predicted map gets, and the settings that say what each of them means.
 * docs/score.md defines them. */
#ifndef LM_AUDIT_SCORE_FIGURES_H
#define LM_AUDIT_SCORE_FIGURES_H

#include "core/metrics.h"
#include "relight/scene/showcase.h"

typedef enum { LM_AS_SRGB, LM_AS_LOG, LM_AS_LINEAR, LM_SCORE_ENCODINGS } lm_score_encoding;
typedef enum { LM_DIFFUSE, LM_MATTE_SILVER, LM_MIRROR, LM_SPHERES } lm_score_sphere;
typedef enum { LM_ON_OBJECT, LM_ON_GROUND, LM_OBJECT_PARTS } lm_object_part;
typedef enum { LM_RMSE, LM_SCALED_RMSE, LM_RGB_ANGLE, LM_SPHERE_ERRORS } lm_sphere_error;
typedef enum {
    LM_ALL_METRICS,
    LM_PIXELS,
    LM_LIGHT_ANGLES,
    LM_SPHERE_METRICS,
    LM_OBJECT_METRICS
} lm_score_metrics;

typedef struct {
    lm_score_metrics metrics;
    lm_score_encoding encoding; /* LM_SCORE_ENCODINGS for all */
    lm_weighting weighting;
    lm_ssim_window window;
    double peak, exposure;
    bool meter;
    double log_mean, log_decades;
    lm_showcase_options showcase;
    int object_samples;
} lm_score_settings;

/* Rows for a table whose struct starts with an lm_score_settings. */
#define LM_SCORE_OPTION(key, kind, ...) LM_OPTION(key, kind, lm_score_settings, __VA_ARGS__)
#define LM_SCORE_OPTIONS                                                                           \
    {LM_SCORE_OPTION("metrics", CHOICE, metrics, "all",                                            \
                     "pixels are PSNR and SSIM; all has the object only if one is named"),         \
     .choices = "all|pixels|lights|spheres|object"},                                               \
        {LM_SCORE_OPTION("encoding", CHOICE, encoding, "all", "how radiance is compared"),         \
         .choices = "srgb|log|linear|all"},                                                        \
        {LM_SCORE_OPTION("weighting", CHOICE, weighting, "solid-angle", "of PSNR and SSIM"),       \
         .choices = LM_WEIGHTINGS},                                                                \
        {LM_SCORE_OPTION("window", CHOICE, window, "gaussian", "of SSIM"),                         \
         .choices = LM_SSIM_WINDOWS},                                                              \
        {LM_SCORE_OPTION("peak", REAL, peak, "1", "of the linear encoding"), .min = 1e-12,         \
         .max = 1e12},                                                                             \
        {LM_SCORE_OPTION("exposure", REAL, exposure, "1", "multiplies both maps first"),           \
         .min = 1e-12, .max = 1e12},                                                               \
        {LM_SCORE_OPTION("meter", FLAG, meter, NULL,                                               \
                         "expose each pair so that the truth's 90th percentile is 0.8")},          \
        {LM_SCORE_OPTION("log-mean", REAL, log_mean, "0.2", "log scales the truth to this mean"),  \
         .min = 1e-6, .max = 1e6},                                                                 \
        {LM_SCORE_OPTION("log-decades", REAL, log_decades, "2", "where log is clamped"),           \
         .min = 0.1, .max = 12},                                                                   \
        {LM_SCORE_OPTION("object-samples", INT, object_samples, "512",                             \
                         "paths a pixel of the object"),                                           \
         .min = 1, .max = 65536},                                                                  \
        LM_SHOWCASE_OPTIONS(lm_score_settings)

enum {
    LM_FIGURES =
        LM_SCORE_ENCODINGS * (2 * LM_REGIONS + (LM_SPHERES + LM_OBJECT_PARTS) * LM_SPHERE_ERRORS) +
        1,
    /* So that one perfect sample does not make a mean infinite. */
    LM_HIGHEST_PSNR = 100,
};

/* NaN where a figure was not asked for, or has nothing to measure. */
typedef union {
    struct {
        double psnr[LM_SCORE_ENCODINGS][LM_REGIONS], ssim[LM_SCORE_ENCODINGS][LM_REGIONS];
        double spheres[LM_SCORE_ENCODINGS][LM_SPHERES][LM_SPHERE_ERRORS];
        double object[LM_SCORE_ENCODINGS][LM_OBJECT_PARTS][LM_SPHERE_ERRORS];
        double angular_error;
    };
    double values[LM_FIGURES];
} lm_scores;

/* The texts are constants. `part` is a region, a sphere, "object", "ground" or "lights". */
typedef struct {
    const char *metric, *part, *encoding, *weighting, *unit;
    double peak; /* NaN for the angular error, which no scale changes */
} lm_figure;

/* What values[index] is. */
lm_figure lm_score_figure(const lm_score_settings *settings, int index);
double lm_score_peak(const lm_score_settings *settings, lm_score_encoding encoding);

static inline bool lm_score_wants(const lm_score_settings *settings, lm_score_metrics metrics) {
    if (metrics == LM_OBJECT_METRICS)
        return settings->metrics == metrics || settings->showcase.object;
    return settings->metrics == LM_ALL_METRICS || settings->metrics == metrics;
}
static inline bool lm_score_encodes(const lm_score_settings *settings, lm_score_encoding encoding) {
    return settings->encoding == LM_SCORE_ENCODINGS || settings->encoding == encoding;
}

#endif
