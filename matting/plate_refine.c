/* Closed-form matting around the outline. Each pixel's own estimate is its prior, weighted by how
 * sure it is: much where it is nearly the plate, and little where the two layers are alike. */
#include "matting/plate_layers.h"
#include "matting/plate_steps.h"
#include "matting/trimap.h"

/* In cells: the band that is always unknown, how far it grows around a mixed cell, and its limits.
 */
enum { BAND = 2, GROWTH = 2, MOST_INWARDS = 12, MOST_OUTWARDS = 40 };

/* A prior's weight, over its precision. */
static const float trust = 0.00063f;
static const float gap_alpha = 0.74f;      /* at most */
static const float gap_precision = 100.0f; /* at least */
static const float least_wisp = 1.3f;      /* squared deviations from 0 */

/* Whether a cell shows a gap if it is inside, or a wisp if it is outside. */
static bool is_mixed(const lm_plate_layers *l, int i) {
    const lm_image *image = &l->pair->pixels.image;
    const int cell = l->pair->cell, left = i % l->width * cell, top = i / l->width * cell;
    const bool inside = l->depth[i] > 0;
    if (inside && l->solid[i] < 0.14f)
        return true;
    if (l->depth[i] > MOST_INWARDS || l->depth[i] < -MOST_OUTWARDS)
        return false;
    /* Among more pixels, noise reaches further. */
    const float chance = 11.2f + 4 * logf((float)cell);
    for (int y = top; y < LM_MIN(top + cell, image->height); y++)
        for (int x = left; x < LM_MIN(left + cell, image->width); x++) {
            const lm_plate_estimate e = lm_plate_estimate_pixel(l, x, y);
            if (inside ? e.alpha < gap_alpha && e.precision > gap_precision
                       : e.alpha > 0.02f && e.alpha * e.alpha * e.precision > least_wisp &&
                             e.surprise > chance)
                return true;
        }
    return false;
}

/* Marks the cells by the outline as unknown, and then those around any of them that is mixed. */
static lm_status open_cells(const lm_plate_layers *l, uint8_t *open, lm_error *err) {
    const int count = l->width * l->height;
    LM_AUTO_FREE int *queue = lm_alloc(count, sizeof *queue);
    if (!queue)
        return LM_FAIL_MEMORY(err);
    int end = 0;
    for (int i = 0; i < count; i++) {
        open[i] = fabsf(l->depth[i]) < BAND + 0.5f;
        if (open[i] && fabsf(l->depth[i]) >= BAND)
            queue[end++] = i;
    }
    for (int next = 0; next < end; next++) {
        if (!is_mixed(l, queue[next]))
            continue;
        const int x = queue[next] % l->width, y = queue[next] / l->width;
        for (int row = LM_MAX(y - GROWTH, 0); row <= LM_MIN(y + GROWTH, l->height - 1); row++)
            for (int column = LM_MAX(x - GROWTH, 0); column <= LM_MIN(x + GROWTH, l->width - 1);
                 column++) {
                const int i = row * l->width + column;
                if (!open[i])
                    open[i] = 1, queue[end++] = i;
            }
    }
    return LM_OK;
}

/* How strongly a cell's pixels lean to the side of the outline that they are on. */
static float leaning(const lm_plate_layers *l, int i) {
    const float depth = l->depth[i];
    return depth > 0 ? (l->solid[i] + 0.02f) * 0.011f * LM_MIN(depth * depth, 8.8f) : 0.0066f;
}

static void pose(const lm_plate_layers *l, const uint8_t *open,
                 const lm_closed_form_problem *problem) {
    const int cell = l->pair->cell, width = problem->image->width;
#pragma omp parallel for schedule(dynamic, 8) num_threads(l->pair->threads)
    for (int y = 0; y < problem->image->height; y++) {
        float *trimap = lm_image_row(problem->trimap, y);
        float *prior = lm_image_row(problem->prior, y), *weight = lm_image_row(problem->weight, y);
        for (int x = 0, i = y / cell * l->width; x < width; i++) {
            const float side = l->depth[i] > 0 ? 1 : 0, lean = leaning(l, i);
            const int end = LM_MIN(x + cell, width);
            for (; !open[i] && x < end; x++)
                trimap[x] = prior[x] = side, weight[x] = 0;
            for (; x < end; x++) {
                const lm_plate_estimate e = lm_plate_estimate_pixel(l, x, y);
                const float own = e.precision * trust;
                /* Noise may overshoot a little, so that it averages out. */
                const float alpha = LM_CLAMP(e.alpha, -0.076f, 1 + 0.11f);
                trimap[x] = LM_TRIMAP_UNKNOWN;
                prior[x] = (alpha * own + side * lean) / (own + lean);
                weight[x] = LM_MIN(own + lean, 30);
            }
        }
    }
}

/* Takes what is within its error of 0 or 1 to be so, and leaves what is twice as far as it is. */
static float settle(float alpha, float weight) {
    const float error = sqrtf(trust / weight);
    if (alpha < 0.5f)
        return LM_CLAMP(2 * (alpha - LM_MIN(0.16f * error, 0.008f)), 0, alpha);
    const float clear = 1 - alpha;
    return 1 - LM_CLAMP(2 * (clear - LM_MIN(2.7f * error, 0.058f)), 0, clear);
}

static void finish(const lm_plate_layers *l, const lm_image *weight, const lm_image *alpha) {
    const lm_plate_pair *pair = l->pair;
    const lm_image *image = &pair->pixels.image, *plate = &pair->pixels.plate;
#pragma omp parallel for num_threads(pair->threads)
    for (int y = 0; y < plate->height; y++)
        for (int x = 0; x < plate->width; x++) {
            const size_t at = (size_t)y * plate->width + x;
            if (weight->pixels[at] == 0)
                continue;
            alpha->pixels[at] = settle(alpha->pixels[at], weight->pixels[at]);
            lm_plate_store(plate, at,
                           lm_plate_behind(pair, lm_plate_colour(image, at),
                                           lm_plate_colour(plate, at),
                                           lm_plate_field_at(&l->shade, pair->cell, x, y)));
        }
}

static double shadowed_share(const lm_plate_layers *l) {
    int outside = 0, shaded = 0;
    for (int i = 0; i < l->width * l->height; i++)
        if (l->depth[i] < 0)
            outside++, shaded += lm_plate_sum(l->shade.values[i]) < 3 * 0.9f;
    return (double)shaded / LM_MAX(outside, 1);
}

lm_status lm_plate_refine(lm_plate_pair *pair, uint8_t *inside, lm_image *alpha,
                          lm_plate_report *report, lm_error *err) {
    const lm_image *image = &pair->pixels.image;
    LM_AUTO(lm_plate_layers) layers = {0};
    LM_AUTO(lm_image) trimap = {0}, prior = {0}, weight = {0};
    LM_TRY(lm_plate_layers_find(pair, inside, &layers, err));
    LM_TRY(lm_image_create(&trimap, image->width, image->height, 1, err));
    LM_TRY(lm_image_create(&prior, image->width, image->height, 1, err));
    LM_TRY(lm_image_create(&weight, image->width, image->height, 1, err));
    uint8_t *open = inside;
    LM_TRY(open_cells(&layers, open, err));
    const lm_closed_form_problem problem = {image, &trimap, &prior, &weight};
    const lm_closed_form_settings settings = {
        .epsilon = 1e-5, .tolerance = 1e-4, .threads = pair->threads};
    pose(&layers, open, &problem);
    LM_TRY(lm_closed_form_solve(&problem, &settings, alpha, &report->solver, err));
    finish(&layers, &weight, alpha);
    report->shadow = shadowed_share(&layers);
    return LM_OK;
}
