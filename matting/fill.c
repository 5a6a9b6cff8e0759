#include "matting/fill.h"

#include "core/geometry.h"

/* In place of NaN, once a pixel is in the queue. */
static const float queued = -1;

typedef struct {
    uint32_t pixel;
    float value;
} entry;

/* The indices of the pixels in the 3x3 around one. */
static int neighbours(const lm_image *alpha, uint32_t pixel, uint32_t found[9]) {
    const int column = (int)(pixel % alpha->width), row = (int)(pixel / alpha->width);
    int count = 0;
    for (int y = LM_MAX(row - 1, 0); y <= LM_MIN(row + 1, alpha->height - 1); y++)
        for (int x = LM_MAX(column - 1, 0); x <= LM_MIN(column + 1, alpha->width - 1); x++)
            found[count++] = (uint32_t)(y * alpha->width + x);
    return count;
}

/* NaN if no neighbour is known. */
static float known_mean(const lm_image *alpha, uint32_t pixel) {
    uint32_t near[9];
    float sum = 0, known = 0;
    for (int k = neighbours(alpha, pixel, near); k-- > 0;)
        if (alpha->pixels[near[k]] >= 0) {
            sum += alpha->pixels[near[k]];
            known++;
        }
    return sum / known;
}

lm_status lm_matte_fill(lm_image *alpha, double *share, lm_error *err) {
    const size_t area = lm_image_area(alpha);
    float *const pixels = alpha->pixels;
    size_t holes = 0, end = 0;
    for (size_t i = 0; i < area; i++)
        holes += isnan(pixels[i]) != 0;
    *share = (double)holes / (double)area;
    if (holes == area)
        return LM_FAIL(err, LM_BAD_DATA, "no pixel has a backing bright enough to matte against");
    LM_AUTO_FREE entry *queue = lm_alloc(holes, sizeof *queue);
    if (!queue)
        return LM_FAIL_MEMORY(err);
    for (uint32_t i = 0; i < area; i++)
        if (isnan(pixels[i]) && !isnan(known_mean(alpha, i))) {
            pixels[i] = queued;
            queue[end++].pixel = i;
        }
    /* A whole ring is worked out before any of it is stored, so that no direction is favoured. */
    for (size_t start = 0, ring_end = end; start < ring_end; start = ring_end, ring_end = end) {
        for (size_t i = start; i < ring_end; i++)
            queue[i].value = known_mean(alpha, queue[i].pixel);
        for (size_t i = start; i < ring_end; i++) {
            uint32_t near[9];
            pixels[queue[i].pixel] = queue[i].value;
            for (int k = neighbours(alpha, queue[i].pixel, near); k-- > 0;)
                if (isnan(pixels[near[k]])) {
                    pixels[near[k]] = queued;
                    queue[end++].pixel = near[k];
                }
        }
    }
    return LM_OK;
}
