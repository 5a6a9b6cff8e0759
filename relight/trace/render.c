#include "relight/trace/render.h"

#include <string.h>

enum { MAX_BOUNCES = 32, SURE_BOUNCES = 2 };

/* A batch of one pixel's paths, which advance together so that they are shaded together. */
typedef struct {
    const lm_scene *scene;
    const lm_environment *environment;
    lm_random random;
    lm_lattice lattices[2]; /* for the first choices of a light and of a bounce */
    int first;              /* the sample in lane 0 */
    bool alive[LM_BATCH];
    lm_point points[LM_BATCH];
    lm_points batch;
    float throughput[LM_BATCH][3];
    double sum[4];
} paths;

static void draw(paths *p, int bounce, int lattice, int lane, double drawn[2]) {
    if (bounce == 0) {
        lm_lattice_point(&p->lattices[lattice], p->first + lane, drawn);
        return;
    }
    for (int k = 0; k < 2; k++)
        drawn[k] = lm_random_unit(&p->random);
}

/* Adds the panorama's light from one direction a path. Each point takes one direction drawn by the
 * light and one by its own scattering, and the balance heuristic weighs them. */
static void gather(paths *p, const lm_arrival arrivals[LM_BATCH]) {
    lm_incident light = {0};
    memcpy(light.extinction, p->scene->veil.extinction, sizeof light.extinction);
    unsigned lit = 0;
    for (int i = 0; i < LM_BATCH; i++) {
        lm_batch3_set(light.direction, i, arrivals[i].direction);
        lit |= (unsigned)p->alive[i] << i;
    }
    lit = lm_scene_see(p->scene, p->batch.position, p->batch.smooth, light.direction,
                       lit & lm_points_facing(&p->batch, light.direction));
    for (int i = 0; i < LM_BATCH; i++)
        if (lit >> i & 1)
            light.depth[i] =
                lm_veil_depth(&p->scene->veil, p->points[i].position, arrivals[i].direction);
    lm_batch3 shaded;
    lm_points_shade(&p->batch, &light, shaded);
    for (int i = 0; i < LM_BATCH; i++) {
        if (!(lit >> i & 1))
            continue;
        double density =
            arrivals[i].density + lm_point_density(&p->points[i], arrivals[i].direction);
        for (int c = 0; c < 3; c++)
            p->sum[c] +=
                p->throughput[i][c] * shaded[c][i] * arrivals[i].radiance[c] / (LM_PI * density);
    }
}

/* Moves each path on to what lies in its direction. Paths end at strands, whose model includes what
 * happens further inside the hair. */
static void advance(paths *p, int bounce, const lm_arrival arrivals[LM_BATCH]) {
    lm_incident light = {0};
    for (int i = 0; i < LM_BATCH; i++)
        lm_batch3_set(light.direction, i, arrivals[i].direction);
    lm_batch3 shaded;
    lm_points_shade(&p->batch, &light, shaded);
    for (int i = 0; i < LM_BATCH; i++) {
        if (!p->alive[i])
            continue;
        lm_point from = p->points[i];
        float *throughput = p->throughput[i], most = 0;
        double density = LM_MAX(lm_point_density(&from, arrivals[i].direction), 1e-9);
        for (int c = 0; c < 3; c++) {
            throughput[c] *= (float)(shaded[c][i] / (LM_PI * density));
            most = LM_MAX(most, throughput[c]);
        }
        float survival = bounce < SURE_BOUNCES ? 1 : LM_MIN(most, 1);
        p->alive[i] = lm_random_unit(&p->random) < survival &&
                      lm_scene_bounce(p->scene, &from, arrivals[i].direction, &p->points[i]);
        for (int c = 0; c < 3 && p->alive[i]; c++)
            throughput[c] /= survival;
    }
}

static void follow(paths *p) {
    for (int bounce = 0; bounce < MAX_BOUNCES && memchr(p->alive, true, sizeof p->alive);
         bounce++) {
        lm_arrival by_light[LM_BATCH] = {0}, by_point[LM_BATCH] = {0};
        for (int i = 0; i < LM_BATCH; i++) {
            if (!p->alive[i])
                continue;
            lm_points_set(&p->batch, i, &p->points[i]);
            double drawn[2];
            draw(p, bounce, 0, i, drawn);
            by_light[i] = lm_environment_draw(p->environment, drawn);
            draw(p, bounce, 1, i, drawn);
            by_point[i] = lm_environment_at(p->environment, lm_point_draw(&p->points[i], drawn));
        }
        gather(p, by_light);
        gather(p, by_point);
        advance(p, bounce, by_point);
    }
}

static void render_pixel(paths *p, const lm_viewpoint *viewpoint, int x, int y, int samples,
                         float *rgba) {
    p->random = lm_random_at(lm_random_at((lm_random){0}, y), x);
    lm_lattice within = lm_lattice_create(samples, &p->random);
    for (int k = 0; k < 2; k++)
        p->lattices[k] = lm_lattice_create(samples, &p->random);
    memset(p->sum, 0, sizeof p->sum);
    for (p->first = 0; p->first < samples; p->first += LM_BATCH) {
        for (int i = 0; i < LM_BATCH; i++) {
            p->alive[i] =
                p->first + i < samples &&
                lm_viewpoint_hit(viewpoint, p->scene, x, y, &within, p->first + i, &p->points[i]);
            p->sum[3] += p->alive[i];
            p->throughput[i][0] = p->throughput[i][1] = p->throughput[i][2] = 1;
        }
        follow(p);
    }
    for (int c = 0; c < 4; c++)
        rgba[c] = (float)(p->sum[c] / samples);
}

lm_status lm_render(const lm_scene *scene, const lm_viewpoint *viewpoint,
                    const lm_environment *environment, int samples, int threads,
                    const lm_progress *progress, lm_image *image, lm_error *err) {
    lm_size size = viewpoint->camera.size;
    LM_TRY(lm_image_create(image, size.width, size.height, 4, err));
    _Atomic bool stopped = false;
    int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(threads))
    for (int y = 0; y < size.height; y++) {
        if (stopped)
            continue;
        paths p = {scene, environment};
        for (int x = 0; x < size.width; x++)
            render_pixel(&p, viewpoint, x, y, samples, lm_image_at(image, x, y));
#pragma omp critical(lm_render_progress)
        if (!lm_progress_step(progress, "rows", ++done, size.height))
            stopped = true;
    }
    return stopped ? LM_FAIL(err, LM_STOPPED, "stopped before the picture was finished") : LM_OK;
}
