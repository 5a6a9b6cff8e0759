#include "audit/score_figures.h"

double lm_score_peak(const lm_score_settings *settings, lm_score_encoding encoding) {
    return encoding == LM_AS_SRGB  ? 1
           : encoding == LM_AS_LOG ? settings->log_decades
                                   : settings->peak;
}

lm_figure lm_score_figure(const lm_score_settings *settings, int index) {
    static const char *const encodings[] = {"srgb", "log", "linear"};
    static const char *const regions[] = {"whole", "seen", "unseen"};
    static const char *const spheres[] = {"diffuse", "matte-silver", "mirror"};
    static const char *const parts[] = {"object", "ground"};
    static const char *const errors[] = {"rmse", "si-rmse", "rgb-angle"};
    enum {
        PIXELS = LM_SCORE_ENCODINGS * LM_REGIONS,
        ON_SPHERES = LM_SCORE_ENCODINGS * LM_SPHERES * LM_SPHERE_ERRORS
    };
    if (index == LM_FIGURES - 1)
        return (lm_figure){"angular-error", "lights", "linear", "solid-angle", "degrees", NAN};
    if (index < 2 * PIXELS) {
        int encoding = index % PIXELS / LM_REGIONS;
        return (lm_figure){index < PIXELS ? "psnr" : "ssim",
                           regions[index % LM_REGIONS],
                           encodings[encoding],
                           settings->weighting == LM_BY_TEXEL ? "texel" : "solid-angle",
                           index < PIXELS ? "dB" : "none",
                           lm_score_peak(settings, encoding)};
    }
    index -= 2 * PIXELS;
    bool on_sphere = index < ON_SPHERES;
    int count = on_sphere ? (int)LM_SPHERES : LM_OBJECT_PARTS;
    index -= on_sphere ? 0 : ON_SPHERES;
    int error = index % LM_SPHERE_ERRORS, encoding = index / LM_SPHERE_ERRORS / count;
    return (lm_figure){errors[error],
                       (on_sphere ? spheres : parts)[index / LM_SPHERE_ERRORS % count],
                       encodings[encoding],
                       on_sphere ? "sphere-pixel" : "pixel",
                       error == LM_RGB_ANGLE ? "degrees" : "none",
                       lm_score_peak(settings, encoding)};
}
