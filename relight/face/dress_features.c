#include "relight/face/dress.h"
#include "relight/face/template.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"
#include "relight/trace/ball.h"

enum { CHIN = 8, RIGHT_EYE = 36, EYE_POINTS = 6, UPPER_LIP = 62, LOWER_LIP = 66 };

static lm_vec3 landmark(const lm_dresser *dresser, const float (*positions)[3], int index) {
    return lm_vec3_load(positions[dresser->source->model.landmarks[index]]);
}

/* Where an eyeball lies as close behind the lids as the average face's does. */
static lm_vec3 eye_centre(const lm_dresser *dresser, const float (*rest)[3], int first,
                          lm_vec3 average) {
    lm_vec3 centre = average, lids[EYE_POINTS];
    for (int k = 0; k < EYE_POINTS; k++) {
        lids[k] = lm_vec3_scale(landmark(dresser, rest, first + k), 1 / LM_MILLIMETRE);
        centre = lm_vec3_step(centre, lm_vec3_sub(lids[k], lm_template_landmark(first + k)),
                              1.0 / EYE_POINTS);
    }
    centre.z = 0;
    for (int k = 0; k < EYE_POINTS; k++) {
        double aside = hypot(lids[k].x - centre.x, lids[k].y - centre.y);
        if (k % 3)
            centre.z +=
                (lids[k].z - sqrt(fmax(lm_square(LM_LID_RADIUS - 0.4) - aside * aside, 0))) / 4;
    }
    return lm_vec3_scale(centre, LM_MILLIMETRE);
}

static lm_status add_eyes(const lm_dresser *dresser, const lm_face *sculpt, double gaze,
                          const float (*rest)[3], lm_model *bust, lm_error *err) {
    LM_TRY(lm_add_eyes(sculpt, bust, err));
    lm_mat3 turn = lm_mat3_about((lm_vec3){0, gaze * LM_DEGREE, 0});
    for (int left = 0; left < 2; left++) {
        const lm_surface *s = &bust->surfaces[bust->surface_count - 2 + left];
        lm_vec3 average = lm_vec3_times(sculpt->eye, (lm_vec3){left ? 1 : -1, 1, 1});
        lm_vec3 centre = eye_centre(dresser, rest, RIGHT_EYE + left * EYE_POINTS, average);
        for (int i = 0; i < s->vertex_count; i++) {
            lm_vec3 out = lm_vec3_step(lm_vec3_load(s->positions[i]), average, -LM_MILLIMETRE);
            lm_vec3_store(lm_vec3_add(centre, lm_mat3_apply(&turn, out)), s->positions[i]);
            lm_vec3_store(lm_mat3_apply(&turn, lm_vec3_load(s->normals[i])), s->normals[i]);
        }
    }
    return LM_OK;
}

/* `at` and `radii` are in millimetres, from a point in metres. */
static lm_status add_lump(lm_model *bust, lm_vec3 from, lm_vec3 at, lm_vec3 radii,
                          lm_material material, lm_error *err) {
    return lm_model_add_ball(bust, lm_vec3_step(from, at, LM_MILLIMETRE),
                             lm_vec3_scale(radii, LM_MILLIMETRE), 8, material, err);
}

/* The upper teeth stay with the skull, and the lower teeth and the tongue go with the chin. */
static lm_status add_mouth(const lm_dresser *dresser, const float (*rest)[3], lm_model *bust,
                           lm_error *err) {
    const lm_material enamel = {{0.58, 0.54, 0.46}, .specular = 0.04f, .roughness = 0.25f};
    const lm_material tongue = {{0.25, 0.07, 0.07}, .specular = 0.02f, .roughness = 0.4f};
    const lm_material throat = {{0.02, 0.005, 0.005}};
    lm_vec3 upper =
        lm_vec3_mix(landmark(dresser, rest, UPPER_LIP), landmark(dresser, rest, LOWER_LIP), 0.5);
    lm_vec3 drop = lm_vec3_sub(landmark(dresser, bust->surfaces[0].positions, CHIN),
                               landmark(dresser, rest, CHIN));
    lm_vec3 lower = lm_vec3_step(upper, (lm_vec3){drop.x, fmin(drop.y, 0), fmin(drop.z, 0)}, 0.85);
    for (int tooth = 0; tooth < 12; tooth++) {
        double turn = 0.25 * (tooth - 5.5), wide = 3.4 + 1.3 * cos(turn);
        lm_vec3 at = {23 * sin(turn), 3, 27 * (cos(turn) - 1) - 9};
        LM_TRY(add_lump(bust, upper, at,
                        (lm_vec3){wide - 1.2 * fabs(sin(turn)), 7, 2 + 2.5 * fabs(sin(turn))},
                        enamel, err));
        LM_TRY(add_lump(bust, lower, (lm_vec3){0.85 * at.x, -7, at.z - 3},
                        (lm_vec3){wide - 1.2, 6, 2 + 2 * fabs(sin(turn))}, enamel, err));
    }
    LM_TRY(add_lump(bust, lower, (lm_vec3){0, -9, -34}, (lm_vec3){18, 7, 20}, tongue, err));
    return add_lump(bust, upper, (lm_vec3){0, -5, -48}, (lm_vec3){36, 28, 12}, throat, err);
}

/* Strands are grown on the average face, and each goes with the skin nearest its root. */
static lm_status add_brows_and_lashes(const lm_dresser *dresser, const lm_face *sculpt,
                                      lm_model *bust, lm_error *err) {
    const lm_surface *skin = &bust->surfaces[0];
    LM_AUTO_FREE int *near = lm_alloc(skin->vertex_count, sizeof *near);
    if (!near)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (int i = 0; i < skin->vertex_count; i++)
        if (dresser->kinds[i] == LM_VERTEX_SKIN && dresser->chart[i].z > 45 &&
            fabs(dresser->chart[i].y - 10) < 22 && skin->normals[i][2] > 0.2)
            near[count++] = i;
    LM_TRY(count ? lm_add_brows_and_lashes(sculpt, bust, err) : LM_OK);
    const lm_hair *hair = &bust->hairs[bust->hair_count - (count > 0)];
    for (int strand = 0; count && strand < hair->strand_count; strand++) {
        float(*points)[4] = hair->points + (size_t)strand * hair->points_each;
        lm_vec3 root = lm_vec3_load(points[1]), on_chart = lm_vec3_scale(root, 1 / LM_MILLIMETRE),
                gap = {0};
        double least = INFINITY;
        int vertex = 0;
        for (int k = 0; k < count; k++) {
            lm_vec3 d = lm_vec3_sub(on_chart, dresser->chart[near[k]]);
            double squared = d.x * d.x + d.y * d.y + 0.1 * d.z * d.z;
            if (squared < least)
                least = squared, vertex = near[k], gap = d;
        }
        lm_vec3 normal = lm_vec3_load(skin->normals[vertex]);
        gap.z = -(gap.x * normal.x + gap.y * normal.y) / fmax(normal.z, 0.5) + 0.15;
        lm_vec3 move = lm_vec3_sub(
            lm_vec3_step(lm_vec3_load(skin->positions[vertex]), gap, LM_MILLIMETRE), root);
        for (int i = 0; i < hair->points_each; i++)
            lm_vec3_store(lm_vec3_add(lm_vec3_load(points[i]), move), points[i]);
    }
    return LM_OK;
}

lm_status lm_dress_features(const lm_dresser *dresser, const lm_face *sculpt, double gaze,
                            const float (*rest)[3], lm_model *bust, lm_error *err) {
    LM_TRY(dresser->needs_eyes ? add_eyes(dresser, sculpt, gaze, rest, bust, err) : LM_OK);
    LM_TRY(dresser->needs_teeth ? add_mouth(dresser, rest, bust, err) : LM_OK);
    return add_brows_and_lashes(dresser, sculpt, bust, err);
}
