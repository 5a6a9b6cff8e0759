#include "gen/portrait/background.h"

#include "core/disc.h"

/* Sample pixels to a background pixel. Growing with the root of the blur keeps its cost level. */
static double coarseness(double defocus) {
    return fmax(1, sqrt(defocus / 1.5));
}

lm_footprints lm_background_footprints(const lm_framing_settings *settings, int panorama_width) {
    double focal[2];
    lm_framing_focal_range(settings, panorama_width, focal);
    /* Corners have smaller footprints than the centre. */
    return (lm_footprints){0.25 / pow(focal[1], 2),
                           pow(coarseness(settings->defocus.high) / focal[0], 2)};
}

lm_status lm_background_draw(lm_background *b, const lm_pyramid *pyramid, const lm_framing *framing,
                             const lm_mat3 *rotation, const float scale[3], lm_error *err) {
    const lm_camera *full = &framing->camera;
    double step = coarseness(framing->defocus);
    lm_disc disc;
    lm_disc_shape(framing->defocus / step, &disc);
    int reach = disc.reach, edge = step > 1, margin = reach + edge;
    lm_size size = {(int)ceil(full->size.width / step) + 2 * edge,
                    (int)ceil(full->size.height / step) + 2 * edge};
    lm_camera camera = {full->model,
                        {size.width + 2 * reach, size.height + 2 * reach},
                        full->fx / step,
                        full->fy / step,
                        full->cx / step + margin,
                        full->cy / step + margin,
                        .k1 = full->k1,
                        .k2 = full->k2};
    size_t row = 3 * (size_t)camera.size.width, floats = row * camera.size.height;
    LM_TRY(lm_reserve(&b->memory, &b->capacity, floats + LM_SLACK, sizeof(float), err));
    lm_pyramid_view(pyramid, &camera, rotation, scale, b->memory);

    /* In place: a blurred row overwrites only rows that no later one needs. */
    b->picture = (lm_image){size.width, size.height, 3, b->memory};
    for (int y = 0; reach > 0 && y < size.height; y++) {
        lm_disc_input sharp = {b->memory + (y + reach) * row + 3 * reach, (ptrdiff_t)row, 3};
        lm_disc_row(&disc, sharp, 3 * (size_t)size.width, lm_image_row(&b->picture, y));
    }
    lm_stretch stretch = {step, -edge * step};
    lm_zoom_job job = {size, full->size, stretch, stretch, 3, lm_zoom_read_rgb, &b->picture};
    return lm_zoom_start(&b->zoom, &job, err);
}

void lm_background_free(lm_background *background) {
    lm_zoom_free(&background->zoom);
    free(background->memory);
    *background = (lm_background){0};
}
