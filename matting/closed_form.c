#include "matting/closed_form.h"

#include <math.h>

#include "matting/trimap.h"

enum { TAPS = 25, CENTRE = 12, STEPS = 20 };

typedef struct {
    double taps[TAPS], x, r, p, q;
    size_t pixel;
} row;

/* Adds the window around (x, y) to the rows of its unknown pixels. */
static void add_window(const lm_image *image, int x, int y, double epsilon, const int *index,
                       row *rows) {
    double basis[3][12] = {0};
    for (int c = 0; c < image->channels; c++) {
        double *v = basis[c], mean = 0, norm = 0;
        for (int i = 0; i < 9; i++)
            mean += v[i] = lm_image_at(image, x + i % 3 - 1, y + i / 3 - 1)[c];
        for (int i = 0; i < 9; i++)
            v[i] -= mean / 9;
        v[9 + c] = sqrt(epsilon);
        for (int d = 0; d < c; d++) {
            double dot = 0;
            for (int i = 0; i < 12; i++)
                dot += v[i] * basis[d][i];
            for (int i = 0; i < 12; i++)
                v[i] -= dot * basis[d][i];
        }
        for (int i = 0; i < 12; i++)
            norm += v[i] * v[i];
        for (int i = 0; i < 12; i++)
            v[i] /= sqrt(norm);
    }
    for (int i = 0; i < 9; i++) {
        const int k = index[(size_t)(y + i / 3 - 1) * image->width + x + i % 3 - 1];
        for (int j = 0; k && j < 9; j++)
            rows[k].taps[CENTRE + (j / 3 - i / 3) * 5 + j % 3 - i % 3] +=
                (i == j) - 1. / 9 - basis[0][i] * basis[0][j] - basis[1][i] * basis[1][j] -
                basis[2][i] * basis[2][j];
    }
}

lm_status lm_closed_form_solve(const lm_closed_form_problem *problem,
                               const lm_closed_form_settings *settings, lm_image *alpha,
                               lm_closed_form_report *report, lm_error *err) {
    lm_closed_form_settings s = settings ? *settings : (lm_closed_form_settings){0};
    s.epsilon = s.epsilon ? s.epsilon : LM_CLOSED_FORM_EPSILON;
    s.tolerance = s.tolerance ? s.tolerance : LM_CLOSED_FORM_TOLERANCE;
    s.iterations = s.iterations ? s.iterations : LM_CLOSED_FORM_ITERATIONS;
    const int width = problem->image->width, height = problem->image->height;
    LM_TRY(lm_image_copy(problem->trimap, alpha, err));
    LM_AUTO_FREE int *index = lm_alloc_zeroed(lm_image_area(alpha), sizeof(int));
    if (!index)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (size_t i = 0; i < lm_image_area(alpha); i++)
        if (lm_trimap_is_unknown(alpha->pixels[i]))
            index[i] = ++count, alpha->pixels[i] = 0;
    LM_AUTO_FREE row *rows = lm_alloc_zeroed(count + 1, sizeof(row));
    if (!rows)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < lm_image_area(alpha); i++)
        rows[index[i]].pixel = i;
    for (int y = 1; y + 1 < height; y++)
        for (int x = 1; x + 1 < width; x++)
            add_window(problem->image, x, y, s.epsilon, index, rows);
    double start = 0, rz = 0;
    for (row *a = rows + 1; a <= rows + count; a++) {
        for (int t = 0; t < TAPS; t++)
            if (a->taps[t] != 0)
                a->r -= a->taps[t] * alpha->pixels[a->pixel + (t / 5 - 2) * width + t % 5 - 2];
        const double weight = problem->weight ? problem->weight->pixels[a->pixel] : 0;
        a->taps[CENTRE] += weight + 1e-12;
        a->r += weight ? weight * problem->prior->pixels[a->pixel] : 0;
        a->p = a->r / a->taps[CENTRE];
        start += a->r * a->r, rz += a->r * a->p;
    }
    double left = start;
    int step = 0;
    for (; step < STEPS * s.iterations && left > s.tolerance * s.tolerance * start; step++) {
        double pq = 0, next = left = 0;
        for (row *a = rows + 1; a <= rows + count; a++) {
            a->q = 0;
#pragma GCC unroll 25
            for (int t = 0; t < TAPS; t++)
                if (a->taps[t] != 0)
                    a->q += a->taps[t] * rows[index[a->pixel + (t / 5 - 2) * width + t % 5 - 2]].p;
            pq += a->p * a->q;
        }
        for (row *a = rows + 1; a <= rows + count; a++) {
            a->x += rz / pq * a->p, a->r -= rz / pq * a->q;
            left += a->r * a->r, next += a->r * a->r / a->taps[CENTRE];
        }
        for (row *a = rows + 1; a <= rows + count; a++)
            a->p = a->r / a->taps[CENTRE] + next / rz * a->p;
        rz = next;
    }
    for (row *a = rows + 1; a <= rows + count; a++)
        alpha->pixels[a->pixel] = (float)fmin(fmax(a->x, 0), 1);
    const double residual = start ? sqrt(left / start) : 0;
    if (report)
        *report = (lm_closed_form_report){count, step / STEPS, residual, residual <= s.tolerance};
    return LM_OK;
}
