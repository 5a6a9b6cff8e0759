#include "relight/trace/differential.h"

#include <string.h>

enum { WITH = 1, WITHOUT = 2 };

typedef struct {
    const lm_tracing *tracing;
    lm_random random;
    lm_lattice lattices[2];
    int sample;
    lm_points batch;
    double sums[4][3];
} walk;

static void follow(walk *w, lm_point point, const float carried[3], int worlds, int bounce) {
    const lm_tracing *tracing = w->tracing;
    lm_arrival arrivals[2];
    lm_incident light = {0};
    for (int k = 0; k < 2; k++) {
        double drawn[2] = {lm_random_unit(&w->random), lm_random_unit(&w->random)};
        if (!bounce)
            lm_lattice_point(&w->lattices[k], w->sample, drawn);
        arrivals[k] = k ? lm_environment_at(tracing->environment, lm_point_draw(&point, drawn))
                        : lm_environment_draw(tracing->environment, drawn);
        lm_points_set(&w->batch, k, &point);
        lm_batch3_set(light.direction, k, arrivals[k].direction);
    }
    lm_batch3 shaded;
    lm_points_shade(&w->batch, &light, shaded);
    for (int k = 0; k < 2; k++) {
        lm_vec3 way = arrivals[k].direction;
        if (lm_vec3_dot(way, point.smooth) <= 0)
            continue;
        lm_point next[2];
        lm_scene around = tracing->surroundings ? *tracing->surroundings : *tracing->object;
        around.clearance = tracing->object->clearance;
        bool real = tracing->surroundings && lm_scene_bounce(&around, &point, way, &next[0]);
        bool object =
            worlds & WITH && lm_scene_bounce(tracing->object, &point, way, &next[1]) &&
            (!real || lm_vec3_dot(lm_vec3_sub(next[1].position, next[0].position), way) < 0);
        int rest = object ? worlds & ~WITH : worlds;
        double own = LM_MAX(lm_point_density(&point, way), 1e-9);
        float onward[3], most = 0;
        for (int c = 0; c < 3; c++) {
            if (!real)
                w->sums[rest][c] += carried[c] * shaded[c][k] * arrivals[k].radiance[c] /
                                    (LM_PI * (own + arrivals[k].density));
            onward[c] = (float)(carried[c] * shaded[c][k] / (LM_PI * own));
            most = LM_MAX(most, onward[c]);
        }
        float survival = bounce < 2 ? 1 : LM_MIN(most, 1);
        if (!k || bounce + 1 == (tracing->bounces ? tracing->bounces : 32) ||
            lm_random_unit(&w->random) >= survival)
            continue;
        for (int c = 0; c < 3; c++)
            onward[c] /= survival;
        if (real && rest)
            follow(w, next[0], onward, rest, bounce + 1);
        if (object)
            follow(w, next[1], onward, WITH, bounce + 1);
    }
}

static void render_pixel(const lm_tracing *tracing, int x, int y, lm_layers *layers) {
    walk w = {tracing, lm_random_at(lm_random_at((lm_random){tracing->seed}, y), x)};
    lm_lattice within = lm_lattice_create(tracing->samples, &w.random);
    for (int k = 0; k < 2; k++)
        w.lattices[k] = lm_lattice_create(tracing->samples, &w.random);
    const lm_viewpoint *v = &tracing->viewpoint;
    float *front = lm_image_at(&layers->object, x, y);
    int covered = 0;
    for (; w.sample < tracing->samples; w.sample++) {
        lm_point a, b;
        bool object = lm_viewpoint_hit(v, tracing->object, x, y, &within, w.sample, &a);
        bool real = tracing->surroundings &&
                    lm_viewpoint_hit(v, tracing->surroundings, x, y, &within, w.sample, &b);
        object = object && (!real || lm_vec3_dot(lm_vec3_sub(a.position, b.position), a.view) > 0);
        memset(w.sums, 0, sizeof w.sums);
        if (object || real)
            follow(&w, object ? a : b, (float[]){1, 1, 1}, object ? WITH : WITH | WITHOUT, 0);
        covered += object;
        for (int c = 0; c < 3; c++)
            if (object) {
                front[c] += (float)(w.sums[WITH][c] / tracing->samples);
            } else if (real) {
                lm_image_at(&layers->with, x, y)[c] +=
                    (float)((w.sums[3][c] + w.sums[WITH][c]) / tracing->samples);
                lm_image_at(&layers->without, x, y)[c] +=
                    (float)((w.sums[3][c] + w.sums[WITHOUT][c]) / tracing->samples);
            }
    }
    front[3] = (float)covered / (float)tracing->samples;
}

lm_status lm_render_layers(const lm_tracing *tracing, lm_layers *layers, lm_error *err) {
    lm_size size = tracing->viewpoint.camera.size;
    lm_image *images[] = {&layers->object, &layers->with, &layers->without};
    for (int i = 0; i < (tracing->surroundings ? 3 : 1); i++) {
        LM_TRY(lm_image_create(images[i], size.width, size.height, i ? 3 : 4, err));
        memset(images[i]->pixels, 0, lm_image_values(images[i]) * sizeof(float));
    }
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(tracing->threads))
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            if (!tracing->wanted || tracing->wanted[(size_t)y * size.width + x])
                render_pixel(tracing, x, y, layers);
    return LM_OK;
}

void lm_layers_free(lm_layers *layers) {
    lm_image_free(&layers->object);
    lm_image_free(&layers->with);
    lm_image_free(&layers->without);
}

void lm_layers_composite(const lm_layers *layers, lm_image *picture) {
    static const float NONE[3] = {0};
    for (size_t i = 0; i < lm_image_area(picture); i++) {
        const float *front = layers->object.pixels + 4 * i;
        const float *with = layers->with.pixels ? layers->with.pixels + 3 * i : NONE;
        const float *without = layers->with.pixels ? layers->without.pixels + 3 * i : NONE;
        float *pixel = picture->pixels + picture->channels * i;
        for (int c = 0; c < 3; c++) {
            if (front[3] == 0 && with[c] == without[c])
                continue;
            float behind = (1 - front[3]) * pixel[c];
            pixel[c] = front[c] + (with[c] < without[c] ? behind * with[c] / without[c]
                                                        : behind + (with[c] - without[c]));
        }
    }
}
