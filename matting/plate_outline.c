/* Each cell is the plate, the plate in shadow, or one of the subject's colours. The outline is the
 * cheapest cut between them, and is cheap where image over plate jumps: it does so at the subject's
 * edge, but neither in the background's texture nor across a penumbra. */
#include "matting/plate_cut.h"
#include "matting/plate_steps.h"

enum { BINS = 24, COLOURS = BINS * BINS * BINS, UNIT = 32 /* of cost, in a nat */ };

static const float root_two_pi = 2.5066283f, brightest = 1.2f;
/* These were chosen by the error on stage subjects in real panoramas. */
static const float misplaced = 0.013f;      /* squared cells, that the plate may still be out by */
static const float lit_variance = 0.00013f; /* of the gain, from place to place */
static const float deepest = 0.14f;         /* the least light that a shadow leaves */
static const float shadow_tint = 0.091f;    /* for each unit of light lost over light left */
static const float shadow_odds = 0.45f;     /* beside 0.6 for bare background */
static const float penumbra = 0.00077f; /* the variance of the ratio, from one cell to the next */
static const float least_jump = 2.1f;   /* squared deviations */
static const float jump_link = 1.8f;    /* nats, to part two cells across a jump */
static const float smooth_link = 130;   /* and more where there is none */
static const float most_against = 11;   /* nats, that one cell may count against the subject */
static const float most_for = 3.8f;     /* and for it */

typedef struct {
    lm_v4 seen, bare;
    lm_v4 doubt; /* the variance of the plate, from being a little out of place */
    lm_v4 trust; /* 1 in the channels that measure a shadow, and near 0 in those that clip */
    bool covered;
} cell;

static cell cell_at(const lm_plate_pair *pair, int x, int y) {
    const lm_plate_level *cells = &pair->cells;
    const size_t at = (size_t)y * cells->image.width + x;
    cell c = {lm_plate_colour(&cells->image, at), lm_plate_colour(&cells->plate, at),
              lm_plate_slope(&cells->plate, x, y) * misplaced};
    c.trust = lm_vf_select(lm_plate_clipped(pair, c.seen, c.bare), lm_vf_all(0.045f), lm_vf_all(1));
    c.covered = lm_plate_covers(pair, x * pair->cell, y * pair->cell, pair->cell);
    return c;
}

/* The share of the plate's light that is left, if this is background. */
static float shade_of(const lm_plate_pair *pair, const cell *c) {
    const lm_v4 weights =
        c->trust * c->bare /
        (lm_plate_variance(pair->cells.noise, c->seen) + 1e-3f * c->seen * c->seen);
    return (lm_plate_sum(weights * c->seen) + 1e-3f) / (lm_plate_sum(weights * c->bare) + 1e-3f);
}

static float density(lm_v4 error, lm_v4 variance) {
    const float squares = lm_plate_sum(error * error / variance);
    return expf(-0.5f * fminf(squares, 100)) / (root_two_pi * root_two_pi * root_two_pi) /
           sqrtf(variance[0] * variance[1] * variance[2]);
}

/* Of the cell's colour, if it is background. `shade` is that of the cells around it. */
static float background_density(const lm_plate_pair *pair, const cell *c, float shade) {
    const lm_v4 noise = lm_plate_variance(pair->cells.noise, c->seen), square = c->seen * c->seen;
    const float lit = density(c->seen - lm_plate_behind(pair, c->seen, c->bare, lm_vf_all(1)),
                              noise + c->doubt + square * lit_variance);
    shade = LM_CLAMP(shade, deepest, 1.08f);
    /* What light is left in a shadow has a colour of its own, most often bluer or yellower. */
    const float depth = 1 / shade - 1;
    const lm_v4 tint = (lm_v4){1, 0.4f, 1} * (shadow_tint * depth);
    const lm_v4 variance = noise + c->doubt * (shade * shade) +
                           square * (tint * tint + 4.7e-05f + (1 - c->trust) * 0.0027f);
    const float sharpness = sqrtf(lm_plate_sum(c->bare * c->bare / variance));
    const float shaded =
        density(c->seen - lm_plate_behind(pair, c->seen, c->bare, lm_vf_all(shade)), variance) *
        fminf(root_two_pi / (sharpness + 1e-9f), 1) * fminf(shade * shade * 1.4f, 1);
    return 0.6f * lit + shadow_odds * shaded;
}

/* Colours are counted by their roots, as the eye spaces them. */
static int bin_of(lm_v4 colour) {
    const lm_vi bins =
        lm_vf_int(lm_vf_min(lm_vf_sqrt(colour) * (BINS / brightest), lm_vf_all(BINS - 1)));
    return (bins[0] * BINS + bins[1]) * BINS + bins[2];
}

/* Each colour's share of the cells that are `inside`, smoothed, and with a share for all others. */
static void count_colours(const lm_image *image, const uint8_t *inside, float shares[COLOURS]) {
    memset(shares, 0, COLOURS * sizeof *shares);
    float total = 100;
    for (size_t i = 0; i < lm_image_area(image); i++)
        if (inside[i])
            shares[bin_of(lm_plate_colour(image, i))]++, total++;
    for (int step = 1; step < COLOURS; step *= BINS)
        for (int i = 0; i < COLOURS; i++)
            if (i / step % BINS + 1 < BINS) {
                const float flow = (shares[i] - shares[i + step]) * 0.15f;
                shares[i] -= flow, shares[i + step] += flow;
            }
    for (int i = 0; i < COLOURS; i++)
        shares[i] = shares[i] / total + 0.49f / COLOURS;
}

static float subject_density(const float shares[COLOURS], lm_v4 colour) {
    const lm_v4 widths = lm_vf_sqrt(colour + 4e-4f) * (2 * brightest / BINS);
    return shares[bin_of(colour)] / (widths[0] * widths[1] * widths[2]);
}

static int32_t link_between(const lm_plate_pair *pair, const cell *a, const cell *b) {
    const lm_plate_noise noise = pair->cells.noise;
    const lm_v4 first = a->seen * b->bare, second = b->seen * a->bare, jump = first - second;
    const lm_v4 bare = (a->bare + b->bare) / 2, seen = (a->seen + b->seen) / 2;
    const lm_v4 variance =
        lm_plate_variance(noise, seen) * bare * bare +
        (lm_plate_variance(noise, bare) + 2 * (a->doubt + b->doubt)) * seen * seen +
        first * second * penumbra + 1e-20f;
    const float squares = lm_plate_sum(jump * jump / variance) / least_jump;
    return (int32_t)(UNIT * (jump_link + smooth_link / (1 + squares * squares)));
}

/* The mean of each value's 3x3. */
static float mean_around(const float *values, lm_size size, int x, int y) {
    float sum = 0;
    for (int row = y - 1; row <= y + 1; row++) {
        const float *at = values + (size_t)LM_CLAMP(row, 0, size.height - 1) * size.width + x;
        sum += at[-(x > 0)] + at[0] + at[x + 1 < size.width];
    }
    return sum / 9;
}

/* If the background around the subject shows no shadow, then none lies in a gap within it either:
 * what looks like one there is a part of the subject that is as the plate, but darker. */
static lm_status close_false_gaps(const float *shades, lm_size size, uint8_t *inside,
                                  lm_error *err) {
    enum { GAP, SUBJECT, AROUND };
    const float dim = 0.85f;
    const int width = size.width, count = width * size.height;
    LM_AUTO_FREE int *queue = lm_alloc(count, sizeof *queue);
    if (!queue)
        return LM_FAIL_MEMORY(err);
    int end = 0, shaded = 0;
    for (int i = 0; i < count; i++)
        if (inside[i] == GAP && (i < width || i + width >= count || (i + 1) % width < 2))
            inside[i] = AROUND, queue[end++] = i;
    for (int next = 0; next < end; next++) {
        const int at = queue[next], others[] = {at - 1, at + 1, at - width, at + width};
        shaded += shades[at] < dim;
        for (int k = 0; k < 4; k++)
            if (others[k] >= 0 && others[k] < count && inside[others[k]] == GAP)
                inside[others[k]] = AROUND, queue[end++] = others[k];
    }
    const bool shadowless = shaded < end / 50;
    for (int i = 0; i < count; i++)
        inside[i] = inside[i] == SUBJECT || (inside[i] == GAP && shadowless && shades[i] < dim);
    return LM_OK;
}

lm_status lm_plate_outline(const lm_plate_pair *pair, uint8_t *inside, lm_error *err) {
    const lm_image *image = &pair->cells.image;
    const lm_size size = {image->width, image->height};
    const int count = size.width * size.height;
    LM_AUTO_FREE cell *cells = lm_alloc(count, sizeof *cells);
    LM_AUTO_FREE lm_cut_costs *costs = lm_alloc(count, sizeof *costs);
    LM_AUTO_FREE float *shades = lm_alloc(3 * (size_t)count + COLOURS, sizeof *shades);
    if (!cells || !costs || !shades)
        return LM_FAIL_MEMORY(err);
    float *own_shades = shades + count, *background = own_shades + count,
          *shares = background + count;
#pragma omp parallel for num_threads(pair->threads)
    for (int i = 0; i < count; i++) {
        cells[i] = cell_at(pair, i % size.width, i / size.width);
        own_shades[i] = shade_of(pair, &cells[i]);
    }
#pragma omp parallel for num_threads(pair->threads)
    for (int i = 0; i < count; i++) {
        const int x = i % size.width, y = i / size.width;
        shades[i] = mean_around(own_shades, size, x, y);
        background[i] = background_density(pair, &cells[i], shades[i]);
        costs[i].right = link_between(pair, &cells[i], &cells[i + (x + 1 < size.width)]);
        costs[i].down =
            link_between(pair, &cells[i], &cells[y + 1 < size.height ? i + size.width : i]);
        inside[i] = cells[i].covered && background[i] < 0.01f;
    }
    for (int round = 0; round < 2; round++) {
        count_colours(image, inside, shares);
#pragma omp parallel for num_threads(pair->threads)
        for (int i = 0; i < count; i++) {
            const float odds =
                logf(subject_density(shares, cells[i].seen) / (background[i] + 1e-20f));
            costs[i].excess =
                !cells[i].covered ? -1 : (int32_t)(UNIT * LM_CLAMP(odds, -most_against, most_for));
        }
        LM_TRY(lm_cut_grid(costs, size, inside, err));
    }
    return close_false_gaps(shades, size, inside, err);
}
