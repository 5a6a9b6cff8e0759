/* What every C test includes: cmocka, and checks in lightmill's terms. */
#ifndef LM_TESTS_CHECK_H
#define LM_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/cpu.h"
#include "core/error.h"
#include "core/random.h"

/* Pass &err to the call under test. */
static lm_error err __attribute__((unused));

/* Ends the test. Unlike cmocka's own checks, it tells the analyser so. */
#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_OK(call) CHECK((call) == LM_OK, "%s: %s", #call, err.message)
#define CHECK_FAILS(call, status, words)                                                           \
    CHECK((call) == (status) && strstr(err.message, words), "%s: got '%s'", #call, err.message)
#define CHECK_NEAR(value, expected, tolerance)                                                     \
    do {                                                                                           \
        double got = (value), wanted = (expected);                                                 \
        CHECK(fabs(got - wanted) <= (tolerance), "%s is %.9g, not %.9g", #value, got, wanted);     \
    } while (0)

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Runs the next statement with each kernel set, and ends on the widest. */
#define EACH_KERNEL_SET                                                                            \
    for (int set = 0; set <= LM_KERNELS_AVX512 && (lm_cpu_limit_kernels(set), 1); set++)

static inline lm_random seeded(uint64_t seed) {
    return lm_random_start(seed, (lm_hash){0}, 0);
}

#endif
