#include "relight/sitter.h"

#include <string.h>
#include <unistd.h>

#include "core/cpu.h"
#include "core/letters.h"
#include "core/vector.h"
#include "relight/stack.h"
#include "relight/sweep.h"

static lm_status look_through(lm_sitter *sitter, int index, lm_error *err) {
    if (sitter->pack.count) {
        sitter->field = &sitter->pack.views[index];
        sitter->view = &sitter->field->view;
        return LM_OK;
    }
    lm_capture_free(&sitter->capture);
    sitter->view = &sitter->capture.view;
    return lm_capture_folder_view(&sitter->folder, index, &sitter->capture, err);
}

static lm_status choose_camera(lm_sitter *sitter, const char *path, const char *camera,
                               lm_error *err) {
    lm_error names = {""};
    lm_mat3 to_first = {0};
    for (int i = 0; i < LM_MAX(sitter->pack.count, sitter->folder.view_count); i++) {
        LM_TRY(look_through(sitter, i, err));
        const lm_view *view = sitter->view;
        if (i == 0)
            to_first = lm_mat3_transpose(view->rotation);
        sitter->mount = lm_mat3_multiply(to_first, view->rotation);
        if (!camera || lm_case_order(camera, view->name) == 0)
            return LM_OK;
        lm_error_append(&names, "%s%s", i ? ", " : "", view->name);
    }
    return LM_FAIL(err, LM_BAD_USAGE, "%s: no camera is called '%s'; %s%s", path, camera,
                   *names.message ? "choose from " : "it has only one, so name none",
                   names.message);
}

lm_status lm_sitter_open(const char *path, const char *camera, const lm_folder_options *options,
                         lm_sitter *sitter, lm_error *err) {
    sitter->threads = lm_cpu_threads(options->threads);
    sitter->progress = options->progress;
    if (lm_path_is_folder(path)) {
        LM_TRY(lm_capture_folder_open(path, options, &sitter->folder, err));
        return choose_camera(sitter, path, camera, err);
    }
    LM_TRY(lm_pack_open(path, &sitter->pack, err));
    if (options->axes || options->transfer != LM_TRANSFER_AUTO || options->no_align)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: a pack's axes, transfer and alignment are fixed; give those options "
                       "to `lightmill pack`",
                       path);
    LM_TRY(choose_camera(sitter, path, camera, err));
    return lm_pack_verify(&sitter->pack, err);
}

lm_status lm_sitter_wrap(const lm_array *images, const double *lamps, int count,
                         const lm_array *matte, lm_sitter *sitter, lm_error *err) {
    LM_TRY(lm_stack_view(images, lamps, count, matte, &sitter->capture.view, err));
    if (!(sitter->stack = lm_alloc(count, sizeof *images)))
        return LM_FAIL_MEMORY(err);
    memcpy(sitter->stack, images, count * sizeof *images);
    sitter->view = &sitter->capture.view;
    sitter->mount = sitter->view->rotation;
    return LM_OK;
}

void lm_sitter_free(lm_sitter *sitter) {
    lm_capture_free(&sitter->capture);
    lm_capture_folder_free(&sitter->folder);
    lm_pack_free(&sitter->pack);
    free(sitter->stack);
    *sitter = (lm_sitter){0};
}

static lm_status hand_over(void *context, int index, lm_capture *capture, lm_error *err) {
    (void)index, (void)err;
    lm_sitter *sitter = context;
    *capture = sitter->capture;
    sitter->capture = (lm_capture){0};
    return LM_OK;
}

lm_status lm_sitter_pack(lm_sitter *sitter, const char *beside, lm_error *err) {
    if (sitter->field)
        return LM_OK;
    LM_AUTO_FREE char *folder = lm_path_folder(beside);
    LM_AUTO_FREE char *path = folder ? lm_file_temporary_name(folder, LM_PACK_EXTENSION) : NULL;
    if (!path)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_pack_write(path, (lm_hash){0}, 1, hand_over, sitter, sitter->threads,
                         sitter->progress, err));
    lm_status status = lm_pack_open(path, &sitter->pack, err);
    unlink(path);
    return status ? status : look_through(sitter, 0, err);
}

lm_status lm_relit_image(const lm_relit *relit, int index, lm_size size, lm_image *image,
                         lm_error *err) {
    size_t stride = size.width + LM_SLACK / sizeof(float);
    LM_AUTO_FREE float *rows = lm_alloc(3 * stride, sizeof *rows);
    if (!rows)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_image_create(image, size.width, size.height, 3, err));
    float *const planes[] = {rows, rows + stride, rows + 2 * stride}, *out = image->pixels;
    for (int y = 0; y < size.height; y++) {
        lm_relit_row(relit, index, y, planes);
        for (int x = 0; x < size.width; x++)
            for (int c = 0; c < 3; c++)
                *out++ = planes[c][x];
    }
    return LM_OK;
}

typedef struct {
    const float *weights;
    lm_image *sum;
} running_sum;

/* Four pixels at a time, which may run on into the slack of both images. */
static lm_status add_lamp(void *context, int lamp, const lm_image *image, void *scratch,
                          lm_error *err) {
    (void)scratch, (void)err;
    const running_sum *running = context;
    float pattern[12], *sum = running->sum->pixels;
    for (int i = 0; i < 12; i++)
        pattern[i] = running->weights[3 * lamp + i % 3];
    const float *in = image->pixels, *end = in + lm_image_values(image);
    for (; in < end; in += 12, sum += 12)
#pragma GCC unroll 3
        for (int i = 0; i < 12; i += 4)
            lm_v4_store(sum + i,
                        lm_v4_load(sum + i) + lm_v4_load(in + i) * lm_v4_load(pattern + i));
    return LM_OK;
}

lm_status lm_sitter_relight(const lm_sitter *sitter, const float *weights, lm_image *image,
                            lm_error *err) {
    lm_size size = sitter->view->size;
    if (sitter->stack)
        return lm_stack_relight(sitter->stack, sitter->view->lamp_count, weights, sitter->threads,
                                image, err);
    if (sitter->field) {
        LM_AUTO(lm_relit) relit = {.threads = sitter->threads};
        LM_TRY(lm_relight(sitter->field, weights, 1, &relit, err));
        return lm_relit_image(&relit, 0, size, image, err);
    }
    LM_TRY(lm_image_create(image, size.width, size.height, 3, err));
    memset(image->pixels, 0, lm_image_values(image) * sizeof(float));
    lm_sweep sweep = {&sitter->capture, 1, .use = add_lamp, &(running_sum){weights, image}};
    return lm_sweep_run(&sweep, sitter->threads, sitter->progress, err);
}
