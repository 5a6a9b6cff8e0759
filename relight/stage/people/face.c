#include "relight/stage/people/face.h"

#include "relight/stage/people/shapes.h"

lm_face lm_face_draw(const lm_person *person) {
    lm_random random = lm_random_for(person->random, "face");
    double rugged = person->ruggedness, dark = person->melanin;
    lm_face face = {.person = person, .neck_radius = 46 + 10 * rugged};
    face.eye = (lm_vec3){lm_random_uniform(&random, 30.5, 33), 0, 63};
    face.eye_opening = lm_random_uniform(&random, 0.82, 1.12) - 0.12 * rugged;
    face.eye_slant = lm_random_uniform(&random, 0.04, 0.13);
    face.brow_height = lm_random_uniform(&random, 18, 20.5) - 4 * rugged;
    face.nose_width = lm_random_uniform(&random, 0.92, 1.1) + 0.1 * rugged + 0.2 * dark;
    face.nose_length = lm_random_uniform(&random, 30, 34) + 2 * rugged;
    face.nose_reach = lm_random_uniform(&random, 101, 105.5) + 3 * rugged - 3 * dark;
    face.bridge = lm_random_uniform(&random, 79, 81.5) + 2 * rugged - 2 * dark;
    face.mouth_height = -face.nose_length - lm_random_uniform(&random, 30, 33);
    face.mouth_width = lm_random_uniform(&random, 24, 27) + 1.5 * rugged;
    face.lip_fullness = lm_random_uniform(&random, 0.9, 1.25) + 0.35 * dark - 0.2 * rugged;
    face.smile = lm_random_uniform(&random, 0.3, 2.5);
    face.jaw_width = lm_random_uniform(&random, -5, 2) + 7 * rugged;
    face.chin_height = face.mouth_height - lm_random_uniform(&random, 39, 42) - 7 * rugged;
    face.cheeks = lm_random_uniform(&random, 2, 6.5) - rugged;
    face.cheek_height = lm_random_uniform(&random, -34, -22);
    face.chin_reach = lm_random_uniform(&random, 0, 4) + rugged;
    face.brow_fullness = lm_random_uniform(&random, 3.4, 4.8) + 1.2 * rugged;
    return face;
}

lm_edges lm_face_lids(const lm_face *face, double x) {
    double u = (x - face->eye.x) / LM_FISSURE_HALF_WIDTH, arch = (1 - u * u) * face->eye_opening;
    double middle = face->eye_slant * (x - face->eye.x) - 1.2, skew = LM_CLAMP(u, -1, 1);
    return (lm_edges){middle - arch * (3.9 + 0.8 * skew), middle,
                      middle + arch * (5.1 - 1.0 * skew)};
}

lm_edges lm_face_lips(const lm_face *face, double x) {
    double u = LM_MIN(x / face->mouth_width, 1.2), taper = LM_MAX(1 - u * u, 0);
    double middle = face->mouth_height + face->smile * u * u - 0.8 * lm_bump(x / 4.5, 0);
    double upper = 7.6 * taper * (1 - 0.15 * u) - 0.6 * lm_bump(x / 3, 0);
    double lower = 9.5 * taper * (1 + 0.25 * u * u);
    return (lm_edges){middle - lower * face->lip_fullness, middle,
                      middle + upper * face->lip_fullness};
}

lm_edges lm_face_brow(const lm_face *face, double x) {
    double rugged = face->person->ruggedness;
    double middle =
        face->brow_height + (5 - 2 * rugged) * lm_ease(x, 6, 44) - 4.5 - 7 * lm_ease(x, 42, 68);
    double half = face->brow_fullness * lm_ease(x, 0, 19) * lm_ease(x, 68, 36);
    return (lm_edges){middle - half, middle, middle + half};
}

/* Lips swell from the line where they meet, and fall away past their border. */
static double mouth_relief(const lm_face *face, double x, double y) {
    lm_edges lips = lm_face_lips(face, x);
    double u = x / face->mouth_width, above = y - lips.middle;
    double height = above > 0 ? lips.upper - lips.middle : lips.middle - lips.lower;
    double t = fabs(above) / (height + 1.5), across = lm_ease(u, 1.15, 0.05);
    double swell = above > 0 ? lm_ease(t, -0.45, 0.6) * lm_ease(t, 2.3, 0.1)
                             : lm_ease(t, -0.38, 0.5) * lm_ease(t, 1.55, 0.25);
    double philtrum =
        0.7 * lm_bump((x - 5) / 2.5, (above - 12) / 6) - 0.7 * lm_bump(x / 3, (above - 11) / 5);
    return 5 * face->lip_fullness * swell * across + philtrum -
           2 * lm_bump(above / 0.9, 0) * lm_ease(u, 1.1, 0.9) -
           2 * lm_bump((u - 1.03) * 6, above / 4.5);
}

/* How far the front of the face stands out from the plain loft. */
static double relief(const lm_face *face, double x, double y) {
    double rugged = face->person->ruggedness, mouth = y - face->mouth_height;
    double sum = (1 + 3 * rugged) * lm_bump((x - 26) / 26, (y - face->brow_height) / 10);
    sum -= 11.5 * lm_bump((x - face->eye.x + 6) / 17, (y - 0.5) / (y > 0.5 ? 12 : 16));
    sum -= 3 * lm_bump((x - 50) / 10, y / 11);
    /* The trough under each eye. */
    sum -= (0.4 + rugged) * lm_bump((x - 27) / 14, (y + 15 - 0.014 * lm_square(x - 35)) / 2.8);
    sum += face->cheeks * lm_bump((x - 42) / 19, (y - face->cheek_height) / 19);
    sum += face->chin_reach * lm_bump(x / 19, (y - face->chin_height - 14) / 11);
    sum -= 3 * lm_bump(x / 18, (mouth + 17.5) / 6);
    /* The cheek ends in a fold from the nose's wing to beside the mouth. */
    double fold = x - 33 + 15 * lm_square(LM_MAX(mouth + 4, 0) / 34);
    sum += (0.6 + 0.6 * face->smile) * lm_ease(fold, -4, 4) * lm_bump(fold / 14, (mouth - 16) / 17);
    return x < 40 && fabs(mouth) < 30 ? sum + mouth_relief(face, x, y) : sum;
}

/* Horizontal sections every 20 mm from y = -130, closed by a dome above and the jaw below. */
static double head(const lm_face *face, lm_vec3 p) {
    static const double fronts[] = {76, 81, 86, 90, 90, 87, 86, 88, 91, 91, 90};
    static const double backs[] = {20, 25, 35, 48, 62, 80, 93, 99, 100, 100, 100};
    static const double widths[] = {32, 41, 51, 59, 65, 70, 72, 72, 74, 75, 76};
    static const double squares[] = {0, -0.2, -0.15, -0.05, 0.1, 0.3, 0.45, 0.5, 0.42, 0.35, 0.3};
    enum { SECTIONS = sizeof fronts / sizeof *fronts };
    double section = (p.y + 130) / 20, z = p.z;
    if (z > 20)
        z -= relief(face, p.x, p.y) * lm_ease(z, 20, 55);
    double width = lm_curve(widths, SECTIONS, section) + face->jaw_width * lm_ease(p.y, -10, -85);
    double u = lm_square(p.x / width);
    double v = lm_square(z / lm_curve(z > 0 ? fronts : backs, SECTIONS, section));
    double squareness = z > 0 ? lm_curve(squares, SECTIONS, section) : 0;
    double dome = lm_square(LM_MAX(p.y - 25, 0) / 87);
    double loft = (sqrt(u + v - squareness * u * v / (u + v + 1e-9) + dome) - 1) * 70;
    double back = LM_CLAMP(78 - p.z, 0, 105);
    double jaw = face->chin_height + 0.1 * back + 0.0032 * back * back + 0.0045 * p.x * p.x;
    return lm_shape_carve(loft, (p.y - jaw) * 0.85, 15);
}

static double with_nose(const lm_face *face, lm_vec3 p, double skin) {
    double tip = -face->nose_length, reach = face->nose_reach, wide = face->nose_width;
    p.x /= wide;
    double nose = lm_shape_rod(p, (lm_vec3){0, 5, face->bridge - 1}, 6,
                               (lm_vec3){0, tip + 5, reach - 1.5}, 6.8);
    nose = lm_shape_join(nose, lm_shape_ball(p, (lm_vec3){1.2, tip, reach}, 7.8), 4);
    nose =
        lm_shape_join(nose, lm_shape_egg(p, (lm_vec3){0, tip + 7, 86}, (lm_vec3){12.5, 22, 14}), 7);
    nose = lm_shape_join(
        nose, lm_shape_rod(p, (lm_vec3){0, tip - 5, reach}, 3, (lm_vec3){0, tip - 10, 92}, 3), 3);
    skin = lm_shape_join(skin, nose, 3 + 5 * lm_ease(p.y, tip - 5, tip + 15));
    double wing = lm_shape_rod(p, (lm_vec3){10.3, tip - 3.5, 90.5}, 6.5,
                               (lm_vec3){5, tip - 1.5, reach - 3}, 5.5);
    double nostril =
        lm_shape_rod(p, (lm_vec3){8.6, tip - 9, 94}, 2.9, (lm_vec3){5, tip - 7.5, reach - 2}, 2);
    return lm_shape_carve(lm_shape_join(skin, wing, 2.5), nostril, 2);
}

static double with_lids(const lm_face *face, lm_vec3 p, double skin) {
    lm_edges lids = lm_face_lids(face, p.x);
    double from_centre = lm_shape_ball(p, face->eye, 0);
    skin = lm_shape_join(skin, from_centre - LM_LID_RADIUS + 0.7 * lm_ease(p.y, 2, -4), 3.5);
    double crease = p.y - 0.8 * lids.upper - 4.6;
    skin += 1.1 * lm_bump(crease / 1.1, (p.x - face->eye.x) / 13);
    double opening = 0.85 * LM_MAX(p.y - lids.upper, lids.lower - p.y);
    return lm_shape_carve(skin, LM_MAX(opening, face->eye.z - p.z), 1);
}

/* A leaning dish with a rolled rim, an inner ridge, a hollow and a tragus. */
double lm_ear_distance(lm_vec3 p) {
    double up = p.y + 16, back = -(p.z + 13) - 0.25 * up;
    lm_vec3 q = {fabs(p.x) - 75.5 - 0.36 * back - 0.1 * up, up, back};
    double round = sqrt(lm_square(back / (14.5 + 0.1 * up)) + lm_square(up / 29));
    double ridges = 2.8 * lm_bump((round - 0.88) * 8, 0) + 2 * lm_bump((round - 0.52) * 8, 0);
    double dish = lm_shape_carve(fabs(q.x - ridges / 2) - 1.8 - ridges / 2, (1 - round) * 16, 3);
    double root = lm_shape_egg(q, (lm_vec3){-6, -2, -3}, (lm_vec3){8, 18, 11});
    double hollow = lm_shape_egg(q, (lm_vec3){2, -4, -4}, (lm_vec3){7, 8, 6});
    double ear = lm_shape_carve(lm_shape_join(dish * 0.8, root, 3), hollow, 2);
    return lm_shape_join(ear, lm_shape_ball(q, (lm_vec3){0, -6, -11}, 3), 3);
}

double lm_body_distance(const lm_face *face, lm_vec3 p) {
    double radius = face->neck_radius, span = 150 + 25 * face->person->ruggedness;
    p.x = sqrt(p.x * p.x + 1);
    double neck =
        lm_shape_rod(p, (lm_vec3){0, -45, -11}, radius + 1, (lm_vec3){0, -175, -25}, radius + 2);
    double chest = lm_shape_egg(p, (lm_vec3){0, -335, -22}, (lm_vec3){span + 5, 185, 105});
    double slope =
        lm_shape_rod(p, (lm_vec3){20, -160, -44}, 32, (lm_vec3){span - 8, -216, -36}, 34);
    double arm =
        lm_shape_rod(p, (lm_vec3){span - 3, -240, -30}, 45, (lm_vec3){span + 22, -420, -32}, 42);
    return lm_shape_join(lm_shape_join(lm_shape_join(chest, slope, 35), arm, 14), neck, 20);
}

static double with_tendons(const lm_face *face, lm_vec3 p, double body) {
    double radius = face->neck_radius;
    double tendon =
        lm_shape_rod(p, (lm_vec3){radius - 9, -60, -16}, 13, (lm_vec3){14, -176, radius - 26}, 7);
    double collarbone = lm_shape_rod(p, (lm_vec3){19, -184, 31}, 7, (lm_vec3){110, -196, -5}, 4);
    return lm_shape_join(body, LM_MIN(tendon, collarbone), 11);
}

double lm_face_distance(const lm_face *face, lm_vec3 p) {
    /* Mirrored, but without a crease down the middle. */
    p.x = sqrt(p.x * p.x + 0.5);
    double skin = head(face, p);
    if (p.z > 65 && p.x < 36 && p.y > -65 && p.y < 30)
        skin = with_nose(face, p, skin);
    if (lm_shape_ball(p, face->eye, 28) < 0)
        skin = with_lids(face, p, skin);

    if (p.y > 20 || (p.z > 65 && p.y > -80))
        return skin;
    return lm_shape_join(skin, with_tendons(face, p, lm_body_distance(face, p)), 11);
}
