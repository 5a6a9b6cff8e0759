#include "audit/probe_spheres.h"

#include <string.h>

#include "core/resize.h"
#include "core/sphere.h"

enum { SUBPIXELS = 3, TABLES = LM_MIRROR + 1 };

/* Lat-long, by lm_score_sphere: the diffuse one by normal, and the others by reflected ray. */
typedef struct {
    lm_image of[TABLES];
} tables;

static void tables_free(tables *t) {
    for (int k = 0; k < TABLES; k++)
        lm_image_free(&t->of[k]);
}

static lm_status light_spheres(const lm_image *map, tables *t, lm_error *err) {
    LM_AUTO(lm_score_rows) rows = {map->pixels, {map->width, map->height}, .whose = "map"};
    return lm_score_render_spheres(&rows, t->of, err);
}

/* `radius` is a sphere's, in pixels. */
static lm_status make_tables(const lm_image *map, double radius, tables *t, lm_error *err) {
    enum { WIDTH = 128 };
    LM_AUTO(lm_image) small = {0}, turned = {0}, facing = {0};
    LM_AUTO(tables) behind = {0};
    LM_TRY(lm_resize_map_box(map, (lm_size){WIDTH, WIDTH / 2}, &small, err));
    LM_TRY(light_spheres(&small, t, err));
    /* The scores' diffuse table holds one side, so the other comes from the map turned round. */
    LM_TRY(lm_image_copy(&small, &turned, err));
    for (int i = 0; i < WIDTH * WIDTH / 2; i++)
        memcpy(turned.pixels + 3 * (i ^ WIDTH / 2), small.pixels + 3 * i, sizeof(float[3]));
    LM_TRY(light_spheres(&turned, &behind, err));
    facing = lm_image_take(&t->of[LM_DIFFUSE]);
    int half = facing.width;
    LM_TRY(lm_image_create(&t->of[LM_DIFFUSE], 2 * half, facing.height, 3, err));
    for (int y = 0; y < facing.height; y++)
        for (int x = 0; x < 2 * half; x++)
            memcpy(lm_image_at(&t->of[LM_DIFFUSE], (x + half * 3 / 2) % (2 * half), y),
                   lm_image_at(x < half ? &facing : &behind.of[LM_DIFFUSE], x % half, y),
                   sizeof(float[3]));
    /* With texels as far apart as the rays, a small sun is neither missed nor counted twice. */
    int width = (int)LM_CLAMP(LM_PI * SUBPIXELS * radius, 8, map->width);
    return lm_resize_map(map, (lm_size){width, LM_MAX(width / 2, 1)}, &t->of[LM_MIRROR], err);
}

static void add_look_up(const lm_image *table, lm_vec3 direction, float sum[3]) {
    double u, v;
    lm_sphere_locate(direction, &u, &v);
    double x = u * table->width + 0.5, y = v * table->height + 0.5;
    int right = (int)x, below = (int)y;
    for (int k = 0; k < 4; k++) {
        const float *texel = lm_image_at(table, lm_wrap(right - k % 2, table->width),
                                         LM_CLAMP(below - k / 2, 0, table->height - 1));
        double weight = fabs(k % 2 - (x - right)) * fabs((k >> 1) - (y - below));
        for (int c = 0; c < 3; c++)
            sum[c] += (float)weight * texel[c];
    }
}

static void add_ray(const lm_probe_spheres *spheres, const tables *t, const lm_mat3 *to_map,
                    lm_vec3 origin, lm_vec3 ray, float sum[4]) {
    for (int k = 0; k < spheres->count; k++) {
        lm_vec3 from = lm_vec3_sub(origin, spheres->centres[k]);
        double along = -lm_vec3_dot(from, ray),
               inside = along * along - lm_vec3_dot(from, from) + 1;
        if (inside <= 0)
            continue;
        lm_vec3 way = lm_vec3_add(from, lm_vec3_scale(ray, along - sqrt(inside)));
        if (spheres->kinds[k] != LM_DIFFUSE)
            way = lm_vec3_add(ray, lm_vec3_scale(way, 2 * sqrt(inside)));
        add_look_up(&t->of[spheres->kinds[k]], lm_mat3_apply(to_map, way), sum);
        sum[3]++;
        return;
    }
}

lm_status lm_probe_draw_spheres(const lm_probe_spheres *spheres, const lm_viewpoint *viewpoint,
                                const lm_environment *light, int threads, lm_image *image,
                                lm_error *err) {
    const lm_camera *camera = &viewpoint->camera;
    LM_AUTO(tables) t = {0};
    LM_TRY(make_tables(light->map, camera->fx / lm_vec3_length(viewpoint->position), &t, err));
    LM_TRY(lm_image_create(image, camera->size.width, camera->size.height, 4, err));
#pragma omp parallel for schedule(dynamic) num_threads(lm_cpu_threads(threads))
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            float sum[4] = {0};
            for (int down = 0; down < SUBPIXELS; down++)
                for (int across = 0; across < SUBPIXELS; across++) {
                    lm_vec3 ray = lm_camera_ray(camera, x + (across + 0.5) / SUBPIXELS,
                                                y + (down + 0.5) / SUBPIXELS);
                    add_ray(spheres, &t, &light->to_map, viewpoint->position,
                            lm_vec3_unit(lm_mat3_apply(&viewpoint->rotation, ray)), sum);
                }
            for (int c = 0; c < 4; c++)
                lm_image_at(image, x, y)[c] = sum[c] / (SUBPIXELS * SUBPIXELS);
        }
    return LM_OK;
}
