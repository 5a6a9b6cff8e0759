#include "tests/unit/check.h"

#include "core/linear.h"

enum { MOST = 24 };

/* The normal equations of `rows` random observations: singular if those are fewer than `n`. */
static void observe(lm_random *random, int n, int rows, double *a, double *b) {
    memset(a, 0, sizeof *a * MOST * MOST);
    memset(b, 0, sizeof *b * MOST);
    for (int r = 0; r < rows; r++) {
        double row[MOST], seen = lm_random_normal(random);
        for (int i = 0; i < n; i++)
            row[i] = lm_random_normal(random);
        for (int i = 0; i < n; i++) {
            b[i] += row[i] * seen;
            for (int j = 0; j < n; j++)
                a[i * n + j] += row[i] * row[j];
        }
    }
}

static double times(int n, const double *a, int row, const double *x) {
    double sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[row * n + j] * x[j];
    return sum;
}

TEST(a_cholesky_solution_satisfies_its_equations) {
    lm_random random = seeded(1);
    for (int n = 1; n <= MOST; n++) {
        double a[MOST * MOST], factor[MOST * MOST], b[MOST], x[MOST];
        observe(&random, n, n + 5, a, b);
        memcpy(factor, a, sizeof a);
        memcpy(x, b, sizeof b);
        assert_true(lm_cholesky_factor(n, factor));
        lm_cholesky_solve(n, factor, x);
        for (int i = 0; i < n; i++)
            CHECK_NEAR(times(n, a, i, x), b[i], 1e-10);
    }
    assert_false(lm_cholesky_factor(2, (double[]){1, 2, 2, 1}));
}

TEST(eigenvectors_are_orthonormal_ordered_and_only_scaled_by_their_matrix) {
    lm_random random = seeded(2);
    for (int trial = 0; trial < 200; trial++) {
        const int n = 1 + trial % MOST;
        double a[MOST * MOST], vectors[MOST * MOST], b[MOST], values[MOST];
        observe(&random, n, trial % 31, a, b);
        for (int i = 0; i < n; i++)
            a[i * n + i] -= trial % 3;
        memcpy(vectors, a, sizeof a);
        CHECK_OK(lm_symmetric_eigen(n, vectors, values, &err));
        for (int i = 0; i < n; i++) {
            const double *vector = vectors + (size_t)i * n;
            assert_true(i == 0 || values[i] <= values[i - 1]);
            for (int j = 0; j < n; j++) {
                CHECK_NEAR(times(n, a, j, vector), values[i] * vector[j], 1e-11);
                CHECK_NEAR(times(n, vectors, j, vector), i == j, 1e-13);
            }
        }
    }
    double values[2];
    CHECK_FAILS(lm_symmetric_eigen(2, (double[]){1, NAN, NAN, 1}, values, &err), LM_BAD_DATA,
                "finite");
}

/* Karush, Kuhn and Tucker's conditions, which only the minimum meets. */
TEST(no_unknown_of_a_non_negative_solution_can_move_downhill) {
    lm_random random = seeded(3);
    for (int trial = 0; trial < 300; trial++) {
        const int n = 1 + trial % MOST;
        double a[MOST * MOST], b[MOST], x[MOST];
        observe(&random, n, trial % 37, a, b);
        CHECK_OK(lm_solve_non_negative(n, a, b, x, &err));
        for (int i = 0; i < n; i++) {
            const double pull = b[i] - times(n, a, i, x);
            assert_true(x[i] >= 0);
            CHECK_NEAR(x[i] > 0 ? pull : fmax(pull, 0), 0, 1e-6);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cholesky_solution_satisfies_its_equations),
        cmocka_unit_test(eigenvectors_are_orthonormal_ordered_and_only_scaled_by_their_matrix),
        cmocka_unit_test(no_unknown_of_a_non_negative_solution_can_move_downhill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
