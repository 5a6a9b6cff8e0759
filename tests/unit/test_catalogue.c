#include "tests/unit/scratch.h"

#include "core/sphere.h"
#include "splits/assign.h"
#include "splits/catalogue.h"

/* Noise with a sun, and NaN at about one texel in 200. */
static void write_panorama(const char *path, int width, int height, uint64_t seed) {
    LM_AUTO(lm_image) map = {0};
    lm_random random = seeded(seed);
    CHECK_OK(lm_image_create(&map, width, height, 3, &err));
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = lm_random_below(&random, 600) ? (float)lm_random_unit(&random) : NAN;
    lm_image_at(&map, width / 3, height / 5)[0] = 1e5f;
    CHECK_OK(lm_picture_write(path, &map, NULL, &err));
}

static lm_panorama read_panorama(const char *path, int max_width) {
    lm_panorama panorama;
    CHECK_OK(lm_panorama_read(path, &(lm_panorama_options){max_width}, &panorama, &err));
    return panorama;
}

static lm_catalogue build(const char *const *input, int max_width, double gigabytes) {
    lm_catalogue catalogue;
    lm_catalogue_request request = {
        input, 1, {max_width}, .cache = "cache", .cache_gigabytes = gigabytes};
    CHECK_OK(lm_catalogue_build(&request, &catalogue, &err));
    return catalogue;
}

static void check_load(const lm_catalogue *catalogue, const lm_panorama *expected) {
    LM_AUTO(lm_panorama) loaded = {0};
    CHECK_OK(lm_catalogue_load(catalogue, 0, &loaded, &err));
    const lm_image *map = &expected->radiance;
    assert_int_equal(loaded.radiance.width, map->width);
    assert_memory_equal(loaded.radiance.pixels, map->pixels, lm_image_values(map) * sizeof(float));
    assert_memory_equal(loaded.valid, expected->valid, lm_image_area(map));
    assert_memory_equal(&loaded.repairs, &expected->repairs, sizeof loaded.repairs);
    assert_memory_equal(&loaded.original, &expected->original, sizeof loaded.original);
}

static bool overlaps(int a, int a_cells, int b, int b_cells) {
    return a * b_cells < (b + 1) * a_cells && b * a_cells < (a + 1) * b_cells;
}

TEST(reduction_keeps_flux_and_marks_every_overlap) {
    const lm_size sizes[] = {{128, 64}, {100, 50}, {77, 38}, {77, 39}};
    for (size_t i = 0; i < LM_COUNT(sizes); i++) {
        int width = sizes[i].width, height = sizes[i].height;
        write_panorama("reduce.pfm", width, height, i);
        LM_AUTO(lm_picture) file = {0};
        CHECK_OK(lm_picture_read("reduce.pfm", NULL, &file, &err));
        LM_AUTO(lm_panorama) whole = read_panorama("reduce.pfm", 0);
        LM_AUTO(lm_panorama) small = read_panorama("reduce.pfm", 32);
        double before[3], after[3];
        lm_sphere_flux(&whole.radiance, before);
        lm_sphere_flux(&small.radiance, after);
        for (int c = 0; c < 3; c++)
            CHECK_NEAR(after[c] / before[c], 1, 1e-5);
        for (int cell = 0; cell < 32 * 16; cell++) {
            bool valid = true;
            for (int at = 0; at < 3 * width * height; at++)
                valid &= !(isnan(file.image.pixels[at]) &&
                           overlaps(at / 3 % width, width, cell % 32, 32) &&
                           overlaps(at / 3 / width, height, cell / 32, 16));
            assert_int_equal(small.valid[cell], valid);
        }
    }
}

TEST(hits_and_misses_give_the_same_bytes) {
    const char *input = "same.pfm";
    write_panorama(input, 128, 64, 10);
    for (int run = 0; run < 9; run++) {
        int width = (int[]){48, 32, 0}[run % 3];
        LM_AUTO(lm_panorama) expected = read_panorama(input, width);
        LM_AUTO(lm_catalogue) catalogue = build(&input, width, run < 6);
        check_load(&catalogue, &expected);
    }
}

TEST(a_narrow_source_has_one_entry_for_all_limits) {
    const char *input = "narrow.pfm";
    write_panorama(input, 64, 32, 11);
    LM_AUTO(lm_panorama) expected = read_panorama(input, 0);
    LM_AUTO(lm_catalogue) first = build(&input, 64, 1);
    LM_AUTO(lm_catalogue) second = build(&input, 4096, 1);
    assert_int_equal(remove(input), 0);
    check_load(&first, &expected);
    check_load(&second, &expected);
}

TEST(a_file_that_changed_is_not_loaded) {
    const char *input = "changed.pfm";
    write_panorama(input, 64, 32, 12);
    LM_AUTO(lm_catalogue) catalogue = build(&input, 0, 0);
    write_panorama(input, 64, 32, 13);
    LM_AUTO(lm_panorama) loaded = {0};
    CHECK_FAILS(lm_catalogue_load(&catalogue, 0, &loaded, &err), LM_BAD_DATA, "has changed");
}

static bool refuse(void *context, const char *unit, int64_t done, int64_t total) {
    (void)context, (void)unit;
    return done < total;
}

TEST(the_caller_can_stop_it) {
    const char *input = "stop.pfm";
    write_panorama(input, 64, 32, 14);
    lm_catalogue catalogue;
    lm_catalogue_request request = {&input, 1, .progress = &(lm_progress){refuse}};
    CHECK_FAILS(lm_catalogue_build(&request, &catalogue, &err), LM_STOPPED, "stopped");
}

TEST(splits_meet_their_quotas) {
    /* Scenes, the shares of val and test in percent, and the scenes that val and test get. */
    const int cases[][5] = {{1, 10, 10, 0, 0},  {4, 10, 10, 0, 0},   {5, 10, 10, 1, 1},
                            {24, 10, 10, 2, 2}, {25, 10, 10, 3, 3},  {100, 10, 10, 10, 10},
                            {10, 0, 20, 0, 2},  {3, 0, 100, 0, 3},   {3, 50, 50, 1, 2},
                            {2, 30, 30, 0, 0},  {90, 35, 10, 32, 9}, {20, 1, 10, 0, 0}};
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        int scenes = cases[i][0], counts[LM_SPLITS] = {0};
        lm_group groups[100] = {0};
        for (int k = 0; k < scenes; k++)
            groups[k].hash = lm_hash_bytes(&k, sizeof k);
        lm_split_settings settings = {cases[i][1] / 100.0, cases[i][2] / 100.0};
        CHECK_OK(lm_splits_share(&settings, 0, groups, scenes, &err));
        for (int k = 0; k < scenes; k++)
            counts[groups[k].split]++;
        assert_int_equal(counts[LM_VAL], cases[i][3]);
        assert_int_equal(counts[LM_TEST], cases[i][4]);
    }
    CHECK_FAILS(lm_splits_check(&(lm_split_settings){0.6, 0.5}, &err), LM_BAD_USAGE, "at most 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduction_keeps_flux_and_marks_every_overlap),
        cmocka_unit_test(hits_and_misses_give_the_same_bytes),
        cmocka_unit_test(a_narrow_source_has_one_entry_for_all_limits),
        cmocka_unit_test(a_file_that_changed_is_not_loaded),
        cmocka_unit_test(the_caller_can_stop_it),
        cmocka_unit_test(splits_meet_their_quotas),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
