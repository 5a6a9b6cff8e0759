/* The bare background is the largest group of patches in which image over plate is even and alike.
 * Their ratio is the gain, and what it leaves in them is the noise. */
#include "core/percentile.h"
#include "matting/plate_steps.h"

enum { CELLS_ACROSS = 400, PATCH = 6, MOST_PATCHES = 1200 };

typedef struct {
    lm_v4 seen, bare; /* means */
    lm_v4 left;       /* the variance that each channel's own gain leaves */
    lm_v4 usable;     /* 1 in the channels that are not clipped */
    float weight;
    int x, y;
} patch;

static patch measure(const lm_plate_pair *pair, const lm_plate_level *level, int x, int y) {
    patch p = {.x = x, .y = y};
    lm_v4 seen[PATCH * PATCH], bare[PATCH * PATCH], texture = {0};
    lm_vi clipped = {0, 0, 0, -1};
    for (int i = 0; i < PATCH * PATCH; i++) {
        const size_t at = (size_t)(y + i / PATCH) * level->image.width + x + i % PATCH;
        seen[i] = lm_plate_colour(&level->image, at), bare[i] = lm_plate_colour(&level->plate, at);
        p.seen += seen[i] / (PATCH * PATCH), p.bare += bare[i] / (PATCH * PATCH);
        clipped |= lm_plate_clipped(pair, seen[i], bare[i]);
    }
    const lm_v4 gain = (p.seen + 1e-9f) / (p.bare + 1e-9f);
    for (int i = 0; i < PATCH * PATCH; i++) {
        const lm_v4 left = seen[i] - bare[i] * gain, own = seen[i] - p.seen;
        p.left += left * left / (PATCH * PATCH - 1), texture += own * own / (PATCH * PATCH - 1);
    }
    p.usable = lm_vf_select(clipped, (lm_v4){0}, lm_vf_all(1));
    /* A patch counts for more if its ratio is even, and if the plate's texture shows in it. */
    const float left = lm_plate_sum(p.left), even = 1e-3f * lm_plate_sum(p.seen * p.seen) + 1e-9f;
    p.weight = even / (even + left) * fminf(1 + lm_plate_sum(texture) / (left + 1e-3f * even), 6);
    return p;
}

/* The logarithm of a patch's ratio, which the darkest cannot tell. */
static lm_v4 stops_of(const patch *p) {
    return lm_vf_log2((p->seen + 1e-4f) / (p->bare + 1e-4f));
}

static float likeness(const patch *p, lm_v4 own, lm_v4 stops, float width) {
    const lm_v4 apart = (own - stops) * p->usable / width;
    const float near = 1 - lm_plate_sum(apart * apart) / 3;
    return near > 0 ? near * near * lm_plate_sum(p->usable) : 0;
}

static lm_status find_gain(const patch *patches, int count, lm_v4 *gain, lm_error *err) {
    LM_AUTO_FREE lm_v4 *stops = lm_alloc(count, sizeof *stops);
    if (!stops)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++)
        stops[i] = stops_of(&patches[i]);
    lm_v4 best = {0};
    float most = 0;
    for (int i = 0; i < count; i += 1 + count / 300) {
        const lm_v4 tried = stops[i] * patches[i].usable;
        float votes = 0;
        for (int k = 0; k < count; k++)
            votes += patches[k].weight * likeness(&patches[k], stops[k], tried, 0.06f);
        /* Exposure drifts a little, and in all channels alike; shadows only darken. */
        const float mean = lm_plate_sum(tried) / 3;
        const lm_v4 tint = tried - mean;
        votes /=
            1 + (mean < 0 ? 8.f : 2.f) * fminf(mean * mean, 1) + 10 * lm_plate_sum(tint * tint);
        if (votes > most)
            most = votes, best = tried;
    }
    for (int round = 0; round < 4; round++) {
        lm_v4 seen = lm_vf_all(1e-9f), bare = seen;
        for (int k = 0; k < count; k++) {
            const patch *p = &patches[k];
            const lm_v4 weight = p->usable * (p->weight * likeness(p, stops[k], best, 0.06f));
            seen += p->seen * weight, bare += p->bare * weight;
        }
        best = lm_vf_log2(seen / bare);
    }
    *gain = lm_vf_exp2(best);
    return LM_OK;
}

/* Multiplicative steps keep the terms positive, and their usual proportions where the background
 * has too few tones to tell. The first round only scales them, to the median. */
static lm_status fit_noise(const patch *patches, int count, lm_plate_noise *noise, lm_error *err) {
    LM_AUTO_FREE float *ratios = lm_alloc(3 * (size_t)count + 1, sizeof *ratios);
    if (!ratios)
        return LM_FAIL_MEMORY(err);
    lm_v4 terms = {0.005f, 1, 0.5f};
    size_t used = 0;
    for (const patch *p = patches; p < patches + count; p++)
        for (int c = 0; c < 3; c++)
            if (p->usable[c] > 0)
                ratios[used++] = p->left[c] / (terms[0] + p->seen[c] * (1 + terms[2] * p->seen[c]));
    terms *= 1e-12f + (used ? lm_percentile(ratios, used, 50) : 1e-4f);
    for (int round = 0; round < 20; round++) {
        lm_v4 found = lm_vf_all(1e-20f), expected = found;
        for (const patch *p = patches; p < patches + count; p++)
            for (int c = 0; c < 3; c++) {
                const lm_v4 parts = terms * (lm_v4){1, p->seen[c], p->seen[c] * p->seen[c]};
                const float variance = lm_plate_sum(parts) + 1e-12f;
                const lm_v4 shares = parts * (p->usable[c] / variance);
                found += shares * fminf(p->left[c] / variance, 2), expected += shares;
            }
        terms *= found / expected;
    }
    *noise = (lm_plate_noise){terms[0], terms[1], terms[2]};
    return LM_OK;
}

static void expose(const lm_image *plate, lm_v4 gain, int threads) {
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < lm_image_area(plate); i++)
        for (int c = 0; c < 3; c++)
            plate->pixels[3 * i + c] *= gain[c];
}

/* Subjects keep to the middle and the bottom of a frame. */
static float outskirts(const lm_image *image, int x, int y) {
    const float across = fabsf((float)(2 * x + PATCH) / (float)image->width - 1);
    const float up = 1 - (float)(2 * y + PATCH) / (float)image->height;
    return 0.1f + powf(fmaxf(across, up), 3);
}

lm_status lm_plate_survey(lm_plate_pair *pair, lm_plate_report *report, lm_error *err) {
    lm_plate_level *pixels = &pair->pixels, *cells = &pair->cells;
    const int width = pixels->image.width, height = pixels->image.height;
    pair->cell = LM_MIN((LM_MAX(width, height) + CELLS_ACROSS - 1) / CELLS_ACROSS,
                        LM_MIN(width, height) / LM_PLATE_LEAST_SIDE);
    LM_TRY(lm_plate_reduce(&pixels->image, pair->cell, pair->threads, &cells->image, err));
    LM_TRY(lm_plate_reduce(&pixels->plate, pair->cell, pair->threads, &cells->plate, err));
    const lm_image *grid = &cells->image;
    const int pitch = LM_MAX(PATCH, (int)sqrt((double)lm_image_area(grid) / MOST_PATCHES));
    LM_AUTO_FREE patch *patches =
        lm_alloc((size_t)(grid->width / pitch + 1) * (grid->height / pitch + 1), sizeof *patches);
    if (!patches)
        return LM_FAIL_MEMORY(err);
    int count = 0, bare = 0;
    for (int y = 1; y + PATCH < grid->height; y += pitch)
        for (int x = 1; x + PATCH < grid->width; x += pitch) {
            patches[count] = measure(pair, cells, x, y);
            patches[count++].weight *= outskirts(grid, x, y);
        }
    lm_v4 gain;
    LM_TRY(find_gain(patches, count, &gain, err));
    for (int i = 0; i < count; i++)
        if (likeness(&patches[i], stops_of(&patches[i]), lm_vf_log2(gain), 0.12f) > 0)
            patches[bare++] = patches[i];
    LM_TRY(fit_noise(patches, bare, &cells->noise, err));
    for (int i = 0; i < bare; i++)
        patches[i] = measure(pair, pixels, patches[i].x * pair->cell, patches[i].y * pair->cell);
    LM_TRY(fit_noise(patches, bare, &pixels->noise, err));
    expose(&pixels->plate, gain, pair->threads);
    expose(&cells->plate, gain, 1);
    pair->plate_top *= gain;
    for (int c = 0; c < 3; c++)
        report->gain[c] = gain[c];
    float level = 1e-6f;
    for (int i = 0; i < bare; i++)
        level += lm_plate_sum(patches[i].seen) / (float)(3 * bare);
    report->noise = sqrtf(lm_plate_variance(pixels->noise, lm_vf_all(level))[0]) / level;
    return LM_OK;
}
