#include "gen/insertion/sight.h"

#include <string.h>

/* Whether the ball that holds the object comes within a pixel of this ray. */
static bool passes_near(const lm_tableau *t, lm_vec3 ray) {
    lm_vec3 way = lm_vec3_sub(t->prop->centre, t->viewpoint.position);
    lm_vec3 aside = lm_vec3_cross(way, ray);
    double margin = t->prop->radius + lm_vec3_length(way) / t->viewpoint.camera.fx;
    return lm_vec3_dot(aside, aside) <= margin * margin * lm_vec3_dot(ray, ray);
}

/* By a grid of rays that reaches the pixel's edges. */
static bool touches(const lm_tableau *t, int x, int y) {
    lm_rays rays;
    rays.coherent = true;
    for (int i = 0; i < LM_BATCH; i++) {
        int across = i % 4, down = i / 4;
        rays.reach[i] = INFINITY;
        lm_batch3_set(rays.origin, i, t->viewpoint.position);
        lm_batch3_set(rays.direction, i, lm_tableau_ray(t, x + across / 3.0, y + down / 3.0));
    }
    return lm_scene_blocks(&t->prop->scene, &rays, (1u << LM_BATCH) - 1);
}

void lm_sight_fill(const lm_tableau *t, double far, const lm_sight *sight) {
    lm_size size = t->viewpoint.camera.size;
    lm_mat3 to_camera = lm_mat3_transpose(t->viewpoint.rotation);
    size_t i = 0;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++, i++) {
            lm_vec3 ray = lm_tableau_ray(t, x + 0.5, y + 0.5), eye = t->viewpoint.position;
            lm_point point;
            bool near = passes_near(t, ray);
            bool hit = near && lm_scene_hit(&t->prop->scene, eye, lm_vec3_unit(ray), &point);
            sight->touched[i] = hit || (near && touches(t, x, y));
            double depth =
                t->size * (hit ? -lm_mat3_apply(&to_camera, lm_vec3_sub(point.position, eye)).z
                               : lm_tableau_reach(t, ray));
            depth = hit || depth <= far ? depth : 0;
            lm_vec3 normal =
                lm_mat3_apply(&to_camera, hit ? point.normal : (lm_vec3){0, depth > 0});
            sight->depth[i] = (float)depth;
            memcpy(sight->normals + 3 * i, (float[]){normal.x, normal.y, normal.z},
                   3 * sizeof(float));
        }
}
