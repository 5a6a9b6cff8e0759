#include "cli/fitted.h"

#include "formats/matte.h"

void lm_fitted_subject_free(lm_fitted_subject *subject) {
    lm_face_canvas_free(&subject->canvas);
    lm_image_free(&subject->matte);
    lm_fitted_free(&subject->fitted);
}

lm_status lm_fitted_subject_open(const lm_fitted_options *options, const char *out, int threads,
                                 lm_fitted_subject *subject, lm_error *err) {
    lm_fitted *f = &subject->fitted;
    LM_TRY(lm_fitted_read(options->fit, options->photo, options->model, f, err));
    const char *inputs[] = {options->fit, options->matte, f->photo_path, f->model_path};
    LM_TRY(lm_path_check_output(out, inputs, LM_COUNT(inputs), err));
    if (options->matte)
        LM_TRY(lm_matte_read(options->matte, lm_cpu_threads(threads), &subject->matte, err));
    lm_face_photo face = {&f->source.model, &f->fit,
                          &f->photo.image,  options->matte ? &subject->matte : NULL,
                          options->cover,   options->feather,
                          threads};
    lm_status status = lm_face_canvas_create(&face, &subject->canvas, err);
    if (status == LM_BAD_DATA)
        lm_error_prefix(err, "%s", options->matte ? options->matte : options->fit);
    return status;
}
