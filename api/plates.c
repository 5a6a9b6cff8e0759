/* The public function on clean plates. */
#include "api/images.h"
#include "matting/plate.h"

static lm_status matte_plate(const lightmill_image *image, const lightmill_image *plate,
                             int threads, lightmill_image *alpha, lightmill_image *foreground,
                             lightmill_plate_report *report, lm_error *err) {
    LM_REQUIRE(alpha, err);
    LM_AUTO(lm_image) seen = {0}, bare = {0};
    LM_AUTO(lm_plate_matte) matte = {0};
    LM_TRY(lm_api_take_copy(image, &seen, err));
    LM_TRY(lm_api_take_copy(plate, &bare, err));
    const lm_frame frames[] = {lm_frame_of(&seen, "the image"), lm_frame_of(&bare, "the plate")};
    LM_TRY(
        lm_matte_plate(&frames[0], &frames[1], foreground, lm_cpu_threads(threads), &matte, err));
    const lm_plate_report *r = &matte.report;
    if (report)
        *report = (lightmill_plate_report){{r->gain[0], r->gain[1], r->gain[2]},
                                           {r->shift_x, r->shift_y},
                                           r->roll / LM_DEGREE,
                                           r->zoom,
                                           r->noise,
                                           r->subject,
                                           r->shadow};
    LM_TRY(lm_api_give_image(&matte.alpha, alpha, err));
    return foreground ? lm_api_give_image(&matte.foreground, foreground, err) : LM_OK;
}

lightmill_status lightmill_matte_plate(const lightmill_image *image, const lightmill_image *plate,
                                       int threads, lightmill_image *alpha,
                                       lightmill_image *foreground,
                                       lightmill_plate_report *report) {
    return lm_api_status(
        matte_plate(image, plate, threads, alpha, foreground, report, lm_api_error()));
}
