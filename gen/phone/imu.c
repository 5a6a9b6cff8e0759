#include "gen/phone/imu.h"

#define GRAVITY 9.80665

#define OPTION(key, ...) LM_OPTION(#key, REAL, lm_imu_settings, key, __VA_ARGS__)
const lm_option lm_imu_options[] = {
    {OPTION(rate, "100", "readings a second, rounded to a whole number in a step"), .min = 10,
     .max = 1000},
    {OPTION(gyroscope_noise, "0.1", "deviation of one reading, in degrees a second"), .max = 100},
    {OPTION(gyroscope_bias, "0.1", "deviation of a sequence's offset, in the same"), .max = 100},
    {OPTION(accelerometer_noise, "0.02", "deviation of one reading, in m/s^2"), .max = 10},
    {OPTION(accelerometer_bias, "0.05", "deviation of a sequence's offset, in the same"),
     .max = 10},
    {0},
};

static lm_vec3 scatter(lm_random *random, double deviation) {
    double x = lm_random_normal(random), y = lm_random_normal(random);
    return lm_vec3_scale((lm_vec3){x, y, lm_random_normal(random)}, deviation);
}

int lm_imu_readings(const lm_imu_settings *settings, double step_seconds) {
    return (int)fmax(round(settings->rate * step_seconds), 1);
}

lm_imu lm_imu_draw(const lm_imu_settings *s, double step_seconds, lm_random random) {
    int readings = lm_imu_readings(s, step_seconds);
    lm_imu imu = {s, readings, step_seconds / readings};
    random = lm_random_for(random, "imu bias");
    imu.biases[0] = scatter(&random, s->gyroscope_bias * LM_DEGREE);
    imu.biases[1] = scatter(&random, s->accelerometer_bias);
    return imu;
}

static void report(lm_vec3 truth, lm_vec3 bias, lm_vec3 noise, float *out) {
    lm_vec3 sum = lm_vec3_add(truth, lm_vec3_add(bias, noise));
    out[0] = (float)sum.x, out[1] = (float)sum.y, out[2] = (float)sum.z;
}

void lm_imu_read(const lm_imu *imu, const lm_motion *motion, double time, lm_random random,
                 float *gyroscope, float *accelerometer) {
    const lm_imu_settings *s = imu->settings;
    double period = imu->period, start = time - imu->readings * period;
    lm_motion_pose before = lm_motion_at(motion, start), now = lm_motion_at(motion, start + period);
    random = lm_random_for(random, "imu noise");
    for (int i = 0; i < imu->readings; i++) {
        lm_motion_pose after = lm_motion_at(motion, start + (i + 2) * period);
        report(lm_motion_spin(before.rotation, now.rotation, period), imu->biases[0],
               scatter(&random, s->gyroscope_noise * LM_DEGREE), gyroscope + 3 * i);
        lm_vec3 bend = lm_vec3_sub(lm_vec3_add(before.position, after.position),
                                   lm_vec3_scale(now.position, 2));
        lm_vec3 force = lm_vec3_scale(bend, 1 / (period * period));
        force.y += GRAVITY;
        lm_mat3 to_phone = lm_mat3_transpose(now.rotation);
        report(lm_mat3_apply(&to_phone, force), imu->biases[1],
               scatter(&random, s->accelerometer_noise), accelerometer + 3 * i);
        before = now, now = after;
    }
}
