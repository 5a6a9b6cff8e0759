#include "matting/bokeh.h"

#include "core/geometry.h"
#include "core/resize.h"
#include "matting/bokeh_depth.h"
#include "matting/bokeh_layers.h"
#include "matting/foreground.h"

/* The two colours that an edge mixes are smooth, so they are sought at no more than this size. */
enum { COLOUR_SIDE = 1024 };

static lm_status check_shape(const lm_image *image, const lm_image *map, const char *name,
                             lm_error *err) {
    if (map->channels != 1)
        return LM_FAIL(err, LM_BAD_USAGE, "the %s needs one channel, not %d", name, map->channels);
    double across = (double)map->width / image->width, down = (double)map->height / image->height;
    double rounding = 1.0 / image->width + 1.0 / image->height;
    /* Networks take any picture as a square. */
    if (fabs(across - down) <= 0.03 * across + rounding || map->width == map->height)
        return LM_OK;
    return LM_FAIL(
        err, LM_BAD_DATA,
        "the %s is %dx%d, and the image, once upright, is %dx%d; turn or crop them alike", name,
        map->width, map->height, image->width, image->height);
}

static bool is_within(const lm_image *image, float least, float most) {
    int outside = 0, length = image->width * image->channels;
    for (int y = 0; y < image->height && !outside; y++) {
        const float *row = lm_image_row(image, y);
        int inside = 0;
#pragma omp simd reduction(+ : inside)
        for (int i = 0; i < length; i++)
            inside += (row[i] >= least) & (row[i] <= most);
        outside = length - inside;
    }
    return !outside;
}

static lm_status check(const lm_image *image, const lm_image *matte,
                       const lm_bokeh_request *request, lm_error *err) {
    if (image->channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "the image needs 3 channels, not %d", image->channels);
    if (!(request->radius >= 0 && request->radius <= LM_BOKEH_MOST_RADIUS))
        return LM_FAIL(err, LM_BAD_USAGE, "the radius must be 0 to %d pixels",
                       LM_BOKEH_MOST_RADIUS);
    if (!(request->focus >= 0 && isfinite(request->focus)))
        return LM_FAIL(err, LM_BAD_USAGE, "the focus must be a depth above 0");
    if (!request->depth && (request->focus > 0 || request->kind != LM_DEPTH_AUTO))
        return LM_FAIL(err, LM_BAD_USAGE, "a focus or a kind of depth needs a depth map");
    LM_TRY(check_shape(image, matte, "matte", err));
    if (request->depth)
        LM_TRY(check_shape(image, request->depth, "depth", err));
    if (!is_within(image, -1e15f, 1e15f))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the image has NaN, infinite or huge values, which would spread; mend them");
    if (!is_within(matte, -0.5f, 1.5f))
        return LM_FAIL(err, LM_BAD_DATA, "the matte has values far outside 0 to 1; scale it");
    return LM_OK;
}

static lm_status find_colours(const lm_image *image, const lm_image *alpha, int threads,
                              lm_image *front, lm_image *back, lm_error *err) {
    lm_size size = lm_size_within((lm_size){image->width, image->height}, COLOUR_SIDE);
    if (size.width == image->width && size.height == image->height)
        return lm_foreground_estimate(image, alpha, threads, front, back, err);
    LM_AUTO(lm_image) small = {0}, small_alpha = {0};
    LM_TRY(lm_resize(image, size, &small, err));
    LM_TRY(lm_resize(alpha, size, &small_alpha, err));
    return lm_foreground_estimate(&small, &small_alpha, threads, front, back, err);
}

/* Leaves `fitted` empty if the matte serves as it is. */
static lm_status fit(const lm_image *matte, const lm_image *image, lm_image *fitted,
                     lm_error *err) {
    if (matte->width == image->width && matte->height == image->height && is_within(matte, 0, 1))
        return LM_OK;
    LM_TRY(lm_resize(matte, (lm_size){image->width, image->height}, fitted, err));
    for (float *a = fitted->pixels; a < fitted->pixels + lm_image_area(fitted); a++)
        *a = *a < 1e-6f ? 0 : *a > 1 - 1e-6f ? 1 : *a;
    return LM_OK;
}

lm_status lm_bokeh(const lm_image *image, const lm_image *matte, const lm_bokeh_request *given,
                   lm_image *out, lm_bokeh_report *report, lm_error *err) {
    lm_bokeh_request settled = *given, *request = &settled;
    if (request->radius == -1)
        request->radius = LM_MAX(image->width, image->height) / 50.0;
    *report = (lm_bokeh_report){.radius = request->radius};
    LM_TRY(check(image, matte, request, err));
    LM_AUTO(lm_image) fitted = {0}, defocus = {0}, front = {0}, back = {0}, blurred = {0};
    LM_TRY(fit(matte, image, &fitted, err));
    const lm_image *alpha = fitted.pixels ? &fitted : matte;
    if (request->depth)
        LM_TRY(lm_bokeh_defocus(alpha, request, &defocus, report, err));
    /* A matte may miss the subject's outline by a few of its own pixels. */
    double doubt = 2.0 * image->width / matte->width + request->radius / 16;
    LM_AUTO_FREE uint8_t *near =
        lm_bokeh_surroundings(alpha, 0.5f, (int)fmin(doubt, request->radius / 2));
    if (!near)
        return LM_FAIL_MEMORY(err);
    int threads = LM_MAX(request->threads, 1);
    LM_TRY(find_colours(image, alpha, threads, &front, &back, err));
    LM_TRY(lm_image_create(&blurred, image->width, image->height, 3, err));
    lm_bokeh_scene scene = {image,           alpha,  &front,
                            &back,           near,   request->depth ? &defocus : NULL,
                            request->radius, threads};
    LM_TRY(lm_bokeh_layers(&scene, &blurred, &report->layers, err));
    *out = lm_image_take(&blurred);
    return LM_OK;
}
