/* The path tracer and the virtual stage, against closed forms. */
#include "core/sphere.h"
#include "relight/stage/stage.h"
#include "relight/trace/card.h"
#include "relight/trace/render.h"
#include "tests/unit/check.h"

static const lm_size SIZE = {24, 24};
static const double FOV = 30 * LM_DEGREE;

static void add_card(lm_model *model, lm_vec3 centre, lm_vec3 a, lm_vec3 b) {
    CHECK_OK(lm_model_add_card(model, centre, a, b, (lm_material){{1, 1, 1}}, &err));
}

static void add_wall(lm_model *model) {
    add_card(model, (lm_vec3){0}, (lm_vec3){1, 0, 0}, (lm_vec3){0, 1, 0});
}

/* Frames the middle of the wall. */
static void finish(lm_figure *figure) {
    CHECK_OK(lm_scene_create(&figure->model, &figure->scene, &err));
    figure->height = 1.2;
}

/* A wall and a floor that light each other. */
static void build_corner(lm_figure *figure) {
    add_wall(&figure->model);
    add_card(&figure->model, (lm_vec3){0, -0.4, 0.5}, (lm_vec3){1, 0, 0}, (lm_vec3){0, 0, 0.5});
    finish(figure);
}

static void render_in_furnace(const lm_figure *figure, int samples, int threads, lm_image *image) {
    LM_AUTO(lm_image) sky = {0};
    CHECK_OK(lm_image_create(&sky, 16, 8, 3, &err));
    for (size_t i = 0; i < lm_image_values(&sky); i++)
        sky.pixels[i] = 1;
    lm_mat3 ahead = lm_mat3_pose(0, 0, 0);
    LM_AUTO(lm_environment) environment = {0};
    CHECK_OK(lm_environment_create(&sky, ahead, &environment, &err));
    lm_viewpoint viewpoint = lm_figure_viewpoint(figure, SIZE, FOV, ahead);
    CHECK_OK(
        lm_render(&figure->scene, &viewpoint, &environment, samples, threads, NULL, image, &err));
}

static double mean(const lm_image *image, int channel) {
    double sum = 0;
    for (size_t i = 0; i < lm_image_area(image); i++)
        sum += image->pixels[i * image->channels + channel];
    return sum / (double)lm_image_area(image);
}

static void open_stage(const lm_figure *figure, const lm_vec3 *lamps, int count, lm_size size,
                       lm_capture *capture) {
    lm_stage stage = {figure, "", count, lamps, 1, {lm_mat3_pose(0, 0, 0)}, size, FOV, 16, 1};
    CHECK_OK(lm_stage_view(&stage, 0, capture, &err));
}

TEST(white_things_vanish_in_a_furnace) {
    const struct {
        lm_made_of material;
        double tolerance;
    } cases[] = {{LM_MADE_OF_WHITE, 0.002}, {LM_MADE_OF_MIRROR, 0.005}, {LM_MADE_OF_SKIN, 0.02}};
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        LM_AUTO(lm_figure) ball = {0};
        CHECK_OK(lm_figure_load("sphere", &(lm_figure_options){.material = cases[i].material},
                                &ball, &err));
        EACH_KERNEL_SET {
            LM_AUTO(lm_image) image = {0};
            render_in_furnace(&ball, 64, 1, &image);
            CHECK_NEAR(mean(&image, 0) / mean(&image, 3), 1, cases[i].tolerance);
        }
    }
}

TEST(bounces_fill_a_corner_on_any_number_of_threads) {
    LM_AUTO(lm_figure) corner = {0};
    build_corner(&corner);
    LM_AUTO(lm_image) one = {0};
    LM_AUTO(lm_image) three = {0};
    render_in_furnace(&corner, 200, 1, &one);
    render_in_furnace(&corner, 200, 3, &three);
    CHECK_NEAR(mean(&one, 1) / mean(&one, 3), 1, 0.005);
    assert_memory_equal(one.pixels, three.pixels, lm_image_values(&one) * sizeof(float));
}

TEST(the_stage_fills_a_corner_too) {
    enum { LAMPS = 200 };
    LM_AUTO(lm_figure) corner = {0};
    build_corner(&corner);
    LM_AUTO(lm_capture) capture = {0};
    open_stage(&corner, NULL, LAMPS, (lm_size){48, 48}, &capture);
    double sum = 0;
    for (int lamp = 0; lamp < LAMPS; lamp++) {
        LM_AUTO(lm_image) image = {0};
        CHECK_OK(capture.read(&capture, lamp, &image, &err));
        sum += mean(&image, 0) * 4 / LAMPS;
    }
    CHECK_NEAR(sum / mean(&capture.view.alpha, 0), 1, 0.01);
}

TEST(a_shadow_falls_where_geometry_puts_it) {
    LM_AUTO(lm_figure) figure = {0};
    add_wall(&figure.model);
    /* Out of sight, and black. Its shadow covers x and y from -0.3 to 0.3. */
    add_card(&figure.model, (lm_vec3){1, 0, 1}, (lm_vec3){0.3, 0, 0}, (lm_vec3){0, 0.3, 0});
    memset(figure.model.surfaces[1].material.colour, 0, sizeof(float[3]));
    finish(&figure);
    const lm_vec3 lamps[] = {{0, 0, 1}, {sqrt(0.5), 0, sqrt(0.5)}, {0, 0, -1}};
    const double means[] = {1, sqrt(0.5) * 0.75, 0};
    LM_AUTO(lm_capture) capture = {0};
    open_stage(&figure, lamps, 3, (lm_size){96, 96}, &capture);
    for (int lamp = 0; lamp < 3; lamp++) {
        LM_AUTO(lm_image) image = {0};
        CHECK_OK(capture.read(&capture, lamp, &image, &err));
        CHECK_NEAR(mean(&image, 2), means[lamp], 0.003);
        CHECK_NEAR(*lm_image_at(&image, 25, 48), lamp == 0, 1e-5);
        CHECK_NEAR(*lm_image_at(&image, 22, 48), fmax(lamps[lamp].z, 0), 1e-5);
    }
}

/* Upright strands, scattered through a slab that is 2 wide and 0.4 deep. */
static void add_curtain(lm_model *model, int strands, float radius) {
    enum { POINTS = 6 };
    lm_hair *hair = &model->hairs[model->hair_count++];
    *hair = (lm_hair){strands, POINTS, lm_alloc(strands * POINTS, sizeof *hair->points),
                      lm_alloc_zeroed(strands, sizeof *hair->colours)};
    CHECK(hair->points && hair->colours, "no memory");
    for (int i = 0; i < strands; i++) {
        lm_random random = seeded(i);
        float x = lm_random_uniform(&random, -1, 1), z = lm_random_uniform(&random, -0.2, 0.2);
        for (int k = 0; k < POINTS; k++)
            memcpy(hair->points[i * POINTS + k], (float[]){x, (float)k - 2.5f, z, radius},
                   sizeof *hair->points);
    }
}

TEST(hair_covers_and_shades_by_beers_law) {
    const double depth = 8000 * 2 * 1e-4 / 2;
    LM_AUTO(lm_figure) curtain = {0};
    add_curtain(&curtain.model, 8000, 1e-4f);
    finish(&curtain);
    LM_AUTO(lm_capture) capture = {0};
    open_stage(&curtain, NULL, 1, SIZE, &capture);
    CHECK_NEAR(mean(&capture.view.alpha, 0), 1 - exp(-depth), 0.03);

    const lm_veil *veil = &curtain.scene.veil;
    LM_AUTO_FREE float *nodes = lm_alloc(LM_VEIL_NODES, sizeof *nodes);
    lm_vec3 light = lm_vec3_unit((lm_vec3){0.3, -0.2, 1});
    lm_batch3 behind;
    for (int i = 0; i < LM_BATCH; i++)
        lm_batch3_set(behind, i, (lm_vec3){0.07 * i - 0.7, 0, -0.5});
    EACH_KERNEL_SET {
        lm_veil_shadow shadow = {nodes};
        float swept[LM_BATCH];
        lm_veil_kernels_get()->cast(veil, light, &shadow);
        lm_veil_kernels_get()->look_up(veil, &shadow, behind, swept);
        double sum = 0;
        for (int i = 0; i < LM_BATCH; i++) {
            CHECK_NEAR(swept[i], lm_veil_depth(veil, lm_batch3_get(behind, i), light), 0.06);
            sum += swept[i] / LM_BATCH;
        }
        CHECK_NEAR(sum, depth * LM_PI / 4 / light.z, 0.03);
    }
}

TEST(drawn_directions_give_a_panoramas_flux) {
    enum { DRAWS = 20000 };
    LM_AUTO(lm_image) map = {0};
    CHECK_OK(lm_image_create(&map, 22, 11, 3, &err));
    lm_random random = seeded(1);
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] = (float)exp(lm_random_normal(&random));
    LM_AUTO(lm_environment) environment = {0};
    CHECK_OK(lm_environment_create(&map, lm_mat3_pose(1, 0.4, 0.2), &environment, &err));
    lm_lattice lattice = lm_lattice_create(DRAWS, &random);
    double flux[3];
    lm_sphere_flux(&map, flux);
    EACH_KERNEL_SET {
        double sum = 0;
        int strays = 0;
        for (int first = 0; first < DRAWS; first += LM_BATCH) {
            lm_batch2 numbers;
            for (int i = 0; i < LM_BATCH; i++) {
                double drawn[2];
                lm_lattice_point(&lattice, first + i, drawn);
                numbers[0][i] = (float)drawn[0], numbers[1][i] = (float)drawn[1];
            }
            lm_arrivals drawn, found;
            lm_environment_kernels_get()->draw(&environment, numbers, &drawn);
            memcpy(found.direction, drawn.direction, sizeof found.direction);
            lm_environment_kernels_get()->locate(&environment, &found);
            lm_environment_kernels_get()->read(&environment, &found);
            for (int i = 0; i < LM_BATCH; i++) {
                strays += found.radiance[0][i] != drawn.radiance[0][i] ||
                          found.density[i] != drawn.density[i];
                sum += drawn.radiance[0][i] / (drawn.density[i] + 1 / (4 * LM_PI)) / DRAWS;
                lm_batch3_set(found.direction, i, lm_sphere_lattice(first + i, DRAWS));
            }
            /* Dim texels are left to even draws. */
            lm_environment_kernels_get()->locate(&environment, &found);
            lm_environment_kernels_get()->read(&environment, &found);
            for (int i = 0; i < LM_BATCH; i++)
                sum += found.radiance[0][i] / (found.density[i] + 1 / (4 * LM_PI)) / DRAWS;
        }
        CHECK(strays <= 2, "a drawn direction is not in its texel");
        CHECK_NEAR(sum / flux[0], 1, 0.01);
    }
}

TEST(two_lattices_are_independent) {
    for (int count = 1000; count < 1100; count += 12) {
        lm_random random = seeded(count);
        lm_lattice a = lm_lattice_create(count, &random), b = lm_lattice_create(count, &random);
        double product = 0, strata = 0;
        for (int i = 0; i < count; i++) {
            double p[2], q[2];
            lm_lattice_point(&a, i, p);
            lm_lattice_point(&b, i, q);
            product += p[0] * q[0] / count;
            strata += floor(p[0] * count);
        }
        CHECK_NEAR(product, 0.25, 0.01);
        CHECK_NEAR(strata, count * (count - 1) / 2.0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_things_vanish_in_a_furnace),
        cmocka_unit_test(bounces_fill_a_corner_on_any_number_of_threads),
        cmocka_unit_test(the_stage_fills_a_corner_too),
        cmocka_unit_test(a_shadow_falls_where_geometry_puts_it),
        cmocka_unit_test(hair_covers_and_shades_by_beers_law),
        cmocka_unit_test(drawn_directions_give_a_panoramas_flux),
        cmocka_unit_test(two_lattices_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
