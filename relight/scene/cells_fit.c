#include "relight/scene/cells_fit.h"

#include <string.h>

#include "core/colour.h"
#include "core/linear.h"
#include "core/percentile.h"

enum { ROUNDS = 6, KIN = 48, LUMINANCE = -1 };

/* The penalty for each unit of squared misfit, with a true albedo and with an estimate; and how
 * much more a contrast counts than a level. */
static const double DOUBT_TRUE = 5e-3, DOUBT_ESTIMATED = 3e-3, CONTRAST_WEIGHT = 4;

/* factor x (row . radiance) = wanted */
typedef struct {
    const float *row;
    float factor, wanted;
    float trust; /* under 1 where it fits badly: a highlight, or the shadow of something out of view
                  */
} equation;

/* The means over the sites that seem to be of one paint with a site. */
typedef struct {
    float seen, bounced;
} kin;

typedef struct {
    const lm_transport *t;
    int n; /* cells */
    /* One for each site, and with an estimated albedo one more for its contrast with its kin. */
    equation *equations;
    int count;
    kin *kin;
    float *contrasts; /* sites x cells: the site's row less the mean of its kin's */
    float *errors;
    double *matrix;
    /* The penalty between neighbours is on radiance over `shape`, and gives way by `slack`. */
    double shape[LM_MOST_CELLS], slack[LM_MOST_CELLS];
} fitting;

static void fitting_free(fitting *f) {
    free(f->equations);
    free(f->kin);
    free(f->contrasts);
    free(f->errors);
    free(f->matrix);
}

static float pick(const float rgb[3], int channel) {
    return channel == LUMINANCE ? lm_luminance(rgb) : rgb[channel];
}

static double dot(const float *row, const double *x, int n) {
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += row[k] * x[k];
    return sum;
}

/* Near in space and alike in hue. Their albedos may differ much, as a shadow's edge makes them. */
static bool is_kin(const lm_site *a, const lm_site *b, double reach) {
    lm_vec3 apart = lm_vec3_sub(a->position, b->position);
    if (lm_vec3_dot(apart, apart) > reach * reach)
        return false;
    float own = a->seen[0] + a->seen[1] + a->seen[2], other = b->seen[0] + b->seen[1] + b->seen[2];
    float hue = 0, ratio = lm_luminance(a->albedo) / lm_luminance(b->albedo);
    for (int c = 0; c < 3; c++)
        hue += fabsf(a->seen[c] * other - b->seen[c] * own);
    return hue < 0.12f * own * other && ratio < 4 && ratio > 0.25f;
}

static void find_kin(fitting *f) {
    const lm_transport *t = f->t;
    const lm_camera *camera = &t->setting->depth.camera;
    const double angle =
        LM_MAX(camera->size.width / camera->fx, camera->size.height / camera->fy) / 8;
#pragma omp parallel for schedule(dynamic, 32) num_threads(t->threads)
    for (int i = 0; i < t->count; i++) {
        float *row = f->contrasts + (size_t)i * f->n;
        kin sums = {0};
        int found = 0;
        /* A prime stride spreads those that are taken over all that there are. */
        for (int k = 0, j = i, stride = 7919 % t->count; k < t->count && found < KIN; k++) {
            if (j == i || is_kin(&t->sites[i], &t->sites[j], -angle * t->sites[i].position.z)) {
                found++;
                sums.seen += lm_luminance(t->sites[j].seen);
                sums.bounced += lm_luminance(t->sites[j].bounced);
#pragma omp simd
                for (int c = 0; c < f->n; c++)
                    row[c] += t->direct[(size_t)j * f->n + c];
            }
            j += stride - (j + stride >= t->count ? t->count : 0);
        }
        f->kin[i] = (kin){sums.seen / (float)found, sums.bounced / (float)found};
        for (int c = 0; c < f->n; c++)
            row[c] = t->direct[(size_t)i * f->n + c] - row[c] / (float)found;
    }
}

static void state_levels(fitting *f, int channel) {
    for (int i = 0; i < f->t->count; i++) {
        const lm_site *at = &f->t->sites[i];
        equation *e = &f->equations[i];
        e->row = f->t->direct + (size_t)i * f->n;
        e->factor = pick(at->albedo, channel);
        /* Some of the contrast in an estimated albedo is shading, and is handed back. */
        if (!f->t->setting->true_albedo)
            e->factor *= powf(LM_PAPER / e->factor, 0.3f);
        e->wanted = pick(at->seen, channel) - e->factor * pick(at->bounced, channel);
    }
}

/* Retinex takes a shadow's edge for paint, and so hides the best evidence of where light comes
 * from. Among kin, though, brightness goes with shading whatever the albedo is. */
static void state_contrasts(fitting *f, const double *radiance) {
    const lm_transport *t = f->t;
    double typical = 0;
    for (int i = 0; i < t->count; i++)
        typical += lm_luminance(t->sites[i].seen) / t->count;
    for (int i = 0; i < t->count; i++) {
        const lm_site *at = &t->sites[i];
        equation *e = &f->equations[t->count + i];
        const kin *k = &f->kin[i];
        e->row = f->contrasts + (size_t)i * f->n;
        double shading =
            dot(f->equations[i].row, radiance, f->n) - dot(e->row, radiance, f->n) + k->bounced;
        /* Halfway between an absolute and a relative error, as a camera's codes are. */
        double gain = CONTRAST_WEIGHT * sqrt(typical / (k->seen + 0.05 * typical));
        double albedo = k->seen / (shading + 0.05 * typical);
        e->factor = (float)(gain * albedo);
        e->wanted = (float)(gain * (lm_luminance(at->seen) - k->seen -
                                    albedo * (lm_luminance(at->bounced) - k->bounced)));
    }
    f->count = 2 * t->count;
}

static void add_penalty(fitting *f, double strength) {
    const int n = f->n;
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
            if (f->t->cells->adjacent[j * n + k]) {
                double weight = strength * pow(2 / (f->slack[j] + f->slack[k]), 2) / f->shape[j];
                f->matrix[j * n + j] += weight / f->shape[j];
                f->matrix[j * n + k] -= weight / f->shape[k];
            }
}

static lm_status solve(fitting *f, double penalty, double *radiance, lm_error *err) {
    const int n = f->n;
    double right[LM_MOST_CELLS] = {0}, energy = 0;
    memset(f->matrix, 0, (size_t)n * n * sizeof *f->matrix);
    for (int i = 0; i < f->count; i++) {
        const equation *e = &f->equations[i];
        double weight = (double)e->trust * e->factor, row[LM_MOST_CELLS];
        energy += i < f->t->count ? weight * e->factor : 0;
        for (int j = 0; j < n; j++) {
            row[j] = e->row[j];
            if (row[j] == 0)
                continue;
            right[j] += weight * row[j] * e->wanted;
            double factor = weight * e->factor * row[j], *sums = f->matrix + (size_t)j * n;
#pragma omp simd
            for (int k = 0; k <= j; k++)
                sums[k] += factor * row[k];
        }
    }
    for (int j = 0; j < n; j++)
        for (int k = 0; k < j; k++)
            f->matrix[k * n + j] = f->matrix[j * n + k];
    add_penalty(f, penalty * energy);
    return lm_solve_non_negative(n, f->matrix, right, radiance, err);
}

/* Huber's weights for one equation of each site. Gives the RMS error over the RMS value seen. */
static double reweigh(fitting *f, equation *equations, const double *radiance) {
    const int count = f->t->count;
    double squares = 0, energy = 1e-30;
    for (int i = 0; i < count; i++) {
        equation *e = &equations[i];
        e->trust = f->errors[i] = (float)fabs(e->factor * dot(e->row, radiance, f->n) - e->wanted);
        squares += (double)e->trust * e->trust;
        energy += pow(lm_luminance(f->t->sites[i].seen), 2);
    }
    float most = 3 * lm_percentile(f->errors, count, 90);
    for (int i = 0; i < count; i++)
        equations[i].trust = equations[i].trust > most ? most / equations[i].trust : 1;
    return sqrt(squares / energy);
}

/* Each cell's radiance over its shape, against the mean of that, and never quite 0. */
static void compare_with_mean(const fitting *f, const double *radiance, double least, double *out) {
    double mean = 1e-30;
    for (int k = 0; k < f->n; k++)
        mean += radiance[k] / f->shape[k] / f->n;
    for (int k = 0; k < f->n; k++)
        out[k] = radiance[k] / f->shape[k] / mean + least;
}

/* The penalty gives way around what the last round found bright, so lights stay sharp while dim
 * cells, which the photograph says little about, stay smooth. */
static lm_status fit_luminance(fitting *f, double smoothness, double *radiance, double *penalty,
                               lm_error *err) {
    const lm_setting *setting = f->t->setting;
    for (int k = 0; k < f->n; k++) {
        /* Where an estimated albedo leaves it open, light comes from above. */
        double height = LM_MAX(lm_vec3_dot(f->t->cells->centres[k], setting->up), 0);
        f->shape[k] = setting->true_albedo ? 1 : (1 + 20 * pow(height, 5)) / 3;
        f->slack[k] = 1;
    }
    state_levels(f, LUMINANCE);
    double misfit = 0.1;
    for (int round = 0; round < ROUNDS; round++) {
        if (round && f->kin)
            state_contrasts(f, radiance);
        /* The worse the scene explains the photograph, the less a difference is believed. */
        *penalty = smoothness * (f->kin ? DOUBT_ESTIMATED : DOUBT_TRUE) * (misfit * misfit + 1e-5);
        LM_TRY(solve(f, round || !f->kin ? *penalty : 1, radiance, err));
        misfit = reweigh(f, f->equations, radiance);
        if (round && f->kin)
            misfit = reweigh(f, f->equations + f->t->count, radiance);
        compare_with_mean(f, radiance, 0.3, f->slack);
    }
    return LM_OK;
}

lm_status lm_cells_fit(const lm_transport *transport, double smoothness, double (*radiance)[3],
                       lm_error *err) {
    const lm_setting *setting = transport->setting;
    const int n = transport->cells->count, count = transport->count;
    LM_AUTO(fitting)
    f = {transport,
         n,
         lm_alloc(count, 2 * sizeof(equation)),
         count,
         .errors = lm_alloc(count, sizeof(float)),
         .matrix = lm_alloc((size_t)n * n, sizeof(double))};
    if (!f.equations || !f.errors || !f.matrix)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < 2 * count; i++)
        f.equations[i].trust = 1;
    if (!setting->true_albedo) {
        f.kin = lm_alloc(count, sizeof(kin));
        f.contrasts = lm_alloc_zeroed((size_t)count * n, sizeof(float));
        if (!f.kin || !f.contrasts)
            return LM_FAIL_MEMORY(err);
        find_kin(&f);
    }
    double solved[LM_MOST_CELLS], penalty;
    LM_TRY(fit_luminance(&f, smoothness, solved, &penalty, err));
    /* Neighbours now pay for a difference in colour alone. An estimated albedo has the photograph's
     * colours, and says nothing of a cell's. */
    compare_with_mean(&f, solved, 0.02, f.shape);
    for (int k = 0; k < n; k++)
        f.slack[k] = 1;
    for (int c = 0; c < 3; c++) {
        if (setting->true_albedo) {
            state_levels(&f, c);
            LM_TRY(solve(&f, 30 * penalty, solved, err));
        }
        for (int k = 0; k < n; k++)
            radiance[k][c] = solved[k] * (setting->true_albedo ? 1 : setting->tint[c]);
    }
    return LM_OK;
}
