#include "tests/unit/check.h"

#include "matting/plate.h"
#include "matting/plate_cut.h"

static int cost_of(const lm_cut_costs *costs, lm_size size, unsigned inside) {
    int cost = 0;
    for (int i = 0; i < size.width * size.height; i++) {
        const unsigned own = inside >> i & 1;
        cost += own ? 0 : costs[i].excess;
        if ((i + 1) % size.width && own != (inside >> (i + 1) & 1))
            cost += costs[i].right;
        if (i / size.width + 1 < size.height && own != (inside >> (i + size.width) & 1))
            cost += costs[i].down;
    }
    return cost;
}

TEST(no_division_is_cheaper_than_the_cut) {
    lm_random random = seeded(1);
    for (int trial = 0; trial < 200; trial++) {
        const lm_size size = {1 + trial % 4, 1 + trial % 3};
        const int count = size.width * size.height;
        lm_cut_costs costs[12];
        for (int i = 0; i < count; i++) {
            costs[i].excess = lm_random_below(&random, 41) - 20;
            costs[i].right = lm_random_below(&random, 12);
            costs[i].down = lm_random_below(&random, 12);
        }
        uint8_t inside[12];
        CHECK_OK(lm_cut_grid(costs, size, inside, &err));
        unsigned found = 0;
        for (int i = 0; i < count; i++)
            found |= (unsigned)inside[i] << i;
        const int least = cost_of(costs, size, found);
        for (unsigned other = 0; other < 1U << count; other++)
            assert_true(cost_of(costs, size, other) >= least);
    }
}

/* An orange corner before a striped, blue wall, which stood 1.5 pixels left in the plate. */
static void photograph(lm_size size, lm_random *random, lm_image *image, lm_image *plate) {
    CHECK_OK(lm_image_create(image, size.width, size.height, 3, &err));
    CHECK_OK(lm_image_create(plate, size.width, size.height, 3, &err));
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            for (int c = 0; c < 3; c++) {
                const double wall = 0.1 * (c + 1), rows = 1 + 0.2 * sin(0.23 * y);
                const bool subject = 2 * x >= size.width && 2 * y >= size.height;
                const double seen = subject ? 0.7 - 0.3 * c : wall * (rows + 0.1 * sin(0.11 * x));
                const double bare = 1.1 * wall * (rows + 0.1 * sin(0.11 * (x + 1.5)));
                lm_image_at(image, x, y)[c] = (float)(seen + 0.002 * lm_random_normal(random));
                lm_image_at(plate, x, y)[c] = (float)(bare + 0.002 * lm_random_normal(random));
            }
}

TEST(frames_of_any_shape_give_the_subject_and_its_colour) {
    const lm_size sizes[] = {{16, 16}, {17, 450}, {403, 35}, {201, 131}};
    lm_random random = seeded(2);
    for (const lm_size *size = sizes; size < sizes + LM_COUNT(sizes); size++) {
        LM_AUTO(lm_image) image = {0}, plate = {0};
        LM_AUTO(lm_plate_matte) matte = {0};
        photograph(*size, &random, &image, &plate);
        const lm_frame frames[] = {lm_frame_of(&image, "image"), lm_frame_of(&plate, "plate")};
        CHECK_OK(lm_matte_plate(&frames[0], &frames[1], true, 2, &matte, &err));
        const int covered = size->width / 2 * (size->height / 2);
        CHECK_NEAR(matte.report.subject, (double)covered / (size->width * size->height), 0.01);
        const float *corner = lm_image_at(&matte.foreground, size->width - 1, size->height - 1);
        CHECK_NEAR(corner[0], 0.7, 0.01);
        assert_true(corner[3] == 1 && *matte.alpha.pixels == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_division_is_cheaper_than_the_cut),
        cmocka_unit_test(frames_of_any_shape_give_the_subject_and_its_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
