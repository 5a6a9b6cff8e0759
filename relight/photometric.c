/* Reweighted least squares for g, the normal times the albedo's luminance, in value = g . lamp.
 * Each round is one sweep over the lamps, and only the last takes them all. */
#include "relight/photometric.h"

#include <string.h>

#include "core/colour.h"
#include "relight/few_lamps.h"
#include "relight/sweep.h"

/* Round by round, the residual, as a share of the albedo, at which a lamp begins to lose its say.
 */
static const float TOLERANCES[] = {0, 0.4f, 0.25f, 0.15f, 0.1f};

typedef struct {
    float xx, xy, xz, yy, yz, zz, x, y, z;
} sums;

typedef struct {
    const lm_view *view; /* of the lamps being swept */
    float tolerance;     /* 0 in the first round */
    sums *sums;
    float *g;      /* before the first round, (0, 0, a value typical of the pixel when lit) */
    float *colour; /* the weighted sum of the images */
} fit;

/* Low powers heed neither the lamps that miss a pixel nor the few that glint on it. */
static lm_status add_level(void *context, int lamp, const lm_image *image, void *scratch,
                           lm_error *err) {
    (void)lamp, (void)scratch, (void)err;
    const fit *f = context;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        float root = sqrtf(lm_luminance(image->pixels + 3 * i));
        f->sums[i].x += root;
        f->sums[i].y += sqrtf(root);
    }
    return LM_OK;
}

static float weight_of(float value, const float g[3], const float lamp[3], float tolerance) {
    if (tolerance == 0) {
        float share = value / g[2];
        return share / (1 + share * share * share * share);
    }
    float expected = g[0] * lamp[0] + g[1] * lamp[1] + g[2] * lamp[2], miss = value - expected;
    float allowed = tolerance * tolerance * (g[0] * g[0] + g[1] * g[1] + g[2] * g[2]);
    float trust = allowed / (allowed + miss * miss);
    return expected > 0 ? trust * trust : 0;
}

static lm_status add_lamp(void *context, int lamp, const lm_image *image, void *scratch,
                          lm_error *err) {
    (void)scratch, (void)err;
    const fit *f = context;
    lm_vec3 towards = f->view->lamps[lamp];
    const float l[3] = {(float)towards.x, (float)towards.y, (float)towards.z};
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const float *rgb = image->pixels + 3 * i;
        float value = lm_luminance(rgb);
        float weight = value > 0 ? weight_of(value, f->g + 3 * i, l, f->tolerance) : 0;
        if (!(weight > 0))
            continue;
        float x = weight * l[0], y = weight * l[1], z = weight * l[2];
        sums *s = &f->sums[i];
        s->xx += x * l[0], s->xy += x * l[1], s->xz += x * l[2];
        s->yy += y * l[1], s->yz += y * l[2], s->zz += z * l[2];
        s->x += x * value, s->y += y * value, s->z += z * value;
        for (int c = 0; c < 3; c++)
            f->colour[3 * i + c] += weight * rgb[c];
    }
    return LM_OK;
}

static lm_status run_round(fit *f, const lm_capture *capture, float tolerance, int threads,
                           const lm_progress *progress, lm_error *err) {
    size_t area = (size_t)capture->view.size.width * capture->view.size.height;
    memset(f->sums, 0, area * sizeof *f->sums);
    memset(f->colour, 0, area * sizeof(float[3]));
    f->view = &capture->view;
    f->tolerance = tolerance;
    lm_sweep sweep = {.capture = capture, .stride = 1, .use = add_lamp, .context = f};
    LM_TRY(lm_sweep_run(&sweep, threads, progress, err));
    for (size_t i = 0; i < area; i++) {
        const sums *s = &f->sums[i];
        lm_mat3 spread = {{{s->xx, s->xy, s->xz}, {s->xy, s->yy, s->yz}, {s->xz, s->yz, s->zz}}};
        lm_vec3 g;
        if (lm_mat3_solve(&spread, (lm_vec3){s->x, s->y, s->z}, 1e-3, &g))
            f->g[3 * i] = (float)g.x, f->g[3 * i + 1] = (float)g.y, f->g[3 * i + 2] = (float)g.z;
    }
    return LM_OK;
}

static void part_colour_from_normal(const lm_image *alpha, lm_image *albedo, lm_image *normals) {
    for (size_t i = 0; i < lm_image_area(albedo); i++) {
        float *g = normals->pixels + 3 * i, *colour = albedo->pixels + 3 * i;
        float length = sqrtf(g[0] * g[0] + g[1] * g[1] + g[2] * g[2]);
        float scale = length / (lm_luminance(colour) * (alpha->pixels ? alpha->pixels[i] : 1));
        for (int c = 0; c < 3; c++) {
            colour[c] = isnormal(scale) ? colour[c] * scale : 0;
            g[c] = isnormal(length) ? g[c] / length : c == 2 ? 1 : 0;
        }
    }
}

lm_status lm_photometric_stereo(const lm_capture *capture, int threads, const lm_progress *progress,
                                lm_image *albedo, lm_image *normals, lm_error *err) {
    lm_size size = capture->view.size;
    LM_TRY(lm_image_create(albedo, size.width, size.height, 3, err));
    LM_TRY(lm_image_create(normals, size.width, size.height, 3, err));
    LM_AUTO_FREE sums *totals = lm_alloc_zeroed(lm_image_area(albedo), sizeof *totals);
    if (!totals)
        return LM_FAIL_MEMORY(err);
    fit f = {.sums = totals, .g = normals->pixels, .colour = albedo->pixels};
    lm_few_lamps few;
    lm_few_lamps_pick(capture, LM_FEW_LAMPS, &few);
    lm_sweep levels = {.capture = &few.capture, .stride = 1, .use = add_level, .context = &f};
    LM_TRY(lm_sweep_run(&levels, threads, NULL, err));
    for (size_t i = 0; i < lm_image_area(albedo); i++) {
        float root = totals[i].y > 0 ? totals[i].x / totals[i].y : 0;
        f.g[3 * i] = f.g[3 * i + 1] = 0;
        f.g[3 * i + 2] = root * root * root * root;
    }
    size_t last = LM_COUNT(TOLERANCES) - 1;
    for (size_t round = 0; round < last; round++)
        LM_TRY(run_round(&f, &few.capture, TOLERANCES[round], threads, NULL, err));
    LM_TRY(run_round(&f, capture, TOLERANCES[last], threads, progress, err));
    part_colour_from_normal(&capture->view.alpha, albedo, normals);
    return LM_OK;
}
