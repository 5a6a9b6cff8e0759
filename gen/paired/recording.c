#include "gen/paired/recording.h"

#include "core/letters.h"
#include "core/text.h"
#include "formats/video.h"
#include "gen/paired/reel.h"

/* A webcam's or a phone's, near enough: an error of 20 degrees turns a pose by a few. */
#define USUAL_FOV 50
/* In periods of the slower camera: how far apart two frames of a pair may be, and two pairs. */
#define MOST_LAG 0.75
#define MOST_STRIDE 2.5

lm_status lm_recording_settings_check(const lm_recording_settings *settings, double *offset,
                                      lm_error *err) {
    const char *text = settings->offset;
    *offset = NAN;
    if (text && lm_case_order(text, "auto") != 0 &&
        !(lm_text_number(&text, offset) && !*text && fabs(*offset) < 1e7))
        return LM_FAIL(err, LM_BAD_USAGE, "offset: expected a number of seconds, or auto");
    if (isnan(*offset) && settings->drift != 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "drift: it is found with the offset; give both or neither");
    if (settings->end > 0 && settings->end <= settings->start)
        return LM_FAIL(err, LM_BAD_USAGE, "end: it must come after `start`");
    for (int i = 0; i < 2; i++) {
        lm_crop_box box = i ? settings->front.box : settings->ego.box;
        bool given = box.left != 0 || box.top != 0 || box.width != 0 || box.height != 0;
        if (given && fmin(box.width, box.height) < 2)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s.box: expected [left, top, width, height], with sides of at least 2 "
                           "pixels",
                           i ? "front" : "ego");
    }
    return LM_OK;
}

lm_status lm_recording_identify(const lm_recording_origin *origin,
                                const lm_paired_settings *settings, lm_recording *recording,
                                lm_error *err) {
    recording->settings = settings->recording;
    if (origin->frames) {
        LM_TRY(lm_input_check(origin->file, &(struct stat){0}, err));
        return lm_file_hash(origin->file, &recording->hash, err);
    }
    LM_TRY(lm_recording_files_find(origin->file, origin->threads, &recording->settings,
                                   &recording->files, err));
    recording->hash = recording->files.hash;
    return LM_OK;
}

static lm_status simulate(const lm_recording_origin *origin, const lm_paired_settings *settings,
                          lm_recording *recording, lm_error *err) {
    LM_AUTO(lm_panorama) panorama = {0};
    LM_TRY(lm_panorama_read(origin->file, &(lm_panorama_options){LM_SIMULATION_PANORAMA_WIDTH},
                            &panorama, err));
    lm_simulation_settings longer = settings->simulation;
    longer.frames = origin->frames;
    lm_simulation_plan plan = {&longer, origin->model, &panorama.radiance, origin->seed,
                               recording->hash.low};
    return lm_simulate(&plan, &recording->footage, err);
}

static lm_status check_box(lm_crop_box box, const lm_reel *reel, const char *name, lm_error *err) {
    double x = box.left + box.width / 2, y = box.top + box.height / 2;
    if (x < 0 || y < 0 || x > reel->size.width || y > reel->size.height)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the middle of %s.box lies outside the %dx%d frame; give left, top, width "
                       "and height, in pixels of the upright video",
                       name, reel->size.width, reel->size.height);
    return LM_OK;
}

lm_status lm_recording_open(const lm_recording_origin *origin, const lm_paired_settings *settings,
                            lm_recording *recording, lm_error *err) {
    lm_footage *footage = &recording->footage;
    const lm_recording_settings *own = &recording->settings;
    LM_TRY(origin->frames ? simulate(origin, settings, recording, err)
                          : lm_recording_files_open(&recording->files, own, footage, err));
    const lm_reel *front = &footage->reels[LM_REEL_FRONT];
    double fov = own->front.fov > 0 ? own->front.fov : USUAL_FOV;
    recording->camera = lm_camera_pinhole(front->size, fov * LM_DEGREE, LM_LONG_SIDE);
    if (own->front.fov == 0 && footage->focal_length > 0)
        recording->camera.fx = recording->camera.fy = footage->focal_length;
    LM_TRY(check_box(own->ego.box, &footage->reels[LM_REEL_EGO], "ego", err));
    LM_TRY(check_box(own->front.box, front, "front", err));
    return footage->landmarks ? lm_track_follow(footage, &settings->crop, &recording->track, err)
                              : LM_OK;
}

lm_status lm_recording_pair(const lm_sync_settings *settings, lm_recording *r, lm_error *err) {
    const lm_reel *reels = r->footage.reels;
    const double periods[] = {lm_reel_period(&reels[LM_REEL_EGO]),
                              lm_reel_period(&reels[LM_REEL_FRONT])};
    const double period = fmax(periods[0], periods[1]);
    /* Following the slower camera uses no frame of the other twice. */
    bool by_ego = settings->follow ? settings->follow == LM_FOLLOW_EGO
                                   : periods[LM_REEL_EGO] > 1.0005 * periods[LM_REEL_FRONT];
    lm_reel_kind led = by_ego ? LM_REEL_FRONT : LM_REEL_EGO, leading = !led;
    const lm_reel *leader = &reels[leading], *other = &reels[led];
    if (!(r->pairs = lm_alloc(leader->frames, sizeof *r->pairs)))
        return LM_FAIL_MEMORY(err);
    for (int frame = 0, step = 0; frame < leader->frames; frame++, step++) {
        double time = leader->times[frame];
        if (frame && time - leader->times[frame - 1] > MOST_STRIDE * period)
            step++;
        double there = (by_ego ? lm_sync_frontal_time : lm_sync_ego_time)(&r->sync, time);
        lm_frame_pair pair = {.step = step};
        pair.frames[leading] = frame;
        pair.frames[led] = lm_reel_nearest(other, there);
        double frontal = reels[LM_REEL_FRONT].times[pair.frames[LM_REEL_FRONT]];
        if (there < -periods[led] / 2 ||
            there > other->times[other->frames - 1] + periods[led] / 2 ||
            frontal < r->settings.start || (r->settings.end > 0 && frontal > r->settings.end))
            continue;
        if (fabs(other->times[pair.frames[led]] - there) > MOST_LAG * period)
            r->unpaired++;
        else if (r->track.presence && !r->track.presence[pair.frames[LM_REEL_FRONT]])
            r->faceless++;
        else
            r->pairs[r->pair_count++] = pair;
    }
    if (!r->pair_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "with an offset of %g s the cameras share no frame%s; check `offset`, "
                       "`start` and `end`",
                       r->sync.offset, r->faceless ? " that has landmarks" : "");
    return LM_OK;
}

void lm_recording_free(lm_recording *recording) {
    lm_footage_free(&recording->footage);
    lm_recording_files_free(&recording->files);
    lm_track_free(&recording->track);
    free(recording->pairs);
}

lm_crop_box lm_recording_box(const lm_recording *recording, lm_reel_kind kind, int frame,
                             lm_size crop) {
    lm_crop_box given =
        kind == LM_REEL_EGO ? recording->settings.ego.box : recording->settings.front.box;
    if (kind == LM_REEL_FRONT && given.width == 0 && recording->track.boxes)
        return recording->track.boxes[frame];
    return lm_crop_box_shaped(given, recording->footage.reels[kind].size, crop);
}

bool lm_recording_has_alpha(const lm_recording *recording) {
    const lm_reel *front = &recording->footage.reels[LM_REEL_FRONT];
    return front->video ? front->video->planes.alpha : front->channels == 4;
}
