#include "tests/unit/check.h"

#include "core/lights.h"
#include "core/sphere.h"
#include "gen/synth.h"

static lm_image even_map(int width, int height, float radiance) {
    lm_image map;
    CHECK_OK(lm_image_create(&map, width, height, 3, &err));
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = radiance;
    return map;
}

/* Fits, and checks what holds for every map. */
static lm_lights fit(const lm_image *map, int most) {
    lm_lights lights;
    CHECK_OK(lm_lights_fit(map, most, &lights, &err));
    assert_in_range(lights.count, 0, most);
    double flux[3], previous = INFINITY;
    lm_sphere_flux(map, flux);
    for (int c = 0; c < 3; c++) {
        double sum = 4 * LM_PI * lights.ambient[c];
        assert_true(sum >= 0);
        for (int i = 0; i < LM_MAX_LIGHTS; i++) {
            assert_true(lights.items[i].flux[c] >= 0);
            sum += lights.items[i].flux[c];
        }
        CHECK_NEAR(sum, flux[c], 1e-9 * flux[c]);
    }
    for (int i = 0; i < lights.count; i++) {
        double strength = lm_lights_luminance(lights.items[i].flux);
        assert_true(strength > 0 && strength <= previous && lights.items[i].radius > 0);
        CHECK_NEAR(lm_vec3_length(lights.items[i].direction), 1, 1e-12);
        previous = strength;
    }
    return lights;
}

TEST(even_and_black_maps_have_no_lights) {
    for (int height = 32; height < 200; height += 23)
        for (int radiance = 0; radiance < 2; radiance++) {
            LM_AUTO(lm_image) map = even_map(2 * height, height, (float)radiance);
            assert_int_equal(fit(&map, LM_MAX_LIGHTS).count, 0);
        }
}

TEST(flux_is_kept_on_wild_maps_of_any_size) {
    lm_random random = seeded(2);
    for (int trial = 0; trial < 300; trial++) {
        int width = 1 + lm_random_below(&random, trial + 1);
        LM_AUTO(lm_image) map = even_map(width, 1 + lm_random_below(&random, trial / 2 + 1), 0);
        double scale = lm_random_uniform(&random, -120, 100);
        for (int spots = 1 << trial % 12; spots > 0; spots--) {
            int at = lm_random_below(&random, (int)lm_image_values(&map));
            map.pixels[at] = (float)exp2(scale + lm_random_uniform(&random, 0, 25));
        }
        fit(&map, trial % (LM_MAX_LIGHTS + 1));
    }
}

TEST(one_bright_texel_is_found_wherever_it_is) {
    for (int y = 0; y < 128; y++) {
        LM_AUTO(lm_image) map = even_map(256, 128, 0.01f);
        int x = y * 255 / 127;
        lm_image_at(&map, x, y)[y % 3] = (float)(10 / lm_sphere_texel_area(y, 256, 128));
        lm_lights lights = fit(&map, 1 + y % 5);
        assert_int_equal(lights.count, 1);
        lm_vec3 truth = lm_sphere_direction((x + 0.5) / 256, (y + 0.5) / 128);
        CHECK_NEAR(lm_vec3_angle(lights.items[0].direction, truth), 0, 0.01 * LM_DEGREE);
        CHECK_NEAR(lights.items[0].flux[y % 3], 10, 0.02);
    }
}

TEST(every_known_light_of_many_scenes_is_found) {
    for (uint64_t seed = 0; seed < 90; seed++) {
        LM_AUTO(lm_image) map = {0};
        lm_lights known;
        lm_size size = {2 * LM_SYNTH_MIN_HEIGHT, LM_SYNTH_MIN_HEIGHT};
        CHECK_OK(lm_synth_render((lm_synth_key){seed, 0}, size, 1, &map, &known, &err));
        assert_in_range(known.count, 1, 3);
        lm_lights found = fit(&map, 5);
        for (int i = 0; i < known.count; i++) {
            double nearest = LM_PI;
            for (int j = 0; j < found.count; j++)
                nearest = fmin(nearest,
                               lm_vec3_angle(known.items[i].direction, found.items[j].direction));
            CHECK_NEAR(nearest / LM_DEGREE, 0, 1);
        }
    }
}

TEST(too_many_lights_are_refused) {
    LM_AUTO(lm_image) map = even_map(8, 4, 1);
    lm_lights lights;
    CHECK_FAILS(lm_lights_fit(&map, LM_MAX_LIGHTS + 1, &lights, &err), LM_BAD_USAGE, "0 to 16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_and_black_maps_have_no_lights),
        cmocka_unit_test(flux_is_kept_on_wild_maps_of_any_size),
        cmocka_unit_test(one_bright_texel_is_found_wherever_it_is),
        cmocka_unit_test(every_known_light_of_many_scenes_is_found),
        cmocka_unit_test(too_many_lights_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
