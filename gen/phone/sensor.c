/* A sensor's settings, draws and fields. */
#include "gen/phone/sensor.h"

/* Key, the preset's range, the limits, and the help. */
#define SETTINGS(X)                                                                                \
    X(distortion, -0.04, 0.02, -0.15, 0.15,                                                        \
      "the share by which k1 moves the farthest corner outwards; negative for barrel")             \
    X(moustache, -0.01, 0.01, -0.05, 0.05, "the same for k2")                                      \
    X(vignetting, 0.1, 0.8, 0, 8, "stops lost in that corner")                                     \
    X(shutter, 4, 33, 0, 1000, "milliseconds of motion blur; 33 if only `shake` is set")           \
    X(shake, 0, 25, 0, 1000, "degrees a second of that turn, about a random axis")                 \
    X(shot_noise, 0.004, 0.025, 0, 1, "deviation at white; it goes with the root of the light")    \
    X(read_noise, 0.0003, 0.002, 0, 1, "deviation in the dark, where white is 1")                  \
    X(balancing, 0.3, 0.8, 0, 1, "how far white balance goes towards making the view grey")        \
    X(warmth, -0.15, 0.15, -4, 4, "its error: stops of red over blue")                             \
    X(tint, -0.04, 0.04, -2, 2, "its error: stops of green over both")                             \
    X(headroom, 0, 1, 0, 8, "stops above white that the tone curve brings into the picture")       \
    X(contrast, 0, 0.4, -1, 1, "the tone curve's S; 1 is a smoothstep")                            \
    X(jpeg, 70, 95, 0, 100, "JPEG quality; 0 for none")                                            \
    X(pose_error, 0, 3, 0, 180, "degrees by which the reported pose is off, about a random axis")

#define ROW(key, from, to, least, most, help)                                                      \
    {LM_OPTION(#key, DISTRIBUTION, lm_sensor_settings, key, NULL,                                  \
               help "; `phone` has [" #from ", " #to "]"),                                         \
     .min = (least), .max = (most)},
const lm_option lm_sensor_options[] = {
    {LM_OPTION("preset", CHOICE, lm_sensor_settings, preset, "none",
               "the keys left unset are 0, or have a phone's ranges"),
     .choices = "none|phone"},
    SETTINGS(ROW){0},
};

#define RANGE(key, from, to, ...) .key = {LM_UNIFORM, 2, {from, to}, from, to},
static const lm_sensor_settings presets[] = {{0}, {SETTINGS(RANGE)}};

#define SETTING(s, key) ((s)->key.kind == LM_UNSET ? &presets[(s)->preset].key : &(s)->key)
#define DRAW(s, key, random) lm_distribution_draw(SETTING(s, key), lm_random_for(random, #key))

bool lm_sensor_is_on(const lm_sensor_settings *s) {
#define USED(key, ...) || SETTING(s, key)->low != 0 || SETTING(s, key)->high != 0
    return false SETTINGS(USED);
}

lm_camera lm_sensor_lens(const lm_sensor_settings *s, lm_camera pinhole, lm_random random) {
    lm_camera lens =
        lm_camera_distorted(pinhole, DRAW(s, distortion, random), DRAW(s, moustache, random));
    lens.k1 = (float)lens.k1;
    lens.k2 = (float)lens.k2;
    return lens;
}

void lm_sensor_footprints(const lm_sensor_settings *s, const lm_camera *pinhole,
                          lm_footprints *range) {
    const lm_distribution *first = SETTING(s, distortion), *second = SETTING(s, moustache);
    lm_camera extremes[] = {lm_camera_distorted(*pinhole, first->low, second->low),
                            lm_camera_distorted(*pinhole, first->high, second->high)};
    for (size_t i = 0; i < LM_COUNT(extremes); i++)
        lm_camera_footprints(&extremes[i], range);
}

/* About an axis that is the same in the map frame for every camera that draws from `random`. */
static lm_vec3 draw_turn(double degrees, const lm_mat3 *rotation, lm_random random) {
    double y = lm_random_uniform(&random, -1, 1), angle = lm_random_uniform(&random, 0, 2 * LM_PI);
    lm_vec3 axis = {sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
    lm_mat3 to_camera = lm_mat3_transpose(*rotation);
    return lm_vec3_scale(lm_mat3_apply(&to_camera, axis), degrees * LM_DEGREE);
}

lm_sensor lm_sensor_draw(const lm_sensor_settings *s, const lm_mat3 *rotation,
                         lm_sensor_chance chance) {
    lm_random own = lm_random_for(lm_random_for(chance.lasting, "sensors"), chance.name);
    lm_random phone = lm_random_for(chance.moment, "handling");
    lm_random grain = lm_random_for(lm_random_for(chance.moment, "grains"), chance.name);
    bool only_shake = s->shake.kind != LM_UNSET && SETTING(s, shutter)->kind == LM_UNSET;
    return (lm_sensor){
        .vignetting = DRAW(s, vignetting, own),
        .shutter = (only_shake ? 33 : DRAW(s, shutter, own)) / 1000,
        .noise = {DRAW(s, shot_noise, own), DRAW(s, read_noise, own)},
        .balancing = {DRAW(s, balancing, own), DRAW(s, warmth, own), DRAW(s, tint, own)},
        .tone = {DRAW(s, headroom, own), DRAW(s, contrast, own)},
        .jpeg = (uint8_t)lround(DRAW(s, jpeg, own)),
        .spin = draw_turn(DRAW(s, shake, phone), rotation, lm_random_for(phone, "spin")),
        .pose_error = draw_turn(DRAW(s, pose_error, phone), rotation, lm_random_for(phone, "slip")),
        .grain = (uint32_t)lm_random_bits(&grain),
        .white_balance = {1, 1, 1},
    };
}

lm_mat3 lm_sensor_reported(const lm_sensor *sensor, const lm_mat3 *rotation) {
    return lm_mat3_rounded(lm_mat3_multiply(*rotation, lm_mat3_about(sensor->pose_error)));
}

#define FLOATS(key, count, text, in)                                                               \
    {                                                                                              \
        .added = &added->key, .field = {.name = #key, LM_FLOAT32, {count}, text, in, "linear" }    \
    }
lm_status lm_sensor_open(lm_sensor_fields *added, lm_fields *fields, lm_error *err) {
    const lm_field_row rows[] = {
        FLOATS(distortion, 2, "k1, k2: the lens moves a point from r to r (1 + k1 r^2 + k2 r^4)",
               "none"),
        FLOATS(vignetting, 0, "light lost in the farthest corner; it goes with radius squared",
               "stops"),
        FLOATS(shutter, 0, "how long `spin` blurred the picture for", "seconds"),
        FLOATS(spin, 3, "the camera's turn about its own axes", "radians / second"),
        FLOATS(noise, 2, "shot, read: the variance at linear value x is shot^2 x + read^2", "none"),
        FLOATS(balancing, 3, "strength of grey-world white balance; its errors in warmth and tint",
               "none; stops; stops"),
        FLOATS(white_balance, 3, "what this camera multiplied red, green and blue by", "none"),
        FLOATS(tone, 2, "the tone curve's headroom and contrast", "stops; none"),
        {&added->jpeg, {"jpeg", LM_UINT8, {0}, "JPEG quality; 0 for none", "none", "linear"}},
        {&added->reported_rotation,
         {"reported_rotation",
          LM_FLOAT32,
          {3, 3},
          "camera to map frame as the phone reports it, with its error",
          "none",
          "matrix"}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

void lm_sensor_write(const lm_sensor_fields *f, const lm_sensor *s, const lm_camera *camera,
                     const lm_mat3 *rotation, uint8_t *sample) {
    lm_field_set(f->distortion, sample, (float[]){camera->k1, camera->k2});
    lm_field_set(f->vignetting, sample, &s->vignetting);
    lm_field_set(f->shutter, sample, &s->shutter);
    lm_field_set(f->spin, sample, (float[]){s->spin.x, s->spin.y, s->spin.z});
    lm_field_set(f->noise, sample, s->noise);
    lm_field_set(f->balancing, sample, s->balancing);
    lm_field_set(f->white_balance, sample, s->white_balance);
    lm_field_set(f->tone, sample, s->tone);
    lm_field_set(f->jpeg, sample, &s->jpeg);
    lm_mat3_store(lm_sensor_reported(s, rotation), lm_field_in(f->reported_rotation, sample));
}
