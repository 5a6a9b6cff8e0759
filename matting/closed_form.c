#include "matting/closed_form.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "matting/multigrid.h"
#include "matting/trimap.h"

/* Conjugate gradients. The preconditioned residual, z, lies in the matrix's plane. */
typedef struct {
    const lm_closed_form_problem *problem;
    const lm_laplacian *matrix;
    lm_v8 *x, *r, *p, *ap, *az;
    double (*sums)[2]; /* of each stripe */
    float step, keep;
} solver;

static void solver_free(solver *s) {
    free(s->x);
    free(s->sums);
}

static lm_status solver_create(solver *s, lm_error *err) {
    const size_t spans = lm_stripes_items(&s->matrix->stripes);
    s->x = lm_alloc_zeroed(5 * spans, sizeof(lm_v8));
    s->sums = lm_alloc(s->matrix->stripes.count, sizeof *s->sums);
    if (!s->x || !s->sums)
        return LM_FAIL_MEMORY(err);
    s->r = s->x + spans, s->p = s->r + spans, s->ap = s->p + spans, s->az = s->ap + spans;
    return LM_OK;
}

/* Work on a stripe that also gives two sums. */
typedef void summing_work(const solver *s, int first, int end, double sums[2]);

static void sum_stripes(const solver *s, summing_work *work, double totals[2]) {
    const lm_stripes *stripes = &s->matrix->stripes;
#pragma omp parallel for schedule(dynamic) num_threads(lm_stripes_threads(stripes))
    for (int i = 0; i < stripes->count; i++) {
        double sums[2] = {0};
        work(s, stripes->firsts[i], stripes->firsts[i + 1], sums);
        memcpy(s->sums[i], sums, sizeof sums);
    }
    totals[0] = totals[1] = 0;
    for (int i = 0; i < stripes->count; i++)
        totals[0] += s->sums[i][0], totals[1] += s->sums[i][1];
}

static inline float dot(const lm_v8 *a, const lm_v8 *b) {
    const lm_v8 v = *a * *b;
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

/* Gives r . z, and z . A p for the last p. */
static void measure(const solver *s, int first, int end, double sums[2]) {
    for (int i = first; i < end; i++) {
        const lm_v8 *z = lm_laplacian_span(s->matrix, i);
        sums[0] += dot(&s->r[i], z), sums[1] += dot(&s->ap[i], z);
    }
}

/* Turns to the next direction, leaves the plane at 0, and gives p . A p and p . r. */
static void turn(const solver *s, int first, int end, double sums[2]) {
    for (int i = first; i < end; i++) {
        lm_v8 *z = lm_laplacian_span(s->matrix, i);
        s->p[i] = *z + s->p[i] * s->keep;
        s->ap[i] = s->az[i] + s->ap[i] * s->keep;
        *z = (lm_v8){0};
        sums[0] += dot(&s->p[i], &s->ap[i]), sums[1] += dot(&s->p[i], &s->r[i]);
    }
}

/* Gives r . r. */
static void advance(const solver *s, int first, int end, double sums[2]) {
    for (int i = first; i < end; i++) {
        s->x[i] += s->p[i] * s->step;
        s->r[i] -= s->ap[i] * s->step;
        sums[0] += dot(&s->r[i], &s->r[i]);
    }
}

/* Gives r . r, from the product of A and the whole matte. */
static void subtract(const solver *s, int first, int end, double sums[2]) {
    const lm_image *prior = s->problem->prior;
    for (int i = first; i < end; i++) {
        const lm_span span = s->matrix->spans[i];
        const lm_v8 weights = s->matrix->rows[i].taps[LM_OWN_TAP];
        s->r[i] = -s->az[i];
        for (int k = 0; prior && k < LM_SPAN; k++)
            if (weights[k] > 0)
                s->r[i][k] += weights[k] * *lm_image_at(prior, span.x + k, span.y);
        sums[0] += dot(&s->r[i], &s->r[i]);
    }
}

static void multiply(const solver *s) {
    lm_stripes_run(&s->matrix->stripes, false, lm_laplacian_kernels_get()->multiply,
                   &(lm_laplacian_pass){s->matrix, .out = s->az});
}

/* Puts the whole matte in the plane, and gives the length of its true residual. */
static double check(const solver *s) {
    const lm_image *trimap = s->problem->trimap;
    for (int y = 0; y < trimap->height; y++) {
        const float *known = lm_image_row(trimap, y);
        float *plane = lm_laplacian_at(s->matrix, 0, y);
#pragma omp simd
        for (int x = 0; x < trimap->width; x++)
            plane[x] = known[x] >= 1 ? 1.f : 0.f;
    }
    for (int i = 0; i < lm_stripes_items(&s->matrix->stripes); i++)
        *lm_laplacian_span(s->matrix, i) += s->x[i];
    multiply(s);
    double sums[2];
    sum_stripes(s, subtract, sums);
    return sqrt(sums[0]);
}

/* Until the running residual is `enough`, for at most `most` iterations; gives how many it took. */
static int iterate(solver *s, const lm_multigrid *multigrid, double enough, int most) {
    lm_laplacian_clear(s->matrix);
    double curvature = INFINITY, sums[2];
    for (int done = 1;; done++) {
        lm_multigrid_cycle(multigrid, s->r, s->az);
        multiply(s);
        sum_stripes(s, measure, sums);
        s->keep = (float)(-sums[1] / curvature);
        sum_stripes(s, turn, sums);
        curvature = sums[0];
        s->step = (float)(sums[1] / curvature);
        if (!(curvature > 0 && isfinite(s->step)))
            return done;
        sum_stripes(s, advance, sums);
        if (sqrt(sums[0]) <= enough || done == most)
            return done;
    }
}

static lm_status solve(const lm_closed_form_problem *problem, lm_closed_form_settings settings,
                       lm_image *alpha, lm_closed_form_report *report, lm_error *err) {
    LM_AUTO(lm_laplacian) matrix = {0};
    LM_AUTO(lm_multigrid) multigrid = {0};
    LM_AUTO(solver) s = {problem, &matrix};
    LM_TRY(lm_laplacian_create(&matrix, problem, settings.epsilon, settings.threads, err));
    LM_TRY(lm_multigrid_create(&multigrid, &matrix, err));
    LM_TRY(solver_create(&s, err));
    const double start = check(&s), enough = settings.tolerance * start;
    if (!isfinite(start))
        return LM_FAIL(err, LM_BAD_DATA, "the image or the prior is not finite; repair it first");
    /* Rounding alpha to floats leaves up to this much, however well it was found. */
    const double settled = fmax(enough, 3 * FLT_EPSILON * sqrt((double)matrix.unknown));
    /* The running residual drifts from the true one, so start afresh for as long as that helps. */
    double left = start, before = INFINITY;
    int done = 0;
    while (left > (done ? settled : enough) && left < before / 2 && done < settings.iterations) {
        done += iterate(&s, &multigrid, 0.9 * enough, settings.iterations - done);
        before = left, left = check(&s);
    }
    *report =
        (lm_closed_form_report){matrix.unknown, done, start ? left / start : 0, left <= settled};
    LM_TRY(lm_image_create(alpha, matrix.image->width, matrix.image->height, 1, err));
    for (int y = 0; y < alpha->height; y++) {
        const float *plane = lm_laplacian_at(&matrix, 0, y);
        float *row = lm_image_row(alpha, y);
#pragma omp simd
        for (int x = 0; x < alpha->width; x++) {
            const float low = plane[x] > 0 ? plane[x] : 0;
            row[x] = low < 1 ? low : 1;
        }
    }
    return LM_OK;
}

static bool is_plane_of(const lm_image *plane, const lm_image *image) {
    return plane && plane->width == image->width && plane->height == image->height &&
           plane->channels == 1;
}

lm_status lm_closed_form_solve(const lm_closed_form_problem *problem,
                               const lm_closed_form_settings *settings, lm_image *alpha,
                               lm_closed_form_report *report, lm_error *err) {
    const lm_image *image = problem->image;
    if ((image->channels != 1 && image->channels != 3) || !is_plane_of(problem->trimap, image) ||
        ((problem->prior || problem->weight) &&
         !(is_plane_of(problem->prior, image) && is_plane_of(problem->weight, image))))
        return LM_FAIL(err, LM_BAD_DATA,
                       "matting needs a grey or RGB image, and a grey trimap of the same size");
    lm_closed_form_settings chosen = settings ? *settings : (lm_closed_form_settings){0};
    chosen.epsilon = chosen.epsilon > 0 ? chosen.epsilon : LM_CLOSED_FORM_EPSILON;
    chosen.tolerance = chosen.tolerance > 0 ? chosen.tolerance : LM_CLOSED_FORM_TOLERANCE;
    chosen.iterations = chosen.iterations > 0 ? chosen.iterations : LM_CLOSED_FORM_ITERATIONS;
    lm_closed_form_problem coloured = *problem;
    LM_AUTO(lm_image) rgb = {0};
    if (image->channels == 1) {
        LM_TRY(lm_image_create(&rgb, image->width, image->height, 3, err));
        for (size_t i = 0; i < lm_image_values(&rgb); i++)
            rgb.pixels[i] = image->pixels[i / 3];
        coloured.image = &rgb;
    }
    lm_closed_form_report unwanted;
    return solve(&coloured, chosen, alpha, report ? report : &unwanted, err);
}
