#include "relight/axes.h"

#include "core/resize.h"
#include "relight/few_lamps.h"
#include "relight/photometric.h"
#include "relight/sweep.h"

enum { LAMPS = 20, SIDE = 160, LEAST_VOTES = 20 };

/* Of a vote that runs from -1 to 1. */
static const double CLEAR = 0.3;

typedef struct {
    lm_size size;
    lm_image lamps[LAMPS], alpha, albedo, normals;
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
    for (int i = 0; i < LAMPS; i++)
        lm_image_free(&m->lamps[i]);
    lm_image_free(&m->alpha);
    lm_image_free(&m->albedo);
    lm_image_free(&m->normals);
}

static lm_status keep_lamp(void *context, int lamp, const lm_image *image, void *scratch,
                           lm_error *err) {
    (void)scratch;
    miniature *m = context;
    return lm_resize(image, m->size, &m->lamps[lamp], err);
}

static lm_status read_kept(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const miniature *m = capture->state;
    return lm_image_copy(&m->lamps[lamp], image, err);
}

static lm_status make_miniature(const lm_capture *capture, int threads, miniature *m,
                                lm_error *err) {
    m->size = lm_size_within(capture->view.size, SIDE);
    if (capture->view.alpha.pixels)
        LM_TRY(lm_resize(&capture->view.alpha, m->size, &m->alpha, err));
    lm_few_lamps few;
    lm_few_lamps_pick(capture, LAMPS, &few);
    lm_sweep sweep = {.capture = &few.capture, .stride = 1, .use = keep_lamp, .context = m};
    LM_TRY(lm_sweep_run(&sweep, threads, NULL, err));
    lm_capture small = {.view = few.capture.view, .read = read_kept, .state = m};
    small.view.size = m->size;
    small.view.alpha = m->alpha;
    return lm_photometric_stereo(&small, 1, NULL, &m->albedo, &m->normals, err);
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
    if (cover_at(m, x, y) < 0.5f || normal[2] == 1)
        return;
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
    const double faint = 0.02;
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
    bool mirrored = verdict(e.integrable[0]) + verdict(e.integrable[1]) == -2;
    bool backwards = e.facing.sum < -0.8 * e.facing.weight && verdict(e.facing) < 0;
    *signs = (lm_vec3){1, 1, 1};
    if (!mirrored && !backwards)
        return LM_OK;
    /* A curl cannot tell x from y, but a subject's outline faces outwards. */
    lm_vec3 outline = {verdict(e.outward[0]), verdict(e.outward[1]), backwards ? -1 : 1};
    if (outline.x * outline.y == (mirrored ? -1 : 1))
        *signs = outline;
    else
        *signs = backwards ? (lm_vec3){0} : (lm_vec3){1, -1, 1};
    return LM_OK;
}
