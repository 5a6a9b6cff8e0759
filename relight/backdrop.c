#include "relight/backdrop.h"

#include "core/geometry.h"

enum { SQUARE = 8 };

typedef struct {
    float sum[3], count;
} square_light;

static int square_of(const lm_backdrop *backdrop, int x, int y) {
    return y / SQUARE * backdrop->columns + x / SQUARE;
}

lm_status lm_backdrop_create(const lm_image *alpha, lm_backdrop *backdrop, lm_error *err) {
    int columns = backdrop->columns = (alpha->width + SQUARE - 1) / SQUARE;
    int rows = backdrop->rows = (alpha->height + SQUARE - 1) / SQUARE;
    int count = columns * rows, queued = 0;
    LM_AUTO_FREE int *queue = lm_alloc(count, sizeof *queue);
    int *nearest = backdrop->nearest = lm_alloc(count, sizeof *nearest);
    if (!queue || !nearest)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < count; i++)
        nearest[i] = -1;
    for (int y = 0; y < alpha->height; y++)
        for (int x = 0; x < alpha->width; x++) {
            int square = square_of(backdrop, x, y);
            if (*lm_image_at(alpha, x, y) == 0 && nearest[square] < 0)
                queue[queued++] = nearest[square] = square;
        }
    if (!queued)
        lm_backdrop_free(backdrop);
    for (int next = 0; next < queued; next++) {
        int at = queue[next], x = at % columns, y = at / columns;
        int beside[] = {at - (x > 0), at + (x < columns - 1), at - columns * (y > 0),
                        at + columns * (y < rows - 1)};
        for (int k = 0; k < 4; k++)
            if (nearest[beside[k]] < 0)
                nearest[queue[queued++] = beside[k]] = nearest[at];
    }
    return LM_OK;
}

void lm_backdrop_free(lm_backdrop *backdrop) {
    free(backdrop->nearest);
    backdrop->nearest = NULL;
}

/* Adds up the bare stage in each square, and blacks it out. */
static void clear_stage(const lm_backdrop *backdrop, const lm_image *alpha, lm_image *image,
                        square_light *squares) {
    for (int y = 0; y < image->height; y++) {
        const float *cover = lm_image_row(alpha, y);
        float *colour = lm_image_row(image, y);
        for (int x = 0; x < image->width; x++, colour += 3) {
            if (cover[x] != 0)
                continue;
            square_light *square = &squares[square_of(backdrop, x, y)];
            for (int c = 0; c < 3; c++)
                square->sum[c] += colour[c], colour[c] = 0;
            square->count++;
        }
    }
}

lm_status lm_backdrop_remove(const lm_backdrop *backdrop, const lm_image *alpha,
                             const lm_image *plate, lm_image *image, lm_error *err) {
    LM_AUTO_FREE square_light *squares =
        lm_alloc_zeroed((size_t)backdrop->columns * backdrop->rows, sizeof *squares);
    if (!squares)
        return LM_FAIL_MEMORY(err);
    clear_stage(backdrop, alpha, image, squares);
    if (!plate->pixels && !backdrop->nearest)
        return LM_OK;
    for (int y = 0; y < image->height; y++) {
        const float *cover = lm_image_row(alpha, y);
        for (int x = 0; x < image->width; x++) {
            if (cover[x] == 0 || cover[x] == 1)
                continue;
            const float *behind;
            float share = 1 - cover[x], *colour = lm_image_at(image, x, y);
            if (plate->pixels) {
                behind = lm_image_at(plate, x, y);
            } else {
                const square_light *square = &squares[backdrop->nearest[square_of(backdrop, x, y)]];
                behind = square->sum, share /= square->count;
            }
            for (int c = 0; c < 3; c++)
                colour[c] = LM_MAX(colour[c] - share * behind[c], 0);
        }
    }
    return LM_OK;
}
