#include "gen/paired/cutout.h"

#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "gen/paired/crop.h"

enum { UNIT_GAIN = 128, MOST_GAIN = 255, WORK_PLANES = 4 };
enum { BARE = 0, OUTSIDE = 1, COUNTED = 2, COVERED = 255 };
/* A piece of subject that covers under one pixel in so many is a speck. */
enum { SPECK = 200 };

static size_t area_of(const lm_cutout *cutout) {
    return (size_t)cutout->size.width * cutout->size.height;
}

lm_status lm_cutout_create(lm_cutout *cutout, lm_size size, lm_error *err) {
    cutout->size = size;
    cutout->planes = lm_alloc(area_of(cutout), WORK_PLANES);
    cutout->seeds = lm_alloc(area_of(cutout), 2 * sizeof *cutout->seeds);
    for (int i = 0; i < 256; i++)
        cutout->linear[i] = (float)lm_colour_decode(i / 255.0, LM_SRGB);
    for (int i = 0; i <= LM_CUTOUT_STEPS; i++)
        cutout->codes[i] =
            (uint8_t)lround(255 * lm_colour_encode((double)i / LM_CUTOUT_STEPS, LM_SRGB));
    return cutout->planes && cutout->seeds ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_cutout_free(lm_cutout *cutout) {
    free(cutout->planes);
    free(cutout->seeds);
}

/* The commonest ratio of two planes along the top and the sides, where the background shows. */
static int find_gain(lm_size size, const uint8_t *picture, const uint8_t *plate) {
    enum { REACH = 3, DARK = 24, BRIGHT = 250, BANDS = 3, PLACES = 64 };
    int votes[MOST_GAIN + 1] = {0}, voters = 0;
    for (int band = 0; band < BANDS; band++)
        for (int i = 0; i < PLACES; i++) {
            int inset = band * LM_MIN(size.width, size.height) / 24;
            int row = i * size.height / PLACES * size.width;
            const int places[] = {inset * size.width + i * size.width / PLACES, row + inset,
                                  row + size.width - 1 - inset};
            for (size_t k = 0; k < LM_COUNT(places); k++) {
                int seen = picture[places[k]], bare = plate[places[k]];
                if (bare < DARK || LM_MAX(bare, seen) > BRIGHT)
                    continue;
                votes[LM_MIN((seen * UNIT_GAIN + bare / 2) / bare, MOST_GAIN)]++;
                voters++;
            }
        }
    int gain = UNIT_GAIN, most = voters / 4;
    for (int middle = REACH; middle < MOST_GAIN - REACH; middle++) {
        int count = 0, sum = 0;
        for (int i = middle - REACH; i <= middle + REACH; i++)
            count += votes[i], sum += votes[i] * i;
        if (count > most)
            most = count, gain = (sum + count / 2) / count;
    }
    return gain;
}

lm_lit_plate lm_cutout_light(const lm_cutout *cutout, const uint8_t *picture,
                             const uint8_t *plate) {
    lm_lit_plate lit = {plate};
    size_t area = area_of(cutout);
    for (int c = 0; plate && c < 3; c++)
        lit.gains[c] = find_gain(cutout->size, picture + c * area, plate + c * area);
    return lit;
}

/* How many values from the start, up to `most`, are `value`. */
static int run_of(const uint8_t *values, int most, uint8_t value) {
    int count = 0;
    uint64_t eight, same = value * UINT64_C(0x0101010101010101);
    for (; count + 8 <= most; count += 8) {
        memcpy(&eight, values + count, sizeof eight);
        if (eight != same)
            return count + __builtin_ctzll(eight ^ same) / 8;
    }
    while (count < most && values[count] == value)
        count++;
    return count;
}

/* Gives the region about `start` another value, a row at a time, and counts it. */
static size_t flood(const lm_cutout *cutout, uint8_t *mask, int start, uint8_t value) {
    const int width = cutout->size.width, area = (int)area_of(cutout);
    const uint8_t old = mask[start];
    size_t filled = 0, waiting = 1;
    for (cutout->seeds[0] = start; waiting;) {
        int left = cutout->seeds[--waiting], row = left - left % width;
        if (mask[left] != old)
            continue;
        int end = left + run_of(mask + left, row + width - left, old);
        while (left > row && mask[left - 1] == old)
            left--;
        memset(mask + left, value, end - left);
        filled += end - left;
        for (int step = -width; step <= width; step += 2 * width) {
            const uint8_t *next = row + step >= 0 && row + step < area ? mask + left + step : NULL;
            while (next && (next = memchr(next, old, mask + end + step - next))) {
                cutout->seeds[waiting++] = (int32_t)(next - mask);
                next += run_of(next, (int)(mask + end + step - next), old);
            }
        }
    }
    return filled;
}

/* Bare pixels that reach neither the top nor a side are holes: a shirt runs out at the bottom. */
static void fill_holes(const lm_cutout *cutout, uint8_t *mask) {
    const int width = cutout->size.width, area = (int)area_of(cutout);
    for (int i = 0; i < area; i += i < width || i % width ? 1 : width - 1)
        if (mask[i] == BARE)
            flood(cutout, mask, i, OUTSIDE);
#pragma omp simd
    for (int i = 0; i < area; i++)
        mask[i] = mask[i] == OUTSIDE ? BARE : COVERED;
}

static void remove_specks(const lm_cutout *cutout, uint8_t *mask) {
    const size_t area = area_of(cutout);
    for (const uint8_t *next = mask; (next = memchr(next, COVERED, mask + area - next));)
        if (flood(cutout, mask, (int)(next - mask), COUNTED) < area / SPECK)
            flood(cutout, mask, (int)(next - mask), BARE);
#pragma omp simd
    for (size_t i = 0; i < area; i++)
        mask[i] = mask[i] ? COVERED : BARE;
}

void lm_cutout_key(lm_cutout *cutout, const uint8_t *picture, const lm_lit_plate *plate,
                   int threshold, uint8_t *alpha) {
    const lm_crop_codes_kernels *kernels = lm_crop_codes_kernels_get();
    const size_t area = area_of(cutout);
    uint8_t *difference = cutout->planes, *inner = difference + area, *full = inner + area;
    uint8_t *work = full + area, least = (uint8_t)threshold;
    kernels->differ(picture, plate->planes, plate->gains, area, difference);
#pragma omp simd
    for (size_t i = 0; i < area; i++)
        alpha[i] = difference[i] > least ? COVERED : BARE;
    /* Opening removes noise, and closing then seals the thin leaks into holes. */
    static const bool grows[] = {false, true, true, true, false, false};
    for (size_t i = 0; i < LM_COUNT(grows); i++)
        kernels->spread(alpha, cutout->size, grows[i], work);
    fill_holes(cutout, alpha);
    remove_specks(cutout, alpha);

    /* At the edge, a pixel is covered as far as it differs as much as its neighbours do. */
    memcpy(inner, alpha, area);
    memcpy(full, difference, area);
    for (int i = 0; i < 2; i++)
        kernels->spread(inner, cutout->size, false, work);
    kernels->spread(full, cutout->size, true, work);
#pragma omp simd
    for (size_t i = 0; i < area; i++)
        inner[i] ^= alpha[i];
    for (const uint8_t *edge = inner; (edge = memchr(edge, COVERED, inner + area - edge)); edge++) {
        size_t i = edge - inner;
        alpha[i] = (uint8_t)(COVERED * difference[i] / LM_MAX(full[i], least));
    }
}

void lm_cutout_apply(const lm_cutout *cutout, const uint8_t *picture, const lm_lit_plate *plate,
                     const uint8_t *alpha, uint8_t *pixels) {
    const int area = (int)area_of(cutout);
    lm_crop_codes_kernels_get()->interleave(picture, alpha, area, pixels);
    for (int i = 0; i < area;) {
        if (alpha[i] == BARE || alpha[i] == COVERED) {
            i += run_of(alpha + i, area - i, alpha[i]);
            continue;
        }
        float cover = (float)alpha[i] / COVERED;
        for (size_t c = 0; c < 3; c++) {
            float seen = cutout->linear[picture[c * area + i]], light = cover * seen;
            if (plate->planes) {
                int bare =
                    (plate->planes[c * area + i] * plate->gains[c] + UNIT_GAIN / 2) / UNIT_GAIN;
                light = LM_CLAMP(seen - (1 - cover) * cutout->linear[LM_MIN(bare, 255)], 0, cover);
            }
            pixels[3 * (size_t)i + c] = cutout->codes[lrintf(light * LM_CUTOUT_STEPS)];
        }
        i++;
    }
}
