#include "tests/unit/check.h"

#include "core/colour.h"
#include "relight/stage/people/face.h"
#include "relight/stage/people/mesher.h"
#include "relight/stage/people/shapes.h"

static lm_looks looks_of(lm_hair_style hair, double curl) {
    return (lm_looks){.seed = 7, .hair = hair, .hair_curl = {LM_FIXED, 1, {curl}, 0, 1}};
}

static lm_vec3 point_of(const lm_hair *hair, int strand, int index) {
    return lm_vec3_load(hair->points[(size_t)strand * hair->points_each + index]);
}

static void check_surface(const lm_surface *s) {
    CHECK(s->triangle_count > 0, "a surface is empty");
    for (int i = 0; i < s->vertex_count; i++) {
        CHECK(lm_vec3_length(lm_vec3_load(s->positions[i])) < 0.6, "vertex %d is astray", i);
        CHECK_NEAR(lm_vec3_length(lm_vec3_load(s->normals[i])), 1, 1e-5);
        for (int c = 0; c < 3; c++)
            CHECK(s->colours[i][c] > 0 && s->colours[i][c] < 0.9, "albedo %g", s->colours[i][c]);
    }
    for (int i = 0; i < s->triangle_count; i++)
        for (int c = 0; c < 3; c++)
            CHECK(s->triangles[i][c] < (uint32_t)s->vertex_count, "triangle %d is open", i);
}

/* Against the sculpt's own field, which the hair never sees. */
static void check_hair(const lm_face *face, const lm_hair *hair) {
    int sunk = 0, on_face = 0, points = 0;
    for (int strand = 0; strand < hair->strand_count; strand += 7) {
        lm_vec3 root = lm_vec3_scale(point_of(hair, strand, 1), 1 / LM_MILLIMETRE);
        CHECK_NEAR(lm_face_distance(face, root), 0, 1);
        CHECK(root.y > -85 && (root.z < 55 || root.y > 30), "a root is off the scalp");
        for (int i = 2; i < hair->points_each - 1; i++, points++) {
            lm_vec3 p = lm_vec3_scale(point_of(hair, strand, i), 1 / LM_MILLIMETRE);
            CHECK(p.y * LM_MILLIMETRE < LM_BUST_AIM_HEIGHT + LM_BUST_FRAME_HEIGHT / 2,
                  "hair leaves the frame");
            sunk += lm_face_distance(face, p) < -1;
            on_face += p.z > 60 && fabs(p.x) < 45 && p.y < 15 && p.y > -90;
        }
    }
    CHECK(sunk < points / 1000, "%d of %d points are under the skin", sunk, points);
    CHECK(on_face < points / 1000, "%d of %d points hide the face", on_face, points);
}

TEST(busts_are_sound) {
    for (int i = 0; i < LM_BUILTIN_LOOKS + 2; i++) {
        lm_looks looks = i < LM_BUILTIN_LOOKS ? lm_looks_builtin(i) : looks_of(LM_HAIR_LONG, i % 2);
        lm_person person = lm_person_draw(&looks);
        lm_face face = lm_face_draw(&person);
        LM_AUTO(lm_model) model = {0};
        CHECK_OK(lm_bust_create(&looks, &model, &err));
        for (int s = 0; s < model.surface_count; s++)
            check_surface(&model.surfaces[s]);
        check_hair(&face, &model.hairs[model.hair_count - 1]);
    }
}

static lm_hash hash_bust(int64_t seed) {
    LM_AUTO(lm_model) model = {0};
    CHECK_OK(lm_bust_create(&(lm_looks){.seed = seed, .hair = LM_HAIR_SHORT}, &model, &err));
    const lm_surface *skin = model.surfaces;
    const lm_hair *hair = &model.hairs[model.hair_count - 1];
    return lm_hash_join(
        lm_hash_bytes(skin->positions, skin->vertex_count * sizeof *skin->positions),
        lm_hash_bytes(hair->points, sizeof *hair->points * hair->strand_count * hair->points_each));
}

TEST(the_seed_decides) {
    lm_hash first = hash_bust(3);
    CHECK(lm_hash_equal(first, hash_bust(3)), "one seed gave two people");
    CHECK(!lm_hash_equal(first, hash_bust(4)), "two seeds gave one person");
}

static double egg(const void *radii, lm_vec3 p) {
    return lm_shape_egg(p, (lm_vec3){0}, *(const lm_vec3 *)radii);
}

static lm_vec3 grey(const void *subject, lm_vec3 p) {
    (void)subject;
    (void)p;
    return (lm_vec3){0.5, 0.5, 0.5};
}

static const lm_vec3 head_radii = {75, 115, 96};

/* Stands in for a scan. */
static void add_egg(lm_vec3 radii, lm_model *model) {
    lm_lattice_axis axis = {-130, 0, 50, 130, 2};
    CHECK_OK(lm_sculpt_mesh(&(lm_sculpt){egg, grey, &radii, {axis, axis, axis}, {{1, 1, 1}}}, model,
                            &err));
}

TEST(a_mesh_encloses_its_shape) {
    LM_AUTO(lm_model) model = {0};
    add_egg(head_radii, &model);
    const lm_surface *s = model.surfaces;
    double volume = 0;
    for (int i = 0; i < s->triangle_count; i++) {
        lm_vec3 c[3];
        for (int k = 0; k < 3; k++)
            c[k] = lm_vec3_load(s->positions[s->triangles[i][k]]);
        volume += lm_vec3_dot(c[0], lm_vec3_cross(c[1], c[2])) / 6;
    }
    CHECK_NEAR(volume / (4 * LM_PI / 3 * 0.075 * 0.115 * 0.096), 1, 0.005);
    /* Euler's formula for a closed surface without handles. */
    assert_int_equal(2 * s->vertex_count - s->triangle_count, 4);
}

/* Means over strands: their length, and how many radians they turn in a metre. */
typedef struct {
    double length, bending;
} measures;

static measures measure_dressed(lm_looks looks, double scale, double shift) {
    LM_AUTO(lm_model) model = {0};
    add_egg(head_radii, &model);
    for (int i = 0; i < model.surfaces->vertex_count; i++)
        for (int c = 0; c < 3; c++)
            model.surfaces->positions[i][c] = model.surfaces->positions[i][c] * scale + shift;
    CHECK_OK(lm_head_dress(&looks, &model, &err));
    assert_int_equal(model.hair_count, 1);
    const lm_hair *hair = model.hairs;
    double length = 0, turned = 0;
    for (int s = 0; s < hair->strand_count; s++)
        for (int i = 2; i < hair->points_each - 1; i++) {
            lm_vec3 before = lm_vec3_sub(point_of(hair, s, i), point_of(hair, s, i - 1));
            lm_vec3 after = lm_vec3_sub(point_of(hair, s, i + 1), point_of(hair, s, i));
            length += lm_vec3_length(before) / scale;
            turned += lm_vec3_angle(before, after);
        }
    return (measures){length / hair->strand_count, turned / length};
}

TEST(style_sets_length_and_curl_sets_bending) {
    measures last = {0};
    for (lm_hair_style style = LM_HAIR_CROPPED; style <= LM_HAIR_LONG; style++) {
        measures now = measure_dressed(looks_of(style, 0), 1, 0);
        CHECK(now.length > 1.5 * last.length, "%g m follows %g m", now.length, last.length);
        last = now;
    }
    for (int third = 1; third <= 3; third++) {
        measures now = measure_dressed(looks_of(LM_HAIR_LONG, third / 3.0), 1, 0);
        CHECK(now.bending > 1.5 * last.bending, "%g follows %g", now.bending, last.bending);
        last = now;
    }
}

TEST(hair_follows_a_scan_s_scale_and_place) {
    lm_looks looks = looks_of(LM_HAIR_BOB, 0.3);
    CHECK_NEAR(measure_dressed(looks, 250, -900).length / measure_dressed(looks, 1, 0).length, 1,
               0.01);
}

TEST(dressing_changes_only_what_is_set) {
    LM_AUTO(lm_model) model = {0};
    add_egg(head_radii, &model);
    const float *colour = model.surfaces->material.colour;
    CHECK_OK(lm_head_dress(&(lm_looks){.seed = 5}, &model, &err));
    CHECK_OK(lm_head_dress(&(lm_looks){.hair = LM_HAIR_BALD}, &model, &err));
    CHECK_NEAR(lm_luminance(colour), 1, 1e-6);
    double lighter = 0.6;
    for (int step = 0; step <= 4; step++) {
        lm_looks looks = {.skin_tone = {LM_FIXED, 1, {step / 4.0}, 0, 1}};
        CHECK_OK(lm_head_dress(&looks, &model, &err));
        double albedo = 0.5 * lm_luminance(colour);
        CHECK(albedo < lighter && albedo > 0.04, "albedo %g follows %g", albedo, lighter);
        CHECK(colour[0] > colour[1] && colour[1] > colour[2], "skin is not warm");
        lighter = albedo;
    }
    assert_int_equal(model.hair_count, 0);
}

TEST(what_is_no_head_is_refused) {
    LM_AUTO(lm_model) model = {0};
    lm_looks looks = looks_of(LM_HAIR_SHORT, 0);
    CHECK_FAILS(lm_head_dress(&looks, &model, &err), LM_BAD_DATA, "not shaped like a head");
    add_egg((lm_vec3){96, 115, 75}, &model);
    CHECK_FAILS(lm_head_dress(&looks, &model, &err), LM_BAD_DATA, "faces +Z");
    lm_model_free(&model);
    /* It stands out as high up as the back of a head does. */
    add_egg((lm_vec3){75, 90, 96}, &model);
    CHECK_FAILS(lm_head_dress(&looks, &model, &err), LM_BAD_DATA, "faces +Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(busts_are_sound),
                                       cmocka_unit_test(the_seed_decides),
                                       cmocka_unit_test(a_mesh_encloses_its_shape),
                                       cmocka_unit_test(style_sets_length_and_curl_sets_bending),
                                       cmocka_unit_test(hair_follows_a_scan_s_scale_and_place),
                                       cmocka_unit_test(dressing_changes_only_what_is_set),
                                       cmocka_unit_test(what_is_no_head_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
