#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/loop.h"
#include "core/words.h"
#include "formats/draft.h"
#include "formats/json.h"
#include "formats/picture.h"
#include "gen/paired/simulate_set.h"

static const char *const REEL_NAMES[LM_REELS] = {"ego", "front", "matte"};

enum { JPEG_QUALITY = 95 };

/* A folder that is removed unless it has been renamed. */
typedef struct {
    char *path;
    const lm_footage *footage;
    lm_recording_format format;
    int threads;
    const lm_progress *progress;
} saving;

static void saving_free(saving *d) {
    if (d->path)
        lm_folder_remove(d->path);
    free(d->path);
}

static lm_status save_picture(const saving *d, lm_reel_kind kind, int frame, const uint8_t *codes,
                              lm_size size, lm_error *err) {
    const int channels = kind == LM_REEL_MATTE ? 1 : 3;
    const bool jpeg = d->format == LM_SAVE_JPEG && kind != LM_REEL_MATTE;
    LM_AUTO_FREE char *path =
        lm_format("%s/%s/%06d.%s", d->path, REEL_NAMES[kind], frame, jpeg ? "jpg" : "png");
    if (!path)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_bytes) file = {0};
    LM_TRY(jpeg ? lm_jpeg_encode(codes, size, channels, JPEG_QUALITY, &file, err)
                : lm_png_encode(codes, size, channels, 8, &file, err));
    return lm_file_create(path, &file, 1, err);
}

/* Alpha goes to a reel of its own, as a camera's recording would have it. */
static lm_status save_frame(const saving *d, lm_reel_kind kind, int frame, lm_error *err) {
    const lm_reel *reel = &d->footage->reels[kind];
    const size_t area = (size_t)reel->size.width * reel->size.height;
    LM_AUTO_FREE uint8_t *codes = lm_alloc(area, 4 + 1);
    if (!codes)
        return LM_FAIL_MEMORY(err);
    LM_TRY(d->footage->read(d->footage->context, kind, frame, codes, err));
    if (reel->channels == 4) {
        uint8_t *matte = codes + 4 * area;
        for (size_t i = 0; i < area; i++) {
            matte[i] = codes[4 * i + 3];
            memmove(codes + 3 * i, codes + 4 * i, 3);
        }
        LM_TRY(save_picture(d, LM_REEL_MATTE, frame, matte, reel->size, err));
    }
    return save_picture(d, kind, frame, codes, reel->size, err);
}

static lm_status save_frames(const saving *d, lm_error *err) {
    const int worn = d->footage->reels[LM_REEL_EGO].frames;
    lm_loop loop = {worn + d->footage->reels[LM_REEL_FRONT].frames, err, .progress = d->progress,
                    .unit = "frames"};
#pragma omp parallel num_threads(d->threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = turn.index < worn
                          ? save_frame(d, LM_REEL_EGO, (int)turn.index, &turn.err)
                          : save_frame(d, LM_REEL_FRONT, (int)turn.index - worn, &turn.err);
    return loop.status;
}

/* Replaces a folder of frames by a video beside it. */
static lm_status encode_video(const char *frames, double rate, lm_error *err) {
    LM_AUTO(lm_words) words = {0};
    LM_AUTO_FREE char *quoted = lm_alloc(2 * strlen(frames) + 1, 1), *said = NULL;
    if (!quoted)
        return LM_FAIL_MEMORY(err);
    /* In a pattern of names, a percent sign is written twice. */
    size_t length = 0;
    for (const char *c = frames; *c; quoted[length++] = *c++)
        if (*c == '%')
            quoted[length++] = '%';
    LM_TRY(lm_words_split("ffmpeg -nostdin -loglevel error -framerate", &words, err));
    lm_words_add(&words, "%.9g", rate);
    lm_words_add(&words, "-i");
    lm_words_add(&words, "file:%.*s/%%06d.png", (int)length, quoted);
    LM_TRY(lm_words_split("-c:v libx264 -crf 14 -preset veryfast -threads 1 -vf "
                          "scale=out_color_matrix=bt709:flags=accurate_rnd -pix_fmt yuv420p "
                          "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1",
                          &words, err));
    lm_words_add(&words, "file:%s.mp4", frames);
    LM_TRY(lm_words_run(&words, &said, err));
    lm_folder_remove(frames);
    return LM_OK;
}

static lm_status save_reels(const saving *d, lm_error *err) {
    const lm_simulation_settings *s = &((const lm_film_set *)d->footage->context)->settings;
    const int count = s->cutout == LM_SIMULATE_MATTE ? LM_REELS : LM_REEL_MATTE;
    LM_AUTO(lm_words) folders = {0};
    for (int kind = 0; kind < count; kind++) {
        lm_words_add(&folders, "%s/%s", d->path, REEL_NAMES[kind]);
        LM_TRY(folders.failed ? LM_FAIL_MEMORY(err) : lm_folder_create(folders.items[kind], err));
    }
    LM_TRY(save_frames(d, err));
    for (int kind = 0; kind < count && d->format == LM_SAVE_MP4; kind++)
        LM_TRY(encode_video(folders.items[kind], kind == LM_REEL_EGO ? s->ego.rate : s->front.rate,
                            err));
    return LM_OK;
}

static void print_landmarks(const saving *d, FILE *text) {
    LM_C_LOCALE;
    fputs("frame", text);
    for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++)
        fprintf(text, ",x%d,y%d", i, i);
    for (int frame = 0; frame < d->footage->reels[LM_REEL_FRONT].frames; frame++) {
        fprintf(text, "\n%d", frame);
        for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++)
            fprintf(text, ",%.3f,%.3f", d->footage->landmarks[frame][i][0],
                    d->footage->landmarks[frame][i][1]);
    }
    fputc('\n', text);
}

static void print_description(const saving *d, FILE *text) {
    LM_C_LOCALE;
    const lm_simulation_settings *s = &((const lm_film_set *)d->footage->context)->settings;
    const char *ending = d->format == LM_SAVE_MP4 ? ".mp4" : "";
    fprintf(text, "ego: {file: ego%s, rate: %.9g}\nfront: {file: front%s, rate: %.9g, fov: %.9g}\n",
            ending, s->ego.rate, ending, s->front.rate, s->front.fov);
}

static lm_status save_text(const saving *d, const char *name, void (*print)(const saving *, FILE *),
                           lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", d->path, name);
    LM_AUTO(lm_draft) text = {0};
    LM_TRY(path ? lm_draft_open(&text, err) : LM_FAIL_MEMORY(err));
    print(d, text.out);
    return lm_draft_save(&text, path, err);
}

static lm_status save_all(const saving *d, lm_error *err) {
    const lm_footage *footage = d->footage;
    LM_TRY(save_reels(d, err));
    LM_AUTO_FREE char *plate = lm_format("%s/plate.png", d->path);
    LM_AUTO_FREE char *truth_path = lm_format("%s/truth.json", d->path);
    json_auto_t *truth = lm_simulation_truth(footage);
    if (!plate || !truth_path || !truth)
        return LM_FAIL_MEMORY(err);
    if (footage->plate)
        LM_TRY(lm_picture_write_codes(plate, footage->plate, footage->reels[LM_REEL_FRONT].size, 3,
                                      8, err));
    LM_TRY(lm_json_write(truth_path, truth, err));
    LM_TRY(save_text(d, "landmarks.csv", print_landmarks, err));
    return save_text(d, "recording.yaml", print_description, err);
}

lm_status lm_simulation_save(const lm_footage *footage, const char *folder,
                             lm_recording_format format, int threads, const lm_progress *progress,
                             lm_error *err) {
    if (lm_path_exists(folder))
        return LM_FAIL(err, LM_BAD_USAGE, "%s already exists; name a new folder", folder);
    LM_AUTO(saving) d = {NULL, footage, format, lm_cpu_threads(threads), progress};
    for (const lm_reel *reel = footage->reels; reel < footage->reels + LM_REELS; reel++) {
        if (format == LM_SAVE_MP4 && (reel->size.width % 2 || reel->size.height % 2))
            return LM_FAIL(err, LM_BAD_USAGE, "an MP4 cannot be %dx%d; give even sides",
                           reel->size.width, reel->size.height);
    }
    int length = (int)strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    LM_AUTO_FREE char *bare = lm_format("%.*s", length, folder);
    LM_AUTO_FREE char *above = bare ? lm_path_folder(bare) : NULL;
    if (!above || !(d.path = lm_file_temporary_name(above, lm_path_name(bare))))
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(d.path, err));
    LM_TRY(save_all(&d, err));
    return rename(d.path, bare) == 0 ? LM_OK : LM_FAIL_ERRNO(err, "%s: cannot create it", folder);
}
