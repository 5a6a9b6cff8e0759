#include "matting/plate_layers.h"

/* In cells from the outline: where neither hair nor blur reaches, outwards and inwards. */
static const float well_outside = 7.6f;
static const float well_inside = 7.4f;
static const float faintest_shadow = 0.3f; /* the share of light lost */
static const float soft_rim = 0.9f;        /* how clear the rim of a soft edge is */
static const float plain_mix = 5.0f;       /* squared deviations from solid */

void lm_plate_layers_free(lm_plate_layers *layers) {
    free(layers->depth);
    free(layers->solid);
    lm_plate_field_free(&layers->shade);
    lm_plate_field_free(&layers->colour);
    lm_plate_field_free(&layers->spread);
}

/* One sweep of a chamfer distance to the nearest cell of the other kind; `way` is 1 or -1. */
static void sweep_depths(const lm_plate_layers *l, const uint8_t *inside, int way) {
    const int steps[] = {1, l->width, l->width + 1, l->width - 1};
    int i = way > 0 ? 0 : l->width * l->height - 1;
    for (int row = 0; row < l->height; row++)
        for (int column = 0; column < l->width; column++, i += way) {
            const bool exists[] = {column, row, row && column, row && column + 1 < l->width};
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                const int other = exists[k] ? i - way * steps[k] : i;
                const float before = inside[other] == inside[i] ? l->depth[other] : 0;
                l->depth[i] = LM_MIN(l->depth[i], before + (k < 2 ? 1 : 1.4f));
            }
        }
}

static void find_depths(const lm_plate_layers *l, const uint8_t *inside) {
    for (int i = 0; i < l->width * l->height; i++)
        l->depth[i] = 1e4f;
    sweep_depths(l, inside, 1);
    sweep_depths(l, inside, -1);
    for (int i = 0; i < l->width * l->height; i++)
        l->depth[i] *= inside[i] ? 1 : -1;
}

/* A cell's own shade, weighted by how well it shows one. A strong tint is hair and no shadow. */
static lm_v4 measure_shade(const lm_plate_pair *pair, int x, int y) {
    if (!lm_plate_covers(pair, x * pair->cell, y * pair->cell, pair->cell))
        return (lm_v4){0};
    const lm_plate_level *cells = &pair->cells;
    const size_t at = (size_t)y * cells->image.width + x;
    const lm_v4 seen = lm_plate_colour(&cells->image, at),
                bare = lm_plate_colour(&cells->plate, at);
    const lm_v4 variance =
        lm_plate_variance(cells->noise, bare) + lm_plate_slope(&cells->plate, x, y) * 0.02f;
    const lm_vi clipped = lm_plate_clipped(pair, seen, bare);
    const lm_v4 sure = lm_vf_select(clipped, (lm_v4){0}, bare / variance);
    const float precision = lm_plate_sum(sure * bare);
    const float grey = (lm_plate_sum(sure * seen) + 1) / (precision + 1);
    const lm_v4 misfit = lm_vf_select(clipped, (lm_v4){0}, seen - bare * grey);
    const float tint = (1 - grey) * 0.48f;
    const float odd =
        lm_plate_sum(misfit * misfit / (variance + bare * bare * (tint * tint + 1e-4f))) / 13.f;
    return lm_plate_weighted((sure * seen + 20 * grey) / (sure * bare + 20),
                             LM_MIN(precision * 5.3e-05f, 1) / (1 + odd * odd));
}

/* A shade is the less sure, the deeper it is and the faster it changes. */
static void doubt_shade(const lm_plate_field *shade) {
    lm_v4 *at = shade->values;
    for (int y = 0; y < shade->height; y++)
        for (int x = 0; x < shade->width; x++, at++) {
            const int up = y > 0 ? -shade->width : 0,
                      down = y + 1 < shade->height ? shade->width : 0;
            const float sideways = lm_plate_sum(at[x + 1 < shade->width] - at[-(x > 0)]) / 3;
            const float downwards = lm_plate_sum(at[down] - at[up]) / 3;
            const float lost = 1 - lm_plate_sum(*at) / 3;
            (*at)[3] =
                (sideways * sideways + downwards * downwards) * 2.4f + lost * lost * 0.00053f;
        }
}

/* First smoothly and from afar, so that faint hair is not taken for a shadow; then, where that
 * shows one, finely and right up to the outline. */
static lm_status find_shade(const lm_plate_layers *l, lm_error *err) {
    const int count = l->width * l->height;
    LM_AUTO_FREE lm_v4 *own = lm_alloc(count, sizeof *own);
    if (!own)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for schedule(static, 1024) num_threads(l->pair->threads)
    for (int i = 0; i < count; i++) {
        own[i] =
            l->depth[i] < -1.5f ? measure_shade(l->pair, i % l->width, i / l->width) : (lm_v4){0};
        l->shade.values[i] = lm_plate_weighted(lm_vf_all(1), 1);
    }
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < count; i++) {
            const float lost = (1 - lm_plate_sum(l->shade.values[i]) / 3) / faintest_shadow;
            const float afar = l->depth[i] < -well_outside ? 0.02f : 0;
            l->shade.values[i] = own[i] * (afar + 1.7f * LM_MIN(lost * lost, 1));
        }
        LM_TRY(lm_plate_field_spread(&l->shade, lm_vf_all(1), err));
    }
    doubt_shade(&l->shade);
    return LM_OK;
}

/* The mean and variance nearby, over a few cells, of those that have a share. */
static lm_status find_colour(const lm_plate_layers *l, const float *shares, lm_error *err) {
    const lm_image *image = &l->pair->cells.image;
    const int count = l->width * l->height;
    for (int i = 0; i < count; i++)
        l->colour.values[i] = lm_plate_weighted(lm_plate_colour(image, i), shares[i] * 0.2f);
    LM_TRY(lm_plate_field_spread(&l->colour, lm_vf_all(0.18f), err));
    for (int i = 0; i < count; i++) {
        const lm_v4 off = lm_plate_colour(image, i) - l->colour.values[i];
        l->spread.values[i] = lm_plate_weighted(off * off, shares[i] * 0.046f);
    }
    return lm_plate_field_spread(&l->spread, lm_vf_all(0.01f), err);
}

/* `leeway` adds to the relative variance of the subject's colour. */
LM_INLINE lm_plate_estimate estimate_at(const lm_plate_layers *l, const lm_plate_level *level,
                                        int x, int y, float leeway) {
    const lm_plate_pair *pair = l->pair;
    const int scale = level == &pair->pixels ? pair->cell : 1,
              side = level == &pair->pixels ? 1 : pair->cell;
    if (!lm_plate_covers(pair, x * side, y * side, side))
        return (lm_plate_estimate){0};
    const size_t at = (size_t)y * level->image.width + x;
    const lm_v4 seen = lm_plate_colour(&level->image, at);
    const lm_v4 shade = lm_plate_field_at(&l->shade, scale, x, y);
    const lm_v4 back = lm_plate_behind(pair, seen, lm_plate_colour(&level->plate, at), shade);
    const lm_v4 front = lm_plate_field_at(&l->colour, scale, x, y);
    const lm_v4 line = front - back, off = seen - back;
    const lm_v4 spread = lm_plate_field_at(&l->spread, scale, x, y) * 0.7f + front * front * leeway;
    const lm_v4 noise = lm_plate_variance(level->noise, back) + back * back * shade[3] +
                        lm_plate_slope(&level->plate, x, y) * 0.0015f;
    lm_v4 weights = 1 / noise;
    lm_plate_estimate e = {.surprise = lm_plate_sum(off * off * weights)};
    /* The subject's colour varies a pixel as far as it covers it, which may be more than it seems.
     */
    for (int round = 0; round < 2; round++) {
        e.precision = lm_plate_sum(line * line * weights);
        e.alpha = lm_plate_sum(line * off * weights) / (e.precision + 1e-9f);
        const float most = LM_CLAMP(e.alpha, 0, 1) + 2.6f / sqrtf(e.precision + 1);
        weights = 1 / (noise + spread * (most * most));
    }
    const lm_v4 misfit = off - line * LM_CLAMP(e.alpha, 0, 1);
    e.precision =
        lm_plate_sum(line * line * weights) / (1 + lm_plate_sum(misfit * misfit * weights) * 0.19f);
    return e;
}

lm_plate_estimate lm_plate_estimate_pixel(const lm_plate_layers *layers, int x, int y) {
    return estimate_at(layers, &layers->pair->pixels, x, y, 0.0061f);
}

/* The outline takes in all of a blurred edge, or of a haze of hair. This finds the cells that are
 * plainly a mix with the colour deeper in, and moves the outline to where they are half and half.
 * Shading can look like a mix too, but then the rim just inside the outline is far from clear. */
static lm_status find_solid(const lm_plate_layers *l, uint8_t *inside, lm_error *err) {
    const int count = l->width * l->height;
    LM_AUTO(lm_plate_field) rim = {0};
    LM_AUTO_FREE float *doubts = lm_alloc_zeroed(count, sizeof *doubts);
    LM_TRY(doubts ? lm_plate_field_create(&rim, &l->pair->cells.image, err) : LM_FAIL_MEMORY(err));
#pragma omp parallel for schedule(static, 1024) num_threads(l->pair->threads)
    for (int i = 0; i < count; i++) {
        if (l->depth[i] < 0 || l->depth[i] > well_inside + 3)
            continue;
        const lm_plate_estimate e =
            estimate_at(l, &l->pair->cells, i % l->width, i / l->width, 0.0014f);
        const float clear = LM_CLAMP(1 - e.alpha, 0, 1), sure = e.precision;
        doubts[i] = clear * clear * sure * sure / (sure + 250.f) / plain_mix;
        inside[i] = clear < 0.5f;
        if (l->depth[i] == 2)
            rim.values[i] = lm_plate_weighted((lm_v4){clear * sure / (sure + 6.5f)}, 0.24f);
    }
    LM_TRY(lm_plate_field_spread(&rim, (lm_v4){0}, err));
    for (int i = 0; i < count; i++) {
        const float soft = rim.values[i][0] / soft_rim, cube = soft * soft * soft;
        const float doubt = doubts[i] * cube * cube / (1 + cube * cube);
        l->solid[i] = 1 / (1 + doubt * doubt);
        inside[i] |= l->depth[i] > 0 && l->solid[i] > 0.061f;
    }
    return LM_OK;
}

lm_status lm_plate_layers_find(const lm_plate_pair *pair, uint8_t *inside, lm_plate_layers *l,
                               lm_error *err) {
    const lm_image *grid = &pair->cells.image;
    const int count = grid->width * grid->height;
    *l = (lm_plate_layers){pair, grid->width, grid->height, lm_alloc(count, sizeof(float)),
                           lm_alloc(count, sizeof(float))};
    LM_AUTO_FREE float *shares = lm_alloc(count, sizeof *shares);
    if (!l->depth || !l->solid || !shares)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_plate_field_create(&l->shade, grid, err));
    LM_TRY(lm_plate_field_create(&l->colour, grid, err));
    LM_TRY(lm_plate_field_create(&l->spread, grid, err));
    find_depths(l, inside);
    LM_TRY(find_shade(l, err));
    /* A thin part has no deep cells, and takes the deepest that it has. */
    for (int i = 0; i < count; i++) {
        const float deep = LM_MIN(l->depth[i] / well_inside, 1), fourth = deep * deep * deep * deep;
        shares[i] = deep > 0 ? fourth * fourth + 1e-7f : 0;
    }
    LM_TRY(find_colour(l, shares, err));
    LM_TRY(find_solid(l, inside, err));
    find_depths(l, inside);
    for (int i = 0; i < count; i++)
        shares[i] = l->solid[i] * (l->depth[i] > 1.5f ? 1 : l->depth[i] > 0 ? 0.0016f : 0);
    return find_colour(l, shares, err);
}
