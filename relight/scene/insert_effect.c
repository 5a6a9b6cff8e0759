#include "relight/scene/insert_effect.h"

#include "core/colour.h"
#include "core/resize.h"

enum { SURVEY_SIDE = 64, SURVEY_SAMPLES = 192, BOUNCES = 6, FILTER_PASSES = 4, MOST_BLUR = 30 };
enum { PATH_BUDGET = 4000000, FEWEST_SAMPLES = 32, MOST_SAMPLES = 256 };

/* A change of light by less than this share is under one 8-bit code, even on white. */
static const float UNSEEN = 0.008f;
/* The least reach that is traced, and the most light that a pixel gains over its own. */
static const float FAINT = 0.01f, MOST_GAIN = 8;

lm_window lm_effect_outline(const lm_model *model, const lm_camera *camera) {
    const lm_size size = camera->size;
    double low[2] = {size.width, size.height}, high[2] = {0, 0};
    for (int s = 0; s < model->surface_count; s++)
        for (int i = 0; i < model->surfaces[s].vertex_count; i++) {
            const float *p = model->surfaces[s].positions[i];
            if (p[2] >= 0)
                return (lm_window){0, 0, size.width, size.height};
            double at[2];
            lm_camera_project(camera, (lm_vec3){p[0], p[1], p[2]}, &at[0], &at[1]);
            for (int k = 0; k < 2; k++) {
                low[k] = LM_MIN(low[k], at[k]);
                high[k] = LM_MAX(high[k], at[k]);
            }
        }
    return (lm_window){(int)LM_MAX(low[0], 0), (int)LM_MAX(low[1], 0),
                       (int)LM_MIN(high[0] + 1, size.width), (int)LM_MIN(high[1] + 1, size.height)};
}

static bool is_inside(lm_window w, int x, int y) {
    return x >= w.left && x < w.right && y >= w.top && y < w.bottom;
}

/* Over a pixel and its neighbours, lest one stray path count as an effect. */
static bool is_affected(const lm_layers *coarse, int x, int y) {
    float change[3] = {0}, light = 0;
    for (int v = LM_MAX(y - 1, 0); v <= LM_MIN(y + 1, coarse->with.height - 1); v++)
        for (int u = LM_MAX(x - 1, 0); u <= LM_MIN(x + 1, coarse->with.width - 1); u++) {
            const float *with = lm_image_at(&coarse->with, u, v),
                        *without = lm_image_at(&coarse->without, u, v);
            for (int c = 0; c < 3; c++)
                change[c] += fabsf(with[c] - without[c]) / (lm_luminance(without) + 1e-30f);
            light += lm_luminance(without) > 0;
        }
    return lm_luminance(change) > UNSEEN * light;
}

/* A coarse render finds where the object matters. `reach` is 1 there and falls to 0 around it, so
 * that the effect has no rim; on the object's own pixels it is 1. */
static lm_status survey(lm_tracing tracing, lm_window outline, lm_image *reach, lm_error *err) {
    const lm_size size = tracing.viewpoint.camera.size;
    const lm_size small = lm_size_within(
        size, LM_CLAMP(LM_MAX(size.width, size.height) / 5, SURVEY_SIDE / 2, SURVEY_SIDE));
    tracing.viewpoint.camera = lm_depth_camera_resized(tracing.viewpoint.camera, small);
    tracing.samples = SURVEY_SAMPLES;
    tracing.progress = NULL;
    LM_AUTO(lm_layers) coarse = {0};
    LM_AUTO(lm_image) marks = {0};
    LM_TRY(lm_render_layers(&tracing, &coarse, err));
    LM_TRY(lm_image_create(&marks, small.width, small.height, 1, err));
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++)
            *lm_image_at(&marks, x, y) = is_affected(&coarse, x, y);
    LM_TRY(lm_resize(&marks, size, reach, err));
    for (int y = outline.top; y < outline.bottom; y++)
        for (int x = outline.left; x < outline.right; x++)
            *lm_image_at(reach, x, y) = 1;
    return LM_OK;
}

/* What the filter knows of a pixel. */
typedef struct {
    float ratio[3];
    float light;    /* that the setting sends through it without the object; 0 if it shows none */
    float variance; /* of the ratio's luminance */
    float nearness;
} tap;

static void measure_taps(const lm_setting *setting, const lm_layers *layers, tap *taps) {
    const lm_image *z = &setting->depth.metres, *object = &layers->object;
    for (int y = 0; y < object->height; y++)
        for (int x = 0; x < object->width; x++) {
            const float *with = lm_image_at(&layers->with, x, y),
                        *without = lm_image_at(&layers->without, x, y);
            tap *t = taps + (size_t)y * object->width + x;
            *t = (tap){{1, 1, 1},
                       lm_luminance(without),
                       0,
                       1 / *lm_image_at(z, (int)((x + 0.5) * z->width / object->width),
                                        (int)((y + 0.5) * z->height / object->height))};
            for (int c = 0; c < 3 && t->light > 0; c++)
                t->ratio[c] += LM_MIN((with[c] - without[c]) / LM_MAX(without[c], 1e-3f * t->light),
                                      MOST_GAIN);
        }
}

/* One pass of an a-trous filter over neighbours on the same surface. The first pass measures the
 * noise. The others leave out what differs by more than that, so that shadows keep their edges. */
static tap filter_tap(const tap *taps, lm_size size, int x, int y, int step) {
    const tap *own = taps + (size_t)y * size.width + x;
    float level = lm_luminance(own->ratio), sums[3] = {0}, squares = 0, total = 0;
    for (int v = LM_MAX(y - step, y % step); v <= LM_MIN(y + step, size.height - 1); v += step)
        for (int u = LM_MAX(x - step, x % step); u <= LM_MIN(x + step, size.width - 1); u += step) {
            const tap *t = taps + (size_t)v * size.width + u;
            if (t->light <= 0 || fabsf(t->nearness - own->nearness) > 0.06f * own->nearness)
                continue;
            float apart = lm_luminance(t->ratio) - level;
            float weight = (u == x ? 2.0f : 1) * (v == y ? 2.0f : 1);
            weight *= t->light;
            if (step > 1)
                weight *= expf(-apart * apart * LM_MIN(own->light / t->light, 1) /
                               (own->variance + t->variance + 2e-4f));
            total += weight;
            squares += weight * (step > 1 ? t->variance / 2 : apart * apart);
            for (int c = 0; c < 3; c++)
                sums[c] += weight * t->ratio[c];
        }
    if (!(total > 0))
        return *own;
    tap out = {{sums[0] / total, sums[1] / total, sums[2] / total},
               total / 16,
               squares / total,
               own->nearness};
    float moved = lm_luminance(out.ratio) - level;
    if (step == 1)
        out.variance = LM_MAX(out.variance - moved * moved, 0);
    return out;
}

static lm_status make_shade(const lm_setting *setting, const lm_tracing *tracing,
                            const lm_layers *layers, const lm_image *reach, lm_image *shade,
                            lm_error *err) {
    const lm_size size = tracing->viewpoint.camera.size;
    const size_t area = lm_image_area(reach);
    LM_AUTO_FREE tap *both = lm_alloc(2 * area, sizeof *both);
    if (!both)
        return LM_FAIL_MEMORY(err);
    measure_taps(setting, layers, both);
    for (int pass = 0; pass < FILTER_PASSES; pass++) {
        const tap *from = both + pass % 2 * area;
        tap *to = both + (pass + 1) % 2 * area;
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(tracing->threads))
        for (int y = 0; y < size.height; y++)
            for (int x = 0; x < size.width; x++) {
                size_t i = (size_t)y * size.width + x;
                to[i] =
                    reach->pixels[i] > FAINT ? filter_tap(from, size, x, y, 1 << pass) : from[i];
            }
    }
    LM_TRY(lm_image_create(shade, size.width, size.height, 3, err));
    const tap *taps = both + FILTER_PASSES % 2 * area;
    for (size_t i = 0; i < area; i++) {
        const float *r = taps[i].ratio;
        float most = LM_MAX(fabsf(r[0] - 1), LM_MAX(fabsf(r[1] - 1), fabsf(r[2] - 1)));
        float share = reach->pixels[i] * LM_CLAMP(most / UNSEEN - 0.5f, 0, 1);
        for (int c = 0; c < 3; c++)
            shade->pixels[3 * i + c] = 1 + share * (r[c] - 1);
    }
    return LM_OK;
}

/* The object's own pixels are not filtered, and so get four times the paths of the others. */
static lm_status trace(lm_tracing tracing, const lm_image *reach, lm_window outline,
                       lm_layers *layers, lm_effect *effect, lm_error *err) {
    const size_t area = lm_image_area(reach);
    LM_AUTO_FREE uint8_t *inner = lm_alloc(2, area);
    if (!inner)
        return LM_FAIL_MEMORY(err);
    uint8_t *outer = inner + area;
    double load = 1;
    for (size_t i = 0; i < area; i++) {
        inner[i] = is_inside(outline, (int)(i % reach->width), (int)(i / reach->width));
        outer[i] = !inner[i] && reach->pixels[i] > FAINT;
        effect->traced += inner[i] + outer[i];
        load += inner[i] + outer[i] / 4.0;
    }
    if (!tracing.samples)
        tracing.samples =
            16 * (int)(LM_CLAMP(PATH_BUDGET / load, FEWEST_SAMPLES, MOST_SAMPLES) / 16);
    effect->samples = tracing.samples;
    tracing.wanted = inner;
    LM_TRY(lm_render_layers(&tracing, layers, err));
    tracing.wanted = outer;
    tracing.samples = (tracing.samples + 3) / 4;
    LM_AUTO(lm_layers) around = {0};
    LM_TRY(lm_render_layers(&tracing, &around, err));
    for (size_t i = 0; i < 3 * area; i++) {
        layers->with.pixels[i] += around.with.pixels[i];
        layers->without.pixels[i] += around.without.pixels[i];
    }
    return LM_OK;
}

static lm_status soften(lm_image *image, lm_window window, double blur, lm_error *err) {
    const int reach = LM_MIN((int)ceil(2 * blur), MOST_BLUR);
    float weights[2 * MOST_BLUR + 1];
    for (int k = -reach; k <= reach && reach; k++)
        weights[k + reach] = (float)exp(-k * k / (2 * blur * blur));
    for (int down = 0; down < 2 && reach; down++) {
        LM_AUTO(lm_image) from = {0};
        LM_TRY(lm_image_copy(image, &from, err));
        const lm_window whole = {0, 0, image->width, image->height};
        for (int y = window.top; y < window.bottom; y++)
            for (int x = window.left; x < window.right; x++) {
                float sums[4] = {0}, total = 0;
                for (int k = -reach; k <= reach; k++) {
                    int u = down ? x : x + k, v = down ? y + k : y;
                    if (!is_inside(whole, u, v))
                        continue;
                    total += weights[k + reach];
                    for (int c = 0; c < 4; c++)
                        sums[c] += weights[k + reach] * lm_image_at(&from, u, v)[c];
                }
                for (int c = 0; c < 4; c++)
                    lm_image_at(image, x, y)[c] = sums[c] / total;
            }
    }
    return LM_OK;
}

lm_status lm_effect_render(const lm_setting *setting, lm_tracing tracing, double blur,
                           lm_effect *effect, lm_error *err) {
    const lm_size size = tracing.viewpoint.camera.size;
    lm_window w = lm_effect_outline(tracing.object->model, &tracing.viewpoint.camera);
    int margin = (int)ceil(2 * blur);
    w = (lm_window){LM_MAX(w.left - margin, 0), LM_MAX(w.top - margin, 0),
                    LM_MIN(w.right + margin, size.width), LM_MIN(w.bottom + margin, size.height)};
    tracing.bounces = BOUNCES;
    LM_AUTO(lm_image) reach = {0};
    LM_TRY(survey(tracing, w, &reach, err));
    LM_AUTO(lm_layers) layers = {0};
    LM_TRY(trace(tracing, &reach, w, &layers, effect, err));
    LM_TRY(make_shade(setting, &tracing, &layers, &reach, &effect->shade, err));
    effect->object = lm_image_take(&layers.object);
    return soften(&effect->object, w, blur, err);
}

void lm_effect_free(lm_effect *effect) {
    lm_image_free(&effect->object);
    lm_image_free(&effect->shade);
}

void lm_effect_apply(const lm_effect *effect, lm_image *picture) {
    for (size_t i = 0; i < lm_image_area(picture); i++) {
        const float *front = effect->object.pixels + 4 * i, *shade = effect->shade.pixels + 3 * i;
        float *pixel = picture->pixels + 3 * i;
        for (int c = 0; c < 3; c++)
            if (front[3] > 0 || shade[c] != 1)
                pixel[c] = front[c] + (1 - front[3]) * shade[c] * pixel[c];
    }
}
