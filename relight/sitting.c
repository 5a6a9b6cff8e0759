#include "relight/sitting.h"

#include <string.h>

#include "core/resize.h"
#include "relight/weights.h"

static const double PORTRAIT_FOV = 40 * LM_DEGREE;

static lm_status hang_backdrop(lm_sitting *sitting, const lm_panorama *panorama, lm_error *err) {
    const lm_view *view = sitting->sitter->view;
    const lm_sitting_options options = sitting->options;
    if (!view->alpha.pixels)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the capture has no matte, so no background would show; add a matte, or a "
                       "silhouette and a clean plate");
    double fov = options.fov > 0 ? options.fov : view->fov > 0 ? view->fov : PORTRAIT_FOV;
    sitting->camera = lm_camera_pinhole(view->size, fov, LM_LONG_SIDE);
    lm_footprints footprints = {0};
    lm_camera_footprints(&sitting->camera, &footprints);
    return lm_pyramid_build(&panorama->radiance, panorama->original.width, footprints,
                            &sitting->backdrop, err);
}

lm_status lm_sitting_start(lm_sitter *sitter, lm_panorama *panorama, lm_sitting_options options,
                           lm_sitting *sitting, lm_error *err) {
    *sitting = (lm_sitting){sitter, options};
    LM_TRY(options.background ? hang_backdrop(sitting, panorama, err) : LM_OK);
    if (panorama->radiance.width > LM_SITTING_MAP.width)
        return lm_resize_map_box(&panorama->radiance, LM_SITTING_MAP, &sitting->map, err);
    sitting->map = lm_image_take(&panorama->radiance);
    return LM_OK;
}

void lm_sitting_free(lm_sitting *sitting) {
    lm_image_free(&sitting->map);
    lm_pyramid_free(&sitting->backdrop);
}

static lm_mat3 camera_to_panorama(const lm_sitting *sitting, double turn) {
    return lm_mat3_multiply(lm_mat3_pose(sitting->options.yaw + turn, sitting->options.pitch, 0),
                            sitting->sitter->mount);
}

lm_status lm_sitting_weigh(const lm_sitting *sitting, double turn, float *weights, double *left_out,
                           lm_error *err) {
    const lm_view *view = sitting->sitter->view;
    lm_mat3 rotation = camera_to_panorama(sitting, turn);
    lm_cells *cells;
    LM_TRY(lm_cells_create(view->lamps, view->lamp_count, &rotation,
                           (lm_size){sitting->map.width, sitting->map.height},
                           LM_MAX(sitting->sitter->threads, 1), &cells, err));
    *left_out = lm_cells_weigh(cells, sitting->map.pixels, weights);
    lm_cells_free(cells);
    return LM_OK;
}

lm_status lm_sitting_compose(const lm_sitting *sitting, double turn, lm_image *image,
                             lm_error *err) {
    const float *alpha = sitting->sitter->view->alpha.pixels;
    if (!alpha)
        return LM_OK;
    bool background = sitting->options.background;
    lm_image whole;
    LM_TRY(lm_image_create(&whole, image->width, image->height, background ? 3 : 4, err));
    if (background) {
        lm_mat3 rotation = camera_to_panorama(sitting, turn);
        lm_pyramid_view(&sitting->backdrop, &sitting->camera, &rotation, (float[]){1, 1, 1},
                        whole.pixels);
        for (size_t i = 0; i < lm_image_area(image); i++)
            for (size_t at = 3 * i; at < 3 * i + 3; at++)
                whole.pixels[at] = image->pixels[at] + (1 - alpha[i]) * whole.pixels[at];
    } else {
        for (size_t i = 0; i < lm_image_area(image); i++) {
            memcpy(whole.pixels + 4 * i, image->pixels + 3 * i, sizeof(float[3]));
            whole.pixels[4 * i + 3] = alpha[i];
        }
    }
    lm_image_free(image);
    *image = whole;
    return LM_OK;
}

lm_status lm_sitting_relight(const lm_sitting *sitting, lm_image *image, double *left_out,
                             lm_error *err) {
    LM_AUTO_FREE float *weights = lm_alloc(sitting->sitter->view->lamp_count, sizeof(float[3]));
    if (!weights)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_sitting_weigh(sitting, 0, weights, left_out, err));
    return lm_sitter_relight(sitting->sitter, weights, image, err);
}
