/* A caller's arrays, which have no slack, in every arrangement and kernel set. Sanitizers see any
 * read beyond them. */
#include "tests/unit/scenes.h"

#include "formats/arrays.h"
#include "relight/stack.h"

/* Eighths from 1 to 2, which every precision holds exactly. */
static void put(char *at, lm_precision precision, int eighths) {
    if (precision == LM_SINGLES)
        memcpy(at, &(float){1 + eighths / 8.0f}, 4);
    else if (precision == LM_DOUBLES)
        memcpy(at, &(double){1 + eighths / 8.0}, 8);
    else
        memcpy(at, &(uint16_t){(uint16_t)(0x3c00 + (eighths << 7))}, 2);
}

/* The same values as an array in `*block`, and as an image. */
static lm_array any_array(lm_random *random, char **block, lm_image *plain) {
    int height = 1 + lm_random_below(random, 70);
    int sides[] = {height, 2 * height, 1 + lm_random_below(random, 4)};
    lm_precision precision = lm_random_below(random, 3);
    static const int orders[][3] = {{2, 1, 0}, {2, 1, 0}, {1, 0, 2}, {2, 0, 1}};
    const int *order = orders[lm_random_below(random, 4)];
    ptrdiff_t strides[3], extent = lm_precision_size(precision), start = 0;
    for (int i = 0; i < 3; i++) {
        int axis = order[i];
        strides[axis] = extent * (1 + (lm_random_below(random, 5) == 0));
        extent += strides[axis] * (sides[axis] - 1);
        if (lm_random_below(random, 5) == 0) {
            start += strides[axis] * (sides[axis] - 1);
            strides[axis] = -strides[axis];
        }
    }
    CHECK(*block = calloc(extent, 1), "out of memory");
    CHECK_OK(lm_image_create(plain, sides[1], sides[0], sides[2], &err));
    for (int i = 0; i < (int)lm_image_values(plain); i++) {
        int eighths = lm_random_below(random, 8), pixel = i / sides[2];
        plain->pixels[i] = 1 + eighths / 8.0f;
        put(*block + start + pixel / sides[1] * strides[0] + pixel % sides[1] * strides[1] +
                i % sides[2] * strides[2],
            precision, eighths);
    }
    return (lm_array){*block + start, sides[1],   sides[0],   sides[2],     precision,
                      strides[0],     strides[1], strides[2], .light = true};
}

/* It frees both. */
static void check_alike(lm_image images[2], double tolerance) {
    for (size_t i = 0; i < lm_image_values(images); i++) {
        CHECK_NEAR(images[0].pixels[i], images[1].pixels[i], tolerance);
        CHECK(images[0].pixels[i] == 0 || fabs(images[0].pixels[i] - 1.5) < 0.501, "not a mean");
    }
    lm_image_free(&images[0]);
    lm_image_free(&images[1]);
}

TEST(an_array_gives_what_its_plain_copy_gives) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET for (int round = 0; round < 150; round++) {
        LM_AUTO_FREE char *block = NULL;
        LM_AUTO(lm_image) plain = {0};
        lm_array arrays[2] = {any_array(&random, &block, &plain)};
        arrays[1] = lm_array_of(&plain);
        lm_size size = {1 + lm_random_below(&random, 50), 1 + lm_random_below(&random, 40)};
        lm_framing framing = {
            lm_camera_pinhole(size, lm_random_uniform(&random, 0.02, 3.1), LM_LONG_SIDE),
            lm_mat3_pose(lm_random_uniform(&random, -4, 4), lm_random_uniform(&random, -2, 2),
                         round)};
        lm_image views[2], maps[2], sums[2];
        for (int i = 0; i < 2; i++) {
            CHECK_OK(lm_array_crop(&arrays[i], &framing, &views[i], &err));
            CHECK_OK(lm_array_convert(&arrays[i], LM_LAYOUT_LATLONG, round % 4,
                                      round % 4 ? (lm_size){0} : size, 1, &maps[i], &err));
            if (plain.channels == 3)
                CHECK_OK(lm_stack_relight(&arrays[i], 1, (float[]){1, 1, 1}, 1, &sums[i], &err));
        }
        check_alike(views, 1e-3);
        check_alike(maps, 1e-5);
        if (plain.channels == 3)
            check_alike(sums, 0);
    }
}

TEST(a_crop_reads_nothing_below_its_lowest_row) {
    lm_random random = seeded(2);
    EACH_KERNEL_SET for (int round = 0; round < 40; round++) {
        LM_AUTO(lm_image) map = noisy_map(&random, 256, 128, 0);
        LM_AUTO(lm_image) view = {0};
        lm_size size = {1 + lm_random_below(&random, 60), 1 + lm_random_below(&random, 60)};
        lm_framing framing = {
            lm_camera_pinhole(size, lm_random_uniform(&random, 0.02, 2), LM_LONG_SIDE),
            lm_mat3_pose(round, lm_random_uniform(&random, -1, 1.5),
                         lm_random_uniform(&random, 0, 7))};
        lm_array array = lm_array_of(&map);
        for (int y = lm_crop_lowest_row(&array, &framing) + 1; y < map.height; y++)
            for (int i = 0; i < 3 * map.width; i++)
                lm_image_row(&map, y)[i] = 1e18f;
        CHECK_OK(lm_crop(&array, &framing, &view, &err));
        CHECK(!lm_repair_shows_faults(&view), "round %d read too low", round);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_gives_what_its_plain_copy_gives),
        cmocka_unit_test(a_crop_reads_nothing_below_its_lowest_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
