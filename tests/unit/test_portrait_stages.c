/* Zooming, compositing and guides, against plain arithmetic, in every kernel set. */
#include "tests/unit/scenes.h"

#include "core/colour.h"
#include "core/zoom.h"
#include "gen/portrait/background.h"
#include "matting/guides.h"
#include "relight/composite.h"
#include "relight/light_maps.h"

/* Red and green are each pixel's own coordinates; blue is 1. */
static lm_image ramps(int width, int height) {
    lm_image image;
    CHECK_OK(lm_image_create(&image, width, height, 3, &err));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            memcpy(lm_image_at(&image, x, y), (float[]){x + 0.5f, y + 0.5f, 1}, 12);
    return image;
}

TEST(a_zoom_puts_every_pixel_where_its_stretch_says) {
    lm_random random = seeded(1);
    LM_AUTO(lm_zoom) zoom = {0};
    EACH_KERNEL_SET
    for (int i = 0; i < 60; i++) {
        LM_AUTO(lm_image)
        image = ramps(1 + lm_random_below(&random, 200), 1 + lm_random_below(&random, 60));
        double scale = exp2(lm_random_uniform(&random, -3, 2)), reach = fmax(1, 1 / scale);
        lm_stretch across = {i % 2 ? scale : -scale, lm_random_uniform(&random, -5, 50)};
        lm_stretch down = {scale, lm_random_uniform(&random, -5, 5)};
        lm_zoom_job job = {
            {image.width, image.height}, {1 + i, 20}, across, down, 3, lm_zoom_read_rgb, &image};
        CHECK_OK(lm_zoom_start(&zoom, &job, &err));
        for (int y = 0; y < 20; y++) {
            float *const *row = lm_zoom_row(&zoom, y);
            for (int x = 0; x <= i; x++) {
                double u = (x + 0.5 - across.offset) / across.scale,
                       v = (y + 0.5 - down.offset) / scale;
                double inside = fmin(fmin(u, image.width - u), fmin(v, image.height - v));
                if (inside < -0.5 / scale)
                    CHECK_NEAR(row[2][x], 0, 0);
                if (inside > 0.5 / scale)
                    CHECK_NEAR(row[2][x], 1, 1e-5);
                if (inside > fmax(reach, 0.5 / scale))
                    CHECK_NEAR(hypot(row[0][x] - u, row[1][x] - v), 0, scale < 1 ? 0.13 : 1e-3);
            }
        }
    }
}

static void read_codes(const void *codes, int y, float *const *planes) {
    const lm_image *image = codes;
    memcpy(planes[0], lm_image_row(image, y), image->width * sizeof(float));
}

TEST(a_zoom_of_codes_is_that_of_their_values) {
    enum { ZERO = 16 };
    lm_random random = seeded(5);
    LM_AUTO(lm_zoom) plain = {0};
    LM_AUTO(lm_zoom) fast = {0};
    EACH_KERNEL_SET
    for (int i = 0; i < 60; i++) {
        lm_size from = {1 + lm_random_below(&random, 300), 1 + lm_random_below(&random, 99)};
        LM_AUTO(lm_image) image = {0};
        CHECK_OK(lm_image_create(&image, from.width, from.height, 1, &err));
        LM_AUTO_FREE uint8_t *codes = lm_alloc_zeroed(from.width, from.height);
        for (int k = 0; k < from.width * from.height; k++) {
            codes[k] = (uint8_t)lm_random_below(&random, 256);
            lm_image_row(&image, k / from.width)[k % from.width] = (float)(codes[k] - ZERO);
        }
        double scale = exp2(lm_random_uniform(&random, -4, 2));
        lm_zoom_job job = {from,
                           {1 + 2 * i, 37},
                           {scale, lm_random_uniform(&random, -5, 5)},
                           {scale, lm_random_uniform(&random, -5, 5)},
                           .planes = 1};
        CHECK_OK(lm_zoom_start(&fast, &job, &err));
        job.read = read_codes, job.context = &image;
        CHECK_OK(lm_zoom_start(&plain, &job, &err));
        for (int y = 0; y < job.to.height; y++) {
            const float *expected = *lm_zoom_row(&plain, y);
            const float *found = lm_zoom_codes(&fast, codes, ZERO, y);
            for (int x = 0; x < job.to.width; x++)
                CHECK_NEAR(found[x], expected[x], 1);
        }
    }
}

enum { WIDTH = 301, ROOM = 3 * WIDTH + LM_SLACK };

typedef struct {
    float planes[7][ROOM], radiance[ROOM], *subject[4], *background[3];
    uint16_t alpha[ROOM];
    uint8_t image[ROOM], foreground[ROOM], behind[ROOM];
} strip;

static lm_composite_row row_of(strip *s) {
    for (int c = 0; c < 7; c++)
        *(c < 4 ? &s->subject[c] : &s->background[c - 4]) = s->planes[c];
    return (lm_composite_row){WIDTH,    s->subject,    s->background, 0.5f,       .alpha = s->alpha,
                              s->image, s->foreground, s->behind,     s->radiance};
}

static double code_of(double linear) {
    return 255 * lm_colour_encode(fmin(linear, 1), LM_SRGB);
}

TEST(compositing_mixes_light_or_codes) {
    lm_random random = seeded(2);
    static strip s;
    for (int x = 0; x < WIDTH; x++) {
        s.planes[3][x] = (float)fmin(fmax(lm_random_uniform(&random, -0.5, 1.5), 0), 1);
        for (int c = 0; c < 3; c++) {
            s.planes[c][x] = (float)lm_random_uniform(&random, 0, 3) * s.planes[3][x];
            s.planes[4 + c][x] = (float)lm_random_uniform(&random, 0, 3);
        }
    }
    EACH_KERNEL_SET
    for (int encoded = 0; encoded < 2; encoded++) {
        lm_composite_row row = row_of(&s);
        row.blend_encoded = encoded;
        lm_composite(&row);
        for (int i = 0; i < 3 * WIDTH; i++) {
            double alpha = s.planes[3][i / 3], back = 0.5 * s.planes[4 + i % 3][i / 3];
            double front = alpha > 0 ? 0.5 * s.planes[i % 3][i / 3] / alpha : 0;
            double light = alpha * front + (1 - alpha) * back;
            double codes = alpha * code_of(front) + (1 - alpha) * code_of(back);
            uint16_t stored = s.alpha[i / 3];
            CHECK_NEAR(stored, alpha * 65535, 0.51);
            CHECK_NEAR(s.foreground[i], code_of(front), 0.53);
            CHECK_NEAR(s.behind[i], code_of(back), 0.53);
            CHECK_NEAR(s.radiance[i], light, 1e-4);
            CHECK_NEAR(s.image[i], encoded ? codes : code_of(light), 0.58);
        }
    }
}

TEST(noise_is_white_and_grows_with_the_root_of_the_light) {
    static strip s;
    for (int i = 0; i < 3 * WIDTH; i++)
        s.planes[4 + i % 3][i / 3] = 0.5f;
    EACH_KERNEL_SET {
        lm_composite_row row = row_of(&s);
        row.noise = 0.04f;
        double sum = 0, squares = 0, products = 0, before = 0, count = 100 * 3 * WIDTH;
        for (int y = 0; y < 100; y++, row.noise_key += 3 * WIDTH) {
            lm_composite(&row);
            for (int i = 0; i < 3 * WIDTH; i++) {
                double error = lm_colour_decode(s.image[i] / 255.0, LM_SRGB) - 0.25;
                sum += error;
                squares += error * error;
                products += error * before;
                before = error;
            }
        }
        CHECK_NEAR(sum / count, 0, 3e-4);
        CHECK_NEAR(sqrt(squares / count), 0.02, 4e-4);
        CHECK_NEAR(products / squares, 0, 0.02);
    }
}

TEST(a_background_stays_in_place_at_any_blur) {
    LM_AUTO(lm_image) map = direction_map(512, 256);
    LM_AUTO(lm_pyramid) pyramid = {0};
    LM_AUTO(lm_background) background = {0};
    CHECK_OK(lm_pyramid_build(&map, 512, (lm_footprints){0}, &pyramid, &err));
    lm_mat3 turn = lm_mat3_pose(1, 0.2, 0.1);
    EACH_KERNEL_SET
    for (int i = 0; i <= 8; i++) {
        lm_framing framing = {.camera = {LM_PINHOLE, {45, 30}, 1000, 1000, 11, 20}, i * i};
        CHECK_OK(
            lm_background_draw(&background, &pyramid, &framing, &turn, (float[]){1, 1, 1}, &err));
        for (int y = 0; y < 30; y++) {
            float *const *row = lm_zoom_row(&background.zoom, y);
            for (int x = 0; x < 45; x++) {
                lm_vec3 ray =
                    lm_mat3_apply(&turn, lm_camera_ray(&framing.camera, x + 0.5, y + 0.5));
                lm_vec3 seen = {row[0][x] - 2, row[1][x] - 2, row[2][x] - 2};
                CHECK_NEAR(lm_vec3_angle(seen, ray), 0, 1e-4);
            }
        }
    }
}

/* Under a lobe of exponent n, the mean of a direction is (n + 1) / (n + 2) of the lobe's axis. */
TEST(light_maps_match_their_closed_form) {
    LM_AUTO(lm_image) map = direction_map(128, 64);
    LM_AUTO(lm_lobes) lobes = {0};
    CHECK_OK(lm_lobes_create(&map, &lobes, &err));
    lm_camera camera = lm_camera_pinhole((lm_size){1, 1}, 1, LM_LONG_SIDE);
    float normals[LM_SLACK] = {0.6f, 0, 0.8f}, rgb[LM_SLACK];
    lm_surface_view view = {&camera, lm_mat3_pose(LM_PI / 2, 0, 0), normals, {1, 1, 1}};
    EACH_KERNEL_SET
    for (int i = 0; i < 2 * LM_LOBES; i++) {
        double n = (double[]){1, 16, 32, 64}[i / 2], length = (n + 1) / (n + 2);
        lm_light_map_draw(&lobes, i / 2, i % 2, &view, rgb);
        CHECK_NEAR(rgb[0], 2 - length * (i % 2 ? 0.28 : 0.8), 2e-3);
        CHECK_NEAR(rgb[1], 2, 2e-3);
        CHECK_NEAR(rgb[2], 2 + length * (i % 2 ? 0.96 : 0.6), 2e-3);
    }
}

TEST(a_trimap_is_unknown_exactly_near_the_edge) {
    enum { SIDE = 40, AREA = SIDE * SIDE };
    lm_random random = seeded(3);
    uint16_t alpha[AREA];
    uint8_t scratch[2 * AREA], trimap[AREA];
    for (int i = 0; i < AREA; i++)
        alpha[i] = lm_random_below(&random, 400) ? (i % SIDE + i / SIDE > 45) * 65535 : 7;
    for (int radius = 1; radius < 9; radius += 3) {
        lm_guide_trimap(alpha, (lm_size){SIDE, SIDE}, radius, scratch, trimap);
        for (int i = 0; i < AREA; i++) {
            bool mixed = alpha[i] == 7;
            for (int j = 0; j < AREA; j++) {
                int dx = i % SIDE - j % SIDE, dy = i / SIDE - j / SIDE;
                mixed |= alpha[j] != alpha[i] && dx * dx + dy * dy <= radius * radius;
            }
            assert_int_equal(trimap[i], mixed ? 128 : alpha[i] >> 8);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zoom_puts_every_pixel_where_its_stretch_says),
        cmocka_unit_test(a_zoom_of_codes_is_that_of_their_values),
        cmocka_unit_test(compositing_mixes_light_or_codes),
        cmocka_unit_test(noise_is_white_and_grows_with_the_root_of_the_light),
        cmocka_unit_test(a_background_stays_in_place_at_any_blur),
        cmocka_unit_test(light_maps_match_their_closed_form),
        cmocka_unit_test(a_trimap_is_unknown_exactly_near_the_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
