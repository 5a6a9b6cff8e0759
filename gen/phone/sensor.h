/* What a real camera does to a linear view, in this order: lens distortion (through its lm_camera),
 * motion blur, vignetting, noise, white balance, a tone curve and JPEG. It also misreports its
 * pose. A zeroed lm_sensor_settings turns all of it off. */
#ifndef LM_GEN_PHONE_SENSOR_H
#define LM_GEN_PHONE_SENSOR_H

#include "core/camera.h"
#include "store/fields.h"

typedef struct {
    enum { LM_SENSOR_NONE, LM_SENSOR_PHONE } preset;
    lm_distribution distortion, moustache, vignetting, shutter, shake, shot_noise, read_noise;
    lm_distribution balancing, warmth, tint, headroom, contrast, jpeg, pose_error;
} lm_sensor_settings;

extern const lm_option lm_sensor_options[];

bool lm_sensor_is_on(const lm_sensor_settings *settings);
/* `pinhole` with its distortion drawn, and rounded as it is stored. */
lm_camera lm_sensor_lens(const lm_sensor_settings *settings, lm_camera pinhole, lm_random random);
/* As lm_camera_footprints, for all that lm_sensor_lens can make of `pinhole`. */
void lm_sensor_footprints(const lm_sensor_settings *settings, const lm_camera *pinhole,
                          lm_footprints *range);

/* The values drawn for one picture. A recipe that simulates the phone's motion may put its own in
 * `spin` and `pose_error`. */
typedef struct {
    float vignetting, shutter, noise[2], balancing[3], tone[2]; /* as their fields say */
    uint8_t jpeg;
    /* Axis x angle, in the camera's frame: radians a second, and radians. */
    lm_vec3 spin, pose_error;
    uint32_t grain;
    float white_balance[3]; /* set by lm_sensor_develop */
} lm_sensor;

/* Whose numbers a sensor draws. A single picture gives its sample's stream twice. */
typedef struct {
    const char *name;  /* the camera's */
    lm_random lasting; /* for what stays the same through a sequence */
    lm_random moment;  /* for grain, shake and pose error; a phone's cameras share the last two */
} lm_sensor_chance;

/* `rotation` is camera to map frame. */
lm_sensor lm_sensor_draw(const lm_sensor_settings *settings, const lm_mat3 *rotation,
                         lm_sensor_chance chance);
/* The camera-to-map rotation that the phone believes, rounded as it is stored. */
lm_mat3 lm_sensor_reported(const lm_sensor *sensor, const lm_mat3 *rotation);

static inline bool lm_sensor_blurs(const lm_sensor *sensor) {
    return sensor->shutter * lm_vec3_dot(sensor->spin, sensor->spin) > 0;
}
/* Streaks are cut to this many pixels. */
enum { LM_LONGEST_STREAK = 96 };

/* The floats of scratch, from lm_alloc, that the next two need. */
static inline size_t lm_sensor_scratch(lm_size size) {
    return 3 * ((size_t)size.width + LM_LONGEST_STREAK + 4) * (size.height + LM_LONGEST_STREAK + 8);
}
/* Smears an image of up to three channels, in place, along the paths that the camera's turn draws.
 * The edge is repeated, so nothing outside the picture enters it. */
void lm_sensor_blur(const lm_sensor *sensor, const lm_camera *camera, float *pixels, int channels,
                    float *scratch);

/* A view on its way to 8 bits. Both arrays must have slack. */
typedef struct {
    const lm_camera *camera;
    const float *rgb;
    float exposure, gamma;
    uint8_t *codes;
} lm_sensor_picture;

/* All that follows the blur. */
lm_status lm_sensor_develop(lm_sensor *sensor, const lm_sensor_picture *picture, float *scratch,
                            lm_error *err) LM_CHECKED;

/* The fields that hold the drawn values. */
typedef struct {
    const lm_field *distortion, *vignetting, *shutter, *spin, *noise, *balancing, *white_balance;
    const lm_field *tone, *jpeg, *reported_rotation;
} lm_sensor_fields;

/* They are added one after another, in the current group. */
lm_status lm_sensor_open(lm_sensor_fields *added, lm_fields *fields, lm_error *err) LM_CHECKED;
void lm_sensor_write(const lm_sensor_fields *fields, const lm_sensor *sensor,
                     const lm_camera *camera, const lm_mat3 *rotation, uint8_t *sample);

#endif
