#include "tests/unit/scenes.h"

#include "api/lightmill.h"

#define CHECK_REFUSED(call, status, words)                                                         \
    CHECK((call) == (status) && strstr(lightmill_error(), words), "got '%s'", lightmill_error())

TEST(a_callers_memory_is_read_exactly_and_left_alone) {
    LM_AUTO(lm_image) map = direction_map(64, 32);
    size_t bytes = lm_image_values(&map) * sizeof(float);
    map.pixels[0] = NAN;
    LM_AUTO_FREE float *exact = malloc(bytes);
    CHECK(exact, "out of memory");
    lightmill_image panorama = {64, 32, 3, memcpy(exact, map.pixels, bytes)}, view, cube;
    CHECK(!lightmill_crop(&panorama, &(lightmill_camera){9, 9, 40, .yaw = 90}, &view), "no crop");
    check_direction(view.pixels + 3 * 40, (lm_vec3){1, 0, 0}, 0.02);
    CHECK(!lightmill_convert(&panorama, "latlong", "cube", 0, 0, 0, &cube), "no cube");
    CHECK(cube.width == 48 && cube.height == 64, "the cube is %dx%d", cube.width, cube.height);
    assert_memory_equal(exact, map.pixels, bytes);
    lightmill_image_free(&view);
    lightmill_image_free(&cube);
}

TEST(coverage_takes_changes) {
    double solid_angle, anchors;
    const char *set[] = {"cameras.back.fov=75", NULL};
    CHECK(!lightmill_coverage("dual-camera", set, &solid_angle, &anchors), "no coverage");
    CHECK_NEAR(solid_angle, 0.1841, 1e-4);
}

TEST(bad_arguments_are_named) {
    float pixels[12] = {1};
    lightmill_image square = {2, 2, 3, pixels}, wide = {2, 1, 3, pixels}, out;
    lightmill_camera camera = {4, 4, 60};
    CHECK_REFUSED(lightmill_crop(&square, &camera, &out), LIGHTMILL_BAD_DATA, "2:1");
    CHECK_REFUSED(lightmill_crop(&wide, &(lightmill_camera){4, 4}, &out), LIGHTMILL_BAD_USAGE,
                  "fov");
    CHECK_REFUSED(lightmill_crop(&wide, &camera, NULL), LIGHTMILL_BAD_USAGE, "NULL");
    CHECK_REFUSED(lightmill_convert(&wide, "latlong", "cone", 0, 0, 0, &out), LIGHTMILL_BAD_USAGE,
                  "cone");
    CHECK_REFUSED(lightmill_finalize("nowhere", 0), LIGHTMILL_BAD_DATA, "no plan.json");
    CHECK_REFUSED(lightmill_generate(&(lightmill_job){"dual-camera"}), LIGHTMILL_BAD_USAGE,
                  "panoramas");
    CHECK_REFUSED(lightmill_image_read("absent.exr", &out), LIGHTMILL_SYSTEM, "absent.exr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callers_memory_is_read_exactly_and_left_alone),
        cmocka_unit_test(coverage_takes_changes),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
