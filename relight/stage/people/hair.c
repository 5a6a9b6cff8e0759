#include "relight/stage/people/hair.h"

#include "relight/stage/people/comb.h"
#include "relight/stage/people/scalp.h"
#include "relight/stage/people/shapes.h"
#include "relight/stage/people/strands.h"

/* A head has about 100,000 hairs of radius 0.04 mm. Fewer, thicker ones cover as much, and the
 * count of segments is what rendering costs. */
enum { LOCKS = 420, MAX_STRANDS = 22000, MAX_SEGMENTS = 320000 };
#define STRAND_RADIUS 0.14
#define FLY_AWAY_RADIUS 0.055
#define FLY_AWAY_SHARE 0.08

/* Neighbouring strands that gather and curl together. */
typedef struct {
    lm_vec3 path[LM_MAX_PATH], stray;
    double lift, phase, pace, shade, length;
} lock;

typedef struct {
    const lm_person *person;
    lm_haircut cut;
    double curl_radius, curl_period;
    lock *locks;
} hairdo;

static void shape_curls(hairdo *h) {
    /* At a curl of 0, 0.2, ... 1. */
    static const double radii[] = {0.8, 5, 8, 8, 5.5, 3.4}, periods[] = {170, 115, 72, 42, 22, 12};
    h->curl_radius =
        fmin(lm_curve(radii, LM_COUNT(radii), 5 * h->person->curl), h->cut.crown_length / 7);
    h->curl_period = lm_curve(periods, LM_COUNT(periods), 5 * h->person->curl);
    double points = 3 + h->cut.crown_length / fmin(h->curl_period / 4.5, 20);
    h->cut.points = (int)fmin(points, LM_MAX_PATH);
}

/* Swings a point by about `midway` and back, and towards `end`, as `t` goes from 0 to 1. */
static lm_vec3 wander(lm_vec3 p, lm_vec3 midway, lm_vec3 end, double t) {
    return lm_vec3_step(lm_vec3_step(p, midway, sin(5 * t) * sqrt(t)), end, t * t);
}

static void make_lock(const hairdo *h, lm_vec3 root, lm_random random, lock *l) {
    lm_random waves = lm_random_for(h->person->random, "waves");
    double curl = h->person->curl;
    l->lift = lm_random_uniform(&random, 0.6, 1.25);
    l->stray = lm_vec3_jitter(&random, 0.3 + 0.3 * curl);
    /* Waves run in step across many locks, while curls go their own ways. */
    l->phase = 3 * lm_mottle(waves, root, 45) + (0.8 + 9 * curl * curl) * lm_random_unit(&random);
    l->pace = 2 * LM_PI / h->curl_period * (1 + 0.4 * curl * lm_random_uniform(&random, -1, 1));
    l->shade = lm_random_uniform(&random, 0.8, 1.2);
    l->length = lm_random_uniform(&random, 0.85, 1);
    lm_comb(&h->cut, root, l->lift, l->stray, l->path);
    /* Locks wander across one another, so that they do not lie like a combed sheet. */
    double reach = fmin(8 + 6 * curl, 0.17 * lm_haircut_length(&h->cut, root));
    lm_vec3 midway = lm_vec3_jitter(&random, reach), end = lm_vec3_jitter(&random, 1.6 * reach);
    for (int i = 1; i < h->cut.points; i++)
        l->path[i] = wander(l->path[i], midway, end, i / (h->cut.points - 1.0));
}

static const lock *nearest_lock(const hairdo *h, lm_vec3 root) {
    const lock *nearest = h->locks;
    double least = INFINITY, side = lm_haircut_side(&h->cut, root);
    for (const lock *l = h->locks; l < h->locks + LOCKS; l++) {
        lm_vec3 gap = lm_vec3_sub(l->path[0], root);
        double squared = lm_vec3_dot(gap, gap);
        if (squared < least && lm_haircut_side(&h->cut, l->path[0]) == side) {
            least = squared;
            nearest = l;
        }
    }
    return nearest;
}

static lm_vec3 along(const lm_vec3 *path, double index) {
    int before = LM_MAX((int)ceil(index) - 1, 0);
    return lm_vec3_mix(path[before], path[before + 1], index - before);
}

/* The offset of a helix about `tangent`. Loose waves lie flatter against the head. */
static lm_vec3 curl_offset(const hairdo *h, lm_vec3 p, lm_vec3 tangent, double angle) {
    lm_vec3 facing =
        lm_vec3_mix((lm_vec3){p.x, LM_MAX(p.y, 0), p.z}, (lm_vec3){31, 7, 53}, h->cut.stand);
    lm_vec3 side = lm_vec3_cross(tangent, facing), out = lm_vec3_cross(side, tangent);
    side = lm_vec3_scale(side, cosf(angle) / (lm_vec3_length(side) + 1e-9));
    double roundness = LM_MIN(0.35 + h->person->curl, 1);
    return lm_vec3_step(side, out, roundness * sinf(angle) / (lm_vec3_length(out) + 1e-9));
}

static void grow_strand(const hairdo *h, lm_vec3 root, lm_random random, lm_hair *hair) {
    const lm_haircut *cut = &h->cut;
    const lock *l = nearest_lock(h, root);
    bool flies = lm_random_unit(&random) < FLY_AWAY_SHARE;
    double loose = lm_square(lm_random_unit(&random)), curl = h->person->curl;
    double gathering = flies ? 0 : (0.7 + 0.2 * curl - 0.35 * cut->stand) * (1 - loose);
    double length = lm_haircut_length(cut, root), last = cut->points - 1;
    double kept = l->length * lm_random_uniform(&random, flies ? 0.3 : 0.8, 1);
    /* A fly-away is a hair that is still growing, and ends above the shoulders. */
    if (flies)
        kept = fmin(kept, 1.2 * (root.y + 90) / length);
    double phase = l->phase + (flies ? 6 : 0.4 + 2.5 * loose) * lm_random_unit(&random);
    double frizz = fmin(flies ? 17 : 1.5 + 5 * loose * (0.4 + curl), 0.3 * length);
    lm_vec3 combed[LM_MAX_PATH], path[LM_MAX_PATH];
    lm_vec3 stray = lm_vec3_add(l->stray, lm_vec3_jitter(&random, flies ? 0.5 : 0.15));
    lm_comb(cut, root, l->lift * (flies ? 1.5 : 1 - 0.4 * loose), stray, combed);
    lm_vec3 midway = lm_vec3_jitter(&random, frizz), end = lm_vec3_jitter(&random, 1.4 * frizz);

    path[0] = lm_skull_to_model(cut->skull, root);
    for (int i = 1; i < cut->points; i++) {
        double t = i / last, index = kept * i, grown = kept * t * length;
        lm_vec3 own = along(combed, index), outward;
        lm_vec3 tangent = lm_vec3_sub(own, along(combed, kept * (i - 1)));
        lm_vec3 p = lm_vec3_mix(own, along(l->path, index),
                                gathering * lm_ease(grown, 0, fmin(length, 70)));
        p = lm_vec3_step(p, curl_offset(h, own, tangent, phase + l->pace * grown),
                         h->curl_radius * lm_ease(grown, 0, 0.8 * h->curl_period));
        p = wander(p, midway, end, t);
        double clearance = lm_skull_clearance(cut->skull, p, &outward);
        path[i] =
            lm_skull_to_model(cut->skull, lm_vec3_step(p, outward, LM_MAX(0.8 - clearance, 0)));
    }
    /* Hair is finer at the hairline. */
    double radius = lm_mix(FLY_AWAY_RADIUS, STRAND_RADIUS,
                           flies ? 0 : lm_ease(lm_scalp_depth(h->person, root), 0, 22));
    /* The sun bleaches the outer layers. */
    double shade = l->shade * (0.7 + 0.35 * lm_ease(root.y, 0, 100));
    lm_strands_add(hair, path, radius * cut->skull->scale,
                   lm_vec3_scale(lm_strand_colour(h->person, &random), shade));
}

lm_status lm_hair_grow(const lm_person *person, const lm_skull *skull, lm_model *model,
                       lm_error *err) {
    hairdo h = {person, lm_haircut_draw(person, skull)};
    shape_curls(&h);
    int count = LM_MIN(MAX_STRANDS, MAX_SEGMENTS / (h.cut.points - 1));
    LM_AUTO_FREE lm_vec3 *roots = lm_alloc(count, sizeof *roots);
    LM_AUTO_FREE lock *locks = h.locks = lm_alloc(LOCKS, sizeof *locks);
    if (!roots || !locks)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_scalp_roots(person, skull, model, count, roots, err));
    for (int i = 0; i < LOCKS; i++)
        make_lock(&h, roots[i], lm_random_at(lm_random_for(person->random, "locks"), i), &locks[i]);
    lm_hair *hair;
    LM_TRY(lm_strands_create(model, count, h.cut.points, &hair, err));
    lm_random strands = lm_random_for(person->random, "strands");
    for (int i = 0; i < count; i++)
        grow_strand(&h, roots[i], lm_random_at(strands, i), hair);
    return LM_OK;
}
