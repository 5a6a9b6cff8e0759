#include "core/gram.h"
#include "core/vector.h"

enum { TALL = 8 };

static void add(const float *rows, int count, int length, double *sum) {
    for (int i = 0; i < length; i += TALL)
        for (int j = 0; j < i + TALL; j += LM_LANES) {
            lm_vf sums[TALL] = {0};
            for (const float *row = rows; row < rows + (size_t)count * length; row += length) {
                lm_vf across = lm_vf_load(row + j);
#pragma GCC unroll 8
                for (int k = 0; k < TALL; k++)
                    sums[k] += across * row[i + k];
            }
#pragma GCC unroll 8
            for (int k = 0; k < TALL; k++) {
                double *out = sum + (size_t)(i + k) * length + j;
                LM_EACH_LANE(lane) out[lane] += sums[k][lane];
            }
        }
}

LM_DEFINE_KERNELS(lm_gram_kernels) = {add};
