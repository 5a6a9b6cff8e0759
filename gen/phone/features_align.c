/* Each corner is looked for across the whole reach, and the largest set that agrees on a rotation
 * wins. From there every corner is followed to a fraction of a pixel, and the rotation is fitted.
 */
#include "gen/phone/features.h"

#include "core/memory.h"
#include "core/rotation.h"
#include "core/vector.h"
#include "gen/phone/features_kernels.h"

enum { MOST_STEPS = 16, WINDOW = LM_TEMPLATE_SIDE + 2 * MOST_STEPS, SEARCHED = 40, FOLLOWED = 96 };
enum { FINE = 10, LEAST_AGREEING = 4, LEAST_MATCHES = 5, SPARE = LM_SLACK / sizeof(float) };
#define LEAST_CORRELATION 0.8

typedef struct {
    const lm_features *from, *to;
    const lm_feature_kernels *kernels;
    double pixel; /* the coarser camera's, in radians */
} pair;

typedef struct {
    lm_vec3 from, to; /* unit rays, each in its own camera's frame */
    /* How well `to` is known: the inverse covariance of a turn about each axis of that frame. */
    lm_mat3 information;
} match;

static lm_vec3 along(lm_vec3 start, lm_vec3 way, double distance) {
    return lm_vec3_add(start, lm_vec3_scale(way, distance));
}

static lm_tangent tangent_at(lm_vec3 ray, double step) {
    lm_vec3 across = lm_vec3_scale(lm_vec3_unit((lm_vec3){-ray.z, 0, ray.x}), step);
    return (lm_tangent){ray, across, lm_vec3_cross(ray, across)};
}

static lm_tangent turned(const lm_mat3 *r, lm_tangent t) {
    return (lm_tangent){lm_mat3_apply(r, t.centre), lm_mat3_apply(r, t.across),
                        lm_mat3_apply(r, t.down)};
}

static lm_vec3 ray_at(const lm_tangent *t, double x, double y) {
    return along(along(t->centre, t->across, x), t->down, y);
}

static double pixel_of(const lm_features *f) {
    return f->camera.size.width / (f->camera.fx * f->levels[0].width);
}

/* From the level whose pixels are about a step wide there; they shrink away from the axis. */
static void sample(const pair *p, const lm_features *f, const lm_tangent *rays, int side,
                   float *out) {
    double cosine = fmax(-rays->centre.z, 0.3), pixel = pixel_of(f) * cosine * sqrt(cosine);
    int level = 0;
    while (level + 1 < LM_FEATURE_LEVELS &&
           pixel * (1.5 * (1 << level)) < lm_vec3_length(rays->across))
        level++;
    p->kernels->patch(&f->levels[level], &f->camera, rays, side, out);
}

static float total(lm_v4 v) {
    return (v[0] + v[1]) + (v[2] + v[3]);
}

/* To a mean of 0 and a norm of 1. Returns the factor, which is NaN for a flat or hidden patch. */
static float normalise(float *values, int count) {
    /* Four sums overlap where one would wait for itself. Both counts are multiples of four. */
    lm_v4 sums = {0}, squares = {0};
    for (int i = 0; i < count; i += 4)
        sums += lm_v4_load(values + i);
    float mean = total(sums) / count;
    for (int i = 0; i < count; i += 4)
        squares += (lm_v4_load(values + i) - mean) * (lm_v4_load(values + i) - mean);
    float factor = total(squares) > 1e-4f ? 1 / sqrtf(total(squares)) : NAN;
    for (int i = 0; i < count; i += 4)
        lm_v4_store(values + i, (lm_v4_load(values + i) - mean) * factor);
    return factor;
}

static bool lands(const pair *p, const lm_mat3 *rotation, lm_vec3 corner) {
    double x, y;
    return lm_camera_project(&p->to->camera, lm_mat3_apply(rotation, corner), &x, &y);
}

/* Corners that the guess puts on the other picture come first. Those just off it may be on it. */
static int search_corners(const pair *p, const lm_mat3 *guess, double reach, double step,
                          match found[SEARCHED]) {
    int steps = LM_MIN((int)ceil(reach / step), MOST_STEPS), side = LM_TEMPLATE_SIDE + 2 * steps;
    int count = 0, tried = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < p->from->count && tried < SEARCHED; i++) {
            lm_tangent here = tangent_at(p->from->corners[i], step), there = turned(guess, here);
            lm_vec3 inwards =
                lm_vec3_unit(along((lm_vec3){0, 0, -1}, there.centre, there.centre.z));
            double x, y;
            if (lands(p, guess, here.centre) == (pass == 1) ||
                (pass == 1 && !lm_camera_project(&p->to->camera,
                                                 along(there.centre, inwards, reach / 2), &x, &y)))
                continue;
            float template[LM_TEMPLATE_SIDE * LM_TEMPLATE_SIDE + SPARE];
            sample(p, p->from, &here, LM_TEMPLATE_SIDE, template);
            if (isnan(normalise(template, LM_TEMPLATE_SIDE * LM_TEMPLATE_SIDE)))
                continue;
            tried++;
            float window[WINDOW * WINDOW + SPARE] = {0};
            sample(p, p->to, &there, side, window);
            int at[2] = {0};
            if (p->kernels->search(window, side, template, at) > 0.7f)
                found[count++] = (match){
                    here.centre, lm_vec3_unit(ray_at(&there, at[0] - steps, at[1] - steps))};
        }
    return count;
}

/* Its rows are the axes of a frame that two rays span. */
static lm_mat3 frame_of(lm_vec3 a, lm_vec3 b) {
    lm_vec3 x = lm_vec3_unit(lm_vec3_add(a, b)), y = lm_vec3_unit(lm_vec3_cross(a, b));
    lm_vec3 z = lm_vec3_cross(x, y);
    return (lm_mat3){{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}};
}

/* The square of how far a rotation misses, in units of `tolerance`. */
static inline double miss(const match *m, const lm_mat3 *rotation, double tolerance) {
    lm_vec3 gap = lm_vec3_sub(lm_mat3_apply(rotation, m->from), m->to);
    return lm_vec3_dot(gap, gap) / (tolerance * tolerance);
}

static int count_agreeing(const match *matches, int count, const lm_mat3 *rotation,
                          double tolerance) {
    int agreeing = 0;
    for (int i = 0; i < count; i++)
        agreeing += miss(&matches[i], rotation, tolerance) < 1;
    return agreeing;
}

/* Every two matches propose a rotation, so nothing is left to chance. */
static int vote(const match *matches, int count, lm_mat3 guess, double reach, double tolerance,
                lm_mat3 *winner) {
    int most = 0;
    for (const match *a = matches; a < matches + count && most < count; a++)
        for (const match *b = matches; b < a; b++) {
            double apart = lm_vec3_length(lm_vec3_sub(a->from, b->from));
            if (apart < 4 * tolerance ||
                fabs(apart - lm_vec3_length(lm_vec3_sub(a->to, b->to))) > tolerance)
                continue;
            lm_mat3 rotation = lm_mat3_multiply(lm_mat3_transpose(frame_of(a->to, b->to)),
                                                frame_of(a->from, b->from));
            int agreeing = count_agreeing(matches, count, &rotation, tolerance);
            if (agreeing > most && lm_vec3_length(lm_mat3_between(guess, rotation)) < 1.75 * reach)
                most = agreeing, *winner = rotation;
        }
    return most;
}

/* Least squares in which a match fades out as it misses by `tolerance`. */
static bool fit(const match *matches, int count, double tolerance, lm_alignment *result) {
    for (int round = 0; round < 4; round++) {
        lm_mat3 sum = {0};
        lm_vec3 pull = {0}, turn;
        for (const match *m = matches; m < matches + count; m++) {
            double weight = pow(fmax(1 - miss(m, &result->rotation, tolerance), 0), 2);
            lm_vec3 wanted = lm_vec3_cross(lm_mat3_apply(&result->rotation, m->from), m->to);
            pull = along(pull, lm_mat3_apply(&m->information, wanted), weight);
            lm_mat3_add_scaled(&sum, &m->information, weight);
        }
        if (!lm_mat3_solve(&sum, pull, 1e-6, &turn))
            return false;
        result->rotation = lm_mat3_multiply(lm_mat3_about(turn), result->rotation);
        result->information = sum;
    }
    result->matches = count_agreeing(matches, count, &result->rotation, tolerance);
    return true;
}

/* Lucas and Kanade's steps, on normalised patches. */
static bool follow(const pair *p, const lm_mat3 *rotation, lm_vec3 corner, match *found) {
    enum { WIDE = FINE + 2, AREA = FINE * FINE };
    lm_tangent here = tangent_at(corner, 1.25 * p->pixel), there = turned(rotation, here);
    float wide[WIDE * WIDE + SPARE], template[AREA], dx[AREA], dy[AREA], seen[AREA + SPARE];
    sample(p, p->from, &here, WIDE, wide);
    float mean_x = 0, mean_y = 0;
    for (int i = 0; i < AREA; i++) {
        const float *at = wide + (i / FINE + 1) * WIDE + i % FINE + 1;
        template[i] = *at;
        mean_x += dx[i] = (at[1] - at[-1]) / 2;
        mean_y += dy[i] = (at[WIDE] - at[-WIDE]) / 2;
    }
    float factor = normalise(template, AREA), xx = 0, xy = 0, yy = 0, x = 0, y = 0, squares = 1;
    for (int i = 0; i < AREA; i++) {
        dx[i] = (dx[i] - mean_x / AREA) * factor, dy[i] = (dy[i] - mean_y / AREA) * factor;
        xx += dx[i] * dx[i], xy += dx[i] * dy[i], yy += dy[i] * dy[i];
    }
    float determinant = xx * yy - xy * xy, moved = 1;
    for (int round = 0; round < 8 && moved > 0.03f && determinant > 1e-6f; round++) {
        sample(p, p->to, &(lm_tangent){ray_at(&there, x, y), there.across, there.down}, FINE, seen);
        normalise(seen, AREA);
        lm_v4 along_x = {0}, along_y = {0}, left = {0};
        for (int i = 0; i < AREA; i += 4) {
            lm_v4 lack = lm_v4_load(template + i) - lm_v4_load(seen + i);
            along_x += lm_v4_load(dx + i) * lack, along_y += lm_v4_load(dy + i) * lack;
            left += lack * lack;
        }
        float bx = total(along_x), by = total(along_y);
        squares = total(left);
        float step_x = (yy * bx - xy * by) / determinant,
              step_y = (xx * by - xy * bx) / determinant;
        x += step_x, y += step_y, moved = fabsf(step_x) + fabsf(step_y);
    }
    if (!(1 - squares / 2 > LEAST_CORRELATION && moved < 0.2f && fabsf(x) + fabsf(y) < 6))
        return false;
    *found = (match){corner, lm_vec3_unit(ray_at(&there, x, y))};
    /* A turn about `down` moves the patch across, and one about `across` moves it up. Neighbouring
     * residuals are alike, so only about ten of them count. */
    double weight = 10 / (squares + 0.02) / pow(lm_vec3_dot(there.across, there.across), 2);
    lm_mat3_add_outer(&found->information, along(there.down, there.across, -xy / xx), weight * xx);
    lm_mat3_add_outer(&found->information, there.across, weight * determinant / xx);
    return true;
}

static bool refine(const pair *p, double tolerance, lm_alignment *result) {
    match found[FOLLOWED];
    int count = 0, tried = 0;
    for (int i = 0; i < p->from->count && tried < FOLLOWED; i++)
        if (lands(p, &result->rotation, p->from->corners[i])) {
            tried++;
            count += follow(p, &result->rotation, p->from->corners[i], &found[count]);
        }
    /* A rotation that a few look-alikes voted for fails most of the other corners. */
    return fit(found, count, 3 * tolerance, result) && fit(found, count, tolerance, result) &&
           result->matches >= LM_MAX(LEAST_MATCHES, tried / 5);
}

bool lm_features_align(const lm_features *from, const lm_features *to, lm_mat3 guess, double reach,
                       lm_alignment *alignment) {
    pair p = {from, to, lm_feature_kernels_get(), fmax(pixel_of(from), pixel_of(to))};
    if (from->count < LEAST_MATCHES || to->count < LEAST_MATCHES)
        return false;
    double step = fmax(reach / MOST_STEPS, 1.5 * p.pixel);
    match found[SEARCHED];
    int count = search_corners(&p, &guess, reach, step, found);
    if (vote(found, count, guess, reach, step, &alignment->rotation) < LEAST_AGREEING)
        return false;
    for (int i = 0; i < count; i++) {
        found[i].information = lm_mat3_diagonal(1, 1, 1);
        lm_mat3_add_outer(&found[i].information, found[i].to, -1);
    }
    return fit(found, count, 1.5 * step, alignment) && refine(&p, 1.5 * p.pixel, alignment) &&
           refine(&p, p.pixel, alignment);
}
