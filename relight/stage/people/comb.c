#include "relight/stage/people/comb.h"

#include "relight/stage/people/shapes.h"

/* The longest step that still follows the head. */
#define STEP 7.0

lm_haircut lm_haircut_draw(const lm_person *person, const lm_skull *skull) {
    static const struct {
        double crown, nape, coiled, volume, stand, sweep;
    } styles[] = {[LM_HAIR_CROPPED] = {15, 7, 9, 1.5, 0.45, 0.2},
                  [LM_HAIR_SHORT] = {70, 16, 26, 11, 0.06, 0.55},
                  [LM_HAIR_BOB] = {235, 65, 52, 13, 0, 0.2},
                  [LM_HAIR_LONG] = {380, 200, 80, 13, 0, 0.2}};
    lm_random random = lm_random_for(person->random, "haircut");
    double size = lm_random_uniform(&random, 0.88, 1.12),
           coiled = lm_ramp(person->curl, 0.65, 0.95);
    double shrink = 1 - 0.25 * person->curl, ball = styles[person->hair].coiled;
    lm_haircut cut = {
        .skull = skull,
        .crown_length = size * lm_mix(styles[person->hair].crown * shrink, ball, coiled),
        .nape_length = size * lm_mix(styles[person->hair].nape * shrink, 0.6 * ball, coiled),
        .volume = styles[person->hair].volume * (1 + 1.2 * person->curl) * (1 - coiled),
        .stand = lm_mix(styles[person->hair].stand + 0.04 * person->curl, 0.95, coiled * coiled),
        .sweep = styles[person->hair].sweep};
    cut.parting = lm_random_uniform(&random, -32, 32);
    return cut;
}

double lm_haircut_length(const lm_haircut *cut, lm_vec3 root) {
    double height = LM_CLAMP((root.y + 70) / 170, 0, 1);
    /* Short hair is tapered at the sides; long hair ends at about one level. */
    double share = lm_mix(height * height * height, height, lm_ramp(cut->nape_length, 20, 40));
    return lm_mix(cut->nape_length, cut->crown_length, share);
}

/* Hair leaves the parting sideways, is held back from the face, and falls. */
static lm_vec3 pull(const lm_haircut *cut, lm_vec3 root, lm_vec3 p) {
    double side = root.x > cut->parting * lm_ramp(root.z, -90, -30) ? 1 : -1;
    double on_top = lm_ramp(p.y, 20, 85), parted = lm_ramp(root.z, -85, -15);
    double over_face = lm_ramp(p.z, 15, 60) * lm_ramp(p.y, -130, -90);
    double over_brow = over_face * lm_ramp(fabs(p.x), 75, 35);
    double on_shoulder = lm_ramp(p.y, -80, -130) * lm_ramp(p.y, -230, -180);
    return (lm_vec3){side * (on_top * parted + over_brow) + (1 - parted) * on_top * p.x / 50,
                     -1 + 0.7 * on_top + (0.2 + cut->sweep) * over_brow,
                     -on_top * (cut->sweep + 0.8 * (1 - parted)) - 0.6 * over_face -
                         cut->sweep * lm_ramp(p.z, -40, 20) * 0.5 +
                         on_shoulder * (root.z > 15 ? 0.7 : -0.6)};
}

void lm_comb(const lm_haircut *cut, lm_vec3 root, double lift, lm_vec3 stray, lm_vec3 *path) {
    double between = lm_haircut_length(cut, root) / (cut->points - 1), grown = 0;
    int steps = 1 + (int)(between / STEP);
    double step = between / steps, along = step * sqrt(1 - lm_square(cut->stand));
    /* Hair from higher up lies over hair from lower down. */
    double layer = lift * cut->volume * (0.2 + 0.8 * lm_ramp(root.y, -20, 100));
    lm_vec3 p = path[0] = root, outward, way = {0};
    double clearance = lm_skull_clearance(cut->skull, p, &outward);
    for (int i = steps; i < steps * cut->points; i++) {
        way = lm_vec3_step(lm_vec3_add(pull(cut, root, p), stray), way, 0.6);
        grown += step;
        double wanted = 0.5 + layer * (1 - exp(-grown / 20)) + cut->stand * grown;
        /* Below the widest part of the head it hangs free, unless it is stiff. */
        double held = fmax(lm_ramp(p.y, -25, 25), lm_ramp(cut->stand, 0.03, 0.3));
        double into = lm_vec3_dot(way, outward);
        way = lm_vec3_step(way, outward, clearance < wanted && into < 0 ? -into : -into * held);
        way = lm_vec3_scale(way, 1 / (lm_vec3_length(way) + 1e-9));
        p = lm_vec3_step(p, way, along);
        clearance = lm_skull_clearance(cut->skull, p, &outward);
        double rise = LM_CLAMP(wanted - clearance, -step / 3 * held, step);
        p = path[i / steps] = lm_vec3_step(p, outward, rise);
        clearance += rise;
    }
}
