#include "core/geometry.h"
#include "splits/likeness.h"
#include "tests/unit/check.h"

enum { ROWS = LM_FINGERPRINT_ROWS, WAVES = LM_FINGERPRINT_WAVES };

/* `base` turned, perhaps mirrored, and with noise added. */
static lm_fingerprint altered(const lm_fingerprint *base, double noise, lm_random *random) {
    lm_fingerprint print = {0};
    double turn = 2 * LM_PI * lm_random_unit(random);
    int hand = lm_random_unit(random) < 0.5 ? -1 : 1;
    for (int y = 0; y < ROWS; y++)
        for (int k = 0; k < WAVES; k++) {
            double c = base->waves[y][0][k], s = hand * base->waves[y][1][k],
                   angle = (k + 1) * turn;
            double parts[] = {c * cos(angle) - s * sin(angle), c * sin(angle) + s * cos(angle)};
            for (int part = 0; part < 2; part++)
                print.waves[y][part][k] =
                    (int8_t)lround(parts[part] + noise * (2 * lm_random_unit(random) - 1));
        }
    return print;
}

static void draw(const lm_fingerprint *print, int y, int length, double *row) {
    for (int x = 0; x < length; x++) {
        row[x] = 0;
        for (int k = 0; k < WAVES; k++) {
            double angle = 2 * LM_PI * (k + 1) * x / length;
            row[x] += print->waves[y][0][k] * cos(angle) + print->waves[y][1][k] * sin(angle);
        }
    }
}

/* Slides one picture along the other. */
static double plain_similarity(const lm_fingerprint *a, const lm_fingerprint *b) {
    enum { LENGTH = 512 };
    double p[LENGTH], q[LENGTH], sums[2 * LENGTH] = {0}, pp = 0, qq = 0, best = 0;
    for (int y = 0; y < ROWS; y++) {
        draw(a, y, LENGTH, p);
        draw(b, y, LENGTH, q);
        for (int x = 0; x < LENGTH; x += 8) {
            pp += p[x] * p[x];
            qq += q[x] * q[x];
            for (int shift = 0; shift < LENGTH; shift++) {
                sums[shift] += p[x] * q[(shift + x) % LENGTH];
                sums[LENGTH + shift] += p[x] * q[(shift + LENGTH - x) % LENGTH];
            }
        }
    }
    for (int i = 0; i < 2 * LENGTH; i++)
        best = fmax(best, sums[i]);
    return best / sqrt(pp * qq);
}

TEST(similarity_is_the_best_correlation_of_the_pictures) {
    lm_random random = seeded(1);
    for (int i = 0; i < 10; i++) {
        lm_fingerprint a = altered(&(lm_fingerprint){0}, 4 + 4 * i, &random);
        lm_fingerprint b = altered(&a, 60 - 6 * i, &random);
        CHECK_NEAR(lm_similarity(&a, &b), plain_similarity(&a, &b), 0.004);
        CHECK_NEAR(lm_similarity(&a, &(lm_fingerprint){0}), 0, 0);
    }
}

TEST(the_quick_test_never_dismisses_a_match_and_always_a_poor_one) {
    lm_probe_turns turns;
    lm_probe_turns_fill(&turns);
    lm_random random = seeded(2);
    EACH_KERNEL_SET for (int i = 0; i < 300; i++) {
        lm_fingerprint a = altered(&(lm_fingerprint){0}, 1 + i % 40, &random);
        lm_fingerprint b = altered(&a, i % 61, &random);
        const lm_likeness_kernels *kernels = lm_likeness_kernels_get();
        lm_probe p, q;
        kernels->prepare(&a, &p);
        kernels->prepare(&b, &q);
        float similarity = (float)lm_similarity(&a, &b);
        assert_true(kernels->may_reach(&p, &q, &turns, similarity));
        assert_false(kernels->may_reach(&p, &q, &turns, 1.2f * similarity + 0.15f));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(similarity_is_the_best_correlation_of_the_pictures),
        cmocka_unit_test(the_quick_test_never_dismisses_a_match_and_always_a_poor_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
