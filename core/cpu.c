#include "core/cpu.h"

#include <omp.h>

static lm_kernel_set limit = LM_KERNELS_AVX512;

lm_kernel_set lm_cpu_kernels(void) {
#ifdef __x86_64__
    if (limit < LM_KERNELS_AVX2 || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma"))
        return LM_KERNELS_BASELINE;
    if (limit < LM_KERNELS_AVX512 || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vnni"))
        return LM_KERNELS_AVX2;
    return LM_KERNELS_AVX512;
#else
    return LM_KERNELS_BASELINE;
#endif
}

const char *lm_cpu_kernels_name(void) {
#ifdef __aarch64__
    return "neon";
#else
    return (const char *[]){"baseline", "avx2", "avx512"}[lm_cpu_kernels()];
#endif
}

void lm_cpu_limit_kernels(lm_kernel_set widest) {
    limit = widest;
}

int lm_cpu_threads(int wanted) {
    return wanted > 0 ? wanted : omp_get_num_procs();
}
