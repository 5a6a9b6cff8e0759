#include "core/linear.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"

/* Four running sums, so that the additions overlap and still have a fixed order. */
static double dot(const double *a, const double *b, int n) {
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= n; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < n; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void add_scaled(double *restrict to, const double *restrict from, double scale, int n) {
#pragma omp simd
    for (int i = 0; i < n; i++)
        to[i] += scale * from[i];
}

bool lm_cholesky_factor(int n, double *a) {
    for (int i = 0; i < n; i++) {
        double *row = a + (size_t)i * n;
        for (int j = 0; j < i; j++) {
            const double *above = a + (size_t)j * n;
            row[j] = (row[j] - dot(row, above, j)) / above[j];
        }
        const double pivot = row[i] - dot(row, row, i);
        if (!(pivot > 0))
            return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

void lm_cholesky_solve(int n, const double *factor, double *b) {
    for (int i = 0; i < n; i++) {
        const double *row = factor + (size_t)i * n;
        b[i] = (b[i] - dot(row, b, i)) / row[i];
    }
    for (int i = n - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * n;
        b[i] /= row[i];
        add_scaled(b, row, -b[i], i);
    }
}

/* Householder's reflections make A tridiagonal. Row k is left holding, right of the diagonal, the
 * v of its reflection I - v v'. */
static void tridiagonalise(int n, double *a, double *diagonal, double *beside, double *work) {
    for (int k = 0; k < n; k++) {
        const int m = n - k - 1;
        double *v = a + (size_t)k * n + k + 1;
        const double length = sqrt(dot(v, v, m));
        diagonal[k] = v[-1];
        beside[k] = m ? -copysign(length, v[0]) : 0;
        if (length == 0)
            continue;
        v[0] -= beside[k];
        const double scale = 1 / (sqrt(length) * sqrt(fabs(v[0])));
        for (int i = 0; i < m; i++)
            v[i] *= scale;
        for (int i = 0; i < m; i++)
            work[i] = dot(v + (size_t)(i + 1) * n, v, m);
        add_scaled(work, v, -dot(work, v, m) / 2, m);
        for (int i = 0; i < m; i++) {
            add_scaled(v + (size_t)(i + 1) * n, work, -v[i], m);
            add_scaled(v + (size_t)(i + 1) * n, v, -work[i], m);
        }
    }
}

/* The product of those reflections, into a zeroed matrix: its rows are the tridiagonal's basis. */
static void gather_reflections(int n, const double *a, double *basis) {
    for (int i = 0; i < n; i++) {
        double *row = basis + (size_t)i * n;
        row[i] = 1;
        for (int k = i - 1; k >= 0; k--) {
            const double *v = a + (size_t)k * n + k + 1;
            add_scaled(row + k + 1, v, -dot(row + k + 1, v, n - k - 1), n - k - 1);
        }
    }
}

/* One implicit QR step, with Wilkinson's shift, on rows `first` to `last` of a tridiagonal. */
static void chase(int n, int first, int last, double *diagonal, double *beside, double *basis) {
    const double half = (diagonal[last - 1] - diagonal[last]) / 2, corner = beside[last - 1];
    const double shift =
        diagonal[last] - corner * (corner / (half + copysign(hypot(half, corner), half)));
    double x = diagonal[first] - shift, bulge = beside[first];
    for (int k = first; k < last; k++) {
        const double r = hypot(x, bulge), c = r > 0 ? x / r : 1, s = r > 0 ? bulge / r : 0;
        const double p = diagonal[k], q = diagonal[k + 1], e = beside[k];
        if (k > first)
            beside[k - 1] = r;
        diagonal[k] = c * c * p + 2 * c * s * e + s * s * q;
        diagonal[k + 1] = s * s * p - 2 * c * s * e + c * c * q;
        x = beside[k] = c * s * (q - p) + (c * c - s * s) * e;
        if (k + 1 < last) {
            bulge = s * beside[k + 1];
            beside[k + 1] *= c;
        }
        double *upper = basis + (size_t)k * n, *lower = upper + n;
#pragma omp simd
        for (int i = 0; i < n; i++) {
            const double u = upper[i];
            upper[i] = c * u + s * lower[i];
            lower[i] = c * lower[i] - s * u;
        }
    }
}

static bool diagonalise(int n, double *diagonal, double *beside, double *basis) {
    double largest = 0;
    for (int i = 0; i < n; i++)
        largest = fmax(largest, fabs(diagonal[i]) + fabs(beside[i]));
    for (int last = n - 1, steps = 0; last > 0;) {
        int first = last;
        while (first > 0 && !(fabs(beside[first - 1]) <= DBL_EPSILON * largest))
            first--;
        if (first == last)
            last--;
        else if (++steps > 30 * n)
            return false;
        else
            chase(n, first, last, diagonal, beside, basis);
    }
    return true;
}

static int largest_at(const double *values, int n, bool by_size) {
    int at = 0;
    for (int i = 1; i < n; i++)
        if (by_size ? fabs(values[i]) > fabs(values[at]) : values[i] > values[at])
            at = i;
    return at;
}

lm_status lm_symmetric_eigen(int n, double *a, double *values, lm_error *err) {
    LM_AUTO_FREE double *basis = lm_alloc_zeroed((size_t)n * (n + 3), sizeof *basis);
    if (!basis)
        return LM_FAIL_MEMORY(err);
    double *diagonal = basis + (size_t)n * n, *beside = diagonal + n;
    tridiagonalise(n, a, diagonal, beside, beside + n);
    gather_reflections(n, a, basis);
    if (!diagonalise(n, diagonal, beside, basis))
        return LM_FAIL(err, LM_BAD_DATA, "no eigenvectors were found; are all the values finite?");
    for (int i = 0; i < n; i++) {
        const int next = largest_at(diagonal, n, false);
        const double *vector = basis + (size_t)next * n;
        const double sign = copysign(1, vector[largest_at(vector, n, true)]);
        for (int k = 0; k < n; k++)
            a[(size_t)i * n + k] = sign * vector[k];
        values[i] = diagonal[next];
        diagonal[next] = -INFINITY;
    }
    return LM_OK;
}

/* The minimum with the unknowns that are not `loose` held at 0. A trace of a ridge lets two
 * unknowns be the same thing. */
static bool solve_loose(int n, const double *a, const double *b, const bool *loose, double *work,
                        double *x) {
    int m = 0;
    for (int i = 0; i < n; i++)
        m += loose[i];
    double *side = work + (size_t)m * m;
    for (int i = 0, row = 0; i < n; i++) {
        if (!loose[i])
            continue;
        for (int j = 0, column = 0; j <= i; j++)
            if (loose[j])
                work[(size_t)row * m + column++] = a[(size_t)i * n + j] * (i == j ? 1 + 1e-11 : 1);
        side[row++] = b[i];
    }
    if (!lm_cholesky_factor(m, work))
        return false;
    lm_cholesky_solve(m, work, side);
    for (int i = 0, row = 0; i < n; i++)
        x[i] = loose[i] ? side[row++] : 0;
    return true;
}

/* Moves `x` towards `goal` until an unknown reaches 0, and holds that one. False if none does. */
static bool stop_at_bound(int n, const double *goal, bool *loose, double *x) {
    double step = 1;
    int stopper = -1;
    for (int i = 0; i < n; i++)
        if (loose[i] && goal[i] < 0 && x[i] / (x[i] - goal[i]) <= step)
            step = x[i] / (x[i] - goal[i]), stopper = i;
    for (int i = 0; i < n; i++)
        x[i] = fmax(x[i] + step * (goal[i] - x[i]), 0);
    if (stopper >= 0)
        x[stopper] = 0, loose[stopper] = false;
    return stopper >= 0;
}

/* Lawson and Hanson's active set: loosen the unknown that pulls hardest, until none pulls. */
lm_status lm_solve_non_negative(int n, const double *a, const double *b, double *x, lm_error *err) {
    LM_AUTO_FREE double *work = lm_alloc((size_t)n * (n + 2), sizeof *work);
    LM_AUTO_FREE bool *loose = lm_alloc_zeroed(n, sizeof *loose);
    if (!work || !loose)
        return LM_FAIL_MEMORY(err);
    double *goal = work + (size_t)n * (n + 1), enough = 0;
    memset(x, 0, n * sizeof *x);
    for (int round = 0; round < 4 * n; round++) {
        int next = -1;
        double hardest = enough;
        for (int i = 0; i < n; i++) {
            const double *row = a + (size_t)i * n;
            const double pull =
                loose[i] || row[i] <= 0 ? 0 : (b[i] - dot(row, x, n)) / sqrt(row[i]);
            if (pull > hardest)
                hardest = pull, next = i;
        }
        if (next < 0)
            break;
        if (round == 0)
            enough = hardest * 1e-9;
        loose[next] = true;
        do
            if (!solve_loose(n, a, b, loose, work, goal))
                return LM_FAIL(err, LM_BAD_DATA,
                               "a least-squares fit has no solution; are all the values finite?");
        while (stop_at_bound(n, goal, loose, x));
    }
    return LM_OK;
}
