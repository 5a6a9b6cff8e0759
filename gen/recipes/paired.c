/* The paired recipe: a head-worn camera's frames beside a frontal one's, with the face's pose. */
#include "gen/paired/conditioning.h"
#include "gen/paired/cutout.h"
#include "gen/paired/projector.h"
#include "gen/recipe.h"

/* Each thread holds a run's frames as they were decoded. */
enum { RUN_LENGTH = 4, CAMERAS = 2 };

typedef struct {
    const lm_paired_settings *settings;
    lm_face_model model;
    lm_neutral_face face;
    lm_recording_rack *rack;
    struct {
        const lm_field *image, *frame, *box;
    } cameras[CAMERAS];
    const lm_field *conditioning, *alpha, *landmarks, *intrinsics, *rotation, *position;
    const lm_field *time, *lag, *step, *tracked;
} paired;

typedef struct {
    lm_frame_tray tray;
    lm_cropper cropper;
    lm_cutout cutout;
    lm_face_drawing drawing;
    uint8_t *picture, *plate; /* three planes each */
} scratch;

static lm_status add_fields(paired *p, lm_fields *fields, lm_error *err) {
    const int h = p->settings->crop.size.height, w = p->settings->crop.size.width;
    for (int i = 0; i < CAMERAS; i++) {
        const char *shows = i ? "the frontal crop, on black" : "the head-worn camera's crop";
        const lm_field_row rows[] = {
            {&p->cameras[i].image, {"image", LM_UINT8, {h, w, 3}, shows, "none", "srgb"}},
            {&p->cameras[i].frame,
             {"frame", LM_INT32, {0}, "its place in the video, from 0", "frames", "index"}},
            {&p->cameras[i].box,
             {"box",
              LM_FLOAT32,
              {4},
              "left, top, width and height of the crop",
              "pixels",
              "linear"}},
            {0}};
        fields->group = i ? "front" : "ego";
        LM_TRY(lm_fields_add_rows(fields, rows, err));
    }
    fields->group = NULL;
    const lm_field_row rows[] = {
        {&p->intrinsics,
         {"front/intrinsics", LM_FLOAT32, {4}, "fx fy cx cy of the crop", "pixels", "linear"}},
        {&p->alpha,
         {"front/alpha",
          LM_UINT8,
          {h, w},
          "the subject's matte",
          "none",
          "linear",
          .optional = true}},
        {&p->landmarks,
         {"front/landmarks",
          LM_FLOAT32,
          {LM_FOOTAGE_LANDMARKS, 2},
          "x and y in the crop; 0 where there is none",
          "pixels",
          "linear",
          .optional = true}},
        {&p->conditioning,
         {"conditioning",
          LM_UINT8,
          {h, w, 3},
          "the neutral face at the head's pose",
          "none",
          "srgb"}},
        {&p->rotation,
         {"head/rotation", LM_FLOAT32, {3, 3}, "face model to frontal camera", "none", "linear"}},
        {&p->position,
         {"head/position", LM_FLOAT32, {3}, "in the frontal camera's frame", "metres", "linear"}},
        {&p->tracked,
         {"tracked",
          LM_UINT8,
          {0},
          "1 if the pose is from this frame's landmarks",
          "none",
          "flag"}},
        {&p->time, {"time", LM_FLOAT32, {0}, "of the frontal frame", "seconds", "linear"}},
        {&p->lag,
         {"lag", LM_FLOAT32, {0}, "how much later the head-worn frame is", "seconds", "linear"}},
        {&p->step,
         {"step",
          LM_INT32,
          {0},
          "rises by 1 in a source, and by more at a break",
          "none",
          "index"}},
        {0}};
    return lm_fields_add_rows(fields, rows, err);
}

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const lm_paired_settings *s = parsed;
    paired *p = *state = lm_alloc_zeroed(1, sizeof *p);
    if (!p || !(p->rack = malloc(sizeof *p->rack)))
        return LM_FAIL_MEMORY(err);
    p->settings = s;
    *p->rack = (lm_recording_rack){s, &p->model, PTHREAD_MUTEX_INITIALIZER};
    LM_TRY(lm_recording_settings_check(&s->recording, &(double){0}, err));
    if (s->blocks.train < 1 && s->blocks.val < 1 &&
        s->blocks.train + s->blocks.val > 1 + LM_SHARE_ROUNDING)
        return LM_FAIL(err, LM_BAD_USAGE, "blocks: shares must add up to at most 1");
    LM_TRY(lm_face_model_open(s->conditioning.model, &p->model, err));
    LM_TRY(lm_neutral_face_create(&p->model, s->conditioning.part == LM_SHOW_HEAD, &p->face, err));
    *needs = (lm_needs){.run_length = RUN_LENGTH, .independent = true, .in_order = true};
    if (s->conditioning.model)
        needs->inputs = lm_face_model_hash(&p->model);
    return add_fields(p, fields, err);
}

static void close_recipe(void *state) {
    paired *p = state;
    if (!p)
        return;
    if (p->rack)
        lm_recording_rack_free(p->rack);
    lm_neutral_face_free(&p->face);
    lm_face_model_free(&p->model);
    free(p->rack);
    free(p);
}

static lm_status enlist(const void *state, const lm_enlistment *request, lm_catalogue *catalogue,
                        lm_error *err) {
    const paired *p = state;
    return lm_blocks_enlist(p->settings, &p->model, request, catalogue, err);
}

static lm_status load(const void *state, const lm_catalogue *catalogue, int source, void **prepared,
                      lm_error *err) {
    lm_projector *projector;
    lm_status status =
        lm_projector_create(((const paired *)state)->rack, &catalogue->sources[source],
                            catalogue->request.threads, &projector, err);
    *prepared = projector;
    return status;
}

static void release(void *prepared) {
    lm_projector_free(prepared);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    const paired *p = state;
    scratch *s = *created = lm_alloc_zeroed(1, sizeof *s);
    if (!s || !(s->picture = lm_alloc_zeroed(p->alpha->bytes, 3)) ||
        !(s->plate = lm_alloc_zeroed(p->alpha->bytes, 3)))
        return LM_FAIL_MEMORY(err);
    return lm_cutout_create(&s->cutout, p->settings->crop.size, err);
}

static void free_scratch(void *created) {
    scratch *s = created;
    if (!s)
        return;
    free(s->tray.bytes);
    lm_cropper_free(&s->cropper);
    lm_cutout_free(&s->cutout);
    lm_face_drawing_free(&s->drawing);
    free(s->picture);
    free(s->plate);
    free(s);
}

/* The frontal crop is in `s->picture`. */
static lm_status cut_out(const paired *p, const lm_projector *from, const lm_paired_frames *frames,
                         lm_crop_box box, scratch *s, uint8_t *sample, lm_error *err) {
    const lm_size size = p->settings->crop.size;
    const lm_frame_part *front = &frames->parts[LM_REEL_FRONT];
    const lm_frame_part *matte = &frames->parts[LM_REEL_MATTE];
    uint8_t *alpha = lm_field_in(p->alpha, sample);
    if (from->plate)
        LM_TRY(lm_crop_colour(&s->cropper,
                              &(lm_frame_part){from->plate_layout, front->window, from->plate}, box,
                              size, s->plate, err));
    lm_lit_plate plate = lm_cutout_light(&s->cutout, s->picture, from->plate ? s->plate : NULL);
    if (matte->codes)
        LM_TRY(
            lm_crop_matte(&s->cropper, matte, lm_projector_matte_box(from, box), size, alpha, err));
    else if (from->plate)
        lm_cutout_key(&s->cutout, s->picture, &plate, p->settings->background.threshold, alpha);
    else if (front->planes.alpha && !p->settings->background.keep)
        LM_TRY(lm_crop_matte(&s->cropper, front, box, size, alpha, err));
    else
        memset(alpha, UINT8_MAX, p->alpha->bytes);
    lm_cutout_apply(&s->cutout, s->picture, &plate, alpha,
                    lm_field_in(p->cameras[LM_REEL_FRONT].image, sample));
    return LM_OK;
}

static void write_landmarks(const paired *p, const lm_landmark *landmarks, lm_crop_box box,
                            uint8_t *sample) {
    float(*points)[2] = lm_field_in(p->landmarks, sample);
    double scale = p->settings->crop.size.width / box.width;
    for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++) {
        bool found = landmarks && lm_landmark_is_found(landmarks[i]);
        points[i][0] = found ? (float)((landmarks[i].x - box.left) * scale) : 0;
        points[i][1] = found ? (float)((landmarks[i].y - box.top) * scale) : 0;
    }
}

static lm_status condition(const paired *p, const lm_recording *r, int frame, lm_crop_box box,
                           scratch *s, uint8_t *sample, lm_error *err) {
    lm_camera crop = r->camera;
    crop.size = p->settings->crop.size;
    double scale = crop.size.width / box.width;
    crop.fx *= scale, crop.cx = (crop.cx - box.left) * scale;
    crop.fy *= scale, crop.cy = (crop.cy - box.top) * scale;
    lm_field_set(p->intrinsics, sample, (float[]){crop.fx, crop.fy, crop.cx, crop.cy});

    lm_landmark landmarks[LM_FOOTAGE_LANDMARKS];
    lm_head_pose pose;
    if (r->track.presence)
        lm_track_landmarks(&r->track, &r->footage, frame, p->settings->conditioning.smooth,
                           landmarks);
    write_landmarks(p, r->track.presence ? landmarks : NULL, box, sample);
    bool posed = r->track.presence && lm_neutral_face_pose(&p->face, landmarks, &r->camera, &pose);
    if (!posed)
        pose = (lm_head_pose){0};
    lm_vec3 at = pose.translation;
    lm_mat3_store(pose.rotation, lm_field_in(p->rotation, sample));
    lm_field_set(p->position, sample, (float[]){at.x, at.y, at.z});
    lm_field_set(p->tracked, sample, &(uint8_t){posed && r->track.presence[frame] == LM_FACE_SEEN});
    uint8_t *pixels = lm_field_in(p->conditioning, sample);
    if (posed && p->conditioning->stored)
        return lm_neutral_face_draw(&p->face, &pose, &crop, &s->drawing, pixels, err);
    memset(pixels, 0, p->conditioning->bytes);
    return LM_OK;
}

static lm_status make_sample(const paired *p, const lm_projector *from,
                             const lm_paired_frames *frames, scratch *s, uint8_t *sample,
                             lm_error *err) {
    const lm_recording *r = from->recording;
    const lm_size size = p->settings->crop.size;
    lm_crop_box box;
    double times[CAMERAS];
    for (lm_reel_kind kind = 0; kind <= LM_REEL_FRONT; kind++) {
        int32_t frame = frames->pair.frames[kind];
        box = lm_recording_box(r, kind, frame, size);
        times[kind] = r->footage.reels[kind].times[frame];
        lm_field_set(p->cameras[kind].frame, sample, &frame);
        lm_field_set(p->cameras[kind].box, sample,
                     (float[]){box.left, box.top, box.width, box.height});
        LM_TRY(lm_crop_colour(&s->cropper, &frames->parts[kind], box, size, s->picture, err));
        if (kind == LM_REEL_EGO)
            lm_crop_codes_kernels_get()->interleave(s->picture, NULL, p->alpha->bytes,
                                                    lm_field_in(p->cameras[kind].image, sample));
    }
    double lag = lm_sync_frontal_time(&r->sync, times[LM_REEL_EGO]) - times[LM_REEL_FRONT];
    lm_field_set(p->time, sample, &(float){(float)times[LM_REEL_FRONT]});
    lm_field_set(p->lag, sample, &(float){(float)lag});
    lm_field_set(p->step, sample, &frames->pair.step);
    LM_TRY(cut_out(p, from, frames, box, s, sample, err));
    return condition(p, r, frames->pair.frames[LM_REEL_FRONT], box, s, sample, err);
}

static lm_status render(const void *state, const void *prepared, void *work, lm_run *run,
                        lm_error *err) {
    /* It has its own lock. */
    lm_projector *projector = (lm_projector *)prepared;
    scratch *s = work;
    lm_paired_frames frames[RUN_LENGTH];
    LM_TRY(lm_projector_fetch(projector, run, &s->tray, frames, err));
    for (int i = 0; i < run->count; i++) {
        LM_TRY(make_sample(state, projector, &frames[i], s, run->sample, err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

const lm_recipe lm_paired_recipe = {
    .name = "paired",
    .summary = "Head-worn and frontal video in step, cropped, with the neutral face at each pose.",
    .options = lm_paired_options,
    .settings_size = sizeof(lm_paired_settings),
    .medium = &lm_recordings,
    .samples_per_source = 1,
    .open = open_recipe,
    .close = close_recipe,
    .enlist = enlist,
    .load = load,
    .release = release,
    .create_scratch = create_scratch,
    .free_scratch = free_scratch,
    .render = render,
};
