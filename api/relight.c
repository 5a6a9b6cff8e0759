/* The public function that relights a capture. */
#include "api/images.h"
#include "relight/sitting.h"

static lm_status relight(const lightmill_sitting *asked, const lightmill_image *image,
                         lightmill_image *out, double *left_out, lm_error *err) {
    LM_REQUIRE(asked, err);
    LM_REQUIRE(asked->capture, err);
    if (!(asked->fov >= 0 && asked->fov <= 179) || !isfinite(asked->yaw + asked->pitch))
        return LM_FAIL(err, LM_BAD_USAGE, "a sitting needs finite angles, and a fov of 0 to 179");
    lm_sitting_options options = {asked->yaw * LM_DEGREE, asked->pitch * LM_DEGREE,
                                  asked->background, asked->fov * LM_DEGREE};
    LM_AUTO(lm_panorama) panorama = {0};
    LM_AUTO(lm_sitter) sitter = {0};
    LM_AUTO(lm_sitting) sitting = {0};
    LM_AUTO(lm_image) relit = {0};
    LM_TRY(lm_api_take_panorama(image, 0, &panorama, err));
    LM_TRY(lm_sitter_open(asked->capture, asked->camera,
                          &(lm_folder_options){lm_cpu_threads(asked->threads)}, &sitter, err));
    LM_TRY(lm_sitting_start(&sitter, &panorama, options, &sitting, err));
    LM_TRY(lm_sitting_relight(&sitting, &relit, left_out ? left_out : &(double){0}, err));
    LM_TRY(lm_sitting_compose(&sitting, 0, &relit, err));
    return lm_api_give_image(&relit, out, err);
}

lightmill_status lightmill_relight(const lightmill_sitting *sitting,
                                   const lightmill_image *panorama, lightmill_image *relit,
                                   double *left_out) {
    return lm_api_status(relight(sitting, panorama, relit, left_out, lm_api_error()));
}
