#include "relight/prints.h"

#include <string.h>

#include "core/loop.h"
#include "core/tone.h"
#include "formats/conversion.h"
#include "relight/sweep.h"

static double choose_exposure(const char *path, const lm_image *subject, double stops) {
    return (lm_picture_is_display(path) ? lm_tone_exposure(subject) : 1) * exp2(stops);
}

/* Takes the relit subject in `picture`, and spoils it. */
static lm_status develop(const lm_sitting *sitting, double turn, lm_picture *picture,
                         double exposure, const char *path, lm_error *err) {
    lm_image *image = &picture->image;
    LM_TRY(lm_sitting_compose(sitting, turn, image, err));
    picture->premultiplied = true;
    lm_picture_premultiply(picture, lm_picture_alpha(path) != LM_ALPHA_STRAIGHT);
    if (lm_picture_is_display(path))
        lm_tone_map(image, exposure, LM_TONE_SOFT);
    else if (exposure != 1)
        for (size_t i = 0; i < lm_image_area(image); i++)
            for (int c = 0; c < 3; c++)
                image->pixels[i * image->channels + c] *= (float)exposure;
    return lm_picture_write(path, image, &(lm_write_options){.premultiplied = true}, err);
}

lm_status lm_print_still(const lm_sitting *sitting, const char *path, double stops,
                         lm_prints *prints, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_sitting_relight(sitting, &picture.image, prints->left_out, err));
    prints->exposure = choose_exposure(path, &picture.image, stops);
    return develop(sitting, 0, &picture, prints->exposure, path, err);
}

typedef struct {
    const lm_sitting *sitting;
    const char *path;
    int frames;
    lm_prints *prints;
    size_t stride; /* of `weights`, from frame to frame */
    float *weights;
    lm_relit *relit;
    int first; /* frame in `relit` */
} turntable;

typedef lm_status frame_job(const turntable *t, int frame, lm_error *err);

static int frame_threads(const lm_sitter *sitter) {
    return lm_affordable_threads(sitter->view->size, 0, sitter->threads);
}

static lm_status each_frame(const turntable *t, int count, frame_job *job, lm_error *err) {
    lm_loop loop = {count, err};
#pragma omp parallel num_threads(frame_threads(t->sitting->sitter))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = job(t, t->first + (int)turn.index, &turn.err);
    return loop.status;
}

static double turn_of(const turntable *t, int frame) {
    return 2 * LM_PI * frame / t->frames;
}

static lm_status weigh_frame(const turntable *t, int frame, lm_error *err) {
    return lm_sitting_weigh(t->sitting, turn_of(t, frame), t->weights + frame * t->stride,
                            &t->prints->left_out[frame], err);
}

static lm_status write_frame(const turntable *t, int frame, lm_error *err) {
    const char *extension = strrchr(t->path, '.');
    LM_AUTO_FREE char *path =
        lm_format("%.*s-%04d%s", (int)(extension - t->path), t->path, frame, extension);
    if (!path)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_relit_image(t->relit, frame - t->first, t->sitting->sitter->view->size,
                          &picture.image, err));
    return develop(t->sitting, turn_of(t, frame), &picture, t->prints->exposure, path, err);
}

/* Relighting is linear, so the mean of the frames' weights gives the mean of the frames. */
static lm_status meter_turn(const turntable *t, double stops, lm_error *err) {
    LM_AUTO_FREE float *mean = lm_alloc_zeroed(t->stride, sizeof *mean);
    if (!mean)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < t->frames * t->stride; i++)
        mean[i % t->stride] += t->weights[i] / (float)t->frames;
    LM_AUTO(lm_image) subject = {0};
    if (lm_picture_is_display(t->path))
        LM_TRY(lm_sitter_relight(t->sitting->sitter, mean, &subject, err));
    t->prints->exposure = choose_exposure(t->path, &subject, stops);
    return LM_OK;
}

lm_status lm_print_turntable(const lm_sitting *sitting, const char *path, int frames, double stops,
                             lm_prints *prints, lm_error *err) {
    const int batch_pixels = 100 << 20;
    lm_sitter *sitter = sitting->sitter;
    LM_TRY(lm_picture_check_name(path, err));
    LM_TRY(lm_sitter_pack(sitter, path, err));
    size_t stride = (size_t)sitter->view->lamp_count * 3;
    LM_AUTO_FREE float *weights = lm_alloc(frames * stride, sizeof *weights);
    if (!weights)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_relit) relit = {.threads = sitter->threads};
    turntable t = {sitting, path, frames, prints, stride, weights, &relit};
    LM_TRY(each_frame(&t, frames, weigh_frame, err));
    LM_TRY(meter_turn(&t, stops, err));
    lm_size size = sitter->view->size;
    int batch = LM_CLAMP(batch_pixels / size.width / size.height, 1, LM_RELIGHT_BATCH);
    for (; t.first < frames; t.first += batch) {
        int count = LM_MIN(batch, frames - t.first);
        LM_TRY(lm_relight(sitter->field, weights + t.first * stride, count, &relit, err));
        LM_TRY(each_frame(&t, count, write_frame, err));
        if (!lm_progress_step(sitter->progress, "frames", t.first + count, frames))
            return LM_FAIL(err, LM_STOPPED, "stopped after %d frames", t.first + count);
    }
    return LM_OK;
}
