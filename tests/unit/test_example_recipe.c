/* The manual's recipe makes a corpus, in which views and harmonics agree. */
#include <hdf5.h>

#include "core/sphere.h"
#include "docs/recipe.c" // NOLINT(bugprone-suspicious-include)
#include "formats/picture.h"
#include "gen/generate.h"
#include "tests/unit/scratch.h"

const lm_recipe *const lm_recipes[] = {&lm_glance_recipe, NULL};

enum { SAMPLES = 8 };

static void read_field(const char *name, float *values) {
    hid_t file = H5Fopen("out/train/shard-00000.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    assert_true(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Dclose(dataset);
    H5Fclose(file);
}

TEST(a_sky_of_first_order_is_what_its_harmonics_say_ahead) {
    LM_AUTO(lm_image) sky = {0};
    CHECK_OK(lm_image_create(&sky, 256, 128, 3, &err));
    for (int y = 0; y < sky.height; y++)
        for (int i = 0; i < 3 * sky.width; i++) {
            int x = i / 3;
            lm_image_row(&sky, y)[i] =
                2 + (float)lm_sphere_direction((x + 0.5) / 256, (y + 0.5) / 128).x;
        }
    CHECK_OK(lm_picture_write("sky.pfm", &sky, &(lm_write_options){0}, &err));
    write_text("glance.yaml", "recipe: glance\nsize: 3x3\nfov: 5\n");
    lm_generate_request request = {.config = "glance.yaml",
                                   .panoramas = {1, {"sky.pfm"}},
                                   .out = "out",
                                   .samples_per_source = SAMPLES};
    CHECK_OK(lm_generate(&request, &(lm_generate_summary){0}, &err));

    float views[SAMPLES][9][3], sh[SAMPLES][9][3];
    read_field("view", &views[0][0][0]);
    read_field("sh", &sh[0][0][0]);
    assert_true(fabsf(views[0][4][0] - views[1][4][0]) > 1e-3);
    for (int i = 0; i < SAMPLES; i++)
        assert_float_equal(views[i][4][0], 0.282095f * sh[i][0][0] - 0.488603f * sh[i][2][0], 5e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sky_of_first_order_is_what_its_harmonics_say_ahead),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
