/* Round trips through every format, and what becomes of files that are cut or corrupted. */
#include "core/colour.h"
#include "core/primaries.h"
#include "core/tone.h"
#include "formats/picture.h"
#include "tests/unit/scratch.h"

static const struct {
    const char *name;
    int bits;
    double tolerance;
} files[] = {{"a.exr"},           {"a.pfm"},           {"a.tif"},
             {"a.hdr", 0, 0.004}, {"a.png", 8, 0.005}, {"a.png", 16, 2e-5},
             {"a.tif", 8, 0.005}, {"a.tif", 16, 2e-5}, {"a.jpg", 8, 0.2}};

/* Runs of random length, so that run-length coding has both of its cases. */
static lm_image random_image(lm_random *random, int channels) {
    lm_image image;
    CHECK_OK(lm_image_create(&image, 1 + lm_random_below(random, 300),
                             1 + lm_random_below(random, 9), channels, &err));
    double change = pow(lm_random_unit(random), 4);
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] = i < (size_t)channels || lm_random_unit(random) < change
                              ? (float)lm_random_unit(random)
                              : image.pixels[i - channels];
    return image;
}

TEST(images_come_back) {
    lm_random random = seeded(1);
    for (int round = 0; round < 12; round++)
        for (size_t f = 0; f < LM_COUNT(files); f++) {
            int channels = 1 + round % 4;
            LM_AUTO(lm_image) image = random_image(&random, channels);
            LM_AUTO(lm_picture) back = {0};
            const char *name = files[f].name;
            CHECK_OK(
                lm_picture_write(name, &image, &(lm_write_options){.bits = files[f].bits}, &err));
            CHECK_OK(lm_picture_read(name, NULL, &back, &err));
            assert_int_equal(back.bits, files[f].bits);
            assert_int_equal(back.image.width, image.width);
            assert_int_equal(back.image.height, image.height);
            int kept = channels - (channels % 2 == 0 && lm_picture_alpha(name) == LM_ALPHA_NONE);
            assert_true(back.image.channels >= kept);
            for (size_t i = 0; i < lm_image_area(&image); i++)
                for (int c = 0; c < kept; c++)
                    CHECK_NEAR(back.image.pixels[i * back.image.channels + c],
                               image.pixels[i * channels + c], files[f].tolerance);
        }
}

TEST(grey_and_alpha_can_arrive_as_rgb) {
    LM_AUTO(lm_picture) picture = {0};
    CHECK_OK(lm_picture_write_codes("a.png", (uint8_t[]){128, 7}, (lm_size){1, 1}, 2, 8, &err));
    CHECK_OK(lm_picture_read("a.png", &(lm_read_options){.rgb = true}, &picture, &err));
    assert_int_equal(picture.image.channels, 3);
    for (int c = 0; c < 3; c++)
        CHECK_NEAR(picture.image.pixels[c], lm_colour_decode(128 / 255.0, LM_SRGB), 1e-7);
}

static lm_bytes random_file(lm_random *random, size_t f) {
    LM_AUTO(lm_image) image = random_image(random, 1 + lm_random_below(random, 4));
    lm_bytes file;
    CHECK_OK(
        lm_picture_write(files[f].name, &image, &(lm_write_options){.bits = files[f].bits}, &err));
    CHECK_OK(lm_file_read(files[f].name, SIZE_MAX, &file, &err));
    return file;
}

static lm_bytes start_of(const lm_bytes *file, size_t size) {
    lm_bytes copy = {lm_alloc(size, 1), size};
    CHECK(copy.data, "no memory");
    memcpy(copy.data, file->data, size);
    return copy;
}

TEST(a_cut_file_is_refused) {
    /* What follows a TIFF's last tag says only that no other image comes. */
    enum { DISPENSABLE = 4 };
    lm_random random = seeded(2);
    for (size_t f = 0; f < LM_COUNT(files); f++) {
        LM_AUTO(lm_bytes) file = random_file(&random, f);
        size_t longest = file.size - 1 - (strstr(files[f].name, "tif") ? DISPENSABLE : 0);
        for (size_t i = 0; i < 60; i++) {
            size_t size = i < 20   ? i
                          : i < 30 ? longest - (i - 20)
                                   : lm_random_bits(&random) % longest;
            LM_AUTO(lm_bytes) cut = start_of(&file, size);
            lm_picture picture;
            CHECK_FAILS(lm_picture_decode(&cut, "cut", NULL, &picture, &err), LM_BAD_DATA, "cut: ");
            assert_null(picture.image.pixels);
        }
    }
}

TEST(a_corrupted_file_is_refused_or_gives_a_whole_picture) {
    lm_random random = seeded(3);
    for (size_t f = 0; f < LM_COUNT(files); f++) {
        LM_AUTO(lm_bytes) file = random_file(&random, f);
        int refused = 0;
        for (int round = 0; round < 150; round++) {
            LM_AUTO(lm_bytes) bad = start_of(&file, file.size);
            /* Headers lie at one end or the other. */
            for (int i = 0; i <= round % 3; i++) {
                size_t at = (size_t)(pow(lm_random_unit(&random), 6) * (double)bad.size);
                bad.data[round % 2 ? at : bad.size - 1 - at] = (uint8_t)lm_random_bits(&random);
            }
            LM_AUTO(lm_picture) picture = {0};
            lm_status status = lm_picture_decode(&bad, "bad", NULL, &picture, &err);
            CHECK(status ? status == LM_BAD_DATA && strstr(err.message, "bad: ")
                         : picture.image.pixels != NULL,
                  "%s: %s", files[f].name, err.message);
            refused += status != LM_OK;
        }
        assert_true(refused > 0);
    }
}

TEST(any_primaries_keep_grey_grey) {
    lm_random random = seeded(4);
    for (int round = 0; round < 50; round++) {
        lm_primaries primaries = {{{0.7, 0.3}, {0.2, 0.7}, {0.1, 0.05}, {0.33, 0.33}}};
        for (int i = 0; i < 8; i++)
            primaries.xy[i / 2][i % 2] += lm_random_uniform(&random, -0.04, 0.04);
        lm_mat3 matrix = lm_primaries_matrix(&primaries);
        for (int row = 0; row < 3; row++)
            CHECK_NEAR(matrix.m[row][0] + matrix.m[row][1] + matrix.m[row][2], 1, 1e-12);
    }
}

TEST(tone_mapping_survives_any_value) {
    for (lm_tone_curve curve = LM_TONE_SOFT; curve <= LM_TONE_REINHARD; curve++) {
        float values[] = {NAN, -1, 0, 5, INFINITY};
        lm_image image = {LM_COUNT(values), 1, 1, values};
        assert_true(lm_tone_overflows(&image));
        CHECK_NEAR(5 * lm_tone_exposure(&image), 0.8, 0.013);
        lm_tone_map(&image, 0.1, curve);
        assert_true(values[0] == 0 && values[1] == 0 && values[2] == 0 && values[4] == 1);
        CHECK_NEAR(values[3], curve == LM_TONE_REINHARD ? 1.0 / 3 : 0.5, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_come_back),
        cmocka_unit_test(grey_and_alpha_can_arrive_as_rgb),
        cmocka_unit_test(a_cut_file_is_refused),
        cmocka_unit_test(a_corrupted_file_is_refused_or_gives_a_whole_picture),
        cmocka_unit_test(any_primaries_keep_grey_grey),
        cmocka_unit_test(tone_mapping_survives_any_value),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
