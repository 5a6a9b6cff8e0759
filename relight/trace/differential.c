#include "relight/trace/differential.h"

#include <string.h>

#include "relight/trace/wave.h"

/* One pixel's sums over its rays. */
typedef struct {
    double object[4], with[4], without[4];
} tally;

/* Few enough at a time for single precision. */
static void count_rays(const lm_ray_light *lights, int count, tally *sums) {
    lm_v4 object = {0}, with = {0}, without = {0};
    for (const lm_ray_light *light = lights; light < lights + count; light++) {
        object += light->with * light->with[3];
        with += light->with * (1 - light->with[3]);
        without += light->without;
    }
    for (int c = 0; c < 4; c++)
        sums->object[c] += object[c], sums->with[c] += with[c], sums->without[c] += without[c];
}

static void store(const double *sums, int samples, const lm_image *image, int x, int y) {
    for (int c = 0; c < image->channels; c++)
        lm_image_at(image, x, y)[c] = (float)(sums[c] / samples);
}

static void store_tally(const tally *sums, int samples, const lm_layers *layers, int x, int y) {
    store(sums->object, samples, &layers->object, x, y);
    store(sums->with, samples, &layers->with, x, y);
    store(sums->without, samples, &layers->without, x, y);
    store(sums->without + 3, samples, &layers->cover, x, y);
}

/* A wave takes as many whole pixels as fit, or a part of one. */
static void trace_row(const lm_tracing *tracing, lm_wave *wave, int y, const lm_layers *layers) {
    enum { MOST_PIXELS = 128 };
    int width = layers->object.width, samples = tracing->samples;
    int maps = lm_tracing_maps(tracing), room = LM_CLAMP(LM_WAVE_RAYS / samples, 1, MOST_PIXELS);
    for (int x = 0; x < width;) {
        int columns[MOST_PIXELS], count = 0;
        tally tallies[MOST_PIXELS][2];
        for (; x < width && count < room; x++)
            if (!tracing->wanted || tracing->wanted[(size_t)y * width + x]) {
                memset(tallies[count], 0, maps * sizeof(tally));
                columns[count++] = x;
            }
        for (int first = 0; first < samples; first += LM_WAVE_RAYS) {
            int each = LM_MIN(samples - first, LM_WAVE_RAYS);
            for (int i = 0; i < count; i++)
                lm_wave_add(wave, columns[i], y, first, each);
            const lm_ray_light *lights = lm_wave_run(wave);
            for (int i = 0; i < count; i++)
                for (int map = 0; map < maps; map++)
                    count_rays(lights + map * LM_WAVE_RAYS + i * each, each, &tallies[i][map]);
        }
        for (int i = 0; i < count; i++)
            for (int map = 0; map < maps; map++)
                store_tally(&tallies[i][map], samples, &layers[map], columns[i], y);
    }
}

static lm_status create_layers(const lm_tracing *tracing, lm_layers *layers, lm_error *err) {
    lm_size size = tracing->viewpoint.camera.size;
    lm_image *images[] = {&layers->object, &layers->with, &layers->without, &layers->cover};
    const int channels[] = {4, 3, 3, 1};
    for (int i = 0; i < (tracing->surroundings ? 4 : 1); i++) {
        LM_TRY(lm_image_create(images[i], size.width, size.height, channels[i], err));
        memset(images[i]->pixels, 0, lm_image_values(images[i]) * sizeof(float));
    }
    return LM_OK;
}

lm_status lm_render_layers(const lm_tracing *tracing, lm_layers *layers, lm_error *err) {
    if (tracing->samples < 1)
        return LM_FAIL(err, LM_BAD_USAGE, "a picture needs at least one sample a pixel");
    lm_size size = tracing->viewpoint.camera.size;
    for (int map = 0; map < lm_tracing_maps(tracing); map++)
        LM_TRY(create_layers(tracing, &layers[map], err));
    LM_AUTO(lm_light_pool) pool = {0};
    LM_TRY(lm_light_pool_create(tracing->environment, tracing->samples, tracing->seed, &pool, err));
    _Atomic bool stopped = false, failed = false;
    int done = 0;
#pragma omp parallel num_threads(lm_cpu_threads(tracing->threads))
    {
        lm_wave *wave = lm_wave_create(tracing, &pool);
        if (!wave)
            failed = true;
#pragma omp for schedule(dynamic)
        for (int y = 0; y < size.height; y++) {
            if (stopped || failed)
                continue;
            trace_row(tracing, wave, y, layers);
            if (!tracing->progress)
                continue;
#pragma omp critical(lm_render_progress)
            if (!lm_progress_step(tracing->progress, "rows", ++done, size.height))
                stopped = true;
        }
        free(wave);
    }
    if (failed)
        return LM_FAIL_MEMORY(err);
    return stopped ? LM_FAIL(err, LM_STOPPED, "stopped before the picture was finished") : LM_OK;
}

void lm_layers_free(lm_layers *layers) {
    lm_image_free(&layers->object);
    lm_image_free(&layers->with);
    lm_image_free(&layers->without);
    lm_image_free(&layers->cover);
}
