#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"
#include "relight/stage/people/strands.h"

/* Counts are for one side. */
enum { BROW_HAIRS = 400, UPPER_LASHES = 90, LOWER_LASHES = 35, POINTS = 3 };

/* The point `lift` in front of the skin. */
static lm_vec3 on_face(const lm_face *face, double x, double y, double lift) {
    lm_vec3 p = {x, y, 90};
    for (int i = 0; i < 10; i++)
        p.z -= lm_face_distance(face, p);
    p.z += lift;
    return p;
}

/* Hairs stand up by the nose, and further out lie along the brow and lean towards its middle. */
static void brow_hair(const lm_face *face, lm_random *random, lm_vec3 path[POINTS]) {
    double x = lm_random_uniform(random, 13, 51);
    x += lm_vec3_jitter(random, 7).x;
    double across = lm_vec3_jitter(random, 1.3).x;
    lm_edges brow = lm_face_brow(face, x);
    double y = lm_mix(brow.middle, brow.upper, across) - 0.8;
    double angle = 1.1 * lm_ease(x, 22, 8) + 0.25 - 0.7 * lm_ease(x, 32, 55) - 0.3 * across;
    double step = lm_random_uniform(random, 1.8, 3.4);
    for (int i = 0; i < POINTS; i++) {
        path[i] = on_face(face, x, y, 0.7 * sqrt(i));
        x += step * cos(angle - 0.25 * i);
        y += step * sin(angle - 0.25 * i);
    }
}

/* `up` is 1 for the upper lid and -1 for the lower. */
static void lash(const lm_face *face, double up, lm_random *random, lm_vec3 path[POINTS]) {
    double u = lm_random_uniform(random, -0.75, 0.97), x = u * LM_FISSURE_HALF_WIDTH;
    lm_edges lids = lm_face_lids(face, face->eye.x + x);
    double y = (up > 0 ? lids.upper : lids.lower) + 0.3 * up;
    double step = (up > 0 ? 3 : 1.6) * (1 + 0.25 * u - 0.25 * face->person->ruggedness);
    path[0] = lm_vec3_add(face->eye,
                          (lm_vec3){x, y, sqrt(lm_square(LM_LID_RADIUS - 0.5) - x * x - y * y)});
    for (int i = 1; i < POINTS; i++) {
        lm_vec3 way = {0.5 * u + 0.1, up * (0.8 * i - 0.7), 1};
        path[i] = lm_vec3_step(path[i - 1],
                               lm_vec3_unit(lm_vec3_add(way, lm_vec3_jitter(random, 0.3))), step);
    }
}

lm_status lm_add_brows_and_lashes(const lm_face *face, lm_model *model, lm_error *err) {
    enum { EACH_SIDE = BROW_HAIRS + UPPER_LASHES + LOWER_LASHES };
    lm_random random = lm_random_for(face->person->random, "brows");
    lm_hair *hair;
    LM_TRY(lm_strands_create(model, 2 * EACH_SIDE, POINTS, &hair, err));
    for (int strand = 0; strand < 2 * EACH_SIDE; strand++) {
        int index = strand / 2;
        lm_vec3 path[POINTS], to_model = {strand % 2 ? -1 : 1, 1, 1};
        if (index < BROW_HAIRS)
            brow_hair(face, &random, path);
        else
            lash(face, index < BROW_HAIRS + UPPER_LASHES ? 1 : -1, &random, path);
        for (int i = 0; i < POINTS; i++)
            path[i] = lm_vec3_times(path[i], lm_vec3_scale(to_model, LM_MILLIMETRE));
        double shade = index < BROW_HAIRS ? 0.6 : 0.1;
        lm_strands_add(hair, path, 0.06 * LM_MILLIMETRE,
                       lm_vec3_scale(lm_strand_colour(face->person, &random), shade));
    }
    return LM_OK;
}
