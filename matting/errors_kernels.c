#include "matting/errors_kernels.h"

#include "core/vector.h"

enum { REACH = LM_GRADIENT_REACH, TAPS = LM_GRADIENT_TAPS };

static void tenths(const float *a, const float *b, size_t count, uint8_t *out) {
    /* Codes such as 153 of 255 lie on a threshold, and must pass however they were rounded. */
    const float margin = 2e-6f;
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf least = lm_vf_clamp(lm_vf_min(lm_vf_load(a + i), lm_vf_load(b + i)), 0, 1);
        lm_vi_store_bytes(out + i, lm_vf_int(least * 10 + margin));
    }
}

static void gradient(const lm_image *alpha, int y, const lm_gradient_filter *filter,
                     float *const *scratch, float *out) {
    const int width = alpha->width, last = alpha->height - 1;
    const float *rows[TAPS];
    for (int k = 0, row = y - REACH; k < TAPS; k++, row++)
        rows[k] = lm_image_row(alpha, row < 0 ? 0 : row > last ? last : row);
    float *smooth = scratch[0] + REACH, *steep = scratch[1] + REACH;
    for (int x = 0; x < width; x += LM_LANES) {
        lm_vf sum = lm_vf_load(rows[REACH] + x) * filter->bell[REACH], rise = {0};
#pragma GCC unroll 4
        for (int k = 0; k < REACH; k++) {
            lm_vf above = lm_vf_load(rows[k] + x), below = lm_vf_load(rows[TAPS - 1 - k] + x);
            sum += (above + below) * filter->bell[k];
            rise += (above - below) * filter->slope[k];
        }
        lm_vf_store(smooth + x, sum);
        lm_vf_store(steep + x, rise);
    }
    for (int k = 1; k <= REACH; k++) {
        smooth[-k] = smooth[0], smooth[width - 1 + k] = smooth[width - 1];
        steep[-k] = steep[0], steep[width - 1 + k] = steep[width - 1];
    }
    for (int x = 0; x < width; x += LM_LANES) {
        lm_vf down = lm_vf_load(steep + x) * filter->bell[REACH], across = {0};
#pragma GCC unroll 4
        for (int k = 0; k < REACH; k++) {
            const int left = x - REACH + k, right = x + REACH - k;
            down += (lm_vf_load(steep + left) + lm_vf_load(steep + right)) * filter->bell[k];
            across += (lm_vf_load(smooth + left) - lm_vf_load(smooth + right)) * filter->slope[k];
        }
        lm_vf_store(out + x, lm_vf_sqrt(down * down + across * across));
    }
}

LM_INLINE lm_vf detachment(lm_vf alpha, lm_vf level) {
    return lm_vf_select(alpha - level >= 0.15f, alpha - level, (lm_vf){0});
}

static void add(const lm_matte_errors_row *row, int width, lm_matte_errors *sums) {
    const lm_vf zero = {0};
    lm_vf sad = zero, squares = zero, gradients = zero, connectivity = zero;
    for (int x = 0; x < width; x += LM_LANES) {
        lm_vi counts = lm_vi_lanes() + x < width;
        if (row->trimap)
            counts &= (lm_vf_load(row->trimap + x) > 0) & (lm_vf_load(row->trimap + x) < 1);
        lm_vf a = lm_vf_load(row->alphas[0] + x), b = lm_vf_load(row->alphas[1] + x);
        lm_vf level = lm_vi_float(lm_vi_load_bytes(row->levels + x)) * 0.1f;
        lm_vf error = lm_vf_select(counts, a - b, zero);
        lm_vf slope = lm_vf_load(row->gradients[0] + x) - lm_vf_load(row->gradients[1] + x);
        lm_vf apart = lm_vf_abs(detachment(a, level) - detachment(b, level));
        sad += lm_vf_abs(error);
        squares += error * error;
        gradients += lm_vf_select(counts, slope * slope, zero);
        connectivity += lm_vf_select(counts, apart, zero);
        sums->pixels += __builtin_popcount(lm_vi_bits(counts));
    }
    LM_EACH_LANE(i) {
        sums->sad += sad[i], sums->mse += squares[i];
        sums->gradient += gradients[i], sums->connectivity += connectivity[i];
    }
}

LM_DEFINE_KERNELS(lm_matte_errors_kernels) = {tenths, gradient, add};
