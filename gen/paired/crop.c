#include "gen/paired/crop.h"

#include <string.h>

#include "core/geometry.h"

/* Gives the even start and the end of one axis. */
static void widen_axis(int *start, int *length, double from, double extent, int size, int frame) {
    /* The tent's reach, and that of halved chroma. */
    double margin = extent / size + 4;
    int low = (int)LM_CLAMP(from - margin, 0, LM_MAX(frame - 2, 0)) & ~1;
    int high = ((int)LM_CLAMP(from + extent + margin, low + 1, frame) + 1) & ~1;
    if (*length)
        high = LM_MAX(high, *start + *length), low = LM_MIN(low, *start);
    *start = low, *length = LM_MIN(high, frame) - low;
}

void lm_crop_widen(lm_window *window, lm_crop_box box, lm_size size, lm_size frame) {
    widen_axis(&window->left, &window->size.width, box.left, box.width, size.width, frame.width);
    widen_axis(&window->top, &window->size.height, box.top, box.height, size.height, frame.height);
}

void lm_cropper_free(lm_cropper *cropper) {
    for (size_t i = 0; i < LM_COUNT(cropper->zooms); i++)
        lm_zoom_free(&cropper->zooms[i]);
}

static lm_status start(lm_zoom *zoom, const lm_frame_part *from, int plane, lm_crop_box box,
                       lm_size size, lm_error *err) {
    const lm_planes *p = &from->planes;
    bool chroma = lm_planes_is_chroma(p, plane);
    double across = size.width / box.width, down = size.height / box.height;
    double left = from->window.left - box.left - (chroma && p->sited_left ? 0.5 : 0);
    lm_zoom_job job = {
        lm_planes_size(p, from->window.size, plane),
        size,
        {across * (1 << (chroma ? p->shift_x : 0)), across * left},
        {down * (1 << (chroma ? p->shift_y : 0)), down * (from->window.top - box.top)},
        .planes = 1};
    return lm_zoom_start(zoom, &job, err);
}

static const float *row_of(lm_zoom *zoom, const lm_frame_part *from, int plane, int y) {
    const lm_planes *p = &from->planes;
    float zero = lm_planes_is_chroma(p, plane) ? 128 : p->limited && !plane ? 16 : 0;
    return lm_zoom_codes(zoom, from->codes + lm_planes_offset(p, from->window.size, plane), zero,
                         y);
}

static float luma_scale(const lm_planes *planes) {
    return planes->limited ? 255.0f / 219 : 1;
}

/* Of red and blue in luma. */
static const float shares[][2] = {[LM_MATRIX_601] = {0.299f, 0.114f},
                                  [LM_MATRIX_709] = {0.2126f, 0.0722f},
                                  [LM_MATRIX_2020] = {0.2627f, 0.0593f}};

void lm_crop_to_yuv(const uint8_t *rgb, lm_size size, lm_window window, const lm_planes *layout,
                    uint8_t *planes) {
    float red = shares[layout->matrix][0], blue = shares[layout->matrix][1], green = 1 - red - blue;
    const float weights[3][3] = {{red, green, blue},
                                 {-red / (2 - 2 * blue), -green / (2 - 2 * blue), 0.5f},
                                 {0.5f, -green / (2 - 2 * red), -blue / (2 - 2 * red)}};
    for (int plane = 0; plane < 3; plane++) {
        lm_size own = lm_planes_size(layout, window.size, plane);
        int wide = plane ? layout->shift_x : 0, tall = plane ? layout->shift_y : 0;
        for (int y = 0; y < own.height; y++)
            for (int x = 0; x < own.width; x++) {
                float sum = plane ? 128.5f : 0.5f;
                for (int corner = 0; corner < 4; corner++) {
                    size_t column =
                        LM_MIN(window.left + (x << wide) + (corner & wide), size.width - 1);
                    size_t row =
                        LM_MIN(window.top + (y << tall) + (corner / 2 & tall), size.height - 1);
                    const uint8_t *pixel = rgb + 3 * (row * size.width + column);
                    for (int c = 0; c < 3; c++)
                        sum += weights[plane][c] * (float)pixel[c] / 4;
                }
                *planes++ = (uint8_t)LM_MIN(sum, 255);
            }
    }
}

/* The weights of the three planes in red, green and blue. */
static void mixing(const lm_planes *planes, float weights[3][3]) {
    float red = shares[planes->matrix][0], blue = shares[planes->matrix][1], green = 1 - red - blue;
    float y = luma_scale(planes), c = planes->limited ? 2 * 255.0f / 224 : 2;
    const float all[][3][3] = {
        [LM_PLANES_GREY] = {{y}, {y}, {y}},
        [LM_PLANES_YUV] = {{y, 0, c * (1 - red)},
                           {y, -c * (1 - blue) * blue / green, -c * (1 - red) * red / green},
                           {y, c * (1 - blue), 0}},
        [LM_PLANES_GBR] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
    memcpy(weights, all[planes->colour], sizeof all[0]);
}

/* A whole vector past a plane's last row would spoil the next plane's first. */
static void write_row(const float *const rows[3], const float weights[3], int width, uint8_t *out) {
    uint8_t kept[LM_SLACK / sizeof(float)];
    memcpy(kept, out + width, sizeof kept);
    lm_crop_codes_kernels_get()->mix(rows, weights, width, out);
    memcpy(out + width, kept, sizeof kept);
}

lm_status lm_crop_colour(lm_cropper *cropper, const lm_frame_part *from, lm_crop_box box,
                         lm_size size, uint8_t *rgb, lm_error *err) {
    int planes = from->planes.colour == LM_PLANES_GREY ? 1 : 3;
    for (int i = 0; i < planes; i++)
        LM_TRY(start(&cropper->zooms[i], from, i, box, size, err));
    float weights[3][3];
    mixing(&from->planes, weights);
    for (int y = 0; y < size.height; y++) {
        const float *rows[3];
        for (int i = 0; i < 3; i++)
            rows[i] = i < planes ? row_of(&cropper->zooms[i], from, i, y) : rows[0];
        for (size_t c = 0; c < 3; c++)
            write_row(rows, weights[c], size.width, rgb + (c * size.height + y) * size.width);
    }
    return LM_OK;
}

lm_status lm_crop_matte(lm_cropper *cropper, const lm_frame_part *from, lm_crop_box box,
                        lm_size size, uint8_t *alpha, lm_error *err) {
    int plane = from->planes.alpha ? 3 : 0;
    const float weights[3] = {plane ? 1 : luma_scale(&from->planes)};
    LM_TRY(start(cropper->zooms, from, plane, box, size, err));
    for (int y = 0; y < size.height; y++) {
        const float *row = row_of(cropper->zooms, from, plane, y);
        write_row((const float *const[]){row, row, row}, weights, size.width,
                  alpha + (size_t)y * size.width);
    }
    return LM_OK;
}
