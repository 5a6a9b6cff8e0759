#include "relight/scene/inverse_lighting.h"

#include "core/lights.h"
#include "core/metrics.h"
#include "relight/scene/cells_fit.h"
#include "relight/trace/differential.h"

enum { RENDER_SAMPLES = 64 };

/* In real panoramas, the brightest sixteenth of the sphere typically gives the ground this share
 * of its light. */
static const double TYPICAL_SHARE = 0.6, MOST_POWER = 3;

static double brightest_share(const lm_light_cells *cells, const double *levels, lm_vec3 up) {
    double bright = 0, all = 1e-300;
    for (int k = 0; k < cells->count; k++) {
        int brighter = 0;
        for (int j = 0; j < cells->count; j++)
            brighter += levels[j] > levels[k];
        double light = levels[k] * cells->areas[k] * LM_MAX(lm_vec3_dot(cells->centres[k], up), 0);
        all += light;
        bright += brighter < cells->count / 16 ? light : 0;
    }
    return bright / all;
}

/* The factor that lights pale things as the photograph shows them, their albedo being the surest.
 * Lamps and highlights are no part of that. */
static double match_pale_things(const lm_transport *t, const double *levels) {
    const int n = t->cells->count;
    double wanted = 0, got = 1e-300;
    for (int i = 0; i < t->count; i++) {
        const lm_site *at = &t->sites[i];
        const double albedo = lm_luminance(at->albedo), weight = pow(albedo, 3);
        const double seen = LM_MIN(lm_luminance(at->seen), 2 * t->setting->pale);
        wanted += weight * LM_MAX(seen - albedo * lm_luminance(at->bounced), 0.1 * seen);
        for (int k = 0; k < n; k++)
            got += weight * albedo * t->direct[(size_t)i * n + k] * levels[k];
    }
    return wanted / got;
}

/* Errors in the albedo and the depth flatten a fit, and shadows cast by it are too faint. So one
 * that is flatter than real light is raised to a power. */
static void restore_contrast(const lm_transport *t, double (*radiance)[3]) {
    const int n = t->cells->count;
    double fitted[LM_MOST_CELLS], levels[LM_MOST_CELLS];
    for (int k = 0; k < n; k++)
        levels[k] = fitted[k] = lm_lights_luminance(radiance[k]);
    for (int tenths = 11; tenths <= 10 * MOST_POWER &&
                          brightest_share(t->cells, levels, t->setting->up) < TYPICAL_SHARE;
         tenths++)
        for (int k = 0; k < n; k++)
            levels[k] = pow(fitted[k], tenths / 10.0);
    const double scale = match_pale_things(t, levels);
    for (int k = 0; k < n; k++)
        for (int c = 0; c < 3; c++)
            radiance[k][c] = scale * levels[k] * t->setting->tint[c];
}

static double measure_fit(const lm_transport *t, const double (*radiance)[3]) {
    const int n = t->cells->count;
    double squares = 0, peak = 1e-30;
    for (int i = 0; i < t->count; i++)
        for (int c = 0; c < 3; c++) {
            const lm_site *at = &t->sites[i];
            double light = at->bounced[c];
            for (int k = 0; k < n; k++)
                light += t->direct[(size_t)i * n + k] * radiance[k][c];
            squares += pow(at->albedo[c] * light - at->seen[c], 2);
            peak = LM_MAX(peak, at->seen[c]);
        }
    return fmin(lm_metrics_psnr(squares / (3 * t->count), peak), 200);
}

lm_status lm_photo_lighting_estimate(const lm_setting *setting, const lm_scene *scene,
                                     const lm_setting_options *options, lm_photo_lighting *lighting,
                                     lm_error *err) {
    LM_TRY(lm_light_cells_create(options->cells, &lighting->cells, err));
    LM_AUTO(lm_transport)
    transport = {setting, scene, &lighting->cells, lm_cpu_threads(options->threads)};
    LM_TRY(lm_transport_trace(&transport, err));
    LM_TRY(lm_cells_fit(&transport, options->smoothness, lighting->radiance, err));
    if (!setting->true_albedo)
        restore_contrast(&transport, lighting->radiance);
    lighting->psnr = measure_fit(&transport, lighting->radiance);
    lighting->pixels = transport.count;
    lighting->up = setting->up;
    for (int k = 0; k < options->cells; k++)
        if (lm_lights_luminance(lighting->radiance[k]) >
            lm_lights_luminance(lighting->radiance[lighting->main_cell]))
            lighting->main_cell = k;
    return lm_light_cells_paint(&lighting->cells, lighting->radiance, &lighting->map, err);
}

/* Paths that slip through a gap at a depth edge do not count. */
static lm_status render_again(const lm_setting *setting, const lm_scene *scene, const lm_image *map,
                              int threads, lm_image *render, lm_error *err) {
    LM_AUTO(lm_environment) environment = {0};
    LM_AUTO(lm_layers) layers = {0};
    LM_TRY(lm_environment_create(map, lm_mat3_diagonal(1, 1, 1), &environment, err));
    lm_tracing tracing = {scene,          NULL,
                          &environment,   lm_setting_viewpoint(setting, setting->depth.camera.size),
                          RENDER_SAMPLES, threads};
    LM_TRY(lm_render_layers(&tracing, &layers, err));
    LM_TRY(lm_image_copy(&setting->photo, render, err));
    for (size_t i = 0; i < lm_image_values(render); i++) {
        const float *rgba = layers.object.pixels + i / 3 * 4;
        render->pixels[i] = rgba[3] > 0 ? rgba[i % 3] / rgba[3] : 0;
    }
    return LM_OK;
}

lm_status lm_photo_lighting_find(const lm_image *photo, const lm_depth *depth,
                                 const lm_image *albedo, const lm_setting_options *options,
                                 lm_photo_lighting *lighting, lm_image *render, lm_error *err) {
    LM_AUTO(lm_setting) setting = {0};
    LM_AUTO(lm_model) model = {0};
    LM_AUTO(lm_scene) scene = {0};
    LM_TRY(lm_setting_create(photo, depth, albedo, options, &setting, err));
    LM_TRY(lm_setting_mesh(&setting, &model, err));
    LM_TRY(lm_scene_create(&model, &scene, err));
    LM_TRY(lm_photo_lighting_estimate(&setting, &scene, options, lighting, err));
    return render ? render_again(&setting, &scene, &lighting->map, options->threads, render, err)
                  : LM_OK;
}

void lm_photo_lighting_free(lm_photo_lighting *lighting) {
    lm_light_cells_free(&lighting->cells);
    lm_image_free(&lighting->map);
}
