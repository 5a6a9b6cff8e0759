#include "cli/matte.h"

#include <stdio.h>
#include <string.h>

#include "formats/conversion.h"

static lm_status check_output(const lm_matte_files *files, const char *path, const char *other,
                              lm_error *err) {
    if (!path)
        return LM_OK;
    LM_TRY(lm_path_check_output(path, &other, 1, err));
    LM_TRY(lm_path_check_output(path, files->paths, LM_MOST_MATTE_INPUTS, err));
    return lm_picture_check_name(path, err);
}

const lm_frame *lm_matte_files_input(const lm_matte_files *files, int index) {
    return files->paths[index] ? &files->frames[index] : NULL;
}

lm_status lm_matte_files_check(const lm_matte_files *files, lm_error *err) {
    LM_TRY(check_output(files, files->matte, files->foreground, err));
    return check_output(files, files->foreground, NULL, err);
}

lm_status lm_matte_files_read(lm_matte_files *files, lm_transfer transfer, int threads,
                              lm_error *err) {
    LM_TRY(lm_matte_files_check(files, err));
    const lm_frame *inputs[LM_MOST_MATTE_INPUTS];
    for (int i = 0; i < LM_MOST_MATTE_INPUTS; i++)
        if ((inputs[i] = lm_matte_files_input(files, i)))
            LM_TRY(lm_frame_open(files->paths[i], transfer, threads, &files->frames[i], err));
    return lm_frames_match(inputs, LM_MOST_MATTE_INPUTS, err);
}

lm_status lm_matte_files_open(lm_matte_files *files, lm_transfer transfer, int threads,
                              lm_error *err) {
    LM_TRY(lm_matte_files_read(files, transfer, threads, err));
    const char *untagged = NULL;
    for (int i = 0; i < LM_MOST_MATTE_INPUTS && !untagged; i++)
        if (files->frames[i].curve == LM_CURVE_ASSUMED_SRGB)
            untagged = files->paths[i];
    if (untagged)
        fprintf(stderr,
                "note: %s has no colour profile, so its codes were read as sRGB; if they are "
                "linear, as a raw converter's often are, add --transfer linear\n",
                untagged);
    /* Only a TIFF, which takes either kind of alpha, is written fast enough to gain by codes. */
    bool codes = lm_picture_alpha(files->matte) == LM_ALPHA_EITHER && !files->foreground;
    return lm_matte_canvas_create(&files->canvas, files->frames[0].size, codes, err);
}

void lm_matte_files_free(lm_matte_files *files) {
    for (int i = 0; i < LM_MOST_MATTE_INPUTS; i++)
        lm_frame_free(&files->frames[i]);
    lm_matte_canvas_free(&files->canvas);
}

const char *lm_matte_files_curve(const lm_matte_files *files) {
    static const char *const names[] = {[LM_CURVE_LINEAR] = "linear",
                                        [LM_CURVE_SRGB] = "srgb",
                                        [LM_CURVE_ASSUMED_SRGB] = "srgb",
                                        [LM_CURVE_TAGGED] = "tagged"};
    const char *name = names[files->frames[0].curve];
    for (int i = 1; i < LM_MOST_MATTE_INPUTS; i++)
        if (files->paths[i] && strcmp(names[files->frames[i].curve], name) != 0)
            return "mixed";
    return name;
}

lm_status lm_matte_write_subject(const char *path, lm_picture *subject, lm_error *err) {
    lm_picture_premultiply(subject, lm_picture_alpha(path) == LM_ALPHA_PREMULTIPLIED);
    lm_write_options options = {.bits = lm_picture_is_display(path) ? 16 : 0};
    return lm_picture_write(path, &subject->image, &options, err);
}

lm_status lm_matte_files_write(const lm_matte_files *files, const lm_take *takes, int count,
                               lm_error *err) {
    const lm_image *alpha = &files->canvas.alpha;
    if (files->canvas.codes)
        return lm_tiff_write_grey(files->matte, files->canvas.codes, files->canvas.size, err);
    LM_TRY(lm_picture_write(files->matte, alpha, &(lm_write_options){true, 16}, err));
    if (!files->foreground)
        return LM_OK;
    LM_AUTO(lm_picture) subject = {.premultiplied = true};
    LM_TRY(lm_backing_remove(takes, count, alpha, &subject.image, err));
    return lm_matte_write_subject(files->foreground, &subject, err);
}
