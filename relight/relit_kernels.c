#include "core/vector.h"
#include "relight/relit.h"

#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

enum {
    HALF = LM_TILE_WIDTH / 2,
    BLOCK = LM_LANES == 16 ? 8 : 4, /* images whose sums stay in registers */
    /* Narrow vectors do too little with each load to hide the wait for the second cache. */
    GATHERS = LM_LANES < 16,
    ROW_BYTES = LM_TILE_WIDTH * sizeof(uint32_t),
    ONE = 0x3f800000, /* the bits of 1.0f */
    DROPPED = 12,     /* bits of a float's mantissa that a stored sum lacks */
    FRACTION = 16,    /* bits of a fetch's position */
};

#define EACH_IMAGE(i) _Pragma("GCC unroll 8") for (int(i) = 0; (i) < BLOCK; (i)++)

/* Adds the products of the low halves and of the high halves, all of which are below 2^15. */
LM_INLINE lm_vu add_products(lm_vu sum, lm_vu a, lm_vu b) {
#if LM_LANES == 16
    /* Given the intrinsic, GCC 12 copies every sum to another register and back. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#elif defined(LM_X86)
    typedef long long words __attribute__((vector_size(4 * LM_LANES)));
    sum += (lm_vu)LM_X86(madd_epi16)((words)a, (words)b);
    /* Keeps the compiler from regrouping the additions, which takes more registers than exist. */
    __asm__("" : "+x"(sum));
#elif defined(__aarch64__)
    uint16x8_t x = (uint16x8_t)a, y = (uint16x8_t)b;
    sum += (lm_vu)vpaddq_u32(vmull_u16(vget_low_u16(x), vget_low_u16(y)), vmull_high_u16(x, y));
#else
    sum += (a & 0xffff) * (b & 0xffff) + (a >> 16) * (b >> 16);
#endif
    return sum;
}

/* Adding 1 before the exponent is cut short keeps a sum of 0 exact. */
LM_INLINE lm_vu shorten(lm_vu sum) {
    lm_vf value = lm_vi_float((lm_vi)(sum >> 1)) + 1;
    return ((lm_vu)value - (ONE - (1 << (DROPPED - 1)))) >> DROPPED;
}
LM_INLINE lm_vf lengthen(lm_vu code) {
    return ((lm_vf)((code << DROPPED) + ONE) - 1) * 2;
}

/* Writes the integer weights of LM_LANES images, an image a lane, and the scales that undo them. */
static void quantise(const lm_tile_sum *s, int first) {
    const lm_tile_terms *terms = s->terms;
    const int count = terms->count, channel = s->channel, lane = first % LM_IMAGE_GROUP;
    const float *weights = s->weights + (size_t)(first - lane) * 2 * s->pairs + lane;
    lm_vf total = {0}, most = lm_vf_all(1e-30f);
    for (int k = 0; k < count; k++) {
        const float *pair = weights + terms->pairs[k] * 2 * LM_IMAGE_GROUP;
        const float *scales = terms->entries[k]->scales[channel];
        lm_vf a = lm_vf_load(pair) * scales[0], b = lm_vf_load(pair + LM_IMAGE_GROUP) * scales[1];
        total += a + b;
        most = lm_vf_max(lm_vf_max(a, b), most);
    }
    /* Rounding may add 1 to each weight, and adding floats errs a little. */
    float room = (float)(UINT32_MAX / LM_TILE_PEAK - 2 * count - 64);
    lm_vf unit = lm_vf_max(most / (INT16_MAX - 1), total / room), gain = 1 / unit;
    uint32_t *factors = s->factors + (size_t)first * count;
    /* Rounding at a different point for each lamp keeps an even sky's errors from adding up. */
    const uint32_t golden = 0x9e3779b9;
    lm_vu turn = {0};
    for (int k = 0; k < count; k++, turn += golden) {
        const float *pair = weights + terms->pairs[k] * 2 * LM_IMAGE_GROUP;
        const float *scales = terms->entries[k]->scales[channel];
        lm_vf dither = (lm_vf)(turn >> 9 | ONE) - 1;
        lm_vi a = lm_vf_int(lm_vf_load(pair) * scales[0] * gain + dither);
        lm_vi b =
            lm_vf_int(lm_vf_load(pair + LM_IMAGE_GROUP) * scales[1] * gain + (0.9999f - dither));
        lm_vi_store(factors + k * LM_LANES, (lm_vi)((lm_vu)a | (lm_vu)b << 16));
    }
    for (int i = 0; i < LM_MIN(LM_LANES, s->images - first); i++)
        s->scales[(first + i) * s->stride][channel] = unit[i];
}

/* Copies two vectors of each term, half a row apart, to where they stay in the first cache. */
static void gather_strip(const lm_tile_sum *s, int pixel) {
    const lm_tile_terms *terms = s->terms;
    uint32_t *strip = s->strip;
    for (int k = 0, count = terms->count, c = s->channel; k < count; k++, strip += 2 * LM_LANES) {
        const lm_pack_block *block = terms->blocks[k];
        lm_vi_store(strip, lm_vi_load(block->codes[c][pixel]));
        lm_vi_store(strip + LM_LANES, lm_vi_load(block->codes[c][pixel + HALF]));
    }
}

/* Asks for the next terms a row at a time, spread evenly over the work so that none stalls it. */
typedef struct {
    const lm_pack_block *const *blocks;
    size_t offset;
    uint32_t position, step;
} fetcher;

static fetcher start_fetching(const lm_tile_sum *s) {
    uint64_t passes = (s->images + BLOCK - 1) / BLOCK * (LM_TILE_AREA / (2 * LM_LANES));
    uint64_t turns = passes * s->terms->count / LM_PAIR_STEP;
    uint64_t rows = (uint64_t)s->next->count * LM_TILE_HEIGHT;
    return (fetcher){s->next->blocks, (size_t)s->next_channel * LM_TILE_HEIGHT * ROW_BYTES, 0,
                     (uint32_t)LM_MIN((rows << FRACTION) / turns, 1 << FRACTION)};
}

LM_INLINE void fetch(fetcher *f) {
    uint32_t row = f->position >> FRACTION;
    const char *at = (const char *)f->blocks[row / LM_TILE_HEIGHT] + f->offset +
                     row % LM_TILE_HEIGHT * ROW_BYTES;
    __builtin_prefetch(at, 0, 2);
    __builtin_prefetch(at + ROW_BYTES / 2, 0, 2);
    f->position += f->step;
}

LM_INLINE void sum_block(const lm_tile_sum *s, int first, int y, int x, fetcher *ahead) {
    const int count = s->terms->count, lane = first % LM_LANES;
    const uint32_t *factors = s->factors + (size_t)(first - lane) * count + lane;
    const uint32_t *strip = s->strip;
    const lm_pack_block *const *block = s->terms->blocks, *const *end = block + count;
    const int channel = s->channel;
    lm_vu left[BLOCK] = {0}, right[BLOCK] = {0};
    do {
        fetch(ahead);
#pragma GCC unroll 4
        for (int k = 0; k < LM_PAIR_STEP;
             k++, block++, strip += 2 * LM_LANES, factors += LM_LANES) {
            const uint32_t *from =
                GATHERS ? strip : (const void *)(*block)->codes[channel][y * LM_TILE_WIDTH + x];
            lm_vu a = (lm_vu)lm_vi_load(from);
            lm_vu b = (lm_vu)lm_vi_load(from + (GATHERS ? LM_LANES : HALF));
            EACH_IMAGE(i) {
                lm_vu factor = factors[i] + (lm_vu){0};
                left[i] = add_products(left[i], a, factor);
                right[i] = add_products(right[i], b, factor);
            }
        }
    } while (block < end);
    const size_t stride = s->stride;
    const int images = s->images - first;
    lm_relit_tile *tile = s->tile + first * stride;
    EACH_IMAGE(i) {
        if (i < images)
            lm_vi_store(&tile[i * stride].words[channel][y][x],
                        (lm_vi)(shorten(left[i]) | shorten(right[i]) << 16));
    }
}

static void sum(const lm_tile_sum *s) {
    for (int first = 0; first < s->images; first += LM_LANES)
        quantise(s, first);
    fetcher ahead = start_fetching(s);
    for (int y = 0; y < LM_TILE_HEIGHT; y++)
        for (int x = 0; x < HALF; x += LM_LANES) {
            if (GATHERS)
                gather_strip(s, y * LM_TILE_WIDTH + x);
            for (int first = 0; first < s->images; first += BLOCK)
                sum_block(s, first, y, x, &ahead);
        }
}

static void row(const lm_relit_band *band, float *const planes[3]) {
    const lm_relit_band b = *band;
    for (int c = 0; c < 3; c++) {
        float *out = planes[c];
        for (int t = 0; t < b.tiles_across; t++, out += LM_TILE_WIDTH) {
            int slot = b.slots[t];
            if (slot < 0) {
                memset(out, 0, LM_TILE_WIDTH * sizeof *out);
                continue;
            }
            const uint32_t *words = b.tiles[slot].words[c][b.row];
            __builtin_prefetch(b.tiles[slot + b.tiles_across].words[c][b.row], 0, 2);
            float scale = b.scales[slot][c];
            for (int x = 0; x < HALF; x += LM_LANES) {
                lm_vu both = (lm_vu)lm_vi_load(words + x);
                lm_vf_store(out + x, lengthen(both & 0xffff) * scale);
                lm_vf_store(out + x + HALF, lengthen(both >> 16) * scale);
            }
        }
    }
}

LM_DEFINE_KERNELS(lm_relit_kernels) = {sum, row};
