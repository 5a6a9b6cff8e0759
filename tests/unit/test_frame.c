/* The kernels that read a TIFF in place give what its codes stand for. */
#include "formats/frame.h"

#include "tests/unit/check.h"

enum { PIXELS = UINT16_MAX + 1 };

TEST(kernels_decode_every_code) {
    static uint16_t codes[3 * PIXELS];
    static float sums[PIXELS];
    static const float weights[3] = {0.5f, 0.25f, 2};
    for (int i = 0; i < 3 * PIXELS; i++)
        codes[i] = (uint16_t)(i / 3 * (2 * (i % 3) + 1));
    EACH_KERNEL_SET
    for (int srgb = 0; srgb < 2; srgb++) {
        const float before = 1e-3f;
        const int count = PIXELS - 1;
        for (int i = 0; i < PIXELS; i++)
            sums[i] = before;
        int done = lm_frame_kernels_get()->add_rgb(
            codes, count, srgb ? LM_CURVE_SRGB : LM_CURVE_LINEAR, weights, sums);
        CHECK(done <= count && (srgb || done > count - 16), "%d of %d pixels", done, count);
        for (int i = 0; i < PIXELS; i++) {
            double expected = before;
            for (int c = 0; c < 3 && i < done; c++) {
                double v = codes[3 * i + c] / (double)UINT16_MAX;
                double light = v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4);
                expected += weights[c] * (srgb ? light : v);
            }
            CHECK_NEAR(sums[i], expected, 2e-5 * expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_decode_every_code)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
