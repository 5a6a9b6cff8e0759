/* The public functions on trimaps and mattes. */
#include "api/images.h"
#include "matting/errors.h"
#include "matting/foreground.h"
#include "matting/trimap.h"
#include "matting/trimap_matte.h"

static lm_status take_photograph(const lightmill_image *image, lm_picture *picture, lm_error *err) {
    LM_TRY(lm_api_take_copy(image, &picture->image, err));
    if (image->channels % 2 == 0)
        return LM_FAIL(err, LM_BAD_USAGE, "the image has %d channels; give grey or RGB alone",
                       image->channels);
    return LM_OK;
}

static lm_status take_matte(const lightmill_image *image, lm_image *alpha, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_api_take_copy(image, &picture.image, err));
    return lm_matte_take_sound(&picture, alpha, err);
}

static lm_status take_trimap(const lightmill_image *image, lm_image *trimap, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_api_take_copy(image, &picture.image, err));
    return lm_trimap_interpret(&picture, NULL, trimap, err);
}

static lm_status matte_trimap(const lightmill_image *image, const lightmill_trimap_options *options,
                              lightmill_image *alpha, lightmill_image *foreground,
                              lightmill_solution *solution, lm_error *err) {
    LM_REQUIRE(options, err);
    LM_REQUIRE(alpha, err);
    if (!options->trimap == !options->mask)
        return LM_FAIL(err, LM_BAD_USAGE, "give either a trimap or a mask");
    if (!(options->band >= 0 && options->band <= LM_IMAGE_MAX_SIDE && options->iterations >= 0 &&
          options->epsilon >= 0 && options->epsilon <= 1 && options->tolerance >= 0))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "band is 0 to %d and epsilon 0 to 1, and no option is negative",
                       LM_IMAGE_MAX_SIDE);
    LM_AUTO(lm_picture) picture = {0};
    LM_AUTO(lm_image) hint = {0};
    LM_AUTO(lm_trimap_matte) matte = {0};
    LM_TRY(take_photograph(image, &picture, err));
    LM_TRY(options->mask ? take_matte(options->mask, &hint, err)
                         : take_trimap(options->trimap, &hint, err));
    lm_trimap_job job = {&picture.image, .band = options->band, .linear = !options->encoded,
                         .settings = {options->epsilon, options->tolerance, options->iterations,
                                      lm_cpu_threads(options->threads)}};
    *(options->mask ? &job.mask : &job.trimap) = &hint;
    LM_TRY(lm_matte_trimap(&job, foreground, &matte, err));
    const lm_closed_form_report *report = &matte.report;
    if (solution)
        *solution = (lightmill_solution){report->iterations, report->residual, report->converged};
    LM_TRY(lm_api_give_image(&matte.alpha, alpha, err));
    return foreground ? lm_api_give_image(&matte.subject, foreground, err) : LM_OK;
}

lightmill_status lightmill_matte_trimap(const lightmill_image *image,
                                        const lightmill_trimap_options *options,
                                        lightmill_image *alpha, lightmill_image *foreground,
                                        lightmill_solution *solution) {
    return lm_api_status(matte_trimap(image, options, alpha, foreground, solution, lm_api_error()));
}

static lm_status matte_layers(const lightmill_image *image, const lightmill_image *alpha,
                              int threads, lightmill_image *foreground, lightmill_image *background,
                              lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_AUTO(lm_image) matte = {0}, front = {0}, back = {0};
    LM_TRY(take_photograph(image, &picture, err));
    LM_TRY(take_matte(alpha, &matte, err));
    float *values = picture.image.pixels;
    lm_blend_kernels_get()->encode(values, lm_image_values(&picture.image), 1, true, values);
    LM_TRY(lm_foreground_estimate(&picture.image, &matte, lm_cpu_threads(threads),
                                  foreground ? &front : NULL, background ? &back : NULL, err));
    LM_TRY(foreground ? lm_api_give_image(&front, foreground, err) : LM_OK);
    return background ? lm_api_give_image(&back, background, err) : LM_OK;
}

lightmill_status lightmill_matte_layers(const lightmill_image *image, const lightmill_image *alpha,
                                        int threads, lightmill_image *foreground,
                                        lightmill_image *background) {
    return lm_api_status(
        matte_layers(image, alpha, threads, foreground, background, lm_api_error()));
}

static lm_status matte_score(const lightmill_image *matte, const lightmill_image *truth,
                             const lightmill_image *trimap, lightmill_matte_errors *errors,
                             lm_error *err) {
    LM_REQUIRE(errors, err);
    LM_AUTO(lm_image) found = {0}, real = {0}, regions = {0};
    LM_TRY(take_matte(matte, &found, err));
    LM_TRY(take_matte(truth, &real, err));
    LM_TRY(trimap ? take_trimap(trimap, &regions, err) : LM_OK);
    lm_matte_errors sums;
    LM_TRY(lm_matte_errors_measure(&found, &real, trimap ? &regions : NULL, &sums, err));
    if (!sums.pixels)
        return LM_FAIL(err, LM_BAD_DATA, "the trimap has no unknown pixel; score without it");
    *errors = (lightmill_matte_errors){sums.sad, sums.mse, sums.gradient, sums.connectivity};
    return LM_OK;
}

lightmill_status lightmill_matte_score(const lightmill_image *matte, const lightmill_image *truth,
                                       const lightmill_image *trimap,
                                       lightmill_matte_errors *errors) {
    return lm_api_status(matte_score(matte, truth, trimap, errors, lm_api_error()));
}
