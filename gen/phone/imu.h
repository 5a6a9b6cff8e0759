/* A phone's gyroscope and accelerometer. Their axes are the phone's, as on Android: x to the right
 * of the screen, y up it, z out of it. */
#ifndef LM_GEN_PHONE_IMU_H
#define LM_GEN_PHONE_IMU_H

#include "gen/phone/motion.h"

typedef struct {
    double rate, gyroscope_noise, gyroscope_bias, accelerometer_noise, accelerometer_bias;
} lm_imu_settings;

extern const lm_option lm_imu_options[];

typedef struct {
    const lm_imu_settings *settings;
    int readings; /* in a step */
    double period;
    lm_vec3 biases[2]; /* the gyroscope's, the accelerometer's */
} lm_imu;

/* The whole number of readings in a step that is nearest to the rate. */
int lm_imu_readings(const lm_imu_settings *settings, double step_seconds);
lm_imu lm_imu_draw(const lm_imu_settings *settings, double step_seconds, lm_random random);
/* The readings, as rows of x y z, of the step that ends at `time`. The gyroscope's is the mean
 * over the period before it, so that without errors they multiply up to the exact turn. */
void lm_imu_read(const lm_imu *imu, const lm_motion *motion, double time, lm_random random,
                 float *gyroscope, float *accelerometer);

#endif
