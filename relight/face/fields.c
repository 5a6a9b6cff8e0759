#include "relight/face/fields.h"

#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

/* On the face's left, and mirrored. Within `reach` of `centre`, and fading out by twice that, it
 * moves by `shift`, and by `stretch` times the way from the centre. A reach of 0 has no end. */
typedef struct {
    lm_vec3 centre, reach, shift, stretch;
} trait;

static const trait traits[] = {
    {{0, 0, 0}, {0}, .stretch = {0.025, 0.025, 0.025}},       /* size */
    {{0, 0, 0}, {0}, .stretch = {0.04, 0, 0}},                /* breadth */
    {{0, 10, 0}, {0}, .stretch = {0, 0.03, 0}},               /* height */
    {{0, 0, 0}, {0}, .stretch = {0, 0, 0.025}},               /* depth */
    {{0, 110, 0}, {0, 60, 0}, {0, 3, 0}},                     /* crown */
    {{0, 65, 85}, {70, 35, 60}, {0, 0, 3.5}},                 /* forehead */
    {{25, 19, 88}, {30, 10, 30}, {0, -0.5, 1.8}},             /* brow ridge */
    {{35, 22, 85}, {28, 10, 30}, {0, 1.3, 0}},                /* brows' height */
    {{70, 30, 45}, {25, 30, 40}, {2.2, 0, 0}},                /* temples */
    {{32, 0, 70}, {24, 26, 45}, {1.3, 0, 0}},                 /* eyes' spacing */
    {{32, 0, 70}, {26, 24, 45}, {0, 0, 1.7}},                 /* eyes' depth */
    {{32, 0, 70}, {30, 28, 45}, {0, 1.2, 0}},                 /* eyes' height */
    {{0, -36, 100}, {22, 20, 35}, {0, 2, 0}},                 /* nose's length */
    {{0, -30, 108}, {15, 18, 16}, {0, 0, 2.8}},               /* its reach */
    {{0, -37, 95}, {20, 12, 25}, .stretch = {0.2, 0, 0}},     /* its wings */
    {{0, -3, 88}, {9, 15, 20}, {0, 0, 2.2}},                  /* its root */
    {{0, -18, 98}, {9, 9, 16}, {0, 0.3, 1.3}},                /* its hump */
    {{0, -34, 111}, {12, 11, 11}, {0, 1.7, 0}},               /* its tip */
    {{0, -66, 90}, {42, 20, 45}, {0, 1.8, 0}},                /* mouth's height */
    {{0, -64, 90}, {36, 17, 40}, .stretch = {0.13, 0, 0}},    /* its width */
    {{0, -62, 92}, {34, 22, 35}, {0, 0, 2.8}},                /* its reach */
    {{0, -64, 90}, {26, 11, 30}, {0, 0, 0.7}, {0, 0.25, 0}},  /* lips */
    {{28, -64, 82}, {12, 12, 25}, {0, 1, 0}},                 /* their corners */
    {{58, -78, 25}, {32, 32, 55}, {4, -1.5, 0}},              /* jaw's angle */
    {{0, -105, 70}, {55, 24, 55}, {0, 4, 0}},                 /* chin's height */
    {{0, -98, 80}, {34, 19, 40}, {0, 0, 3.2}},                /* its reach */
    {{0, -98, 75}, {34, 18, 40}, .stretch = {0.17, 0, 0}},    /* its width */
    {{56, -20, 62}, {20, 17, 28}, {2, 0, 1.8}},               /* cheekbones */
    {{50, -54, 60}, {21, 24, 34}, {2.8, -0.5, 2}},            /* cheeks */
    {{0, -108, 42}, {42, 15, 24}, {0, -2.5, 2.5}},            /* under the chin */
    {{0, -125, -10}, {0, 30, 0}, .stretch = {0.05, 0, 0.03}}, /* neck */
    {{0, -35, 90}, {55, 26, 45}, {0, 0, 2}},                  /* mid-face */
};
_Static_assert(LM_COUNT(traits) + 4 == LM_IDENTITY_FIELDS, "four more are written out");

static double nearness(lm_vec3 p, lm_vec3 centre, lm_vec3 reach) {
    double x = reach.x ? (p.x - centre.x) / reach.x : 0,
           y = reach.y ? (p.y - centre.y) / reach.y : 0,
           z = reach.z ? (p.z - centre.z) / reach.z : 0;
    return lm_bump(sqrt(x * x + z * z), y);
}

static lm_vec3 mirrored(lm_vec3 p) {
    return (lm_vec3){-p.x, p.y, p.z};
}

static lm_vec3 apply(const trait *t, lm_vec3 p) {
    lm_vec3 move = lm_vec3_add(t->shift, lm_vec3_times(t->stretch, lm_vec3_sub(p, t->centre)));
    return lm_vec3_scale(move, nearness(p, t->centre, t->reach));
}

static lm_vec3 on_both_sides(const trait *t, lm_vec3 p) {
    return t->centre.x ? lm_vec3_add(apply(t, p), mirrored(apply(t, mirrored(p)))) : apply(t, p);
}

static lm_vec3 nearer_eye(const lm_face *face, lm_vec3 p) {
    return (lm_vec3){copysign(face->eye.x, p.x), face->eye.y, face->eye.z};
}

/* Moves a lid up by `rise` over the eyeball, and `clearance` further from it. */
static lm_vec3 slide(const lm_face *face, lm_vec3 p, double rise, double clearance) {
    lm_vec3 q = lm_vec3_sub(p, nearer_eye(face, p));
    double squared = q.y * q.y + q.z * q.z - lm_square(q.y + rise);
    return (lm_vec3){0, rise, q.z > 1 ? sqrt(fmax(squared, 1)) - q.z + clearance * fabs(rise) : 0};
}

/* The move that takes a share of the way to shut for each lid. */
static lm_vec3 close_lids(const lm_face *face, const lm_template_vertex *v, double upper,
                          double lower) {
    lm_vec3 p = v->anchor;
    lm_edges lids = lm_face_lids(face, fabs(p.x));
    if (v->part != LM_PART_SKIN || p.z < face->eye.z || lids.upper <= lids.lower)
        return (lm_vec3){0};
    double gap = lids.upper - lids.lower;
    double rise = p.y > lids.middle ? -upper * gap * lm_ease(p.y - lids.upper, 12, 0)
                                    : lower * gap * lm_ease(lids.lower - p.y, 9, 0);
    return slide(face, p, rise, 0.05);
}

void lm_identity_fields(const lm_face *face, const lm_template_vertex *v, lm_vec3 *out) {
    /* An eye and its lids move as one, and the shoulders stay where a shirt fits them. */
    lm_vec3 p = v->anchor, eye = nearer_eye(face, p);
    double socket = lm_ease(lm_shape_ball(p, eye, 0), 34, 15), free = lm_ease(p.y, -165, -110);
    for (size_t k = 0; k < LM_COUNT(traits); k++) {
        lm_vec3 move = on_both_sides(&traits[k], p);
        if (socket > 0)
            move = lm_vec3_mix(move, on_both_sides(&traits[k], eye), socket);
        *out++ = lm_vec3_scale(move, free);
    }
    lm_vec3 from_eye = lm_vec3_sub(p, eye),
            from_ear = lm_vec3_sub(p, (lm_vec3){copysign(72, p.x), -16, -5});
    double slant = 0.05 * socket * copysign(1, p.x);
    *out++ = close_lids(face, v, 0.08, 0.03);
    *out++ = (lm_vec3){-slant * from_eye.y, slant * from_eye.x, 0};
    *out++ = v->part == LM_PART_EAR ? lm_vec3_times(from_ear, (lm_vec3){0.18, 0.06, 0.06})
                                    : (lm_vec3){0};
    *out = (lm_vec3){nearness(p, (lm_vec3){0, -65, 100}, (lm_vec3){50, 45, 45}), 0, 0};
}

void lm_colour_fields(const lm_face *face, const lm_template_vertex *v, lm_vec3 *out) {
    lm_vec3 p = v->anchor,
            skin = v->part == LM_PART_SKIN || v->part == LM_PART_EAR ? v->colour : (lm_vec3){0};
    double x = fabs(p.x), front = lm_ease(p.z, 20, 50);
    double lips = front * lm_skin_lip(face, p);
    const struct {
        lm_vec3 change;
        double where;
    } tints[LM_COLOUR_FIELDS - 1] = {
        {{0.33, 0.39, 0.42}, 1},
        {{0.01, 0.07, 0.06}, 1},
        {{0, 0.01, 0.07}, 1},
        {{0.08, 0.15, 0.12}, lips},
        {{0.25, 0.25, 0.25}, lm_skin_brow(face, p)},
        {{0.12, 0.09, 0.06}, (1 - lips) * lm_skin_beard(p)},
        {{0.02, 0.09, 0.08}, front * lm_bump((x - 42) / 22, (p.y + 30) / 20)},
        {{0.1, 0.11, 0.1}, front * lm_bump((x - face->eye.x) / 18, p.y / 13)},
        {{0.05, 0.06, 0.06}, lm_ease(p.y, -10, 50)}};
    for (size_t k = 0; k < LM_COUNT(tints); k++)
        *out++ = lm_vec3_scale(lm_vec3_times(skin, tints[k].change), tints[k].where);
    double from_pupil = hypot(x - face->eye.x, p.y - face->eye.y);
    bool iris = v->part == LM_PART_EYE && from_pupil > 2 && from_pupil < 6;
    *out = lm_vec3_scale((lm_vec3){0.01, 0.025, 0.035}, iris);
}

const char lm_expression_field_names[LM_EXPRESSION_FIELDS][LM_FACE_NAME] = {
    "jawOpen",       "mouthFunnel",   "mouthPucker", "cheekPuff",  "mouthSmile_L", "mouthFrown_L",
    "browInnerUp_L", "browOuterUp_L", "browDown_L",  "eyeBlink_L", "mouthSmile_R", "mouthFrown_R",
    "browInnerUp_R", "browOuterUp_R", "browDown_R",  "eyeBlink_R"};

/* 1 below the line between the lips and 0 above, and less sharply so beyond their corners. */
static double below_lips(const lm_face *face, lm_vec3 p) {
    double x = fabs(p.x), beyond = fmax(x - face->mouth_width, 0);
    double under = lm_face_lips(face, x).middle + 0.35 * beyond - p.y;
    double parted = sqrt(fmax(1 - lm_square(x / face->mouth_width), 0));
    return lm_mix(lm_ease(under, -18 - beyond, 18 + beyond), lm_ease(under, -0.06, 0.1), parted);
}

static lm_vec3 open_jaw(const lm_face *face, lm_vec3 p) {
    const lm_vec3 hinge = {0, -22, 0};
    lm_mat3 turn = lm_mat3_about((lm_vec3){13 * LM_DEGREE, 0, 0});
    lm_vec3 arm = lm_vec3_sub(p, hinge), move = lm_vec3_sub(lm_mat3_apply(&turn, arm), arm);
    double share = below_lips(face, p) * lm_ease(p.z, -15, 60) * lm_ease(p.y, -165, -105);
    move = lm_vec3_scale(move, share);
    move.x = -0.12 * p.x * nearness(p, (lm_vec3){0, face->mouth_height, 80}, (lm_vec3){45, 25, 40});
    return move;
}

/* Those of the face's left. */
static void one_side(const lm_face *face, const lm_template_vertex *v, lm_vec3 *out) {
    static const trait corner = {{27, -63, 80}, {19, 17, 35}, {6.5, 8, -5}},
                       cheek = {{42, -33, 72}, {20, 16, 30}, {1.5, 3, 3}},
                       frown = {{27, -67, 80}, {15, 15, 35}, {1, -5, -1}},
                       brows[] = {{{14, 24, 88}, {18, 17, 35}, {0, 6, 0}},
                                  {{46, 24, 75}, {19, 17, 35}, {0, 6, 0}},
                                  {{22, 21, 86}, {24, 15, 35}, {-2, -4.5, 1}}};
    lm_vec3 p = v->anchor;
    double loose = lm_ease(lm_shape_ball(p, nearer_eye(face, p), 0), 16, 24);
    double lips = nearness(p, (lm_vec3){6, face->mouth_height, 90}, (lm_vec3){17, 12, 30});
    lm_vec3 smile = lm_vec3_step(apply(&corner, p), apply(&cheek, p), loose);
    if (v->part != LM_PART_TEETH)
        smile.y += lips * (1.6 - 2.8 * below_lips(face, p));
    *out++ = lm_vec3_add(smile, close_lids(face, v, 0, p.x > 0 ? 0.12 : 0));
    *out++ = apply(&frown, p);
    for (size_t k = 0; k < LM_COUNT(brows); k++)
        *out++ = lm_vec3_scale(apply(&brows[k], p), loose);
    *out = p.x > 0 ? close_lids(face, v, 0.9, 0.12) : (lm_vec3){0};
}

void lm_expression_fields(const lm_face *face, const lm_template_vertex *v, lm_vec3 *out) {
    enum { SIDED = 6 };
    static const trait funnel = {{0, -64, 90}, {32, 18, 35}, {0, 0, 5}, {-0.3, 0, 0}},
                       pucker = {{0, -64, 90}, {32, 18, 35}, {0, 0, 7}, {-0.6, 0.1, 0}},
                       puff = {{44, -56, 66}, {19, 20, 30}, {6, 0, 4}};
    lm_vec3 p = v->anchor;
    out[0] = open_jaw(face, p);
    out[1] = apply(&funnel, p);
    if (v->part != LM_PART_TEETH)
        out[1].y +=
            (3 - 8 * below_lips(face, p)) * nearness(p, funnel.centre, (lm_vec3){20, 14, 30});
    out[2] = apply(&pucker, p);
    out[3] = on_both_sides(&puff, p);
    one_side(face, v, out + 4);
    lm_template_vertex twin = {.anchor = mirrored(p), .part = v->part};
    one_side(face, &twin, out + 4 + SIDED);
    for (int k = 4 + SIDED; k < LM_EXPRESSION_FIELDS; k++)
        out[k] = mirrored(out[k]);
}
