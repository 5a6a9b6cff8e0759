/* At each node of a coarse grid over the image, a tiny camera on the ground pictures the object. */
#include <string.h>

#include "core/resize.h"
#include "gen/insertion/shade.h"
#include "relight/trace/wave.h"

/* A node's camera has between these many pixels a side, by how large the object looks. */
enum { LEAST_SIDE = 4, MOST_SIDE = 14 };
/* Nodes across the object's width. */
#define NODES_ACROSS 20
/* Nearer than this many radii, the object is too wide for a pinhole. */
#define CLOSE 1.2
/* A share of the ground's sky that is too small to show in eight bits. */
#define UNSEEN 5e-4
#define BLURRED 0.6f

/* False if the object is too small from there to matter. */
static bool set_camera(const lm_prop *prop, lm_vec3 at, lm_viewpoint *view) {
    lm_vec3 way = lm_vec3_sub(prop->centre, at);
    double distance = lm_vec3_length(way), sine = prop->radius / distance;
    *view = (lm_viewpoint){lm_camera_latlong((lm_size){MOST_SIDE, MOST_SIDE}, 0),
                           lm_mat3_diagonal(1, 1, 1), at};
    if (distance < CLOSE * prop->radius)
        return true;
    int side = (int)LM_CLAMP(sine * MOST_SIDE, LEAST_SIDE, MOST_SIDE);
    view->camera = lm_camera_pinhole((lm_size){side, side}, 2 * asin(sine), LM_LONG_SIDE);
    view->rotation = lm_mat3_pose(atan2(way.x, -way.z), asin(way.y / distance), 0);
    return sine * sine * sine > UNSEEN;
}

static void gather(lm_wave *wave, const lm_viewpoint *view, float irradiance[3]) {
    int side = view->camera.size.width, count = 0;
    float weights[MOST_SIDE * MOST_SIDE];
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            lm_vec3 ray =
                lm_mat3_apply(&view->rotation, lm_camera_ray(&view->camera, x + 0.5, y + 0.5));
            if (ray.y <= 0)
                continue;
            weights[count++] =
                (float)(lm_vec3_unit(ray).y * lm_camera_footprint(&view->camera, x + 0.5, y + 0.5));
            lm_wave_add(wave, x, y, 0, 1);
        }
    const lm_ray_light *lights = lm_wave_run(wave);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3 && lights[i].with[3] > 0; c++)
            irradiance[c] += weights[i] * lights[i].with[c];
}

lm_status lm_ground_bounce(const lm_tableau *tableau, lm_tracing tracing, lm_image *gained,
                           lm_error *err) {
    lm_prop *prop = tableau->prop;
    const lm_camera *camera = &tableau->viewpoint.camera;
    double width = 2 * prop->radius * camera->fx /
                   lm_vec3_length(lm_vec3_sub(prop->centre, tableau->viewpoint.position));
    double step = fmax(width / NODES_ACROSS, 2);
    LM_AUTO(lm_image) nodes = {0};
    LM_TRY(lm_image_create(&nodes, (int)ceil(camera->size.width / step),
                           (int)ceil(camera->size.height / step), 3, err));
    memset(nodes.pixels, 0, lm_image_values(&nodes) * sizeof(float));
    lm_random seeds = {tracing.seed};
    LM_AUTO(lm_light_pool) pool = {0};
    LM_TRY(lm_light_pool_create(tracing.environment, 1, tracing.seed, &pool, err));
    LM_AUTO_FREE lm_wave *wave = lm_wave_create(&tracing, &pool);
    if (!wave)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < prop->model.surface_count; i++)
        prop->model.surfaces[i].material.roughness = BLURRED;
    for (int y = 0; y < nodes.height; y++)
        for (int x = 0; x < nodes.width; x++) {
            lm_vec3 at;
            if (!lm_tableau_ground(tableau, (x + 0.5) * camera->size.width / nodes.width,
                                   (y + 0.5) * camera->size.height / nodes.height, &at))
                continue;
            at.y = prop->scene.clearance;
            tracing.seed = lm_random_bits(&seeds);
            if (set_camera(prop, at, &tracing.viewpoint))
                gather(wave, &tracing.viewpoint, lm_image_at(&nodes, x, y));
        }
    lm_model_coat(&prop->model, tableau->coating);
    return lm_resize(&nodes, camera->size, gained, err);
}
