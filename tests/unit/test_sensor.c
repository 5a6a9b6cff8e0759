/* Lenses and the sensor's loops, on random sizes, in every kernel set. */
#include "tests/unit/check.h"

#include "core/colour.h"
#include "formats/jpeg.h"
#include "gen/phone/sensor.h"

static lm_camera any_camera(lm_random *random, int most_side) {
    lm_size size = {1 + lm_random_below(random, most_side), 1 + lm_random_below(random, most_side)};
    lm_camera pinhole = lm_camera_pinhole(size, lm_random_uniform(random, 0.1, 2.9), LM_LONG_SIDE);
    pinhole.cx = lm_random_uniform(random, 0, size.width);
    double first = lm_random_uniform(random, -0.15, 0.15);
    return lm_camera_distorted(pinhole, first, lm_random_uniform(random, -0.05, 0.05));
}

static float *floats(size_t count, float value) {
    float *values = lm_alloc(count, sizeof *values);
    CHECK(values, "no memory");
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

TEST(projecting_undoes_a_ray_and_no_far_ray_folds_back) {
    lm_random random = seeded(1);
    for (int i = 0; i < 20000; i++) {
        lm_camera camera = any_camera(&random, 2000);
        double x = lm_random_uniform(&random, 0, camera.size.width), u, v;
        double y = lm_random_uniform(&random, 0, camera.size.height);
        assert_true(lm_camera_project(&camera, lm_camera_ray(&camera, x, y), &u, &v));
        CHECK_NEAR(hypot(u - x, v - y), 0, 1e-6);
        lm_vec3 any = {lm_random_normal(&random), lm_random_normal(&random), -0.3};
        if (lm_camera_project(&camera, any, &u, &v))
            CHECK_NEAR(lm_vec3_angle(any, lm_camera_ray(&camera, u, v)), 0, 1e-6);
    }
}

TEST(a_lens_moves_the_corner_by_the_share_asked_for) {
    lm_camera pinhole = lm_camera_pinhole((lm_size){300, 400}, 2, LM_LONG_SIDE);
    lm_camera lens = lm_camera_distorted(pinhole, -0.15, -0.05);
    CHECK_NEAR(lm_camera_ray(&pinhole, 0, 0).x / lm_camera_ray(&lens, 0, 0).x, 0.8, 1e-9);
    assert_int_equal(lm_camera_distorted(pinhole, 0, 0).model, LM_PINHOLE);
}

TEST(blur_keeps_an_even_picture_even_however_long_the_streak) {
    lm_random random = seeded(2);
    EACH_KERNEL_SET
    for (int i = 0; i < 30; i++) {
        lm_camera camera = any_camera(&random, i ? 70 : 300);
        int channels = 1 + i % 3;
        size_t count = (size_t)camera.size.width * camera.size.height * channels;
        LM_AUTO_FREE float *pixels = floats(count + 1, 3);
        LM_AUTO_FREE float *scratch = floats(lm_sensor_scratch(camera.size), NAN);
        lm_sensor sensor = {.shutter = (float)exp2(lm_random_uniform(&random, -10, 6))};
        sensor.spin = (lm_vec3){lm_random_normal(&random), lm_random_normal(&random), 1};
        pixels[count] = 7;
        lm_sensor_blur(&sensor, &camera, pixels, channels, scratch);
        for (size_t k = 0; k <= count; k++)
            CHECK_NEAR(pixels[k], k < count ? 3 : 7, 1e-4);
    }
}

TEST(an_idle_sensor_gives_the_plain_codes) {
    lm_random random = seeded(3);
    EACH_KERNEL_SET
    for (int i = 0; i < 30; i++) {
        lm_camera camera = any_camera(&random, 50);
        size_t count = 3 * (size_t)camera.size.width * camera.size.height;
        LM_AUTO_FREE float *rgb = floats(count, 0);
        LM_AUTO_FREE float *scratch = floats(lm_sensor_scratch(camera.size), NAN);
        LM_AUTO_FREE uint8_t *codes = lm_alloc(count, 1);
        CHECK(codes, "no memory");
        for (size_t k = 0; k < count; k++)
            rgb[k] = (float)lm_random_unit(&random);
        lm_sensor sensor = {0};
        lm_sensor_picture picture = {&camera, rgb, 1.5f, i % 2 ? 2.2f : LM_SRGB, codes};
        CHECK_OK(lm_sensor_develop(&sensor, &picture, scratch, &err));
        for (size_t k = 0; k < count; k++)
            CHECK_NEAR(codes[k], 255 * lm_colour_encode(fmin(1.5 * rgb[k], 1), picture.gamma),
                       0.53);
    }
}

TEST(jpeg_keeps_an_even_colour_at_any_size) {
    lm_random random = seeded(4);
    EACH_KERNEL_SET
    for (int i = 0; i < 100; i++) {
        lm_size size = any_camera(&random, i % 2 ? 70 : 4).size;
        size_t count = 3 * (size_t)size.width * size.height;
        assert_true(lm_jpeg_scratch(size) <= lm_sensor_scratch(size));
        LM_AUTO_FREE float *scratch = floats(lm_jpeg_scratch(size), NAN);
        LM_AUTO_FREE uint8_t *codes = lm_alloc(count, 1);
        CHECK(codes, "no memory");
        uint64_t colour = lm_random_bits(&random);
        for (size_t k = 0; k < count; k++)
            codes[k] = (uint8_t)(colour >> 8 * (k % 3));
        CHECK_OK(lm_jpeg_degrade(codes, size, 90, scratch, &err));
        for (size_t k = 0; k < count; k++)
            CHECK_NEAR(codes[k], (uint8_t)(colour >> 8 * (k % 3)), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(projecting_undoes_a_ray_and_no_far_ray_folds_back),
        cmocka_unit_test(a_lens_moves_the_corner_by_the_share_asked_for),
        cmocka_unit_test(blur_keeps_an_even_picture_even_however_long_the_streak),
        cmocka_unit_test(an_idle_sensor_gives_the_plain_codes),
        cmocka_unit_test(jpeg_keeps_an_even_colour_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
