#include "relight/face/light.h"

#include "core/colour.h"
#include "core/resize.h"
#include "core/sphere.h"
#include "relight/voronoi.h"

enum { MAP_LAMPS = 256, SKY_LAMPS = 96 };

lm_harmonics lm_face_light_harmonics(const lm_face_light *light) {
    lm_harmonics harmonics = {0};
    for (int k = 0; k < light->count; k++) {
        double basis[9];
        lm_harmonics_basis(light->directions[k], basis);
        for (int i = 0; i < 9; i++)
            for (int c = 0; c < 3; c++)
                harmonics.rgb[i][c] += LM_PI * light->weights[k][c] * basis[i];
    }
    return harmonics;
}

bool lm_face_light_add(lm_face_light *light, lm_vec3 direction, const double weight[3]) {
    if (light->count == LM_FACE_MAX_LAMPS)
        return false;
    light->directions[light->count] = lm_vec3_unit(direction);
    for (int c = 0; c < 3; c++)
        light->weights[light->count][c] = (float)weight[c];
    light->count++;
    return true;
}

bool lm_face_light_add_sky(lm_face_light *light, double radiance) {
    const double weight = 4 * radiance / SKY_LAMPS;
    for (int k = 0; k < SKY_LAMPS && radiance > 0; k++)
        if (!lm_face_light_add(light, lm_sphere_lattice(k, SKY_LAMPS),
                               (double[]){weight, weight, weight}))
            return false;
    return true;
}

void lm_face_light_turn(lm_face_light *light, double yaw, double pitch) {
    lm_mat3 into_camera = lm_mat3_transpose(lm_mat3_pose(yaw, pitch, 0));
    for (int k = 0; k < light->count; k++)
        light->directions[k] = lm_mat3_apply(&into_camera, light->directions[k]);
}

lm_status lm_face_light_of_map(const lm_image *map, lm_face_light *light, lm_error *err) {
    const lm_size grid = {256, 128};
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_resize_map_box(map, grid, &small, err));
    LM_AUTO_FREE uint16_t *owners = lm_alloc(lm_image_area(&small), sizeof *owners);
    if (!owners)
        return LM_FAIL_MEMORY(err);
    lm_vec3 lattice[MAP_LAMPS], centres[MAP_LAMPS + 1] = {0};
    double weights[MAP_LAMPS + 1][3] = {0};
    for (int k = 0; k < MAP_LAMPS; k++)
        lattice[k] = lm_sphere_lattice(k, MAP_LAMPS);
    LM_TRY(lm_voronoi(lattice, MAP_LAMPS, grid, 1, owners, err));
    for (int y = 0; y < grid.height; y++) {
        double share = lm_sphere_texel_area(y, grid.width, grid.height) / LM_PI;
        for (int x = 0; x < grid.width; x++) {
            const float *texel = lm_image_at(&small, x, y);
            lm_vec3 way = lm_sphere_direction((x + 0.5) / grid.width, (y + 0.5) / grid.height);
            int k = owners[y * grid.width + x];
            centres[k] = lm_vec3_add(centres[k], lm_vec3_scale(way, share * lm_luminance(texel)));
            for (int c = 0; c < 3; c++)
                weights[k][c] += share * texel[c];
        }
    }
    light->count = 0;
    for (int k = 0; k < MAP_LAMPS; k++)
        if (lm_vec3_length(centres[k]) > 0 && !lm_face_light_add(light, centres[k], weights[k]))
            break;
    return LM_OK;
}
