/* The sequence recipe: a hand-held phone over time. A sample is one step, and a run one sequence.
 */
#include "gen/phone/augment.h"
#include "gen/phone/dimmer.h"
#include "gen/phone/imu.h"
#include "gen/phone/labels.h"
#include "gen/phone/policy.h"
#include "gen/phone/shot.h"
#include "gen/phone/step_fields.h"
#include "gen/recipe.h"

/* A sequence is held whole in memory, so this bounds its steps times the bytes of one. */
#define MOST_BYTES ((size_t)2 << 30)

typedef struct {
    lm_rig rig;
    int steps;
    double rate;
    lm_motion_settings motion;
    lm_imu_settings imu;
    lm_dimmer_settings changes;
    lm_policy_settings policy;
    lm_label_settings map;
    lm_augment_settings augment;
} settings;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, settings, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("steps", INT, steps, "128", "samples in one sequence"), .min = 1, .max = 20000},
    {OPTION("rate", REAL, rate, "2", "steps a second"), .min = 0.1, .max = 240},
    {OPTION("cameras", NAMED, rig.cameras, NULL, "`front`, then `back`"),
     .children = lm_rig_camera_options, .count = LM_MAX_CAMERAS, .stride = sizeof(lm_rig_camera)},
    {OPTION("pose", GROUP, rig.pose, NULL, "how the phone is held at first"),
     .children = lm_pose_options},
    {OPTION("frame", CHOICE, rig.frame, "gravity",
            "the map keeps the phone's first heading, its first tilt too, or neither"),
     .choices = LM_MAP_FRAMES},
    {OPTION("motion", GROUP, motion, NULL, "how the phone moves"), .children = lm_motion_options},
    {OPTION("imu", GROUP, imu, NULL, "its motion sensors"), .children = lm_imu_options},
    {OPTION("changes", GROUP, changes, NULL, "how the light changes"),
     .children = lm_dimmer_options},
    {OPTION("policy", GROUP, policy, NULL, "when the back camera takes a frame"),
     .children = lm_policy_options},
    {OPTION("map", GROUP, map, NULL, "the true lighting at each step"),
     .children = lm_label_options},
    {OPTION("augment", GROUP, augment, NULL, "changes to whole training sequences"),
     .children = lm_augment_options},
    {0},
};

typedef struct {
    const settings *settings;
    lm_rig_camera back; /* as set, but known to be absent at times */
    lm_labels labels;
    lm_shot shots[2];
    lm_step_fields fields;
    const lm_field *white_balance;
} recipe;

typedef struct {
    lm_label_source labels;
    lm_pyramid pyramid;
} source;

/* One sequence as it is made. The first members are kept from one to the next. */
typedef struct {
    float *view, *work;
    lm_inlay inlays[2];
    lm_running_map map;
    lm_motion motion;

    lm_random random;
    lm_augmentation augmentation;
    lm_mat3 to_panorama, to_map; /* from the map frame; from the motion's */
    lm_placement mounted;
    lm_imu imu;
    lm_dimmer dimmer;
    lm_policy policy;
    lm_dimming light;       /* now; its axis is in the panorama's frame */
    lm_label_source labels; /* borrows the source's maps, with the harmonics and lights of now */
} sequence;

typedef struct {
    uint8_t *fields;
    lm_random random;
    lm_mat3 rotation; /* phone to map frame */
    lm_vec3 spin;
    float gain;
} step;

static lm_status check(const settings *s, lm_error *err) {
    const lm_rig_camera *cameras = s->rig.cameras;
    if (lm_rig_count(&s->rig) != 2 || strcmp(cameras[LM_FRONT].name, "front") != 0 ||
        strcmp(cameras[LM_BACK].name, "back") != 0)
        return LM_FAIL(err, LM_BAD_USAGE, "cameras: a sequence has two; give `front`, then `back`");
    LM_TRY(lm_rig_check(&s->rig, err));
    if (cameras[LM_BACK].presence < 1)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "cameras.back.presence: in a sequence `policy` decides it; leave it at 1");
    if (s->map.recentre.low != 0 || s->map.recentre.high != 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "map.recentre: a sequence's map is drawn from the phone; leave it at 0");
    lm_error fault;
    return lm_policy_check(&s->policy, &fault)
               ? LM_FAIL(err, LM_BAD_USAGE, "policy.%.200s", fault.message)
               : LM_OK;
}

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const settings *s = parsed;
    recipe *r = *state = lm_alloc_zeroed(1, sizeof *r);
    if (!r)
        return LM_FAIL_MEMORY(err);
    LM_TRY(check(s, err));
    *r = (recipe){s, s->rig.cameras[LM_BACK]};
    r->back.presence = 0;
    LM_TRY(lm_labels_open(&r->labels, &s->map, s->rig.frame != LM_FRAME_DEVICE, fields, err));
    int readings = lm_imu_readings(&s->imu, 1 / s->rate);
    LM_TRY(lm_step_fields_open(&r->fields, s->map.size, readings, fields, err));
    LM_TRY(lm_fields_add(fields, lm_augment_field(&s->augment), &r->white_balance, err));
    LM_TRY(lm_shot_open(&r->shots[LM_FRONT], &s->rig.cameras[LM_FRONT], fields, err));
    LM_TRY(lm_shot_open(&r->shots[LM_BACK], &r->back, fields, err));
    size_t most = LM_MAX(MOST_BYTES / fields->sample_bytes, 1);
    if ((size_t)s->steps > most)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "steps: a sequence is held in memory, and may take 2 GiB; give at most %zu, "
                       "or make the cameras and the map smaller",
                       most);
    int width = LM_MAX(lm_rig_panorama_width(&s->rig), lm_labels_panorama_width(&r->labels));
    *needs =
        (lm_needs){width, .run_length = s->steps, .focal_length = lm_rig_focal_length(&s->rig)};
    return LM_OK;
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared, lm_error *err) {
    const recipe *r = state;
    source *s = *prepared = lm_alloc_zeroed(1, sizeof *s);
    LM_TRY(s ? lm_labels_prepare(&r->labels, panorama, &s->labels, err) : LM_FAIL_MEMORY(err));
    return lm_pyramid_build(&panorama->radiance, panorama->original.width,
                            lm_rig_footprints(&r->settings->rig), &s->pyramid, err);
}

static void release(void *prepared) {
    source *s = prepared;
    if (!s)
        return;
    lm_pyramid_free(&s->pyramid);
    lm_label_source_free(&s->labels);
    free(s);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    const settings *s = ((const recipe *)state)->settings;
    size_t floats = LM_MAX(lm_sensor_scratch(s->rig.cameras[LM_FRONT].size),
                           lm_sensor_scratch(s->rig.cameras[LM_BACK].size));
    sequence *q = *created = lm_alloc_zeroed(1, sizeof *q);
    if (!q || !(q->view = lm_alloc(floats, sizeof(float))) ||
        !(q->work = lm_alloc(floats, sizeof(float))))
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_inlay_create(&q->inlays[LM_FRONT], s->map.size, err));
    LM_TRY(lm_inlay_create(&q->inlays[LM_BACK], s->map.size, err));
    return lm_running_map_create(&q->map, s->map.size, err);
}

static void free_scratch(void *created) {
    sequence *q = created;
    if (!q)
        return;
    free(q->view);
    free(q->work);
    lm_inlay_free(&q->inlays[LM_FRONT]);
    lm_inlay_free(&q->inlays[LM_BACK]);
    lm_running_map_free(&q->map);
    lm_motion_free(&q->motion);
    free(q);
}

static lm_status begin(const settings *s, const source *from, const lm_run *run, sequence *q,
                       lm_error *err) {
    q->random = lm_run_random(run, 0);
    q->augmentation = lm_augment_draw(&s->augment, run->augment, q->random);
    lm_rig level = s->rig;
    level.frame = LM_FRAME_GRAVITY;
    q->to_panorama = lm_rig_place(&s->rig, q->random, q->augmentation.mirrored).rotation;
    q->to_map =
        lm_mat3_multiply(lm_mat3_transpose(q->to_panorama),
                         lm_rig_place(&level, q->random, q->augmentation.mirrored).rotation);
    q->mounted = lm_rig_rest(&s->rig, q->random);
    q->imu = lm_imu_draw(&s->imu, 1 / s->rate, q->random);
    q->dimmer = lm_dimmer_start(&s->changes, q->random);
    q->light = q->dimmer.from;
    q->labels = from->labels;
    lm_policy_start(&q->policy, &s->policy);
    lm_running_map_clear(&q->map);
    return lm_motion_plan(&s->motion, &s->rig.pose, (run->count + 1) / s->rate, q->random,
                          &q->motion, err);
}

static void set_vectors(const lm_field *field, uint8_t *sample, const lm_vec3 *v) {
    float *to = lm_field_in(field, sample);
    for (size_t i = 0; i < lm_field_values(field); i += 3, v++)
        to[i] = (float)v->x, to[i + 1] = (float)v->y, to[i + 2] = (float)v->z;
}

static void move(const lm_step_fields *f, const sequence *q, double time, step *out) {
    const double instant = 1e-3;
    lm_motion_pose pose = lm_motion_at(&q->motion, time);
    lm_motion_pose before = lm_motion_at(&q->motion, time - instant / 2);
    lm_motion_pose after = lm_motion_at(&q->motion, time + instant / 2);
    lm_vec3 position = lm_mat3_apply(&q->to_map, pose.position);
    out->rotation = lm_mat3_multiply(q->to_map, pose.rotation);
    out->spin = lm_motion_spin(before.rotation, after.rotation, instant);
    lm_mat3_store(out->rotation, lm_field_in(f->rotation, out->fields));
    set_vectors(f->position, out->fields, &position);
    set_vectors(f->bias, out->fields, q->imu.biases);
    lm_field_set(f->activity, out->fields, &(uint8_t){pose.activity});
    lm_imu_read(&q->imu, &q->motion, time, out->random, lm_field_in(f->gyroscope, out->fields),
                lm_field_in(f->accelerometer, out->fields));
}

/* Brings the light, and the labels that describe it, up to `time`. Uses `envmap` as scratch. */
static lm_status change_light(const recipe *r, sequence *q, double time, uint8_t *sample,
                              lm_error *err) {
    lm_dimming was = q->light;
    q->light = lm_dimmer_at(&q->dimmer, time);
    lm_mat3 to_map = lm_mat3_transpose(q->to_panorama), same = lm_mat3_diagonal(1, 1, 1);
    lm_vec3 axis = lm_mat3_apply(&to_map, q->light.axis);
    set_vectors(r->fields.axis, sample, &axis);
    lm_field_set(r->fields.sides, sample, q->light.sides);
    if (lm_dimming_equal(&was, &q->light))
        return LM_OK;
    lm_image map = lm_labels_envmap(&r->labels, sample);
    lm_camera sphere = lm_camera_latlong(r->settings->map.size, 0);
    lm_turntable_draw(&q->labels.radiance, &same, 0, (float[]){1, 1, 1}, map.pixels);
    lm_dim(&q->light, &sphere, &same, map.pixels);
    return lm_labels_describe(&r->labels, &map, &q->labels.harmonics, &q->labels.lights, err);
}

/* Fills one camera's fields, and lays its frame where the phone believes it to be. */
static lm_status shoot(const lm_shot *shot, int k, const source *from, sequence *q, step *out,
                       lm_error *err) {
    lm_placed_camera placed = q->mounted.cameras[k];
    lm_mat3 from_phone = lm_mat3_transpose(placed.rotation);
    placed.rotation = lm_mat3_rounded(lm_mat3_multiply(out->rotation, placed.rotation));
    lm_snap snap = {&placed, lm_shot_sensor(shot, &placed, q->random, out->random), q->view,
                    q->work};
    snap.sensor.spin = lm_mat3_apply(&from_phone, out->spin);

    lm_mat3 to_panorama = lm_mat3_multiply(q->to_panorama, placed.rotation);
    lm_pyramid_view(&from->pyramid, &placed.camera, &to_panorama, q->augmentation.white_balance,
                    q->view);
    lm_dim(&q->light, &placed.camera, &to_panorama, q->view);
    snap.exposure = lm_shot_expose(shot, q->view, shot->image->bytes / 3, q->work,
                                   q->augmentation.stops, out->gain, q->random);
    LM_TRY(lm_shot_write(shot, &snap, out->fields, err));
    lm_taken frame = {lm_field_in(shot->image, out->fields), lm_snap_reported(&snap),
                      (float)shot->settings->gamma, snap.exposure};
    LM_TRY(lm_inlay_lay(&q->inlays[k], &frame, err));
    if (k == LM_FRONT)
        out->gain = snap.exposure;
    else
        lm_running_map_add(&q->map, &q->inlays[k]);
    return lm_policy_show(&q->policy, k, &frame, &(lm_glimpse){0}, err);
}

static lm_status take_step(const recipe *r, const source *from, sequence *q, double time, step *out,
                           lm_error *err) {
    const lm_step_fields *f = &r->fields;
    float stored_time = (float)time;
    lm_field_set(f->time, out->fields, &stored_time);
    move(f, q, time, out);
    LM_TRY(change_light(r, q, time, out->fields, err));
    LM_TRY(shoot(&r->shots[LM_FRONT], LM_FRONT, from, q, out, err));
    if (lm_policy_decide(&q->policy, stored_time, lm_field_in(f->gyroscope, out->fields),
                         q->imu.readings))
        LM_TRY(shoot(&r->shots[LM_BACK], LM_BACK, from, q, out, err));
    else
        LM_TRY(lm_shot_write(&r->shots[LM_BACK], &(lm_snap){&(lm_placed_camera){.present = false}},
                             out->fields, err));
    lm_canvas canvas = {r->settings->map.size, lm_field_in(f->mask, out->fields),
                        lm_field_in(f->partial, out->fields)};
    lm_running_map_draw(&q->map, &q->inlays[LM_FRONT], out->gain, &canvas);

    lm_field_set(r->white_balance, out->fields, q->augmentation.white_balance);
    lm_label_view view = {q->to_panorama, out->gain, q->augmentation.white_balance, q->random};
    LM_TRY(lm_labels_write(&r->labels, &q->labels, &view, out->fields, err));
    lm_camera sphere = lm_camera_latlong(canvas.size, 0);
    lm_dim(&q->light, &sphere, &q->to_panorama, lm_field_in(r->labels.envmap, out->fields));
    return LM_OK;
}

static lm_status render(const void *state, const void *prepared, void *scratch, lm_run *run,
                        lm_error *err) {
    const recipe *r = state;
    LM_TRY(begin(r->settings, prepared, run, scratch, err));
    for (int32_t i = 0; i < run->count; i++) {
        step out = {run->sample, lm_run_random(run, i), .gain = 1};
        lm_field_set(r->fields.sequence, out.fields, &(int64_t){run->first / r->settings->steps});
        lm_field_set(r->fields.step, out.fields, &i);
        LM_TRY(take_step(r, prepared, scratch, i / r->settings->rate, &out, err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

const lm_recipe lm_sequence_recipe = {
    "sequence",
    "A hand-held phone over time: frames, poses, motion sensors, and the map so far.",
    options,
    sizeof(settings),
    .samples_per_source = 256,
    .open = open_recipe,
    .close = free,
    .prepare = prepare,
    .release = release,
    .create_scratch = create_scratch,
    .free_scratch = free_scratch,
    .render = render,
};
