/* Each lane transforms two columns, as the two parts of one complex signal, so no value ever moves
 * between lanes. That is what makes it several times as fast as a library's scalar transform. */
#include "core/cosine.h"
#include "core/vector.h"

enum { LARGEST_RADIX = 8, AHEAD = 12 };

typedef struct {
    lm_vf re, im;
} pair;

LM_INLINE pair add(pair a, pair b) {
    return (pair){a.re + b.re, a.im + b.im};
}
LM_INLINE pair subtract(pair a, pair b) {
    return (pair){a.re - b.re, a.im - b.im};
}
LM_INLINE pair times(pair a, lm_complex w) {
    return (pair){a.re * w.re - a.im * w.im, a.re * w.im + a.im * w.re};
}
LM_INLINE pair times_minus_i(pair a) {
    return (pair){a.im, -a.re};
}
/* Swapping the parts before and after a transform runs it backwards. */
LM_INLINE pair swapped(pair a) {
    return (pair){a.im, a.re};
}

#define EACH(i, from, to) _Pragma("GCC unroll 8") for (int(i) = (from); (i) < (to); (i)++)

LM_INLINE void butterfly_4(const pair *a, int step, pair *out) {
    pair even = add(a[0], a[2 * step]), odd = add(a[step], a[3 * step]);
    pair gap = subtract(a[0], a[2 * step]), turn = times_minus_i(subtract(a[step], a[3 * step]));
    out[0] = add(even, odd), out[1] = add(gap, turn);
    out[2] = subtract(even, odd), out[3] = subtract(gap, turn);
}

/* The transform of `radix` values. `roots` are that length's. */
LM_INLINE void butterfly(int radix, const pair *a, const lm_complex *roots, pair *out) {
    if (radix == 2) {
        out[0] = add(a[0], a[1]), out[1] = subtract(a[0], a[1]);
    } else if (radix == 4) {
        butterfly_4(a, 1, out);
    } else if (radix == 8) {
        pair even[4], odd[4];
        butterfly_4(a, 2, even);
        butterfly_4(a + 1, 2, odd);
        EACH(k, 0, 4) {
            pair turn = k % 2 ? times(odd[k], roots[k]) : k ? times_minus_i(odd[k]) : odd[k];
            out[k] = add(even[k], turn), out[k + 4] = subtract(even[k], turn);
        }
    } else {
        out[0] = a[0];
        EACH(k, 1, radix / 2 + 1) {
            pair even = a[0], odd = {0};
            EACH(r, 1, radix / 2 + 1) {
                pair sum = add(a[r], a[radix - r]), gap = subtract(a[r], a[radix - r]);
                lm_complex w = roots[k * r % radix];
                even = add(even, (pair){sum.re * w.re, sum.im * w.re});
                odd = add(odd, (pair){gap.im * -w.im, gap.re * w.im});
            }
            out[0] = add(out[0], add(a[k], a[radix - k]));
            out[k] = add(even, odd), out[radix - k] = subtract(even, odd);
        }
    }
}

/* One of Stockham's passes, which need no reordering. `done` is the product of earlier radices. */
LM_INLINE void pass(int radix, const lm_cosine_plan *plan, int done, const pair *restrict in,
                    pair *restrict out) {
    int part = plan->padded / radix;
    lm_complex roots[LARGEST_RADIX];
    EACH(r, 0, radix) roots[r] = plan->roots[r * part];
    for (int first = 0; first < part; first += done)
        for (int q = 0; q < done; q++) {
            pair a[LARGEST_RADIX], b[LARGEST_RADIX], *to = out + radix * first + q;
            EACH(r, 0, radix) a[r] = in[first + q + r * part];
            butterfly(radix, a, roots, b);
            EACH(r, 0, radix) to[r * done] = r ? times(b[r], plan->roots[r * first]) : b[r];
        }
}

/* Of the padded length. Gives whichever of the two buffers holds the result. */
static pair *transform_padded(const lm_cosine_plan *plan, pair *in, pair *out) {
    for (int done = 1, radix; done < plan->padded; done *= radix) {
        int left = plan->padded / done;
        if (left % 5 == 0)
            pass(radix = 5, plan, done, in, out);
        else if (left % 7 == 0)
            pass(radix = 7, plan, done, in, out);
        else if (left % 3 == 0)
            pass(radix = 3, plan, done, in, out);
        else if (left % 8 == 0)
            pass(radix = 8, plan, done, in, out);
        else if (left % 4 == 0)
            pass(radix = 4, plan, done, in, out);
        else
            pass(radix = 2, plan, done, in, out);
        pair *result = out;
        out = in, in = result;
    }
    return in;
}

/* The signal is at the start of `work`. */
static const pair *transform(const lm_cosine_plan *plan, pair *work) {
    int n = plan->length, padded = plan->padded;
    pair *spare = work + padded;
    if (padded == n)
        return transform_padded(plan, work, spare);
    for (int k = 0; k < n; k++)
        work[k] = times(work[k], plan->chirp[k]);
    memset(work + n, 0, (padded - n) * sizeof *work);
    pair *z = transform_padded(plan, work, spare);
    for (int k = 0; k < padded; k++)
        z[k] = swapped(times(z[k], plan->response[k]));
    z = transform_padded(plan, z, z == work ? spare : work);
    for (int k = 0; k < n; k++)
        z[k] = times(swapped(z[k]), plan->chirp[k]);
    return z;
}

static void spectrum(const lm_cosine_plan *plan, lm_complex *signal, void *work) {
    pair *z = work;
    for (int k = 0; k < plan->padded; k++)
        z[k] = (pair){lm_vf_all(signal[k].re), lm_vf_all(signal[k].im)};
    z = transform_padded(plan, z, z + plan->padded);
    for (int k = 0; k < plan->padded; k++)
        signal[k] = (lm_complex){z[k].re[0], z[k].im[0]};
}

typedef struct {
    float *top;
    size_t stride;
    int count, length;
} columns;

/* The processor does not foresee reads that are a whole row apart. */
LM_INLINE float *row_of(columns c, int y) {
    const float *later = c.top + LM_MIN(y + AHEAD, c.length - 1) * c.stride;
    __builtin_prefetch(later);
    __builtin_prefetch(later + c.count / 2);
    __builtin_prefetch(later + c.count - 1);
    return c.top + y * c.stride;
}

LM_INLINE void load(columns c, int y, pair *to) {
    const float *row = row_of(c, y);
    if (c.count == 2 * LM_LANES)
        *to = (pair){lm_vf_load(row), lm_vf_load(row + LM_LANES)};
    else
        memcpy(memset(to, 0, sizeof *to), row, c.count * sizeof(float));
}

LM_INLINE void store(columns c, int y, pair value) {
    float *row = row_of(c, y), whole[2 * LM_LANES], *to = c.count == 2 * LM_LANES ? row : whole;
    lm_vf_store(to, value.re);
    lm_vf_store(to + LM_LANES, value.im);
    if (to == whole)
        memcpy(row, whole, c.count * sizeof(float));
}

/* Makhoul's order, in which a transform of the signal's own length is enough: the even values, then
 * the odd ones backwards. */
LM_INLINE int place_of(int y, int n) {
    return y % 2 ? n - 1 - y / 2 : y / 2;
}

static void forward(const lm_cosine_plan *plan, columns c, pair *work) {
    int n = plan->length;
    for (int y = 0; y < n; y++)
        load(c, y, work + place_of(y, n));
    const pair *z = transform(plan, work);
    for (int k = 0; k < n; k++) {
        lm_complex w = {plan->shifts[k].re / 2, plan->shifts[k].im / 2};
        store(c, k, add(times(z[k], w), times(z[k ? n - k : 0], (lm_complex){w.re, -w.im})));
    }
}

static void backward(const lm_cosine_plan *plan, columns c, pair *work) {
    int n = plan->length;
    pair *spare = work + plan->padded;
    for (int k = 0; k < n; k++)
        load(c, k, spare + k);
    for (int k = 0; k < n; k++) {
        lm_complex w = {plan->shifts[k].re / (float)n, -plan->shifts[k].im / (float)n};
        work[k] = swapped(times(k ? add(spare[k], times_minus_i(spare[n - k])) : spare[0], w));
    }
    const pair *z = transform(plan, work);
    for (int y = 0; y < n; y++)
        store(c, y, swapped(z[place_of(y, n)]));
}

static void strip(const lm_cosine_plan *plan, bool inverse, float *top, size_t stride, int count,
                  void *work) {
    (inverse ? backward : forward)(plan, (columns){top, stride, count, plan->length}, work);
}

LM_DEFINE_KERNELS(lm_cosine_kernels) = {LM_LANES, spectrum, strip};
