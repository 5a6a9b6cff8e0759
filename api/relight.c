/* The public functions that relight a capture. */
#include "api/images.h"
#include "relight/sitting.h"

struct lightmill_capture {
    lm_sitter sitter;
};

static lm_status open_sitter(const lightmill_sitting *asked, lm_sitter *sitter, lm_error *err) {
    LM_REQUIRE(asked, err);
    LM_REQUIRE(asked->capture, err);
    int transfer;
    LM_TRY(lm_api_take_choice("transfer", LM_TRANSFERS, asked->transfer, &transfer, err));
    lm_folder_options options = {lm_cpu_threads(asked->threads), .axes = asked->axes,
                                 .transfer = transfer, .no_align = asked->no_align};
    return lm_sitter_open(asked->capture, asked->camera, &options, sitter, err);
}

static lm_status wrap_sitter(const lightmill_image *images, const double *lamps, int count,
                             const lightmill_image *matte, lm_sitter *sitter, lm_error *err) {
    if (count < 1 || count > LM_MAX_LAMPS)
        return LM_FAIL(err, LM_BAD_USAGE, "a capture has 1 to %d lamps, not %d", LM_MAX_LAMPS,
                       count);
    LM_REQUIRE(images, err);
    LM_REQUIRE(lamps, err);
    LM_AUTO_FREE lm_array *arrays = lm_alloc(count, sizeof *arrays);
    if (!arrays)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++)
        LM_TRY(lm_api_take_array(&images[i], &arrays[i], err));
    lm_array alpha;
    LM_TRY(matte ? lm_api_take_array(matte, &alpha, err) : LM_OK);
    return lm_sitter_wrap(arrays, lamps, count, matte ? &alpha : NULL, sitter, err);
}

static lm_status make_room(lightmill_capture **capture, lm_error *err) {
    LM_REQUIRE(capture, err);
    *capture = calloc(1, sizeof **capture);
    return *capture ? LM_OK : LM_FAIL_MEMORY(err);
}

static lightmill_status keep_if_opened(lm_status status, lightmill_capture **capture) {
    if (status && capture) {
        lightmill_capture_close(*capture);
        *capture = NULL;
    }
    return lm_api_status(status);
}

lightmill_status lightmill_capture_open(const lightmill_sitting *sitting,
                                        lightmill_capture **capture) {
    lm_error *err = lm_api_error();
    lm_status status = make_room(capture, err);
    return keep_if_opened(status ? status : open_sitter(sitting, &(*capture)->sitter, err),
                          capture);
}

lightmill_status lightmill_capture_wrap(const lightmill_image *images, const double *lamps,
                                        int count, const lightmill_image *matte,
                                        lightmill_capture **capture) {
    lm_error *err = lm_api_error();
    lm_status status = make_room(capture, err);
    if (!status)
        status = wrap_sitter(images, lamps, count, matte, &(*capture)->sitter, err);
    return keep_if_opened(status, capture);
}

void lightmill_capture_close(lightmill_capture *capture) {
    if (capture)
        lm_sitter_free(&capture->sitter);
    free(capture);
}

static lm_status relight(const lightmill_sitting *asked, const lightmill_image *image,
                         lightmill_image *out, double *left_out, lm_error *err) {
    LM_REQUIRE(asked, err);
    if (!(asked->fov >= 0 && asked->fov <= 179) || !isfinite(asked->yaw + asked->pitch))
        return LM_FAIL(err, LM_BAD_USAGE, "a sitting needs finite angles, and a fov of 0 to 179");
    lm_sitting_options options = {asked->yaw * LM_DEGREE, asked->pitch * LM_DEGREE,
                                  asked->background, asked->fov * LM_DEGREE};
    int threads = lm_cpu_threads(asked->threads);
    lm_array array;
    LM_AUTO(lm_panorama) panorama = {0};
    LM_TRY(lm_api_take_array(image, &array, err));
    LM_TRY(lm_array_panorama(&array, options.background ? (lm_size){0} : LM_SITTING_MAP, threads,
                             &panorama, err));
    LM_AUTO(lm_sitter) own = {0};
    LM_TRY(asked->opened ? LM_OK : open_sitter(asked, &own, err));
    /* A borrowing copy, since other callers may want other numbers of threads. */
    lm_sitter sitter = asked->opened ? asked->opened->sitter : own;
    sitter.threads = threads;
    LM_AUTO(lm_sitting) sitting = {0};
    LM_AUTO(lm_image) relit = {0};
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
