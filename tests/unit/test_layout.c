/* Invariants of conversion between layouts, at odd sizes and on every kernel set. */
#include "core/layout.h"
#include "core/sphere.h"
#include "tests/unit/check.h"

static lm_size random_size(lm_random *random, lm_layout layout) {
    int a = 1 + lm_random_below(random, 40), b = 1 + lm_random_below(random, 40);
    if (layout == LM_LAYOUT_CUBE)
        return b % 2 ? (lm_size){3 * a, 4 * a} : (lm_size){4 * a, 3 * a};
    return (lm_size){a, layout == LM_LAYOUT_LATLONG ? b : a};
}

TEST(an_even_sphere_stays_even) {
    static const float colour[] = {3e38f, 1, -0.25f, 1e-20f};
    lm_random random = seeded(1);
    EACH_KERNEL_SET for (int round = 0; round < 96; round++) {
        lm_layout from = round % 4, to = round / 4 % 4;
        lm_size size = random_size(&random, from);
        int channels = 1 + lm_random_below(&random, 4), shown = 0;
        LM_AUTO(lm_image) image = {0};
        LM_AUTO(lm_image) out = {0};
        CHECK_OK(lm_image_create(&image, size.width, size.height, channels, &err));
        for (size_t i = 0; i < lm_image_values(&image); i++)
            image.pixels[i] = colour[i % channels];
        CHECK_OK(lm_layout_convert(&image, from, to, random_size(&random, to), 1, &out, &err));
        for (size_t i = 0; i < lm_image_values(&out); i++)
            if (out.pixels[i] != 0 || to == LM_LAYOUT_LATLONG) {
                CHECK_NEAR(out.pixels[i] / colour[i % channels], 1, 1e-3);
                shown++;
            }
        assert_true(2 * (size_t)shown >= lm_image_values(&out));
    }
}

/* Radiance x direction, summed over the sphere. */
static lm_vec3 moment(const lm_image *map) {
    lm_vec3 sum = {0};
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++) {
            lm_vec3 ray = lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height);
            double flux =
                *lm_image_at(map, x, y) * lm_sphere_texel_area(y, map->width, map->height);
            sum = lm_vec3_add(sum, lm_vec3_scale(ray, flux));
        }
    return sum;
}

TEST(a_sun_returns_to_its_place_with_its_flux) {
    const lm_size size = {128, 64};
    lm_random random = seeded(2);
    EACH_KERNEL_SET for (int round = 0; round < 30; round++) {
        lm_layout layout = 1 + round % 3;
        LM_AUTO(lm_image) map = {0};
        LM_AUTO(lm_image) there = {0};
        LM_AUTO(lm_image) back = {0};
        CHECK_OK(lm_image_create(&map, size.width, size.height, 1, &err));
        memset(map.pixels, 0, lm_image_values(&map) * sizeof(float));
        /* A disc's rim is too coarse for what lies behind it. */
        int margin = layout == LM_LAYOUT_CUBE ? 0 : size.width / 8;
        *lm_image_at(&map, margin + lm_random_below(&random, size.width - 2 * margin),
                     2 + lm_random_below(&random, size.height - 4)) = 1;
        lm_size other = lm_layout_matching_size(LM_LAYOUT_LATLONG, (lm_size){256, 128}, layout);
        CHECK_OK(lm_layout_convert(&map, LM_LAYOUT_LATLONG, layout, other, 2, &there, &err));
        CHECK_OK(lm_layout_convert(&there, layout, LM_LAYOUT_LATLONG, size, 2, &back, &err));
        CHECK_NEAR(lm_vec3_length(moment(&back)) / lm_vec3_length(moment(&map)), 1, 0.01);
        CHECK_NEAR(lm_vec3_angle(moment(&back), moment(&map)), 0, 0.2 * LM_PI / size.height);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_even_sphere_stays_even),
        cmocka_unit_test(a_sun_returns_to_its_place_with_its_flux),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
