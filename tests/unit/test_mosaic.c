#include "audit/probe.h"
#include "core/crop.h"
#include "formats/exif.h"
#include "gen/phone/mosaic_finish.h"
#include "gen/phone/mosaic_graph.h"
#include "tests/unit/check.h"

static lm_image mottled(int width, int height, int channels, lm_random *random) {
    lm_image image = {0};
    CHECK_OK(lm_image_create(&image, width, height, channels, &err));
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] = (float)lm_random_uniform(random, 0.2, 0.7);
    return image;
}

TEST(a_loop_shares_out_what_it_fails_to_close_by) {
    enum { NODES = 30 };
    lm_graph_edge edges[NODES + 1];
    for (int i = 0; i <= NODES; i++)
        edges[i] = (lm_graph_edge){
            i < NODES ? i : -1, i - 1, {i == NODES, 0, 0}, lm_mat3_diagonal(2, 1, 1)};
    lm_vec3 nodes[NODES];
    CHECK_OK(lm_graph_solve(edges, NODES + 1, nodes, NODES, &err));
    for (int i = 0; i < NODES; i++)
        CHECK_NEAR(nodes[i].x, -(i + 1.0) / (NODES + 1), 1e-9);
}

TEST(every_kernel_set_finds_the_turn) {
    lm_random random = seeded(1);
    LM_AUTO(lm_image) room = mottled(200, 100, 3, &random);
    lm_array array = lm_array_of(&room);
    lm_camera camera = lm_camera_pinhole((lm_size){151, 117}, 80 * LM_DEGREE, LM_LONG_SIDE);
    EACH_KERNEL_SET {
        LM_AUTO(lm_mosaic) mosaic = {{130, 3}};
        lm_mat3 truth;
        for (int i = 0; i < 2; i++) {
            LM_AUTO(lm_image) view = {0};
            truth = lm_mat3_pose(3 + 0.5 * i, 1, 0.3 * i);
            CHECK_OK(lm_crop(&array, &(lm_framing){camera, truth}, &view, &err));
            lm_mat3 given =
                lm_mat3_multiply(lm_mat3_about((lm_vec3){0.03 * i, 0.04 * i, 0}), truth);
            CHECK_OK(lm_mosaic_add(
                &mosaic, &(lm_mosaic_photo){lm_array_of(&view), .fov = 80, .pose = given}, &err));
        }
        CHECK_NEAR(lm_vec3_length(lm_mat3_between(truth, mosaic.frames[1].rotation)), 0,
                   0.1 * LM_DEGREE);
    }
}

TEST(any_shapes_and_poses_give_a_map_within_the_photographs_range) {
    lm_random random = seeded(2);
    for (int round = 0; round < 6; round++)
        EACH_KERNEL_SET {
            LM_AUTO(lm_mosaic) mosaic = {{16 + lm_random_below(&random, 150), 3}};
            for (int i = 0; i < 4; i++) {
                LM_AUTO(lm_image)
                image = mottled(8 + lm_random_below(&random, 500 >> i),
                                8 + lm_random_below(&random, 90), 3, &random);
                lm_mat3 pose = lm_mat3_pose(lm_random_normal(&random), lm_random_normal(&random),
                                            lm_random_normal(&random));
                lm_mosaic_photo photo = {
                    lm_array_of(&image), .fov = i ? lm_random_uniform(&random, 5, 160) : 160,
                    .front = i == 2,     .mirrored = i == 2,
                    .pose = pose,        .head = {0, 0, -0.5},
                    .exposure = 1};
                CHECK_OK(lm_mosaic_add(&mosaic, &photo, &err));
            }
            LM_AUTO(lm_image) map = {0}, estimate = mottled(10, 5, 3, &random);
            CHECK_OK(lm_mosaic_settle(&mosaic, &err));
            CHECK_OK(lm_mosaic_finish(&mosaic, &(lm_mosaic_finishing){round % 2 ? &estimate : NULL},
                                      &map, &(double){0}, &err));
            for (size_t i = 0; i < lm_image_values(&map); i++)
                CHECK(map.pixels[i] > 0.05f && map.pixels[i] < 2, "a texel is %g", map.pixels[i]);
        }
}

TEST(a_damaged_exif_block_gives_finite_figures) {
    /* A pointer to the details, which hold a focal length of 26. */
    static const uint8_t sound[] = "\xff\xd8\xff\xe1\0\x2c"
                                   "Exif\0\0"
                                   "MM\0*\0\0\0\x08"
                                   "\0\x01\x87\x69\0\x04\0\0\0\x01\0\0\0\x16"
                                   "\0\x01\xa4\x05\0\x03\0\0\0\x01\0\x1a\0\0";
    lm_random random = seeded(3);
    for (int round = 0; round < 2000; round++) {
        size_t size = sizeof sound - 1 - (round % 8 == 7 ? lm_random_below(&random, 40) : 0);
        LM_AUTO(lm_bytes) file = {malloc(size), size};
        CHECK(file.data, "no memory");
        memcpy(file.data, sound, size);
        for (int k = 0; k < round % 4; k++)
            file.data[lm_random_below(&random, (int)size)] = (uint8_t)lm_random_bits(&random);
        lm_exif exif = lm_exif_of(&file);
        CHECK(isfinite(exif.exposure) &&
                  (round % 4 ? isfinite(exif.focal_35mm) : exif.focal_35mm == 26),
              "round %d", round);
    }
}

TEST(under_an_even_sky_the_spheres_vanish_and_leave_their_shadows) {
    LM_AUTO(lm_probe) probe = {0};
    CHECK_OK(lm_probe_load("spheres", LM_FINISH_AUTO, &probe, &err));
    LM_AUTO(lm_image) sky = {0}, object = {0}, shade = {0};
    CHECK_OK(lm_image_create(&sky, 6, 3, 3, &err));
    for (size_t i = 0; i < lm_image_values(&sky); i++)
        sky.pixels[i] = 1;
    CHECK_OK(lm_probe_render(&probe, &(lm_probe_view){{37, 19}, 0.5, 2, -0.4, 9, 1}, &sky, &object,
                             &shade, &err));
    float darkest = 1;
    for (size_t i = 0; i < lm_image_area(&object); i++) {
        CHECK_NEAR(object.pixels[4 * i], object.pixels[4 * i + 3], 1e-4);
        darkest = fminf(darkest, shade.pixels[3 * i]);
    }
    CHECK_NEAR(darkest, 0.1, 0.1001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_shares_out_what_it_fails_to_close_by),
        cmocka_unit_test(every_kernel_set_finds_the_turn),
        cmocka_unit_test(any_shapes_and_poses_give_a_map_within_the_photographs_range),
        cmocka_unit_test(a_damaged_exif_block_gives_finite_figures),
        cmocka_unit_test(under_an_even_sky_the_spheres_vanish_and_leave_their_shadows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
