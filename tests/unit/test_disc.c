#include "core/disc.h"
#include "core/memory.h"
#include "matting/bokeh.h"
#include "tests/unit/check.h"

static double plain(double radius, int reach, lm_disc_input in, size_t i) {
    double sum = 0, total = 0;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            double weight = fmax(fmin(fmax(radius, 0.5) + 0.5 - hypot(x, y), 1), 0);
            sum += weight * (in.centre + i)[y * in.stride + x * in.channels];
            total += weight;
        }
    return sum / total;
}

static void check_row(double radius, int channels, size_t length, lm_random *random) {
    lm_disc disc;
    lm_disc_shape(radius, &disc);
    size_t margin = (size_t)disc.reach * channels, stride = length + 2 * margin;
    size_t count = stride * (2 * disc.reach + 1);
    LM_AUTO_FREE float *rows = lm_alloc(count, sizeof *rows);
    LM_AUTO_FREE float *out = malloc(length * sizeof *out);
    CHECK(rows && out, "no memory");
    for (size_t i = 0; i < count; i++)
        rows[i] = lm_random_below(random, 5000) ? (float)lm_random_unit(random) : 1e9f;
    lm_disc_input in = {rows + disc.reach * stride + margin, (ptrdiff_t)stride, channels};
    lm_disc_row(&disc, in, length, out);
    for (size_t i = 0; i < length; i++)
        CHECK_NEAR(out[i] / plain(radius, disc.reach, in, i), 1, 1e-5);
    lm_disc_row(&disc, in, length, rows);
    assert_memory_equal(rows, out, length * sizeof *out);
}

TEST(a_row_is_the_plain_sum_even_beside_a_sun) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET
    for (int i = 0; i <= 16; i++)
        check_row(i * i * LM_DISC_MOST_RADIUS / 256.0, 4 - i % 4, 1 + lm_random_below(&random, 500),
                  &random);
}

static void fill(lm_image *image, lm_size size, int channels, double low, double high,
                 lm_random *random) {
    CHECK_OK(lm_image_create(image, size.width, size.height, channels, &err));
    for (size_t i = 0; i < lm_image_values(image); i++)
        image->pixels[i] = (float)lm_random_uniform(random, low, high);
}

TEST(an_even_picture_stays_even_with_any_matte_and_depth) {
    lm_random random = seeded(2);
    for (int i = 0; i < 24; i++) {
        lm_size size = {20 + lm_random_below(&random, 90), 20 + lm_random_below(&random, 90)};
        LM_AUTO(lm_image) image = {0}, matte = {0}, depth = {0}, out = {0};
        fill(&image, size, 3, 0.4, 0.4, &random);
        fill(&matte, size, 1, -0.4, 1.4, &random);
        fill(&depth, (lm_size){size.width / 2, size.width / 2}, 1, -1, 9, &random);
        memset(matte.pixels, 0, lm_image_area(&matte) / 2 * sizeof(float));
        lm_bokeh_request request = {pow(2, i / 2.0), i % 3 ? &depth : NULL, .threads = 1 + i % 2};
        CHECK_OK(lm_bokeh(&image, &matte, &request, &out, &(lm_bokeh_report){0}, &err));
        for (size_t k = 0; k < lm_image_values(&out); k++)
            CHECK_NEAR(out.pixels[k], 0.4, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_the_plain_sum_even_beside_a_sun),
        cmocka_unit_test(an_even_picture_stays_even_with_any_matte_and_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
