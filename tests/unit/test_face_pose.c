#include "tests/unit/scratch.h"

#include "relight/face/pose.h"

static void check_points(const char *path, const char *text, int frames, int count, double x,
                         double y) {
    LM_AUTO(lm_landmarks) landmarks = {0};
    write_text(path, text);
    CHECK_OK(lm_landmarks_read(path, &landmarks, &err));
    CHECK(landmarks.frames == frames && landmarks.count == count, "%s: %d frames of %d", text,
          landmarks.frames, landmarks.count);
    CHECK_NEAR(landmarks.points[frames * count - 1].x, x, 1e-9);
    CHECK_NEAR(landmarks.points[frames * count - 1].y, y, 1e-9);
}

TEST(every_layout_of_one_face_gives_the_same_points) {
    check_points("a.pts", "version: 1\r\nn_points:  2\r\n{\r\n9 8\r\n  4  6\r\n}\r\n", 1, 2, 3.5,
                 5.5);
    const char *tables[] = {"9,8\n3.5,5.5\n",
                            "\xef\xbb\xbfMy face\n\nName;Y;X\nchin;8;9\nnose;5,5;3,5\n",
                            "0\t9\t8\n1\t3.5\t5.5\n",
                            "9,5 8\n3,5 5,5\n",
                            "# x y z\n9, 8, 1\n3.5, 5.5, 7\n",
                            "x0,y0,x1,y1\n9,8,3.5,5.5\n"};
    for (size_t i = 0; i < LM_COUNT(tables); i++)
        check_points("a.csv", tables[i], 1, 2, 3.5, 5.5);
    const char *documents[] = {"[null, [3.5, 5.5]]", "\xef\xbb\xbf[9, 8, 3.5, 5.5]",
                               "{\"Points\": [{\"x\": 9, \"y\": 8}, {\"X\": 3.5, \"Y\": 5.5}]}"};
    for (size_t i = 0; i < LM_COUNT(documents); i++)
        check_points("a.json", documents[i], 1, 2, 3.5, 5.5);
}

TEST(a_track_keeps_its_frames_apart) {
    check_points("a.csv", "0,1,1,2,2,3,3\n2,1,1,2,2,3,4\n", 3, 3, 3, 4);
    check_points("a.csv", "frame,x,y\n1,1,1\n1,2,2\n2,1,1\n2,3,4\n", 2, 2, 3, 4);
    check_points("a.json", "[null, {\"landmarks\": [[1, 1], [3, 4]]}]", 2, 2, 3, 4);
    check_points("a.csv",
                 "frame, success, eye_lmk_x_0, x_0, x_1, y_0, y_1, X_1, Y_1\n"
                 "1, 0, 7, 0, 0, 0, 0, 9, 9\n2, 1, 7, 1, 3, 1, 4, 9, 9\n",
                 2, 2, 3, 4);
    LM_AUTO(lm_landmarks) landmarks = {0};
    CHECK_OK(lm_landmarks_read("a.csv", &landmarks, &err));
    assert_false(lm_landmark_is_found(landmarks.points[1]));
}

TEST(a_damaged_file_is_named) {
    const char *cases[][3] = {{"a.csv", "", "no landmarks"},
                              {"a.csv", "1,2\n3,4\n5,6\n7,oops\n", "a.csv:4"},
                              {"a.csv", "frame,x,y\n5,1,1\n4,1,1\n", "rise"},
                              {"a.csv", "frame,x0,y0,x1,y1\n30000000,1,1,1,1\n", "at most"},
                              {"a.json", "[[1, 2], \"x\"]", "not a point"},
                              {"a.json", "[1, 2, 3]", "not a point"},
                              {"a.json", "{}", "no landmarks"}};
    for (size_t i = 0; i < LM_COUNT(cases); i++) {
        lm_landmarks landmarks = {0};
        write_text(cases[i][0], cases[i][1]);
        CHECK_FAILS(lm_landmarks_read(cases[i][0], &landmarks, &err), LM_BAD_DATA, cases[i][2]);
    }
}

TEST(a_pose_comes_back_despite_stray_landmarks) {
    lm_random random = seeded(1);
    lm_camera camera = lm_camera_pinhole((lm_size){640, 480}, 1.2, LM_LONG_SIDE);
    for (int trial = 0; trial < 200; trial++) {
        double angles[3] = {1.2, 0.6, 3}, found[3], miss;
        for (int k = 0; k < 3; k++)
            angles[k] *= lm_random_uniform(&random, -1, 1);
        lm_head_pose truth = {lm_pose_rotation(angles[0], angles[1], angles[2]), {1, -0.5, -6}};
        lm_vec3 points[40];
        lm_landmark seen[40];
        for (int i = 0; i < 40; i++) {
            double x = lm_random_uniform(&random, -1, 1), y = lm_random_uniform(&random, -1, 1);
            points[i] = (lm_vec3){x, y, 1 - 0.7 * x * x};
            lm_camera_project(&camera, lm_head_pose_apply(&truth, points[i]), &seen[i].x,
                              &seen[i].y);
        }
        seen[0].x += 150, seen[1].y = NAN;
        lm_head_pose pose;
        assert_true(lm_pose_fit(&(lm_pose_problem){40, points, seen}, &camera, &pose, &miss));
        lm_pose_angles(&pose.rotation, found);
        for (int k = 0; k < 3; k++)
            CHECK_NEAR(found[k], angles[k], 0.01);
        CHECK_NEAR(pose.translation.z, -6, 0.05);
        for (int i = 0; i < 40; i++)
            seen[i] = (lm_landmark){i, 2 * i};
        assert_false(lm_pose_fit(&(lm_pose_problem){40, points, seen}, &camera, &pose, NULL));
    }
}

TEST(a_fragment_is_the_nearest_point_on_its_pixels_ray) {
    float positions[][3] = {{-9, -9, -3}, {9, -9, -5}, {9, 9, -5}, {-9, 9, -3},
                            {0, 0, -2},   {0, 1, -2},  {1, 0, -2}, {0, 0, 1}};
    uint32_t triangles[][3] = {{4, 5, 6}, {0, 1, 2}, {0, 2, 3}, {4, 5, 7}};
    lm_raster_mesh mesh = {8, 4, positions, triangles};
    lm_camera camera = lm_camera_pinhole((lm_size){33, 21}, 1, LM_LONG_SIDE);
    LM_AUTO(lm_raster) raster = {0};
    CHECK_OK(lm_raster_draw(&raster, &mesh, &(lm_head_pose){lm_mat3_mirror(false)}, &camera, &err));
    for (int y = 0; y < 21; y++)
        for (int x = 0; x < 33; x++) {
            const lm_fragment *fragment = &raster.fragments[33 * y + x];
            CHECK(fragment->triangle >= 0 && fragment->triangle < 3, "a gap at %d, %d", x, y);
            float point[3];
            lm_fragment_blend(fragment, &mesh, *positions, 3, point);
            lm_vec3 ray = lm_camera_ray(&camera, x + 0.5, y + 0.5);
            CHECK_NEAR(lm_vec3_angle(lm_vec3_of(point), ray), 0, 1e-5);
            CHECK_NEAR(fragment->nearness, -1 / point[2], 1e-5);
            if (ray.x > 0 && ray.y > 0 && ray.x + ray.y < 0.49)
                assert_int_equal(fragment->triangle, 0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_of_one_face_gives_the_same_points),
        cmocka_unit_test(a_track_keeps_its_frames_apart),
        cmocka_unit_test(a_damaged_file_is_named),
        cmocka_unit_test(a_pose_comes_back_despite_stray_landmarks),
        cmocka_unit_test(a_fragment_is_the_nearest_point_on_its_pixels_ray),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
