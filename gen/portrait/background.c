#include "gen/portrait/background.h"

#include "core/rows.h"

enum { MOST_REACH = 10, MOST_SIDE = 2 * MOST_REACH + 1 };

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

/* Each row of the disc is a sum along a row of `sharp`, and `rows` holds them until they are added.
 */
static void blur(const lm_image *sharp, double radius, int reach, float *rows, lm_image *out) {
    int side = 2 * reach + 1;
    float weights[MOST_SIDE][MOST_SIDE], shares[MOST_SIDE], total = 0;
    lm_taps taps[MOST_SIDE];
    for (int i = 0; i < side; i++) {
        taps[i] = (lm_taps){0, 0, weights[i]};
        for (int j = 0; j < side; j++) {
            float weight = (float)fmin(radius + 0.5 - hypot(i - reach, j - reach), 1);
            if (weight > 0)
                total += weights[i][taps[i].count++] = weight;
            else
                taps[i].first += j < reach;
        }
    }
    for (int i = 0; i < side; i++)
        shares[i] = 1 / total;
    const lm_row_kernels *kernels = lm_row_kernels_get();
    size_t length = 3 * (size_t)out->width;
    for (int y = 0; y < out->height; y++) {
        for (int i = 0; i < side; i++)
            kernels->blend(lm_image_row(sharp, y + i), 3, taps[i], length, rows + i * length);
        kernels->blend(rows, (ptrdiff_t)length, (lm_taps){0, side, shares}, length,
                       lm_image_row(out, y));
    }
}

lm_status lm_background_draw(lm_background *b, const lm_pyramid *pyramid, const lm_framing *framing,
                             const lm_mat3 *rotation, const float scale[3], lm_error *err) {
    const lm_camera *full = &framing->camera;
    double step = coarseness(framing->defocus), radius = framing->defocus / step;
    int reach = (int)ceil(radius - 0.5), edge = step > 1, margin = reach + edge;
    lm_size size = {(int)ceil(full->size.width / step) + 2 * edge,
                    (int)ceil(full->size.height / step) + 2 * edge};
    lm_camera camera = {LM_PINHOLE,
                        {size.width + 2 * reach, size.height + 2 * reach},
                        full->fx / step,
                        full->fy / step,
                        full->cx / step + margin,
                        full->cy / step + margin};
    size_t row = 3 * (size_t)camera.size.width, floats = row * camera.size.height;
    LM_TRY(lm_reserve(&b->memory, &b->capacity, floats + MOST_SIDE * row + 2 * LM_SLACK,
                      sizeof(float), err));
    lm_pyramid_view(pyramid, &camera, rotation, scale, b->memory);

    /* In place: a blurred row overwrites only rows that no later one needs. */
    b->picture = (lm_image){size.width, size.height, 3, b->memory};
    lm_image sharp = {camera.size.width, camera.size.height, 3, b->memory};
    if (reach > 0)
        blur(&sharp, radius, reach, b->memory + floats + LM_SLACK, &b->picture);
    lm_stretch stretch = {step, -edge * step};
    lm_zoom_job job = {size, full->size, stretch, stretch, 3, lm_zoom_read_rgb, &b->picture};
    return lm_zoom_start(&b->zoom, &job, err);
}

void lm_background_free(lm_background *background) {
    lm_zoom_free(&background->zoom);
    free(background->memory);
    *background = (lm_background){0};
}
