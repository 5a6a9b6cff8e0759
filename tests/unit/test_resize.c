#include "tests/unit/scenes.h"

#include "core/resize.h"

static lm_size any_size(lm_random *random) {
    return (lm_size){1 + lm_random_below(random, 90), 1 + lm_random_below(random, 50)};
}

TEST(maps_keep_their_flux_between_any_sizes) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET
    for (int i = 0; i < 300; i++) {
        lm_size from = any_size(&random), to = any_size(&random);
        LM_AUTO(lm_image) map = noisy_map(&random, from.width, from.height, 1e5f);
        LM_AUTO(lm_image) out = {0};
        CHECK_OK((i % 2 ? lm_resize_map : lm_resize_map_box)(&map, to, &out, &err));
        check_flux(&out, &map, 1e-5);
        for (size_t k = 0; k < lm_image_values(&out); k++)
            CHECK(out.pixels[k] >= 0.4999f, "a value fell below every old one");
    }
}

TEST(an_even_image_stays_even) {
    lm_random random = seeded(2);
    EACH_KERNEL_SET
    for (int i = 0; i < 200; i++) {
        lm_size from = any_size(&random);
        LM_AUTO(lm_image) image = {0};
        LM_AUTO(lm_image) out = {0};
        CHECK_OK(lm_image_create(&image, from.width, from.height, 1 + i % 4, &err));
        for (size_t k = 0; k < lm_image_values(&image); k++)
            image.pixels[k] = (float)(1 + k % image.channels);
        CHECK_OK((i % 3 ? lm_resize_map : lm_resize)(&image, any_size(&random), &out, &err));
        for (size_t k = 0; k < lm_image_values(&out); k++)
            CHECK_NEAR(out.pixels[k], 1 + k % out.channels, 1e-5);
    }
}

TEST(nothing_shifts) {
    LM_AUTO(lm_image) map = direction_map(200, 100);
    for (int width = 128; width < 700; width += 150) {
        LM_AUTO(lm_image) out = {0};
        CHECK_OK(lm_resize_map(&map, (lm_size){width, width / 2}, &out, &err));
        for (int y = out.height / 10; y < out.height * 9 / 10; y++)
            for (int x = 0; x < width; x++)
                check_direction(lm_image_at(&out, x, y),
                                lm_sphere_direction((x + 0.5) / width, (y + 0.5) / out.height),
                                2e-3);
    }
}

TEST(the_same_size_changes_nothing) {
    lm_random random = seeded(3);
    LM_AUTO(lm_image) map = noisy_map(&random, 70, 35, 1e9f);
    LM_AUTO(lm_image) out = {0};
    CHECK_OK(lm_resize_map(&map, (lm_size){70, 35}, &out, &err));
    assert_memory_equal(out.pixels, map.pixels, lm_image_values(&map) * sizeof(float));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_keep_their_flux_between_any_sizes),
        cmocka_unit_test(an_even_image_stays_even),
        cmocka_unit_test(nothing_shifts),
        cmocka_unit_test(the_same_size_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
