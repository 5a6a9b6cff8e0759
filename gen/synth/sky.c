#include "gen/synth/sky.h"

static const lm_sky hours[] = {
    [LM_SKY_DAY] = {.sunlight = {6.5f, 5.9f, 4.9f},
                    .zenith = {0.07f, 0.21f, 0.56f},
                    .horizon = {0.55f, 0.7f, 0.9f},
                    .glow = {0.5f, 0.47f, 0.4f},
                    .cloud = {1.05f, 1.03f, 1}},
    [LM_SKY_GOLDEN] = {.sunlight = {5, 3.7f, 2.3f},
                       .zenith = {0.1f, 0.24f, 0.6f},
                       .horizon = {0.68f, 0.68f, 0.72f},
                       .glow = {0.9f, 0.6f, 0.25f},
                       .cloud = {1, 0.85f, 0.7f}},
    [LM_SKY_DUSK] = {.sunlight = {2.6f, 1.15f, 0.35f},
                     .zenith = {0.035f, 0.08f, 0.24f},
                     .horizon = {0.42f, 0.27f, 0.3f},
                     .glow = {1.5f, 0.55f, 0.1f},
                     .cloud = {0.5f, 0.24f, 0.24f}},
    [LM_SKY_NIGHT] = {.sunlight = {0.15f, 0.2f, 0.3f},
                      .zenith = {0.002f, 0.004f, 0.016f},
                      .horizon = {0.016f, 0.02f, 0.042f},
                      .glow = {0.014f, 0.02f, 0.03f},
                      .cloud = {0.014f, 0.017f, 0.03f},
                      .stars = true},
};

lm_sky lm_sky_draw(lm_sky_hour hour, lm_vec3 sun, lm_random *random) {
    lm_sky sky = hours[hour];
    sky.sun = sun;
    sky.sunlight *= (float)lm_random_uniform(random, 0.6, 1.2);
    sky.horizon *= lm_tint(lm_random_unit(random), 0.05, 1.05);
    sky.zenith *= lm_tint(lm_random_unit(random), 0.07, 1.07);
    sky.cloud_cover = lm_random_uniform(random, 0.4, 0.58);
    sky.cloud_scale = lm_random_uniform(random, 1, 2.4);
    sky.hill_height = fmin(lm_random_uniform(random, 0.15, 0.6), 0.8 * sun.y + 0.3);
    sky.hill = lm_sky_mean(&sky) * (lm_v4){0.14f, 0.2f, 0.16f};
    sky.noise_offset = lm_random_uniform(random, 0, 1000);
    return sky;
}

lm_v4 lm_sky_mean(const lm_sky *sky) {
    return 0.4f * sky->zenith + 0.25f * sky->horizon + 0.3f * sky->cloud + 0.08f * sky->glow;
}

/* Brightest around the sun, with a long tail. */
static lm_v4 glow(const lm_sky *sky, lm_vec3 direction) {
    double away = 1 - lm_vec3_dot(direction, sky->sun);
    return sky->glow * (float)(0.8 / (1 + 9 * away) + 1.5 / (1 + 400 * away));
}

lm_v4 lm_sky_haze(const lm_sky *sky, lm_vec3 direction) {
    return sky->horizon + 0.7f * glow(sky, direction);
}

static lm_v4 add_clouds(const lm_sky *sky, lm_vec3 d, lm_v4 behind) {
    double scale = sky->cloud_scale / (d.y + 0.18);
    double x = d.x * scale + sky->noise_offset, z = d.z * scale;
    double depth = lm_noise(x, z, 6) + sky->cloud_cover - 1;
    if (depth <= 0)
        return behind;
    /* A cloud is bright where there is less of it on the way to the sun. */
    double shelter = lm_noise(x + 0.2 * sky->sun.x, z + 0.2 * sky->sun.z, 3) + sky->cloud_cover - 1;
    lm_v4 lit = sky->cloud + glow(sky, d), shaded = 0.3f * sky->cloud + 0.3f * sky->zenith;
    lm_v4 cloud = lm_blend(lit, shaded, lm_ramp(-0.05, 0.32, 0.6 * shelter + 0.4 * depth));
    return lm_blend(behind, cloud, lm_ramp(0, 0.1, depth) * lm_ramp(0, 0.15, d.y));
}

/* Three ridges, each lower, nearer and less hazy than the last, with a valley under the sun. */
static lm_v4 add_hills(const lm_sky *sky, lm_vec3 d, lm_v4 behind) {
    double level = sqrt(1 - d.y * d.y), x = d.x / level, z = d.z / level;
    double valley = lm_ramp(0.7, 1, x * sky->sun.x + z * sky->sun.z);
    double height = sky->hill_height + valley * fmin(0.9 * sky->sun.y - sky->hill_height, 0);
    for (int ridge = 0; ridge < 3; ridge++) {
        double outline = lm_noise(2 * x + sky->noise_offset, 2 * z + 20 * ridge, 5);
        double top = height * outline * outline * (0.45 + 0.3 * ridge);
        if (d.y < top)
            return lm_blend(sky->hill, lm_sky_haze(sky, d),
                            0.1 + 0.17 * ridge + 0.12 * (1 - d.y / top));
    }
    return behind;
}

lm_v4 lm_sky_radiance(const lm_sky *sky, lm_vec3 d) {
    d.y = LM_MAX(d.y, 0);
    double low = (1 - d.y) * (1 - d.y);
    lm_v4 air =
        lm_blend(sky->zenith, sky->horizon, low * low) + glow(sky, d) * (float)(0.35 + 0.65 * low);
    if (sky->stars) {
        double scale = 190 / (1 + d.y);
        air += (float)(0.35 * d.y * lm_ramp(0.94, 1, lm_noise(d.x * scale, d.z * scale, 2)));
    }
    air = add_clouds(sky, d, air);
    return d.y < sky->hill_height ? add_hills(sky, d, air) : air;
}
