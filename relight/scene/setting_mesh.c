#include "relight/scene/setting.h"

#include <string.h>

#include "relight/scene/triangulate.h"

/* Where a row runs unbroken from one outline to another, the far side mirrors the near one in the
 * line between them. That is right for a ball or a can, and leaves a board thin. */
static void guess_backs(const lm_depth *depth, lm_image *backs) {
    const int width = backs->width;
    const float limit = lm_depth_step_limit(&depth->camera);
    for (int y = 0; y < backs->height; y++) {
        const float *z = lm_image_row(&depth->metres, y);
        float *back = lm_image_row(backs, y);
        for (int first = 0, last = 0; first < width; first = ++last) {
            while (last + 1 < width && lm_depth_is_step(z[last], z[last + 1], limit))
                last++;
            bool outlined = first > 0 && last > first && last + 1 < width &&
                            z[first - 1] > z[first] && z[last + 1] > z[last];
            float span = (float)(last - first), most = span * z[first] / (float)depth->camera.fx;
            for (int x = first; x <= last; x++) {
                float along = outlined ? (float)(x - first) / span : 0;
                float thickness = 2 * (1 / ((1 - along) / z[first] + along / z[last]) - z[x]);
                back[x] = outlined && thickness > -0.1f * most
                              ? z[x] * 1.004f + LM_CLAMP(thickness, 0, most)
                              : 0;
            }
        }
    }
}

lm_status lm_setting_add_sheet(const lm_depth *depth, const lm_image *albedo, double edge,
                               lm_model *model, lm_error *err) {
    if (!lm_depth_readings(depth))
        return LM_OK;
    lm_surface *surface = &model->surfaces[model->surface_count++];
    LM_TRY(lm_depth_triangulate(depth, albedo, edge, surface, err));
    if (!surface->triangle_count)
        lm_surface_free(&model->surfaces[--model->surface_count]);
    return LM_OK;
}

/* Sets a byte for each pixel beside a square of four that has fewer than two triangles. */
static int find_open_pixels(const lm_surface *sheet, lm_size size, uint8_t *squares,
                            uint8_t *open) {
    for (int t = 0; t < sheet->triangle_count; t++) {
        uint32_t x = UINT32_MAX, y = UINT32_MAX;
        for (int k = 0; k < 3; k++) {
            x = LM_MIN(x, sheet->triangles[t][k] % size.width);
            y = LM_MIN(y, sheet->triangles[t][k] / size.width);
        }
        squares[(size_t)y * size.width + x]++;
    }
    int count = 0;
    for (int i = 0; i < sheet->vertex_count; i++) {
        open[i] = i < size.width || i % size.width == 0 || squares[i] < 2 || squares[i - 1] < 2 ||
                  squares[i - size.width] < 2 || squares[i - size.width - 1] < 2;
        count += open[i];
    }
    return count;
}

/* Triangles join pixels' centres, and so leave a slit along every depth edge, through which a
 * hidden object would glint. Each pixel there gets a tile that fills it. */
static lm_status close_slits(const lm_depth *depth, const lm_surface *sheet, lm_surface *tiles,
                             lm_error *err) {
    const lm_size size = depth->camera.size;
    LM_AUTO_FREE uint8_t *squares = lm_alloc_zeroed(2, sheet->vertex_count);
    if (!squares)
        return LM_FAIL_MEMORY(err);
    uint8_t *open = squares + sheet->vertex_count;
    size_t count = find_open_pixels(sheet, size, squares, open);
    *tiles = (lm_surface){.positions = lm_alloc(4 * count, sizeof(float[3])),
                          .normals = lm_alloc(4 * count, sizeof(float[3])),
                          .colours = lm_alloc(4 * count, sizeof(float[3])),
                          .triangles = lm_alloc(2 * count, sizeof(uint32_t[3])),
                          .material = {{1, 1, 1}}};
    if (!tiles->positions || !tiles->normals || !tiles->colours || !tiles->triangles)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < sheet->vertex_count; i++) {
        if (!open[i])
            continue;
        const uint32_t n = tiles->vertex_count;
        const int x = i % size.width, y = i / size.width;
        const float *normal = sheet->normals[i], z = depth->metres.pixels[i];
        const lm_vec3 facing = {normal[0], normal[1], normal[2]};
        const double plane = lm_vec3_dot(lm_depth_point(depth, x, y), facing);
        for (int k = 0; k < 4; k++) {
            lm_vec3 ray = lm_camera_ray(&depth->camera, x + (k & 1), y + (k >> 1));
            double along = fmin(fmax(plane / lm_vec3_dot(ray, facing), 0.99 * z), 1.01 * z);
            lm_vec3 corner = lm_vec3_scale(ray, along);
            memcpy(tiles->positions[n + k], (float[]){corner.x, corner.y, corner.z},
                   sizeof(float[3]));
            memcpy(tiles->normals[n + k], normal, sizeof(float[3]));
            memcpy(tiles->colours[n + k], sheet->colours[i], sizeof(float[3]));
        }
        memcpy(tiles->triangles[tiles->triangle_count],
               (uint32_t[]){n, n + 2, n + 1, n + 1, n + 2, n + 3}, 2 * sizeof *tiles->triangles);
        tiles->vertex_count += 4;
        tiles->triangle_count += 2;
    }
    return LM_OK;
}

lm_status lm_setting_mesh(const lm_setting *setting, lm_model *model, lm_error *err) {
    const lm_depth *depth = &setting->depth;
    lm_surface *sheet = &model->surfaces[model->surface_count++];
    LM_TRY(lm_depth_triangulate(depth, &setting->albedo, 0, sheet, err));
    LM_TRY(close_slits(depth, sheet, &model->surfaces[model->surface_count++], err));
    LM_AUTO(lm_depth) backs = {.camera = depth->camera};
    LM_TRY(lm_image_create(&backs.metres, depth->metres.width, depth->metres.height, 1, err));
    guess_backs(depth, &backs.metres);
    return lm_setting_add_sheet(&backs, &setting->albedo, 2 * lm_depth_step_limit(&depth->camera),
                                model, err);
}
