#include "relight/axes.h"

#include <string.h>

#include "core/colour.h"
#include "core/resize.h"
#include "relight/few_lamps.h"
#include "relight/sweep.h"

enum { LAMPS = 32, SIDE = 48, LEAST_VOTES = 12 };

/* Of a vote that runs from -1 to 1. */
static const double CLEAR = 0.25;

typedef struct {
    lm_size size;
    const lm_vec3 *lamps;
    lm_image alpha, normals;
    lm_image moments; /* sums over the lamps of each pixel's value, and of its square */
} miniature;

typedef struct {
    double sum, weight;
} vote;

typedef struct {
    vote facing;
    /* By which diagonal the normals change along. Stripes of paint that leak into the normals sway
     * the two in opposite ways, so both must agree. */
    vote integrable[2];
    vote outward[2]; /* x and y, at the matte's outline */
} evidence;

static void miniature_free(miniature *m) {
    lm_image_free(&m->alpha);
    lm_image_free(&m->normals);
    lm_image_free(&m->moments);
}

static lm_status add_lamp(void *context, int lamp, const lm_image *image, void *scratch,
                          lm_error *err) {
    (void)scratch;
    miniature *m = context;
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_resize(image, m->size, &small, err));
    lm_vec3 towards = m->lamps[lamp];
    for (size_t i = 0; i < lm_image_area(&small); i++) {
        float value = sqrtf(lm_luminance(small.pixels + 3 * i));
        float *sum = m->normals.pixels + 3 * i;
        sum[0] += value * (float)towards.x, sum[1] += value * (float)towards.y;
        sum[2] += value * (float)towards.z;
        m->moments.pixels[2 * i] += value, m->moments.pixels[2 * i + 1] += value * value;
    }
    return LM_OK;
}

/* Whether a pixel's value rises and falls with the shading that `g` predicts. One that does not,
 * such as noise or a glowing screen, says nothing about the table. */
static bool follows_lamps(lm_vec3 g, lm_vec3 products, const float moments[2], lm_vec3 mean_lamp,
                          int lamps) {
    double mean = lm_vec3_dot(g, mean_lamp), fitted = lm_vec3_dot(g, products);
    double together = fitted - mean * moments[0], predicted = fitted - lamps * mean * mean;
    double seen = moments[1] - moments[0] * moments[0] / (double)lamps;
    return seen > 1e-3 * moments[1] && together > 0.5 * sqrt(predicted * seen);
}

/* Plain least squares on roots, which tame highlights. Weighing outliers out would give truer
 * normals, but with steps between neighbours that drown their curl. */
static lm_status make_miniature(const lm_capture *capture, int threads, miniature *m,
                                lm_error *err) {
    m->size = lm_size_within(capture->view.size, SIDE);
    if (capture->view.alpha.pixels)
        LM_TRY(lm_resize(&capture->view.alpha, m->size, &m->alpha, err));
    LM_TRY(lm_image_create(&m->normals, m->size.width, m->size.height, 3, err));
    memset(m->normals.pixels, 0, lm_image_values(&m->normals) * sizeof(float));
    LM_TRY(lm_image_create(&m->moments, m->size.width, m->size.height, 2, err));
    memset(m->moments.pixels, 0, lm_image_values(&m->moments) * sizeof(float));
    lm_few_lamps few;
    lm_few_lamps_pick(capture, LAMPS, &few);
    m->lamps = few.lamps;
    lm_sweep sweep = {.capture = &few.capture, .stride = 1, .use = add_lamp, .context = m};
    LM_TRY(lm_sweep_run(&sweep, threads, NULL, err));
    lm_mat3 spread = {0};
    lm_vec3 mean_lamp = {0};
    int lamps = few.capture.view.lamp_count;
    for (int i = 0; i < lamps; i++) {
        lm_mat3_add_outer(&spread, few.lamps[i], 1);
        mean_lamp = lm_vec3_add(mean_lamp, lm_vec3_scale(few.lamps[i], 1.0 / lamps));
    }
    for (size_t i = 0; i < lm_image_area(&m->normals); i++) {
        float *n = m->normals.pixels + 3 * i;
        lm_vec3 g, products = {n[0], n[1], n[2]};
        bool found = lm_mat3_solve(&spread, products, 1e-3, &g) && isnormal(lm_vec3_length(g)) &&
                     follows_lamps(g, products, m->moments.pixels + 2 * i, mean_lamp, lamps);
        g = found ? lm_vec3_unit(g) : (lm_vec3){0};
        n[0] = (float)g.x, n[1] = (float)g.y, n[2] = (float)g.z;
    }
    return LM_OK;
}

static void cast(vote *v, double sum, double weight) {
    v->sum += sum, v->weight += weight;
}

/* -1 or 1 where the vote is clear, else 0. */
static double verdict(vote v) {
    return v.weight < LEAST_VOTES || fabs(v.sum) < CLEAR * v.weight ? 0 : copysign(1, v.sum);
}

static float cover_at(const miniature *m, int x, int y) {
    return m->alpha.pixels ? *lm_image_at(&m->alpha, x, y) : 1;
}

static void weigh_pixel(const miniature *m, int x, int y, evidence *e) {
    const int around[4][2] = {
        {x + 1, y}, {x - 1, y}, {x, y - 1}, {x, y + 1}}; /* right, left, up, down */
    const float *normal = lm_image_at(&m->normals, x, y);
    if (cover_at(m, x, y) < 0.5f)
        return;
    if (fabsf(normal[2]) > 0.3f)
        cast(&e->facing, normal[2], fabsf(normal[2]));
    double slope[4][2], cover[4];
    bool smooth = true;
    for (int k = 0; k < 4; k++) {
        const float *n = lm_image_at(&m->normals, around[k][0], around[k][1]);
        cover[k] = cover_at(m, around[k][0], around[k][1]);
        smooth &= cover[k] > 0.9 && n[2] * normal[2] > 0.1f;
        slope[k][0] = n[0] / n[2], slope[k][1] = n[1] / n[2];
    }
    for (int axis = 0; axis < 2; axis++) {
        double outward = normal[axis] * (cover[2 * axis + 1] - cover[2 * axis]);
        cast(&e->outward[axis], 4 * outward, 4 * fabs(outward));
    }
    if (!smooth)
        return;
    /* On a surface, the slope along x changes with y as the slope along y changes with x. */
    double xx = slope[0][0] - slope[1][0], xy = slope[2][0] - slope[3][0];
    double yx = slope[0][1] - slope[1][1], yy = slope[2][1] - slope[3][1];
    const double faint = 0.1;
    double twist = xy * xy + yx * yx, all = twist + (xx * xx + yy * yy) / 4 + faint * faint;
    cast(&e->integrable[xx * xy + yx * yy > 0], 2 * xy * yx / all, twist / all);
}

lm_status lm_axes_check(const lm_capture *capture, int threads, lm_vec3 *signs, lm_error *err) {
    LM_AUTO(miniature) m = {0};
    LM_TRY(make_miniature(capture, threads, &m, err));
    evidence e = {0};
    for (int y = 1; y < m.size.height - 1; y++)
        for (int x = 1; x < m.size.width - 1; x++)
            weigh_pixel(&m, x, y, &e);
    double sound = verdict(e.integrable[0]) + verdict(e.integrable[1]);
    bool backwards = e.facing.sum < -0.8 * e.facing.weight && verdict(e.facing) < 0;
    /* A curl cannot tell x from y, but a subject's outline faces outwards. */
    lm_vec3 outline = {verdict(e.outward[0]), verdict(e.outward[1]), backwards ? -1 : 1};
    bool mirrored = sound == -2 || (sound == -1 && outline.x * outline.y == -1);
    if (!mirrored && !backwards)
        *signs = (lm_vec3){1, 1, 1};
    else if (outline.x * outline.y == (mirrored ? -1 : 1))
        *signs = outline;
    else
        *signs = backwards ? (lm_vec3){0} : (lm_vec3){1, -1, 1};
    return LM_OK;
}
