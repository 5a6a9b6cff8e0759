#include "relight/pack_file.h"
#include "tests/unit/scratch.h"

enum { WIDTH = 75, HEIGHT = 27, DARK_FROM = 64 };

/* Noise whose strength differs by lamp. Every third pair of lamps is off, and the right is dark. */
static float value(int lamp, int x, int y, int c) {
    lm_random random = seeded(((lamp * HEIGHT + y) * WIDTH + x) * 3 + c);
    return x >= DARK_FROM || lamp / 2 % 3 == 2 ? 0 : lm_random_unit(&random) * (1 + lamp % 7);
}

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *error) {
    if (capture->view.lamp_count == 13 && lamp > 4)
        return LM_FAIL(error, LM_BAD_DATA, "lamp %d is missing", lamp);
    LM_TRY(lm_image_create(image, WIDTH, HEIGHT, 3, error));
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        image->pixels[i] = value(lamp, i / 3 % WIDTH, i / 3 / WIDTH, i % 3);
    return LM_OK;
}

/* `context` has each view's number of lamps. */
static lm_status open_view(void *context, int index, lm_capture *capture, lm_error *error) {
    int lamps = ((int *)context)[index];
    capture->read = read_lamp;
    capture->view = (lm_view){"left",
                              "ada",
                              {WIDTH, HEIGHT},
                              0.5,
                              lm_mat3_pose(index, 0, 0),
                              lamps,
                              lm_alloc(lamps, sizeof(lm_vec3))};
    for (int i = 0; i < lamps; i++)
        capture->view.lamps[i] = (lm_vec3){sin(i), 0, cos(i)};
    capture->view.drift = (lm_drift){3, 2.5, 0.25};
    return index ? read_lamp(capture, 0, &capture->view.normals, error) : LM_OK;
}

static void make_pack(int lamps, lm_pack *pack) {
    CHECK_OK(lm_pack_write("a.lmpack", (lm_hash){1, 2}, 1, open_view, &lamps, 2, NULL, &err));
    CHECK_OK(lm_pack_open("a.lmpack", pack, &err));
}

/* Image 0 is unlit, and every other odd one has a sun. */
static float *random_weights(int images, int lamps) {
    lm_random random = seeded(5);
    float *weights = lm_alloc_zeroed((size_t)images * lamps, sizeof(float[3]));
    for (int i = lamps * 3; i < images * lamps * 3; i++)
        weights[i] = lm_random_unit(&random) * (i / 3 % (4 * lamps) == lamps ? 1e5 : 1);
    return weights;
}

typedef float relit_row[3][WIDTH + LM_TILE_WIDTH];

static void read_row(const lm_relit *relit, int index, int y, relit_row row) {
    lm_relit_row(relit, index, y, (float *[]){row[0], row[1], row[2]});
}

static void check_image(const lm_relit *relit, int index, const float *weights, int lamps) {
    for (int y = 0; y < HEIGHT; y += 13) {
        relit_row row;
        read_row(relit, index, y, row);
        for (int i = 0; i < WIDTH * 3; i++) {
            double sum = 0, most = 0;
            for (int lamp = 0; lamp < lamps; lamp++) {
                sum += (double)weights[3 * lamp + i % 3] * value(lamp, i / 3, y, i % 3);
                most += weights[3 * lamp + i % 3] * (1 + lamp % 7);
            }
            CHECK_NEAR(row[i % 3][i / 3], sum, sum ? 3e-4 * sum + 4e-4 * most : 0);
        }
    }
}

TEST(batches_match_the_plain_sum) {
    enum { IMAGES = 19 };
    const int counts[] = {1, 2, 9, 331};
    LM_AUTO(lm_relit) relit = {0};
    for (size_t i = 0; i < LM_COUNT(counts); i++) {
        LM_AUTO(lm_pack) pack = {0};
        make_pack(counts[i], &pack);
        LM_AUTO_FREE float *weights = random_weights(IMAGES, counts[i]);
        EACH_KERNEL_SET {
            CHECK_OK(lm_relight(pack.views, weights, IMAGES, &relit, &err));
            for (int image = 0; image < IMAGES; image += image < 2 ? 1 : 4)
                check_image(&relit, image, weights + image * counts[i] * 3, counts[i]);
        }
    }
}

TEST(bits_do_not_depend_on_batch_or_threads) {
    enum { IMAGES = 21, LAMPS = 40 };
    LM_AUTO(lm_pack) pack = {0};
    make_pack(LAMPS, &pack);
    LM_AUTO_FREE float *weights = random_weights(IMAGES, LAMPS);
    LM_AUTO(lm_relit) together = {.threads = 3};
    LM_AUTO(lm_relit) alone = {0};
    EACH_KERNEL_SET {
        CHECK_OK(lm_relight(pack.views, weights, IMAGES, &together, &err));
        for (int image = 0; image < IMAGES; image++) {
            CHECK_OK(lm_relight(pack.views, weights + image * LAMPS * 3, 1, &alone, &err));
            for (int y = 0; y < HEIGHT; y++) {
                relit_row a = {0}, b = {0};
                read_row(&together, image, y, a);
                read_row(&alone, 0, y, b);
                assert_memory_equal(a, b, sizeof a);
            }
        }
    }
}

TEST(views_come_back_whatever_the_threads) {
    int lamps[] = {5, 8};
    lm_hash hashes[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(
            lm_pack_write("b.lmpack", (lm_hash){1, 2}, 2, open_view, lamps, 1 + 2 * i, NULL, &err));
        CHECK_OK(lm_file_hash("b.lmpack", &hashes[i], &err));
    }
    assert_true(lm_hash_equal(hashes[0], hashes[1]));
    LM_AUTO(lm_pack) pack = {0};
    CHECK_OK(lm_pack_open("b.lmpack", &pack, &err));
    CHECK_OK(lm_pack_verify(&pack, &err));
    const lm_view *view = &pack.views[1].view;
    assert_true(pack.count == 2 && pack.origin.low == 2 && view->lamp_count == 8);
    assert_string_equal(view->person, "ada");
    assert_true(view->drift.frames == 3 && view->drift.before == 2.5 && view->drift.left == 0.25);
    assert_null(view->alpha.pixels);
    CHECK_NEAR(view->rotation.m[0][0], cos(1), 1e-12);
    CHECK_NEAR(view->lamps[7].x, sin(7), 0);
    CHECK_NEAR(lm_image_at(&view->normals, 9, 20)[2], value(0, 9, 20, 2), 0);
    assert_int_equal(pack.views[1].tiles->lit_count, 2 * 4);
}

TEST(a_failed_write_names_the_first_fault_and_leaves_nothing) {
    CHECK_FAILS(lm_pack_write("c.lmpack", (lm_hash){0}, 1, open_view, (int[]){13}, 3, NULL, &err),
                LM_BAD_DATA, "lamp 5 ");
    assert_false(lm_path_exists("c.lmpack"));
}

/* Relights before it verifies, since that must be safe too. */
static lm_status use_pack(const uint8_t *bytes, size_t size) {
    const float weights[4 * 3] = {1, 1, 1};
    CHECK_OK(lm_file_write("d.lmpack", bytes, size, &err));
    LM_AUTO(lm_pack) pack = {0};
    LM_AUTO(lm_relit) relit = {0};
    LM_TRY(lm_pack_open("d.lmpack", &pack, &err));
    LM_TRY(lm_relight(pack.views, weights, 1, &relit, &err));
    return lm_pack_verify(&pack, &err);
}

TEST(damage_is_found) {
    LM_AUTO(lm_pack) pack = {0};
    LM_AUTO(lm_bytes) file = {0};
    make_pack(4, &pack);
    CHECK_OK(lm_file_read("a.lmpack", SIZE_MAX, &file, &err));
    CHECK_OK(use_pack(file.data, file.size));
    for (size_t at = 0; at < file.size; at += at < 2048 ? 5 : 997) {
        CHECK_FAILS(use_pack(file.data, at), LM_BAD_DATA, "d.lmpack");
        file.data[at] ^= 0x41;
        CHECK_FAILS(use_pack(file.data, file.size), LM_BAD_DATA, "d.lmpack");
        file.data[at] ^= 0x41;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_match_the_plain_sum),
        cmocka_unit_test(bits_do_not_depend_on_batch_or_threads),
        cmocka_unit_test(views_come_back_whatever_the_threads),
        cmocka_unit_test(a_failed_write_names_the_first_fault_and_leaves_nothing),
        cmocka_unit_test(damage_is_found),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
