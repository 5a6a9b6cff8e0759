#include "relight/stage/people/comb.h"

#include "relight/stage/people/shapes.h"

/* The longest step that still follows the head. */
#define STEP 7.0
#define SHOULDER_LIMIT 108.0

lm_haircut lm_haircut_draw(const lm_person *person, const lm_skull *skull) {
    static const struct {
        double crown, nape, coiled, volume, stand, sweep;
    } styles[] = {[LM_HAIR_CROPPED] = {15, 7, 9, 1.5, 0.45, 0.2},
                  [LM_HAIR_SHORT] = {62, 16, 26, 7, 0.04, 0.45},
                  [LM_HAIR_BOB] = {235, 65, 50, 15, 0, 0.2},
                  [LM_HAIR_LONG] = {380, 200, 68, 16, 0, 0.2}};
    lm_random random = lm_random_for(person->random, "haircut");
    double size = lm_random_uniform(&random, 0.88, 1.12),
           coiled = lm_ease(person->curl, 0.65, 0.95);
    double shrink = 1 - 0.25 * person->curl, ball = styles[person->hair].coiled;
    lm_haircut cut = {
        .skull = skull,
        .crown_length = size * lm_mix(styles[person->hair].crown * shrink, ball, coiled),
        .nape_length = size * lm_mix(styles[person->hair].nape * shrink, 0.6 * ball, coiled),
        .volume = styles[person->hair].volume * (1 + 1.2 * person->curl) * (1 - coiled),
        .stand = lm_mix(styles[person->hair].stand + 0.02 * person->curl, 0.98, coiled * coiled),
        .sweep = styles[person->hair].sweep};
    cut.parting = lm_random_uniform(&random, -30, 30);
    if (person->hair < LM_HAIR_BOB)
        cut.parting = copysign(38, cut.parting) + cut.parting / 3;
    cut.drape = person->hair < LM_HAIR_BOB ? 0 : lm_random_uniform(&random, 0.3, 1);
    return cut;
}

double lm_haircut_length(const lm_haircut *cut, lm_vec3 root) {
    double height = LM_CLAMP((root.y + 70) / 170, 0, 1);
    /* Short hair is tapered at the sides; long hair ends at about one level. */
    double share = lm_mix(height * height * height, height, lm_ease(cut->nape_length, 20, 40));
    return lm_mix(cut->nape_length, cut->crown_length, share);
}

double lm_haircut_side(const lm_haircut *cut, lm_vec3 root) {
    double parting = cut->parting * lm_ease(root.z, -90, -30) + 2.5 * sin(root.z / 5);
    return root.x > parting ? 1 : -1;
}

/* Hair leaves the parting sideways, is held back from the face, and falls. */
static lm_vec3 pull(const lm_haircut *cut, lm_vec3 root, lm_vec3 p) {
    double side = lm_haircut_side(cut, root);
    double on_top = lm_ease(p.y, 20, 85), parted = lm_ease(root.z, -85, -15);
    double loose = cut->drape * lm_ease(p.y, 10, 55);
    double over_face =
        lm_ease(p.z - 15 * cut->drape, 15, 60) * lm_ease(p.y, -130, -90) * (1 - loose);
    double over_brow = over_face * lm_ease(fabs(p.x), 75, 35);
    double on_shoulder = lm_ease(p.y, -70, -120) * lm_ease(p.y, -220, -170);
    double ridge = p.z + 20, off_ridge = copysign(0.8, ridge) * lm_ease(fabs(ridge), 65, 25);
    double aside = side * (on_top * parted + over_brow) + (1 - parted) * on_top * p.x / 50;
    double back = on_top * (cut->sweep - 0.4 * loose + 0.8 * (1 - parted)) + 0.6 * over_face +
                  0.5 * cut->sweep * lm_ease(p.z, -40, 20) * lm_ease(p.y, -60, 0);
    /* It passes in front of a shoulder or behind it, rather than sliding down its slope. */
    return (lm_vec3){aside - on_shoulder * copysign(lm_ease(fabs(p.x), 70, 115), p.x),
                     -1 + 0.7 * on_top + (0.2 + cut->sweep) * over_brow,
                     on_shoulder * off_ridge - back};
}

void lm_comb(const lm_haircut *cut, lm_vec3 root, double lift, lm_vec3 stray, lm_vec3 *path) {
    double between = lm_haircut_length(cut, root) / (cut->points - 1), grown = 0;
    int steps = 1 + (int)(between / STEP);
    double step = between / steps, along = step * sqrt(1 - lm_square(cut->stand));
    /* Hair from higher up lies over hair from lower down. */
    double layer = lift * cut->volume * (0.2 + 0.8 * lm_ease(root.y, -20, 100));
    lm_vec3 p = path[0] = root, outward, way = {0};
    double clearance = lm_skull_clearance(cut->skull, p, &outward);
    for (int i = steps; i < steps * cut->points; i++) {
        lm_vec3 bend = lm_vec3_scale(pull(cut, root, p), 1 - lm_square(cut->stand));
        bend = lm_vec3_step(bend, stray, 1 / (1 + lm_square(grown / 130)));
        way = lm_vec3_step(bend, way, 0.4);
        grown += step;
        double risen = 1 - exp(-grown / (18 + cut->crown_length / 12)),
               settled = lm_ease(p.y, -30, -130);
        double wanted = 0.5 + (layer * risen + cut->stand * grown) * (1 - 0.7 * settled);
        /* Below the widest part of the head it hangs free, unless it is stiff. */
        double held = fmax(lm_ease(p.y, -25, 25), lm_ease(cut->stand, 0.05, 0.3));
        double into = lm_vec3_dot(way, outward);
        way = lm_vec3_step(way, outward, clearance < wanted && into < 0 ? -into : -into * held);
        way = lm_vec3_scale(way, 1 / (lm_vec3_length(way) + 1e-9));
        p = lm_vec3_step(p, way, along);
        clearance = lm_skull_clearance(cut->skull, p, &outward);
        double rise = LM_CLAMP(wanted - clearance, -step / 3 * held, step);
        p = lm_vec3_step(p, outward, rise);
        /* Friction keeps it on the shoulder. */
        if (p.y < -80 && fabs(p.x) > SHOULDER_LIMIT)
            p.x = lm_mix(p.x, copysign(SHOULDER_LIMIT, p.x), 0.5);
        path[i / steps] = p;
        clearance += rise;
    }
}
