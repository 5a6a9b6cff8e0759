#include "core/crop.h"
#include "gen/paired/simulate_set.h"

#define OPTION(key, kind, member, ...)                                                             \
    LM_OPTION(key, kind, lm_simulation_settings, member, __VA_ARGS__)
const lm_option lm_simulation_options[] = {
    {OPTION("frames", INT, frames, "300", "of the frontal camera"), .min = 1, .max = 200000},
    {OPTION("front_size", SIZE, front.size, "400x320", "of the frontal camera's frames")},
    {OPTION("front_rate", REAL, front.rate, "30", "its frames a second"), .min = 5, .max = 240},
    {OPTION("front_fov", REAL, front.fov, "40", "its degrees along the long side"), .min = 10,
     .max = 90},
    {OPTION("ego_size", SIZE, ego.size, "256x256", "of the head-worn camera's frames")},
    {OPTION("ego_rate", REAL, ego.rate, "50", "its frames a second"), .min = 5, .max = 240},
    {OPTION("ego_fov", REAL, ego.fov, "180", "its degrees along the diagonal"), .min = 90,
     .max = 270},
    {OPTION("offset", DISTRIBUTION, offset, "[-0.5, 0.5]",
            "seconds by which the head-worn camera starts later"),
     .min = -600, .max = 600},
    {OPTION("flash", REAL, flash, "0.4", "seconds after both have started; negative for none"),
     .min = -1, .max = 1e5},
    {OPTION("flicker", REAL, flicker, "0", "the most stops by which the light wanders"), .max = 4},
    {OPTION("motion", REAL, motion, "1", "how far the head turns and sways; 0 holds it still"),
     .max = 2},
    {OPTION("noise", REAL, noise, "0.7", "RMS of the sensors, in 8-bit codes"), .max = 20},
    {OPTION("jitter", REAL, jitter, "0.3", "RMS error of a landmark's x and y, in pixels"),
     .max = 50},
    {OPTION("cutout", CHOICE, cutout, "matte", "what tells the person from the room"),
     .choices = "matte|plate"},
    {OPTION("supersample", INT, supersample, "2", "rays along each side of a pixel"), .min = 1,
     .max = 4},
    {0},
};

enum { LEAST_SIDE = 32, MOST_SIDE = 2048, LIGHTS = 6 };

/* Metres that the frontal picture's short side spans at the head. */
#define FRAMED 0.33
/* In the head's frame: a camera on a short arm from spectacles, and the point that it looks at. */
static const lm_vec3 WORN_AT = {0.056, -0.024, 0.138}, WORN_AIM = {0.012, -0.034, 0.075};

static lm_random person_of(const lm_simulation_plan *plan) {
    return lm_random_for(lm_random_start(plan->seed, (lm_hash){0}, plan->person), "talker");
}

static double offset_of(const lm_simulation_plan *plan) {
    return lm_distribution_draw(&plan->settings->offset, lm_random_for(person_of(plan), "offset"));
}

static lm_status check_size(const char *key, lm_size size, lm_error *err) {
    if (LM_MIN(size.width, size.height) < LEAST_SIDE || LM_MAX(size.width, size.height) > MOST_SIDE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s is %dx%d; give sides of %d to %d", key, size.width,
                       size.height, LEAST_SIDE, MOST_SIDE);
    return LM_OK;
}

lm_status lm_simulation_check(const lm_simulation_plan *plan, lm_error *err) {
    const lm_simulation_settings *s = plan->settings;
    LM_TRY(check_size("front_size", s->front.size, err));
    LM_TRY(check_size("ego_size", s->ego.size, err));
    double last = (s->frames - 1) / s->front.rate, start = fmax(s->offset.high, 0);
    double needed = start + (s->flash < 0 ? 0 : s->flash + LM_FLASH_SECONDS);
    if (needed > last)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "frames: the recording ends at %.2f s, before %s at %.2f s; give %.0f or more", last,
            s->flash < 0 ? "the head-worn camera starts" : "the flash does", needed,
            ceil(needed * s->front.rate) + 1);
    if (plan->model->landmark_count != LM_FOOTAGE_LANDMARKS ||
        lm_face_expression_find(plan->model, lm_act_names[LM_ACT_JAW]) < 0)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "the face model cannot talk; build it with 68 landmarks and the expression %s",
            lm_act_names[LM_ACT_JAW]);
    return LM_OK;
}

static void close_set(void *context) {
    lm_film_set *set = context;
    lm_actor_free(&set->actor);
    lm_pyramid_free(&set->pyramid);
    lm_image_free(&set->plate);
    free(set);
}

static lm_status place_cameras(lm_film_set *set, lm_error *err) {
    const lm_simulation_settings *s = &set->settings;
    set->front = lm_camera_pinhole(s->front.size, s->front.fov * LM_DEGREE, LM_LONG_SIDE);
    double distance = FRAMED * set->front.fx / LM_MIN(s->front.size.width, s->front.size.height);
    set->seat = (lm_vec3){0, 0.02, -distance - 0.03};
    /* The spectacles sit on the nose, wherever this face has it. */
    enum { BRIDGE = 27 };
    lm_vec3 shift = {0, 0,
                     lm_actor_landmark(&set->actor, &(lm_acting){.sway = {0}}, BRIDGE).z - 0.09};
    lm_light aim = {lm_vec3_sub(WORN_AIM, WORN_AT)};
    set->mount.rotation =
        lm_mat3_transpose(lm_mat3_pose(lm_light_yaw(&aim), lm_light_pitch(&aim), 0));
    set->mount.translation =
        lm_mat3_apply(&set->mount.rotation, lm_vec3_scale(lm_vec3_add(WORN_AT, shift), -1));
    return lm_camera_fisheye(s->ego.size, s->ego.fov * LM_DEGREE, LM_DIAGONAL,
                             (double[]){-0.02, 0.001, 0, 0}, &set->ego, err);
}

/* The luminance of a white surface that faces this way in the room. */
static double whiteness(const lm_lights *lights, lm_vec3 normal) {
    double sum = lm_lights_luminance(lights->ambient);
    for (int k = 0; k < lights->count; k++)
        sum += lm_lights_luminance(lights->items[k].flux) / LM_PI *
               fmax(lm_vec3_dot(normal, lights->items[k].direction), 0);
    return sum;
}

/* Turns the room so that the strongest light is ahead of the person, as they would for a call, and
 * exposes for the light that falls on the face, whatever its tone. */
static lm_status light_room(lm_film_set *set, const lm_image *panorama, lm_error *err) {
    lm_lights *lights = &set->lights;
    LM_TRY(lm_lights_fit(panorama, LIGHTS, lights, err));
    lm_random random = lm_random_for(set->person, "heading");
    double aside = lm_random_uniform(&random, -70, 70) * LM_DEGREE;
    set->heading = lm_mat3_pose(lm_light_yaw(lights->items) + LM_PI + aside, 0, 0);
    lm_mat3 to_room = lm_mat3_transpose(set->heading);
    for (int k = 0; k < lights->count; k++)
        lights->items[k].direction = lm_mat3_apply(&to_room, lights->items[k].direction);
    double white = whiteness(lights, (lm_vec3){0, 0, 1});
    if (lights->count)
        white = fmax(white, 0.7 * whiteness(lights, lights->items[0].direction));
    if (!(white > 1e-20))
        return LM_FAIL(err, LM_BAD_DATA, "the panorama is black; give one with light in it");
    set->exposure = (float)(1.1 / white);
    for (int c = 0; c < 3; c++) {
        lights->ambient[c] *= set->exposure;
        for (int k = 0; k < lights->count; k++)
            lights->items[k].flux[c] *= set->exposure;
    }
    return LM_OK;
}

static lm_status build_room(lm_film_set *set, const lm_image *panorama, lm_error *err) {
    lm_footprints worn = {0};
    lm_camera_footprints(&set->ego, &worn);
    LM_TRY(lm_pyramid_build(panorama, panorama->width, worn, &set->pyramid, err));
    lm_array radiance = lm_array_of(panorama);
    LM_TRY(lm_crop(&radiance, &(lm_framing){set->front, set->heading}, &set->plate, err));
    for (size_t i = 0; i < lm_image_values(&set->plate); i++)
        set->plate.pixels[i] *= set->exposure;
    lm_random random = lm_random_for(set->person, "grain");
    for (size_t i = 0; i < LM_COUNT(set->grain); i++)
        set->grain[i] = (int8_t)lround(set->settings.noise * lm_random_normal(&random));
    return LM_OK;
}

static lm_status track(const lm_film_set *set, lm_footage *footage, lm_error *err) {
    if (!(footage->landmarks = lm_alloc(set->settings.frames, sizeof *footage->landmarks)))
        return LM_FAIL_MEMORY(err);
    for (int frame = 0; frame < set->settings.frames; frame++) {
        lm_acting acting = lm_film_acting(set, LM_REEL_FRONT, frame);
        lm_head_pose pose = lm_actor_pose(&acting, set->seat);
        lm_random random = lm_random_at(lm_random_for(set->person, "jitter"), (uint64_t)frame);
        for (int i = 0; i < LM_FOOTAGE_LANDMARKS; i++) {
            double place[2] = {NAN, NAN};
            lm_vec3 point = lm_head_pose_apply(&pose, lm_actor_landmark(&set->actor, &acting, i));
            /* Detectors, too, place the points that lie beside the picture. */
            (void)lm_camera_project(&set->front, point, &place[0], &place[1]);
            for (int k = 0; k < 2; k++)
                footage->landmarks[frame][i][k] =
                    (float)(place[k] + set->settings.jitter * lm_random_normal(&random));
        }
    }
    return LM_OK;
}

static lm_status load_reels(const lm_film_set *set, lm_footage *footage, lm_error *err) {
    const lm_simulation_settings *s = &set->settings;
    lm_reel *reels = footage->reels;
    /* The head-worn camera stops with its first frame after the frontal one's last. */
    double last = lm_film_time(set, LM_REEL_FRONT, s->frames - 1);
    int worn = (int)ceil((last - set->offset) * s->ego.rate) + 1;
    reels[LM_REEL_EGO] = (lm_reel){.size = s->ego.size, .channels = 3};
    reels[LM_REEL_FRONT] = (lm_reel){.size = s->front.size, .channels = 3};
    LM_TRY(lm_reel_at_rate(&reels[LM_REEL_EGO], worn, s->ego.rate, err));
    LM_TRY(lm_reel_at_rate(&reels[LM_REEL_FRONT], s->frames, s->front.rate, err));
    if (s->cutout == LM_SIMULATE_MATTE) {
        reels[LM_REEL_FRONT].channels = 4;
        return LM_OK;
    }
    if (!(footage->plate = lm_alloc(lm_image_values(&set->plate), 1)))
        return LM_FAIL_MEMORY(err);
    lm_film_develop(set, &set->plate, lm_random_for(set->person, "plate"), footage->plate);
    return LM_OK;
}

lm_status lm_simulate(const lm_simulation_plan *plan, lm_footage *footage, lm_error *err) {
    LM_TRY(lm_simulation_check(plan, err));
    lm_film_set *set = lm_alloc_zeroed(1, sizeof *set);
    if (!set)
        return LM_FAIL_MEMORY(err);
    *footage = (lm_footage){.read = lm_film_frame, .close = close_set, .context = set};
    set->settings = *plan->settings;
    set->person = person_of(plan);
    set->offset = offset_of(plan);
    set->flash = set->settings.flash < 0 ? NAN : fmax(set->offset, 0) + set->settings.flash;
    LM_TRY(light_room(set, plan->panorama, err));
    LM_TRY(lm_actor_create(plan->model, set->person, &set->actor, err));
    LM_TRY(place_cameras(set, err));
    LM_TRY(build_room(set, plan->panorama, err));
    footage->focal_length = set->front.fx;
    LM_TRY(track(set, footage, err));
    return load_reels(set, footage, err);
}
