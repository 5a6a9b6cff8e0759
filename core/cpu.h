/* What the processor offers: threads, and the kernel set chosen at run time.
 *
 * A file named *_kernels.c is compiled once for each kernel set, and ends with
 * `LM_DEFINE_KERNELS(type) = {...};`, a struct of function pointers. Its header says
 * `LM_DECLARE_KERNELS(type)`, and callers get the struct from `type_get()`. */
#ifndef LM_CORE_CPU_H
#define LM_CORE_CPU_H

/* The baseline is SSE2 on x86-64 and NEON on Arm. */
typedef enum { LM_KERNELS_BASELINE, LM_KERNELS_AVX2, LM_KERNELS_AVX512 } lm_kernel_set;
#define LM_KERNEL_SETS "baseline|avx2|avx512"

/* The widest set that the processor runs, within the limit. */
lm_kernel_set lm_cpu_kernels(void);
const char *lm_cpu_kernels_name(void);
/* For the whole process; call it while no work runs. */
void lm_cpu_limit_kernels(lm_kernel_set widest);

/* `wanted`, or if that is 0, the processors in the affinity mask. */
int lm_cpu_threads(int wanted);

#ifdef __x86_64__
#define LM_DECLARE_KERNELS(type)                                                                   \
    extern const type type##_baseline, type##_avx2, type##_avx512;                                 \
    static inline const type *type##_get(void) {                                                   \
        const type *const sets[] = {&type##_baseline, &type##_avx2, &type##_avx512};               \
        return sets[lm_cpu_kernels()];                                                             \
    }
#else
#define LM_DECLARE_KERNELS(type)                                                                   \
    extern const type type##_baseline;                                                             \
    static inline const type *type##_get(void) {                                                   \
        return &type##_baseline;                                                                   \
    }
#endif

#if defined(__AVX512F__) && defined(LM_KERNEL_BUILD)
#define LM_DEFINE_KERNELS(type) const type type##_avx512
#elif defined(__AVX2__) && defined(LM_KERNEL_BUILD)
#define LM_DEFINE_KERNELS(type) const type type##_avx2
#else
#define LM_DEFINE_KERNELS(type) const type type##_baseline
#endif

#endif
