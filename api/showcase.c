/* An object path traced under a map in memory. */
#include "relight/scene/showcase.h"
#include "api/images.h"

typedef struct {
    lm_showcase_options showcase;
    lm_size size;
    int samples, bounces, threads;
    bool sharp_caustics;
    int64_t seed;
} settings;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, settings, __VA_ARGS__)
static const lm_option options[] = {
    LM_SHOWCASE_OPTIONS(settings),
    {OPTION("size", SIZE, size, "256x256", "of the pictures"), .min = 1, .max = 16384},
    {OPTION("samples", INT, samples, "64", "paths a pixel"), .min = 1, .max = 65536},
    {OPTION("bounces", INT, bounces, "0", "the most surfaces on a path; 0 for no limit"),
     .max = 128},
    {OPTION("sharp-caustics", FLAG, sharp_caustics, NULL, "blur nothing, at the price of sparks")},
    {OPTION("seed", LONG, seed, "0", "of the noise")},
    {OPTION("threads", INT, threads, "0", "0 for every core"), .max = 4096},
    {0},
};

static lm_status give(lm_layers *layers, lightmill_layers *out, lm_error *err) {
    *out = (lightmill_layers){0};
    LM_TRY(lm_api_give_image(&layers->object, &out->object, err));
    if (!layers->with.pixels)
        return LM_OK;
    LM_TRY(lm_api_give_image(&layers->with, &out->ground, err));
    return lm_api_give_image(&layers->without, &out->bare_ground, err);
}

static lm_status render(const lightmill_image *map, const char *const *set, lightmill_layers *out,
                        lm_error *err) {
    LM_REQUIRE(out, err);
    settings s = {0};
    lm_array array;
    LM_TRY(lm_api_take_settings(options, set, &s, err));
    LM_TRY(lm_api_take_array(map, &array, err));
    LM_AUTO(lm_panorama) panorama = {0};
    LM_TRY(lm_array_panorama(&array, (lm_size){0}, lm_cpu_threads(s.threads), &panorama, err));
    LM_AUTO(lm_environment) light = {0};
    LM_TRY(lm_environment_create(&panorama.radiance, lm_mat3_pose(0, 0, 0), &light, err));
    LM_AUTO(lm_showcase) showcase = {0};
    LM_TRY(lm_showcase_open(&s.showcase, &showcase, err));
    lm_tracing tracing = lm_showcase_tracing(&showcase, s.size);
    tracing.environment = &light;
    tracing.samples = s.samples;
    tracing.threads = s.threads;
    tracing.bounces = s.bounces;
    tracing.sharp_caustics = s.sharp_caustics;
    tracing.seed = s.seed;
    LM_AUTO(lm_layers) layers = {0};
    LM_TRY(lm_render_layers(&tracing, &layers, err));
    return give(&layers, out, err);
}

lightmill_status lightmill_render_object(const lightmill_image *map, const char *const *set,
                                         lightmill_layers *layers) {
    return lm_api_status(render(map, set, layers, lm_api_error()));
}
