/* The public function that makes an ensemble of a caller's own matters. */
#include "matting/ensemble.h"

#include <string.h>

#include "api/images.h"
#include "matting/errors.h"

static lm_status take_steps(const double *items, int count, lm_view_steps *steps, lm_error *err) {
    if (!items || count < 1 || count > LM_MOST_VIEW_STEPS)
        return LM_FAIL(err, LM_BAD_USAGE, "give 1 to %d scales, and as many rotations at most",
                       LM_MOST_VIEW_STEPS);
    steps->count = count;
    memcpy(steps->items, items, count * sizeof *items);
    return LM_OK;
}

static lm_status take_copy(const lightmill_image *image, int channels, const char *what,
                           lm_image *copy, lm_error *err) {
    LM_TRY(lm_api_take_copy(image, copy, err));
    if (copy->channels != channels)
        return LM_FAIL(err, LM_BAD_USAGE, "%s has %d channels; give it %d", what, copy->channels,
                       channels);
    return LM_OK;
}

static lm_status add_member(const lightmill_ensemble *how, const lm_ensemble_shot *shot, int member,
                            lm_ensemble *ensemble, lm_error *err) {
    const int views = lm_ensemble_view_count(shot->views);
    LM_AUTO(lm_image) view = {0}, answer = {0};
    LM_AUTO(lm_picture) raw = {0};
    LM_TRY(lm_ensemble_shot_show(shot, member % views, LM_LAYER_IMAGE, &view, err));
    lightmill_image shown = {view.width, view.height, view.channels, view.pixels}, given = {0};
    if (!how->answer(how->context, member / views, &shown, &given))
        return LM_FAIL(err, LM_STOPPED, "stopped by matter %d", member / views);
    LM_TRY(take_copy(&given, 1, "a matte", &raw.image, err));
    LM_TRY(lm_matte_take_sound(&raw, &answer, err));
    return lm_ensemble_add(ensemble, member, &answer, err);
}

static lm_status run(const lightmill_image *image, const lightmill_ensemble *how,
                     lightmill_image *alpha, lightmill_image *disagreement, lm_error *err) {
    LM_REQUIRE(how, err);
    LM_REQUIRE(how->answer, err);
    LM_REQUIRE(alpha, err);
    LM_REQUIRE(disagreement, err);
    if (!(how->trim >= 0 && how->trim <= 0.5))
        return LM_FAIL(err, LM_BAD_USAGE, "trim: give a share from 0 to 0.5, not %g", how->trim);
    lm_ensemble_views views = {.mirror = how->mirror};
    LM_TRY(take_steps(how->scales, how->scale_count, &views.scales, err));
    LM_TRY(take_steps(how->rotations, how->rotation_count, &views.rotations, err));
    LM_TRY(lm_ensemble_check(&views, how->matters, err));
    const int threads = lm_cpu_threads(how->threads);
    LM_AUTO(lm_ensemble_shot) shot = {&views};
    LM_TRY(take_copy(image, 3, "the image", shot.layers, err));
    LM_TRY(lm_ensemble_shot_scale(&shot, threads, err));
    LM_AUTO(lm_ensemble) ensemble = {&views, {image->width, image->height}};
    for (int member = 0; member < how->matters * lm_ensemble_view_count(&views); member++)
        LM_TRY(add_member(how, &shot, member, &ensemble, err));
    LM_AUTO(lm_image) middle = {0}, spread = {0};
    LM_TRY(lm_ensemble_aggregate(&ensemble, how->trim, threads, &middle, &spread, err));
    LM_TRY(lm_api_give_image(&middle, alpha, err));
    return lm_api_give_image(&spread, disagreement, err);
}

lightmill_status lightmill_matte_ensemble(const lightmill_image *image,
                                          const lightmill_ensemble *how, lightmill_image *alpha,
                                          lightmill_image *disagreement) {
    return lm_api_status(run(image, how, alpha, disagreement, lm_api_error()));
}
