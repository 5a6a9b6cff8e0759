/* Portrait blur of an image in memory. */
#include "matting/bokeh.h"
#include "api/images.h"

static lm_status take(const lightmill_image *image, lm_image *copy, lm_error *err) {
    lm_array array;
    LM_TRY(lm_api_take_array(image, &array, err));
    return lm_array_copy(&array, copy, err);
}

static lm_status bokeh(const lightmill_image *image, const lightmill_image *matte,
                       const lightmill_lens *lens, lightmill_image *out, lm_error *err) {
    LM_REQUIRE(lens, err);
    int kind;
    LM_TRY(lm_api_take_choice("depth_kind", LM_DEPTH_KINDS, lens->depth_kind, &kind, err));
    LM_AUTO(lm_image) photo = {0}, alpha = {0}, depth = {0}, blurred = {0};
    LM_TRY(take(image, &photo, err));
    LM_TRY(take(matte, &alpha, err));
    if (lens->depth)
        LM_TRY(take(lens->depth, &depth, err));
    lm_bokeh_request request = {lens->radius, lens->depth ? &depth : NULL, (lm_depth_kind)kind,
                                lens->focus, lm_cpu_threads(lens->threads)};
    LM_TRY(lm_bokeh(&photo, &alpha, &request, &blurred, &(lm_bokeh_report){0}, err));
    return lm_api_give_image(&blurred, out, err);
}

lightmill_status lightmill_bokeh(const lightmill_image *image, const lightmill_image *matte,
                                 const lightmill_lens *lens, lightmill_image *blurred) {
    return lm_api_status(bokeh(image, matte, lens, blurred, lm_api_error()));
}
