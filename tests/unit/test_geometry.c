#include "tests/unit/check.h"

#include "core/geometry.h"

static const lm_vec3 right = {1, 0, 0}, up = {0, 1, 0}, ahead = {0, 0, -1};

static void check_turn(lm_mat3 rotation, lm_vec3 from, lm_vec3 to) {
    CHECK_NEAR(lm_vec3_length(lm_vec3_sub(lm_mat3_apply(&rotation, from), to)), 0, 1e-12);
}

TEST(yaw_turns_right_pitch_looks_up_and_roll_turns_clockwise) {
    double quarter = 90 * LM_DEGREE;
    check_turn(lm_mat3_pose(quarter, 0, 0), ahead, right);
    check_turn(lm_mat3_pose(0, quarter, 0), ahead, up);
    check_turn(lm_mat3_pose(0, 0, quarter), up, right);
}

TEST(a_pose_is_a_rotation_whose_roll_does_not_move_its_aim) {
    lm_random random = seeded(1);
    for (int trial = 0; trial < 100; trial++) {
        double yaw = lm_random_uniform(&random, -4, 4), pitch = lm_random_uniform(&random, -2, 2);
        lm_mat3 pose = lm_mat3_pose(yaw, pitch, lm_random_uniform(&random, -4, 4));
        check_turn(pose, ahead,
                   (lm_vec3){sin(yaw) * cos(pitch), sin(pitch), -cos(yaw) * cos(pitch)});
        check_turn(lm_mat3_multiply(lm_mat3_transpose(pose), pose), (lm_vec3){1, 2, 3},
                   (lm_vec3){1, 2, 3});
        CHECK_NEAR(lm_mat3_determinant(pose), 1, 1e-12);
        CHECK_NEAR(lm_mat3_determinant(lm_mat3_multiply(pose, lm_mat3_diagonal(-1, 1, 1))), -1,
                   1e-12);
    }
}

TEST(axes_are_right_handed_and_small_angles_keep_their_digits) {
    assert_true(lm_vec3_cross(right, up).z == 1);
    CHECK_NEAR(lm_vec3_angle(right, (lm_vec3){2, 2e-9, 0}), 1e-9, 1e-20);
}

TEST(matrices_are_stored_by_rows) {
    float stored[9];
    lm_mat3_store((lm_mat3){{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}}}, stored);
    for (int i = 0; i < 9; i++)
        assert_true(stored[i] == i);
}

TEST(wrapping_works_below_zero) {
    assert_int_equal(lm_wrap(-1, 5), 4);
    assert_int_equal(lm_wrap(-10, 5), 0);
    assert_int_equal(lm_wrap(12, 5), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(yaw_turns_right_pitch_looks_up_and_roll_turns_clockwise),
        cmocka_unit_test(a_pose_is_a_rotation_whose_roll_does_not_move_its_aim),
        cmocka_unit_test(axes_are_right_handed_and_small_angles_keep_their_digits),
        cmocka_unit_test(matrices_are_stored_by_rows),
        cmocka_unit_test(wrapping_works_below_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
