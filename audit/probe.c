#include "audit/probe.h"

#include <string.h>

#include "core/colour.h"
#include "core/metrics.h"
#include "relight/trace/ball.h"
#include "relight/trace/render.h"

/* By lm_probe_finish. The matte metal is as rough as the one that the scores use. */
static const lm_material FINISHES[] = {
    [LM_FINISH_MIRROR] = {{1, 1, 1}, .specular = 1},
    [LM_FINISH_MATTE] = {{1, 1, 1}, .specular = 1, .roughness = 0.35f},
    [LM_FINISH_DIFFUSE] = {{1, 1, 1}},
    [LM_FINISH_GLOSSY] = {{1, 1, 1}, .specular = 0.04f, .roughness = 0.3f}};

/* In centimetres: a lens, its rim, half the bridge, a hinge, an arm and its tip. */
static lm_status add_sunglasses(lm_model *model, lm_error *err) {
    static const lm_vec3 PARTS[][2] = {
        {{3.5, 0, 0.05}, {2.7, 2.1, 0.45}},    {{3.5, 0, -0.05}, {3.05, 2.45, 0.3}},
        {{0.2, 0.9, 0}, {1.2, 0.3, 0.25}},     {{6.5, 0.9, -0.2}, {0.6, 0.45, 0.5}},
        {{6.8, 0.9, -5.3}, {0.25, 0.45, 5.8}}, {{6.8, -0.6, -10.6}, {0.25, 1.8, 0.5}}};
    const lm_material lens = {{0.02f, 0.02f, 0.03f}, .specular = 0.35f, .roughness = 0.1f};
    const lm_material frame = {{0.2f, 0.06f, 0.03f}, .specular = 0.05f, .roughness = 0.3f};
    for (int side = -1; side <= 1; side += 2)
        for (size_t k = 0; k < LM_COUNT(PARTS); k++) {
            lm_vec3 centre = {side * PARTS[k][0].x, PARTS[k][0].y, PARTS[k][0].z};
            LM_TRY(lm_model_add_ball(model, centre, PARTS[k][1], 24, k ? frame : lens, err));
        }
    return LM_OK;
}

static lm_status build(const char *name, lm_probe_finish *finish, lm_probe *probe, lm_error *err) {
    static const char *const NAMES[] = {"mirror", "matte", "diffuse"};
    static const lm_score_sphere KINDS[] = {LM_MIRROR, LM_MATTE_SILVER, LM_DIFFUSE};
    lm_model *model = &probe->model;
    lm_probe_spheres *spheres = &probe->spheres;
    bool all = !strcmp(name, "spheres");
    for (int k = 0; k < 3; k++)
        if (all || !strcmp(name, NAMES[k])) {
            lm_vec3 centre = {all ? 2.6 * (k - 1) : 0, 0, 0};
            spheres->kinds[spheres->count] = KINDS[k];
            spheres->centres[spheres->count++] = centre;
            LM_TRY(lm_model_add_ball(model, centre, (lm_vec3){1, 1, 1}, 24, (lm_material){0}, err));
        }
    if (spheres->count && *finish != LM_FINISH_AUTO)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the spheres have their own finishes; choose one with --object");
    if (spheres->count)
        return LM_OK;
    if (!strcmp(name, "sunglasses"))
        return add_sunglasses(model, err);
    if (*finish == LM_FINISH_AUTO)
        *finish = LM_FINISH_GLOSSY;
    return lm_mesh_read(name, &(lm_mesh_options){0}, model->surfaces, LM_MAX_SURFACES,
                        &model->surface_count, err);
}

lm_status lm_probe_load(const char *name, lm_probe_finish finish, lm_probe *probe, lm_error *err) {
    LM_TRY(build(name, &finish, probe, err));
    for (int i = 0; i < probe->model.surface_count && finish != LM_FINISH_AUTO; i++) {
        probe->model.surfaces[i].material.specular = FINISHES[finish].specular;
        probe->model.surfaces[i].material.roughness = FINISHES[finish].roughness;
    }
    lm_status status = lm_scene_create(&probe->model, &probe->scene, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", name);
    return status;
}

void lm_probe_free(lm_probe *probe) {
    lm_scene_free(&probe->scene);
    lm_model_free(&probe->model);
}

lm_viewpoint lm_probe_viewpoint(const lm_probe *probe, const lm_probe_view *view) {
    /* Of the picture, the share that the probe may take; the rest is for its shadow. */
    const double filled = 0.85;
    const float *low = probe->scene.bounds.low, *high = probe->scene.bounds.high;
    lm_camera camera = lm_camera_pinhole(view->size, view->fov, LM_LONG_SIDE);
    lm_mat3 rotation = lm_mat3_pose(0, view->pitch, 0), inverse = lm_mat3_transpose(rotation);
    lm_vec3 half = {(high[0] - low[0]) / 2, (high[1] - low[1]) / 2, (high[2] - low[2]) / 2};
    lm_vec3 aim = lm_vec3_add((lm_vec3){low[0], low[1], low[2]}, half),
            edge = lm_camera_ray(&camera, 0, 0);
    double distance = 0;
    for (int k = 0; k < 4; k++) {
        lm_vec3 corner = lm_mat3_apply(
            &inverse, (lm_vec3){half.x, k & 1 ? half.y : -half.y, k & 2 ? half.z : -half.z});
        double fitting = corner.z + fmax(fabs(corner.x / edge.x), fabs(corner.y / edge.y)) / filled;
        distance = LM_MAX(distance, fitting);
    }
    return (lm_viewpoint){camera, rotation,
                          lm_vec3_add(aim, lm_mat3_apply(&rotation, (lm_vec3){0, 0, distance}))};
}

lm_status lm_probe_render(const lm_probe *probe, const lm_probe_view *view, const lm_image *map,
                          lm_image *object, lm_image *shade, lm_error *err) {
    lm_viewpoint viewpoint = lm_probe_viewpoint(probe, view);
    LM_AUTO(lm_environment) light = {0};
    LM_TRY(lm_environment_create(map, lm_mat3_pose(view->yaw, 0, 0), &light, err));
    if (probe->spheres.count)
        LM_TRY(
            lm_probe_draw_spheres(&probe->spheres, &viewpoint, &light, view->threads, object, err));
    else
        LM_TRY(lm_render(&probe->scene, &viewpoint, &light, view->samples, view->threads,
                         view->progress, object, err));
    lm_ground ground = {{0, probe->scene.bounds.low[1] - probe->scene.clearance, 0}, {0, 1, 0}};
    return shade ? lm_ground_shade(&ground, &probe->scene, &viewpoint, &light, view->samples,
                                   view->threads, shade, err)
                 : LM_OK;
}

lm_status lm_probe_compare(const lm_image *object, const lm_image *reference, double exposure,
                           lm_probe_likeness *likeness, lm_error *err) {
    size_t area = lm_image_area(object);
    LM_AUTO_FREE float *values = lm_alloc(area, sizeof(float[6]));
    LM_AUTO_FREE uint8_t *covered = lm_alloc(area, 1);
    if (!values || !covered)
        return LM_FAIL_MEMORY(err);
    likeness->pixels = 0;
    for (size_t i = 0; i < area; i++) {
        likeness->pixels += covered[i] = reference->pixels[4 * i + 3] == 1;
        for (size_t k = 0; k < 6; k++) {
            double linear = exposure * (k < 3 ? object : reference)->pixels[4 * i + k % 3];
            values[3 * (k / 3 * area + i) + k % 3] =
                (float)lm_colour_encode(fmin(linear, 1), LM_SRGB);
        }
    }
    if (!likeness->pixels)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the object covers no whole pixel; ask for a larger size");
    lm_comparison pair = {values,          values + 3 * area,       LM_OF_FLOATS,
                          object->width,   object->height,          3,
                          .seen = covered, .weighting = LM_BY_TEXEL};
    double mse[LM_REGIONS], ssim[LM_REGIONS];
    LM_TRY(lm_metrics_mse(&pair, mse, err));
    LM_TRY(lm_metrics_ssim(&pair, 1, LM_WINDOW_GAUSSIAN, ssim, err));
    likeness->psnr = lm_metrics_psnr(mse[LM_SEEN], 1), likeness->ssim = ssim[LM_SEEN];
    return LM_OK;
}
