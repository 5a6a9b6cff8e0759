#include "core/cosine.h"
#include "relight/scene/cloud.h"
#include "relight/scene/meshing.h"
#include "relight/scene/retinex.h"
#include "tests/unit/check.h"

static lm_image noise(int width, int height, int channels, lm_random *random) {
    lm_image image;
    CHECK_OK(lm_image_create(&image, width, height, channels, &err));
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] = (float)lm_random_unit(random);
    return image;
}

TEST(the_cosine_transform_is_the_plain_sum_at_every_length) {
    lm_random random = seeded(1);
    EACH_KERNEL_SET
    for (int n = 1; n <= 72; n++) {
        LM_AUTO(lm_image) signal = noise(1 + n % 19, n, 1 + n % 4, &random), found = {0};
        CHECK_OK(lm_image_copy(&signal, &found, &err));
        CHECK_OK(lm_cosine_columns(&found, false, 1, &err));
        for (int k = 0; k < n; k++)
            for (int x = 0; x < signal.width * signal.channels; x++) {
                double sum = 0;
                for (int y = 0; y < n; y++)
                    sum += lm_image_row(&signal, y)[x] * cos(LM_PI * k * (y + 0.5) / n);
                CHECK_NEAR(lm_image_row(&found, k)[x], sum, 5e-5);
            }
        CHECK_OK(lm_cosine_columns(&found, true, 1, &err));
        for (size_t i = 0; i < lm_image_values(&signal); i++)
            CHECK_NEAR(found.pixels[i], signal.pixels[i], 5e-6);
    }
}

/* So the picture goes through the whole solver, and must come out as it went in. */
TEST(retinex_that_drops_one_tiny_step_changes_nothing) {
    lm_random random = seeded(2);
    EACH_KERNEL_SET
    for (int i = 0; i < 12; i++) {
        LM_AUTO(lm_image) image = noise(2 + 7 * i, 140 - 11 * i, 1 + i % 4, &random), albedo = {0};
        image.pixels[0] = 0.5f, image.pixels[image.channels] = 0.50001f;
        lm_retinex_request request = {0.005, (lm_retinex_space)(i % 3), 1 + i % 2};
        CHECK_OK(lm_retinex(&image, &request, &albedo, &err));
        for (size_t k = 0; k < lm_image_values(&image); k++)
            CHECK_NEAR(albedo.pixels[k], image.pixels[k], 5e-4);
    }
}

enum { MOST_POINTS = 900 };

/* Takes the nearest out, one after another. */
static double plain_spacing(const lm_cloud_point *points, int count, int own, int neighbours) {
    double distances[MOST_POINTS] = {0}, sum = 0;
    for (int i = 0; i < count; i++) {
        const float *a = points[own].at, *b = points[i].at;
        distances[i] = lm_vec3_length((lm_vec3){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
    }
    for (int k = 0; k < neighbours; k++) {
        int least = 0;
        for (int i = 1; i < count; i++)
            least = distances[i] < distances[least] ? i : least;
        sum += distances[least];
        distances[least] = INFINITY;
    }
    return sum / neighbours;
}

TEST(spacings_are_exact_among_ties_copies_and_strays) {
    lm_random random = seeded(3);
    lm_cloud_point points[MOST_POINTS];
    float means[MOST_POINTS];
    EACH_KERNEL_SET
    for (int count = 2; count <= MOST_POINTS; count += 1 + count / 2) {
        for (int i = 0; i < count; i++)
            for (int c = 0; c < 3; c++)
                points[i].at[c] = i % 50 == 9 ? (float)exp(9 * lm_random_normal(&random) / 2)
                                              : (float)lm_random_below(&random, 1 + count % 9);
        int neighbours = 2 + lm_random_below(&random, LM_MIN(count - 1, 70));
        LM_AUTO(lm_cloud) cloud = {0};
        LM_AUTO_FREE float *work = malloc(lm_cloud_work_size(neighbours) * sizeof *work);
        CHECK_OK(lm_cloud_create(&cloud, points, count, 1, &err));
        lm_cloud_kernels_get()->spacing(&cloud, 0, count, neighbours, work, means);
        for (int i = 0; i < count; i += 1 + count / 100)
            CHECK_NEAR(means[i], plain_spacing(points, count, i, neighbours), 1e-5 * means[i]);
    }
}

TEST(a_resized_plane_stays_flat_and_its_edge_sharp) {
    lm_random random = seeded(4);
    LM_AUTO(lm_depth)
    depth = {noise(20, 16, 1, &random), lm_camera_pinhole((lm_size){20, 16}, 1, LM_LONG_SIDE)};
    const lm_vec3 normal = {0.1, 0.3, 1};
    for (int y = 0; y < 16; y++)
        for (int x = 0; x < 20; x++) {
            double slant = lm_vec3_dot(normal, lm_camera_ray(&depth.camera, x + 0.5, y + 0.5));
            *lm_image_at(&depth.metres, x, y) = x < 10 ? (float)(-3 / slant) : x < 15 ? 1 : 0;
        }
    CHECK_OK(lm_depth_resize(&depth, (lm_size){80, 64}, &err));
    for (int y = 2; y < 62; y++) {
        for (int x = 2; x < 38; x++)
            CHECK_NEAR(lm_vec3_dot(normal, lm_depth_point(&depth, x, y)), -3, 1e-5);
        for (int x = 40; x < 80; x++)
            CHECK_NEAR(*lm_image_at(&depth.metres, x, y), x < 60, 1e-6);
    }
}

TEST(noise_of_any_size_is_filled_and_meshed) {
    lm_random random = seeded(5);
    for (int i = 0; i < 40; i++) {
        lm_size size = {1 + lm_random_below(&random, i + 1), 1 + lm_random_below(&random, i + 1)};
        LM_AUTO(lm_image) photo = noise(9, 7, 3, &random);
        LM_AUTO(lm_depth)
        depth = {noise(size.width, size.height, 1, &random),
                 lm_camera_pinhole(size, 1, LM_LONG_SIDE)};
        size_t area = lm_image_area(&depth.metres);
        for (size_t k = 1; k < area; k++)
            depth.metres.pixels[k] += depth.metres.pixels[k] < 0.4f ? -1 : (float)(i % 4 * 10);
        CHECK_OK(lm_depth_calibrate(&depth, &(lm_depth_units){.scale = 1}, &err));
        LM_AUTO(lm_surface) surface = {0};
        CHECK_OK(lm_depth_mesh(&depth, i % 2 ? &photo : NULL, &(lm_meshing){{50, 2}, true},
                               &surface, &(lm_meshing_report){0}, &err));
        assert_int_equal(surface.vertex_count, area);
        for (size_t k = 0; k < area; k++)
            CHECK(isfinite(surface.positions[k][2]) && isfinite(surface.normals[k][2]), "finite");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cosine_transform_is_the_plain_sum_at_every_length),
        cmocka_unit_test(retinex_that_drops_one_tiny_step_changes_nothing),
        cmocka_unit_test(spacings_are_exact_among_ties_copies_and_strays),
        cmocka_unit_test(a_resized_plane_stays_flat_and_its_edge_sharp),
        cmocka_unit_test(noise_of_any_size_is_filled_and_meshed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
