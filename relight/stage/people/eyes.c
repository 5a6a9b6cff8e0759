#include "relight/stage/people/mesher.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

#define IRIS_RADIUS 5.9

typedef struct {
    lm_vec3 centre, iris;
    lm_random random;
} eye;

/* The cornea is the tighter curve, which makes the glint small. */
static double distance(const void *subject, lm_vec3 p) {
    const eye *e = subject;
    lm_vec3 cornea = {e->centre.x, e->centre.y, e->centre.z + 5};
    return lm_shape_join(lm_shape_ball(p, e->centre, LM_EYE_RADIUS),
                         lm_shape_ball(p, cornea, LM_EYE_RADIUS - 4.4), 0.5);
}

static lm_vec3 paint(const void *subject, lm_vec3 p) {
    const eye *e = subject;
    double x = p.x - e->centre.x, y = p.y - e->centre.y, radius = hypot(x, y) + 1e-6;
    double fibres = lm_mottle(e->random, (lm_vec3){x / radius, y / radius, radius / 25}, 0.13);
    lm_vec3 iris =
        lm_vec3_mix(e->iris, (lm_vec3){0.07, 0.035, 0.012}, 0.6 * lm_ease(radius, 3.8, 2));
    iris = lm_vec3_scale(iris, (1 + 0.5 * fibres) * (1 - 0.7 * lm_ease(radius, 4.6, IRIS_RADIUS)));
    iris = lm_vec3_mix((lm_vec3){0.003, 0.003, 0.003}, iris, lm_ease(radius, 1.8, 2.3));
    lm_vec3 white = lm_vec3_mix((lm_vec3){0.42, 0.38, 0.34}, (lm_vec3){0.3, 0.16, 0.14},
                                lm_ease(radius + lm_mottle(e->random, p, 1), 8, 14));
    return lm_vec3_mix(iris, white, lm_ease(radius - IRIS_RADIUS, -0.3, 0.5));
}

lm_vec3 lm_eye_paint(lm_random random, lm_vec3 iris, lm_vec3 point) {
    return paint(&(eye){{0}, iris, random}, point);
}

lm_status lm_add_eyes(const lm_face *face, lm_model *model, lm_error *err) {
    static const lm_vec3 irises[] = {
        {0.03, 0.014, 0.007}, {0.08, 0.042, 0.015}, {0.09, 0.115, 0.06}, {0.11, 0.17, 0.23}};
    lm_random random = lm_random_for(face->person->random, "eyes");
    lm_vec3 iris =
        irises[face->person->melanin > 0.28 ? 0 : lm_random_below(&random, LM_COUNT(irises))];
    for (int side = -1; side <= 1; side += 2) {
        eye e = {{side * face->eye.x, face->eye.y, face->eye.z}, iris, random};
        double x = e.centre.x, z = e.centre.z;
        lm_sculpt ball = {distance,
                          paint,
                          &e,
                          {{x - 16, x - 7, x + 7, x + 16, 0.45},
                           {-8, -7, 7, 7, 0.45},
                           {z, z + 13, z + 17, z + 17, 0.7}},
                          {{1, 1, 1}, .specular = 0.03f, .roughness = 0.14f, .softness = 1}};
        LM_TRY(lm_sculpt_mesh(&ball, model, err));
    }
    return LM_OK;
}
