#include "relight/stage/people/mesher.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

static double distance(const void *subject, lm_vec3 p) {
    const lm_face *face = subject;
    double skin = lm_face_distance(face, p);
    /* A little unevenness breaks up highlights, as pores do. */
    return fabs(skin) < 0.8 ? skin + 0.035 * lm_mottle(face->person->random, p, 1.3) : skin;
}

static double ear_distance(const void *subject, lm_vec3 p) {
    (void)subject;
    return lm_ear_distance(p);
}

static lm_vec3 tint(lm_vec3 colour, lm_vec3 filter, double share) {
    return lm_vec3_mix(colour, lm_vec3_times(colour, filter), share);
}

/* Blood shows in the cheeks, nose and ears, and pigment gathers in patches and round the eyes. */
static lm_vec3 complexion(const lm_face *face, lm_vec3 p) {
    const lm_person *person = face->person;
    lm_random random = lm_random_for(person->random, "complexion");
    double x = fabs(p.x), front = lm_ease(p.z, 20, 50);
    double flush = 0.5 * lm_bump((x - 42) / 19, (p.y + 30) / 17) +
                   0.4 * lm_bump(x / 15, (p.y + face->nose_length) / 13) +
                   0.2 * lm_bump(x / 18, (p.y - face->chin_height - 14) / 12);
    double blood = person->blood + front * flush + 0.5 * lm_bump((x - 82) / 9, (p.y + 14) / 35) +
                   0.11 * lm_mottle(random, p, 11) + 0.1 * lm_mottle(random, p, 3);
    double freckles = lm_ease(lm_mottle(lm_random_at(random, 1), p, 1.7), 0.5, 0.9);
    double melanin = person->melanin + 0.015 * lm_mottle(lm_random_at(random, 2), p, 19) +
                     0.018 * lm_mottle(lm_random_at(random, 3), p, 1.2) +
                     freckles * (0.04 + 0.08 * lm_bump(x / 45, (p.y + 15) / 22)) +
                     0.13 * front * lm_bump((x - face->eye.x + 3) / 16, p.y / 11);
    return lm_skin_albedo(melanin, blood);
}

double lm_skin_lip(const lm_face *face, lm_vec3 p) {
    lm_edges lips = lm_face_lips(face, fabs(p.x));
    return lm_ease(fabs(p.x) - face->mouth_width, 1.5, -1.5) *
           lm_ease(p.y - lips.upper, 0.8, -0.8) * lm_ease(p.y - lips.lower, -1, 1.5);
}

double lm_skin_beard(lm_vec3 p) {
    return lm_ease(p.y + 0.35 * LM_MIN(fabs(p.x), 45), -42, -56) * lm_ease(p.y, -135, -115);
}

double lm_skin_brow(const lm_face *face, lm_vec3 p) {
    lm_edges brow = lm_face_brow(face, fabs(p.x));
    return p.z < 0 ? 0
                   : lm_ease(fabs(p.y - brow.middle) / (brow.upper - brow.middle + 0.01), 1.3, 0.3);
}

static lm_vec3 paint_mouth(const lm_face *face, lm_vec3 p, lm_vec3 colour) {
    double x = fabs(p.x), within = lm_ease(x - face->mouth_width, 1.5, -1.5);
    lm_edges lips = lm_face_lips(face, x);
    double lip = lm_skin_lip(face, p);
    double lines = lm_mottle(face->person->random, (lm_vec3){p.x, p.y / 6, 0}, 1);
    colour = tint(colour, (lm_vec3){0.8, 0.5, 0.58}, lip * (0.9 + 0.15 * lines));
    colour =
        tint(colour, (lm_vec3){0.25, 0.14, 0.14}, within * lm_bump((p.y - lips.middle) / 0.9, 0));
    double shaven = lm_ease(face->person->ruggedness, 0.6, 1);
    return tint(colour, (lm_vec3){0.7, 0.77, 0.84}, shaven * lm_skin_beard(p) * (1 - lip));
}

static lm_vec3 paint_eye(const lm_face *face, lm_vec3 p, lm_vec3 colour) {
    double x = fabs(p.x), within = lm_ease(fabs(x - face->eye.x), 16, 12);
    lm_edges lids = lm_face_lids(face, x);
    double outside = LM_MAX(p.y - lids.upper, lids.lower - p.y);
    colour = tint(colour, (lm_vec3){0.9, 0.6, 0.62}, within * lm_ease(outside, 1.6, 0));
    colour = tint(colour, (lm_vec3){0.16, 0.15, 0.15}, within * lm_bump(p.y - lids.upper - 0.3, 0));
    return tint(colour, (lm_vec3){0.74, 0.72, 0.72}, lm_skin_brow(face, p));
}

lm_vec3 lm_skin_paint(const lm_face *face, lm_vec3 p) {
    lm_vec3 colour = complexion(face, p);
    if (p.z < 0)
        return colour;
    double nostril = lm_shape_ball((lm_vec3){fabs(p.x) / face->nose_width, p.y, p.z},
                                   (lm_vec3){7.5, -face->nose_length - 6, 95.5}, 0);
    colour = tint(colour, (lm_vec3){0.3, 0.18, 0.18}, lm_ease(nostril, 4, 2));
    return paint_eye(face, p, paint_mouth(face, p, colour));
}

static lm_vec3 paint(const void *subject, lm_vec3 p) {
    return lm_skin_paint(subject, p);
}

static const lm_material material = {
    {1, 1, 1}, .specular = 0.028f, .roughness = 0.48f, .softness = 1};

lm_status lm_add_ears(const lm_face *face, double coarseness, lm_model *model, lm_error *err) {
    for (int side = -1; side <= 1; side += 2) {
        double low = 78 * side - 16, high = low + 32;
        lm_sculpt ear = {ear_distance,
                         paint,
                         face,
                         {{low, low, high, high, coarseness},
                          {-50, -50, 20, 20, 1.2 * coarseness},
                          {-40, -40, 12, 12, 1.1 * coarseness}},
                         material};
        LM_TRY(lm_sculpt_mesh(&ear, model, err));
    }
    return LM_OK;
}

lm_status lm_add_skin(const lm_face *face, lm_model *model, lm_error *err) {
    /* The shirt hides where the lattice ends. */
    lm_sculpt skin = {
        distance,
        paint,
        face,
        {{-105, -42, 42, 105, 1.15}, {-220, -76, 10, 120, 1}, {-110, 72, 112, 125, 1.3}},
        material};
    LM_TRY(lm_sculpt_mesh(&skin, model, err));
    return lm_add_ears(face, 1, model, err);
}
