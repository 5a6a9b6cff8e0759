#include "relight/scene/inverse_lighting.h"

#include <string.h>

#include "core/colour.h"
#include "core/lights.h"
#include "core/linear.h"
#include "core/metrics.h"
#include "core/percentile.h"
#include "relight/trace/differential.h"

enum { SITES = 6000, FEWEST_SITES = 32, SHADOW_RAYS = 4, BOUNCE_RAYS = 48, ROUNDS = 4 };

/* One equation a channel: seen = albedo (bounced + the sum over cells of transport x radiance). */
typedef struct {
    int x, y;
    float seen[3], albedo[3], bounced[3];
    float weight;
} site;

typedef struct {
    const lm_setting *setting;
    const lm_scene *scene;
    const lm_light_cells *cells;
    int count, threads;
    site *sites;
    float *transport; /* sites x cells: what a white surface shows under that cell at 1 */
} problem;

static void problem_free(problem *p) {
    free(p->sites);
    free(p->transport);
}

/* A clipped pixel says only that the light is strong. Clipping shows as values at exactly 1. */
static void choose_sites(problem *p) {
    const lm_setting *s = p->setting;
    size_t area = lm_image_area(&s->photo), usable = 0;
    for (int pass = 0; pass < 2; pass++) {
        lm_random random = {0};
        size_t seen = 0, next = 0, stride = usable / SITES + 1;
        for (size_t i = 0; i < area; i++) {
            const float *rgb = s->photo.pixels + 3 * i, *albedo = s->albedo.pixels + 3 * i;
            bool clipped = s->true_albedo && (rgb[0] == 1 || rgb[1] == 1 || rgb[2] == 1);
            if (!s->trusted[i] || clipped || lm_luminance(albedo) < 0.01f)
                continue;
            if (seen % stride == 0)
                next = seen + lm_random_below(&random, (int)stride);
            if (seen++ != next || !pass)
                continue;
            site *at = &p->sites[p->count++];
            *at = (site){(int)(i % s->photo.width), (int)(i / s->photo.width)};
            memcpy(at->seen, rgb, sizeof at->seen);
            memcpy(at->albedo, albedo, sizeof at->albedo);
            /* Retinex keeps the shading that changes at an edge, as between two faces of a box, so
             * some of its contrast is handed back to the light. */
            for (int c = 0; c < 3 && !s->true_albedo; c++)
                at->albedo[c] *= powf(LM_PAPER / lm_luminance(albedo), 0.3f);
        }
        usable = seen;
    }
}

/* Shadow rays of several cells, which go out together. */
typedef struct {
    lm_batch3 positions, smooth, directions;
    int cells[LM_BATCH], count;
    float shares[LM_BATCH];
} volley;

static void fire(const lm_scene *scene, volley *v, float *transport) {
    unsigned clear =
        lm_scene_see(scene, v->positions, v->smooth, v->directions, (1u << v->count) - 1);
    for (int i = 0; i < v->count; i++)
        if (clear >> i & 1)
            transport[v->cells[i]] += v->shares[i];
    v->count = 0;
}

/* A cell's cosine is summed over all its directions, and a few of those, drawn by their cosine,
 * test for shadow. So there is noise only where a shadow's edge crosses the cell. */
static void light_directly(const problem *p, const lm_point *point, lm_random *random,
                           float *transport) {
    const lm_light_cells *cells = p->cells;
    int rays = LM_MAX(SHADOW_RAYS, SHADOW_RAYS * 128 / cells->count);
    volley v = {0};
    for (int i = 0; i < LM_BATCH; i++) {
        lm_batch3_set(v.positions, i, point->position);
        lm_batch3_set(v.smooth, i, point->smooth);
    }
    for (int k = 0; k < cells->count; k++) {
        const lm_vec3 *directions = cells->directions + cells->starts[k];
        int count = cells->starts[k + 1] - cells->starts[k];
        double total = 0;
        for (int i = 0; i < count; i++)
            total += LM_MAX(lm_vec3_dot(directions[i], point->normal), 0);
        double step = total / rays, owed = step * lm_random_unit(random);
        for (int i = 0; i < count && total > 0; i++)
            for (owed -= LM_MAX(lm_vec3_dot(directions[i], point->normal), 0); owed < 0;
                 owed += step) {
                lm_batch3_set(v.directions, v.count, directions[i]);
                v.cells[v.count] = k;
                v.shares[v.count] = (float)(step * cells->areas[k] / (count * LM_PI));
                if (++v.count == LM_BATCH)
                    fire(p->scene, &v, transport);
            }
    }
    fire(p->scene, &v, transport);
}

/* What other surfaces send is in the photograph, with all its bounces, so no path need go on. A
 * side that the camera does not see is taken to be half as bright as the one that it does. */
static void light_by_bounces(const problem *p, const lm_point *point, lm_random *random,
                             float bounced[3]) {
    const lm_image *photo = &p->setting->photo;
    lm_lattice lattice = lm_lattice_create(BOUNCE_RAYS, random);
    for (int i = 0; i < BOUNCE_RAYS; i++) {
        double drawn[2], x, y;
        lm_point met;
        lm_lattice_point(&lattice, i, drawn);
        if (!lm_scene_bounce(p->scene, point, lm_draw_cosine(point->normal, drawn), &met) ||
            !lm_camera_project(&p->setting->depth.camera, met.position, &x, &y))
            continue;
        const float *rgb =
            lm_image_at(photo, LM_MIN((int)x, photo->width - 1), LM_MIN((int)y, photo->height - 1));
        float share = lm_vec3_dot(met.smooth, met.position) < 0 ? 1 : 0.5f;
        for (int c = 0; c < 3; c++)
            bounced[c] += share * rgb[c] / BOUNCE_RAYS;
    }
}

static void trace_sites(problem *p) {
#pragma omp parallel for schedule(dynamic, 32) num_threads(p->threads)
    for (int i = 0; i < p->count; i++) {
        site *at = &p->sites[i];
        lm_random random = lm_random_at((lm_random){0}, i);
        lm_vec3 normal = lm_setting_normal(p->setting, at->x, at->y, 1);
        lm_point point = {lm_depth_point(&p->setting->depth, at->x, at->y), .normal = normal,
                          .smooth = normal};
        light_directly(p, &point, &random, p->transport + (size_t)i * p->cells->count);
        light_by_bounces(p, &point, &random, at->bounced);
        at->weight = 1;
    }
}

/* The light that is expected before the photograph is looked at. Retinex leaves much of the shading
 * in its albedo, so without a true one the fit alone could as well light a room from its floor. */
static double expected(const problem *p, int cell) {
    if (p->setting->true_albedo)
        return 1;
    double height = LM_MAX(lm_vec3_dot(p->cells->centres[cell], p->setting->up), 0);
    return 1 + 20 * pow(height, 6);
}

/* `channel` -1 is luminance. */
static float pick(const float rgb[3], int channel) {
    return channel < 0 ? lm_luminance(rgb) : rgb[channel];
}

/* Adds the penalty, which is on radiance over what is expected, to the normal equations. */
static void add_penalty(const problem *p, double strength, double *matrix) {
    const int n = p->cells->count;
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
            if (p->cells->adjacent[j * n + k]) {
                matrix[j * n + j] += strength / (expected(p, j) * expected(p, j));
                matrix[j * n + k] -= strength / (expected(p, j) * expected(p, k));
            }
}

static lm_status solve(const problem *p, int channel, double penalty, double *radiance,
                       lm_error *err) {
    const int n = p->cells->count;
    LM_AUTO_FREE double *matrix = lm_alloc_zeroed((size_t)n * n, sizeof *matrix);
    if (!matrix)
        return LM_FAIL_MEMORY(err);
    double right[LM_MOST_CELLS] = {0}, energy = 0;
    for (int i = 0; i < p->count; i++) {
        const site *at = &p->sites[i];
        const float *row = p->transport + (size_t)i * n;
        double albedo = pick(at->albedo, channel), weight = at->weight * albedo;
        double wanted = pick(at->seen, channel) - albedo * pick(at->bounced, channel);
        energy += weight * albedo;
        for (int j = 0; j < n; j++) {
            if (row[j] == 0)
                continue;
            right[j] += weight * row[j] * wanted;
            double factor = weight * albedo * row[j], *sums = matrix + (size_t)j * n;
#pragma omp simd
            for (int k = 0; k <= j; k++)
                sums[k] += factor * row[k];
        }
    }
    for (int j = 0; j < n; j++)
        for (int k = 0; k < j; k++)
            matrix[k * n + j] = matrix[j * n + k];
    add_penalty(p, penalty * energy, matrix);
    return lm_solve_non_negative(n, matrix, right, radiance, err);
}

/* Weighs down the sites that fit worst: highlights, and shadows of things out of view. Gives the
 * typical error as a share of the typical value. */
static double reweigh(problem *p, lm_photo_lighting *lighting, float *errors) {
    const int n = p->cells->count;
    double squares = 0, energy = 0, peak = 0;
    for (int i = 0; i < p->count; i++) {
        site *at = &p->sites[i];
        double own = 0;
        for (int c = 0; c < 3; c++) {
            double light = at->bounced[c];
            for (int k = 0; k < n; k++)
                light += p->transport[(size_t)i * n + k] * lighting->radiance[k][c];
            own += pow(at->albedo[c] * light - at->seen[c], 2);
            energy += (double)at->seen[c] * at->seen[c];
            peak = LM_MAX(peak, at->seen[c]);
        }
        squares += own;
        at->weight = errors[i] = (float)sqrt(own);
    }
    float typical = lm_percentile(errors, p->count, 75);
    for (int i = 0; i < p->count; i++)
        p->sites[i].weight =
            p->sites[i].weight > 3 * typical ? 3 * typical / p->sites[i].weight : 1;
    lighting->psnr = squares > 0 ? lm_metrics_psnr(squares / (3 * p->count), peak) : 200;
    return energy > 0 ? typical / sqrt(energy / p->count) : 0;
}

/* The worse the scene explains the photograph, the less a difference between cells is believed. */
static lm_status fit(problem *p, double smoothness, lm_photo_lighting *lighting, lm_error *err) {
    const lm_setting *s = p->setting;
    LM_AUTO_FREE float *errors = lm_alloc(p->count, sizeof *errors);
    if (!errors)
        return LM_FAIL_MEMORY(err);
    double misfit = 0.05, radiance[LM_MOST_CELLS];
    for (int round = 0; round < ROUNDS; round++) {
        double doubt = s->true_albedo ? 2e-5 * (misfit * misfit + 1e-5) : 1e-2;
        for (int c = 0; c < 3; c++) {
            /* An estimated albedo has the photograph's colours, and says nothing of a cell's. */
            if (s->true_albedo || c == 0)
                LM_TRY(solve(p, s->true_albedo ? c : -1, smoothness * doubt, radiance, err));
            for (int k = 0; k < p->cells->count; k++)
                lighting->radiance[k][c] = radiance[k] * (s->true_albedo ? 1 : s->tint[c]);
        }
        misfit = reweigh(p, lighting, errors);
    }
    return LM_OK;
}

lm_status lm_photo_lighting_estimate(const lm_setting *setting, const lm_scene *scene,
                                     const lm_setting_options *options, lm_photo_lighting *lighting,
                                     lm_error *err) {
    LM_TRY(lm_light_cells_create(options->cells, &lighting->cells, err));
    LM_AUTO(problem)
    p = {setting,
         scene,
         &lighting->cells,
         .threads = lm_cpu_threads(options->threads),
         .sites = lm_alloc(SITES, sizeof(site)),
         .transport = lm_alloc_zeroed((size_t)SITES * options->cells, sizeof(float))};
    if (!p.sites || !p.transport)
        return LM_FAIL_MEMORY(err);
    choose_sites(&p);
    if (p.count < FEWEST_SITES)
        return LM_FAIL(err, LM_BAD_DATA,
                       "only %d pixels have depth and are neither clipped nor of black albedo, "
                       "which is too few to show the light; check the depth and the albedo",
                       p.count);
    trace_sites(&p);
    LM_TRY(fit(&p, options->smoothness, lighting, err));
    lighting->pixels = p.count;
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
    lm_tracing tracing = {scene,        NULL,
                          &environment, lm_setting_viewpoint(setting, setting->depth.camera.size),
                          128,          threads};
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
