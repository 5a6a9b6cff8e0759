#include <math.h>

#include "core/geometry.h"
#include "matting/trimap.h"

double lm_trimap_band(lm_size mask, lm_size image) {
    const double pixel = fmax((double)image.width / mask.width, (double)image.height / mask.height);
    return fmax(fmax(1.5 * pixel, 0.015 * LM_MAX(image.width, image.height)), 3);
}

/* For each pixel, the rows to the nearest pixel of the outline in its column, up to `far`. */
static void measure_columns(const lm_image *mask, float far, lm_image *rows) {
    const int width = mask->width, last = mask->height - 1;
    for (int y = 0; y <= last; y++) {
        const float *here = lm_image_row(mask, y), *above = lm_image_row(mask, y - (y > 0));
        const float *below = lm_image_row(mask, y + (y < last));
        float *out = lm_image_row(rows, y);
        for (int x = 0; x < width; x++) {
            const int inside = (here[x] >= 0.5f) + (above[x] >= 0.5f) + (below[x] >= 0.5f) +
                               (here[x - (x > 0)] >= 0.5f) + (here[x + (x + 1 < width)] >= 0.5f);
            out[x] = inside % 5 ? 0 : y ? LM_MIN(out[x - width] + 1, far) : far;
        }
    }
    for (int y = last - 1; y >= 0; y--) {
        float *out = lm_image_row(rows, y);
        for (int x = 0; x < width; x++)
            out[x] = LM_MIN(out[x], out[x + width] + 1);
    }
}

lm_status lm_trimap_from_mask(const lm_image *mask, double band, lm_image *trimap, lm_error *err) {
    /* The outline is the pixels on both sides of the edge, which are the band's first. */
    const double radius = fmin(fmax(band - 1, 0), 2. * LM_IMAGE_MAX_SIDE);
    const int width = mask->width, far = (int)radius + 1;
    LM_TRY(lm_image_create(trimap, width, mask->height, 1, err));
    LM_AUTO_FREE int *chords = lm_alloc(far + 1, sizeof(int)),
                     *spare = lm_alloc(width, sizeof(int));
    if (!chords || !spare)
        return LM_FAIL_MEMORY(err);
    for (int rows = 0; rows <= far; rows++)
        chords[rows] = rows < far ? (int)sqrt(radius * radius - (double)rows * rows) : -1;
    measure_columns(mask, (float)far, trimap);
    for (int y = 0; y < mask->height; y++) {
        const float *values = lm_image_row(mask, y);
        float *row = lm_image_row(trimap, y);
        /* How much further the discs that cover a pixel reach: to the right, then to the left. */
        for (int x = 0, reach = -1; x < width; x++)
            spare[x] = reach = LM_MAX(reach - 1, chords[(int)row[x]]);
        for (int x = width - 1, reach = -1; x >= 0; x--) {
            reach = LM_MAX(reach - 1, chords[(int)row[x]]);
            const bool unsure = values[x] > 0.2f && values[x] < 0.8f;
            row[x] = reach >= 0 || spare[x] >= 0 || unsure ? LM_TRIMAP_UNKNOWN : values[x] >= 0.5f;
        }
    }
    return LM_OK;
}
