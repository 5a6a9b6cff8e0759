#include "relight/trace/ball.h"

#include <string.h>

#include "core/sphere.h"

lm_status lm_model_add_ball(lm_model *model, lm_vec3 centre, lm_vec3 radii, uint32_t rows,
                            lm_material material, lm_error *err) {
    uint32_t columns = 2 * rows, vertices = columns * (rows + 1);
    lm_surface *ball = &model->surfaces[model->surface_count++];
    *ball = (lm_surface){(int)vertices,
                         0,
                         lm_alloc(vertices, sizeof *ball->positions),
                         lm_alloc(vertices, sizeof *ball->normals),
                         .triangles = lm_alloc(2 * vertices, sizeof *ball->triangles),
                         .material = material};
    if (!ball->positions || !ball->normals || !ball->triangles)
        return LM_FAIL_MEMORY(err);
    for (uint32_t i = 0; i < vertices; i++) {
        uint32_t row = i / columns, next = row * columns + (i + 1) % columns;
        lm_vec3 way = lm_sphere_direction((double)(i % columns) / columns, (double)row / rows);
        lm_vec3 at =
            lm_vec3_add(centre, (lm_vec3){way.x * radii.x, way.y * radii.y, way.z * radii.z});
        lm_vec3 normal = lm_vec3_unit((lm_vec3){way.x / radii.x, way.y / radii.y, way.z / radii.z});
        memcpy(ball->positions[i], (float[]){at.x, at.y, at.z}, sizeof *ball->positions);
        memcpy(ball->normals[i], (float[]){normal.x, normal.y, normal.z}, sizeof *ball->normals);
        if (row == rows)
            continue;
        const uint32_t pair[2][3] = {{i, next, i + columns}, {next, next + columns, i + columns}};
        memcpy(ball->triangles[ball->triangle_count], pair, sizeof pair);
        ball->triangle_count += 2;
    }
    return LM_OK;
}
