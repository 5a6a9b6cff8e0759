/* Makes footage of a recording's files. */
#include "formats/landmarks.h"
#include "formats/video.h"
#include "gen/paired/files.h"
#include "gen/paired/frames.h"

#include "core/geometry.h"

typedef struct {
    const lm_recording_files *files;
    lm_reel shapes[LM_REELS]; /* only their sizes and channels are used */
} folders;

static lm_status read_frame(const void *context, lm_reel_kind kind, int frame, uint8_t *codes,
                            lm_error *err) {
    const folders *f = context;
    return lm_frames_read(f->files->parts[kind].items[frame].file, kind == LM_REEL_MATTE,
                          &f->shapes[kind], codes, err);
}

static lm_status open_video(const char *path, const lm_reel_settings *settings, bool timed,
                            lm_reel *reel, lm_error *err) {
    lm_video *video = reel->video = lm_alloc_zeroed(1, sizeof *video);
    LM_TRY(video ? lm_video_open(path, video, err) : LM_FAIL_MEMORY(err));
    reel->size = video->size;
    if (settings->range && video->planes.colour != LM_PLANES_GBR)
        video->planes.limited = settings->range == LM_RANGE_LIMITED;
    if (settings->matrix)
        video->planes.matrix = settings->matrix;
    bool stamped = timed && settings->rate == 0;
    if (stamped && video->tick == 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it does not say when each frame was taken; give its camera's `rate`",
                       path);
    LM_TRY(lm_reel_at_rate(reel, video->frames, settings->rate > 0 ? settings->rate : 1, err));
    for (int i = 0; stamped && i < video->frames; i++)
        reel->times[i] =
            ((double)video->stamps[i].time - (double)video->stamps[0].time) * video->tick;
    return LM_OK;
}

static lm_status open_reel(const lm_inputs *files, lm_reel_kind kind,
                           const lm_reel_settings *settings, lm_reel *reel, lm_error *err) {
    const char *first = files->items->file, *name = kind == LM_REEL_EGO ? "ego" : "front";
    bool matte = kind == LM_REEL_MATTE;
    if (!lm_picture_is_named(first))
        return open_video(first, settings, !matte, reel, err);
    if (!matte && settings->rate == 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: pictures have no frame rate; give it, as in --set %s.rate=30, or in "
                       "recording.yaml",
                       first, name);
    LM_TRY(lm_frames_time(files, matte ? 1 : settings->rate, reel, err));
    return lm_frames_measure(first, matte, kind == LM_REEL_FRONT, reel, err);
}

static lm_status check_matte(const char *file, const lm_footage *footage, lm_error *err) {
    const lm_reel *matte = &footage->reels[LM_REEL_MATTE], *front = &footage->reels[LM_REEL_FRONT];
    if (matte->frames != 1 && matte->frames != front->frames)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the matte has %d frames, and the frontal camera %d; give one for each, "
                       "or one for all",
                       file, matte->frames, front->frames);
    double scale = (double)matte->size.width / front->size.width;
    if (fabs(matte->size.height - scale * front->size.height) > 2)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the matte is %dx%d, and the frontal frames are %dx%d; give it their "
                       "shape",
                       file, matte->size.width, matte->size.height, front->size.width,
                       front->size.height);
    return LM_OK;
}

static lm_status read_plate(const char *file, lm_footage *footage, lm_error *err) {
    lm_reel shape = {.size = footage->reels[LM_REEL_FRONT].size, .channels = 3};
    if (!(footage->plate = lm_alloc((size_t)shape.size.width * shape.size.height, 3)))
        return LM_FAIL_MEMORY(err);
    return lm_frames_read(file, false, &shape, footage->plate, err);
}

/* One file's faces go to the frames from `first` on, which are `frames`. */
static lm_status add_faces(const char *file, int first, int frames, lm_footage *footage,
                           lm_error *err) {
    LM_AUTO(lm_landmarks) read = {0};
    LM_TRY(lm_landmarks_read(file, &read, err));
    lm_landmarks_to_pixels(&read, footage->reels[LM_REEL_FRONT].size);
    if (read.count != LM_FOOTAGE_LANDMARKS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: a face has %d points; give the 68 of iBUG and dlib",
                       file, read.count);
    /* A detector may lose the face for the last frames, but not for most of them. */
    if (read.frames > frames || read.frames < frames / 2)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has landmarks for %d frames, and should have them for %d; track the "
                       "frontal video as it is, frame by frame",
                       file, read.frames, frames);
    for (int frame = 0; frame < frames; frame++)
        for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++) {
            lm_landmark point =
                frame < read.frames ? lm_landmarks_frame(&read, frame)[i] : (lm_landmark){NAN, NAN};
            footage->landmarks[first + frame][i][0] = (float)point.x;
            footage->landmarks[first + frame][i][1] = (float)point.y;
        }
    return LM_OK;
}

static lm_status read_track(const lm_inputs *files, lm_footage *footage, lm_error *err) {
    int frames = footage->reels[LM_REEL_FRONT].frames;
    if (!(footage->landmarks = lm_alloc(frames, sizeof *footage->landmarks)))
        return LM_FAIL_MEMORY(err);
    if (files->count == 1)
        return add_faces(files->items->file, 0, frames, footage, err);
    if (files->count != (size_t)frames)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its folder has %zu files for %d frontal frames; give one for each, or "
                       "one table with a `frame` column",
                       files->items->file, files->count, frames);
    for (int frame = 0; frame < frames; frame++)
        LM_TRY(add_faces(files->items[frame].file, frame, 1, footage, err));
    return LM_OK;
}

lm_status lm_recording_files_open(const lm_recording_files *files,
                                  const lm_recording_settings *settings, lm_footage *footage,
                                  lm_error *err) {
    const lm_inputs *parts = files->parts;
    const lm_reel_settings *reels[LM_REELS] = {&settings->ego, &settings->front,
                                               &(lm_reel_settings){0}};
    folders *f = lm_alloc_zeroed(1, sizeof *f);
    if (!f)
        return LM_FAIL_MEMORY(err);
    f->files = files;
    *footage = (lm_footage){.read = read_frame, .close = free, .context = f};
    for (lm_reel_kind kind = 0; kind < LM_REELS && parts[kind].count; kind++) {
        LM_TRY(open_reel(&parts[kind], kind, reels[kind], &footage->reels[kind], err));
        f->shapes[kind] = footage->reels[kind];
        if (kind != LM_REEL_MATTE && footage->reels[kind].frames < 2)
            return LM_FAIL(err, LM_BAD_DATA, "%s: it is a single frame; give a video",
                           parts[kind].items->file);
    }
    if (parts[LM_PART_MATTE].count)
        LM_TRY(check_matte(parts[LM_PART_MATTE].items->file, footage, err));
    if (parts[LM_PART_PLATE].count)
        LM_TRY(read_plate(parts[LM_PART_PLATE].items->file, footage, err));
    return parts[LM_PART_LANDMARKS].count ? read_track(&parts[LM_PART_LANDMARKS], footage, err)
                                          : LM_OK;
}
