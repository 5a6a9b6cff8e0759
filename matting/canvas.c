#include "matting/canvas.h"

#include <string.h>

#include "core/geometry.h"

enum { KNOWN, HOLE, QUEUED };

typedef struct {
    uint32_t pixel;
    float value;
} entry;

static size_t area_of(const lm_matte_canvas *canvas) {
    return (size_t)canvas->size.width * canvas->size.height;
}

lm_status lm_matte_canvas_create(lm_matte_canvas *canvas, lm_size size, bool codes, lm_error *err) {
    *canvas = (lm_matte_canvas){size};
    /* Holes are rare, and calloc's pages cost nothing until they are written. They are
     * also small, which a virtual machine supplies faster than lm_alloc's huge ones. */
    canvas->holes = calloc(area_of(canvas), 1);
    canvas->codes = codes ? calloc(area_of(canvas), sizeof *canvas->codes) : NULL;
    if (!canvas->holes || (codes && !canvas->codes))
        return LM_FAIL_MEMORY(err);
    return codes ? LM_OK : lm_image_create(&canvas->alpha, size.width, size.height, 1, err);
}

void lm_matte_canvas_free(lm_matte_canvas *canvas) {
    lm_image_free(&canvas->alpha);
    free(canvas->codes);
    free(canvas->holes);
    *canvas = (lm_matte_canvas){0};
}

static void store(const lm_matte_canvas *canvas, size_t at, int count, const float *values) {
    if (!canvas->codes) {
        memcpy(canvas->alpha.pixels + at, values, count * sizeof *values);
        return;
    }
    uint16_t *codes = canvas->codes + at;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float code = values[i] * UINT16_MAX + 0.5f;
        codes[i] = (uint16_t)(int)(isnan(code) ? 0 : code);
    }
}

int lm_matte_canvas_put(const lm_matte_canvas *canvas, int x, int y, int count,
                        const float *values) {
    const size_t at = (size_t)y * canvas->size.width + x;
    int holes = 0;
    store(canvas, at, count, values);
#pragma omp simd reduction(+ : holes)
    for (int i = 0; i < count; i++)
        holes += isnan(values[i]) != 0;
    for (int i = 0; holes && i < count; i++)
        canvas->holes[at + i] = isnan(values[i]) ? HOLE : KNOWN;
    return holes;
}

/* The indices of the pixels in the 3x3 around one. */
static int neighbours(lm_size size, uint32_t pixel, uint32_t found[9]) {
    const int column = (int)(pixel % size.width), row = (int)(pixel / size.width);
    int count = 0;
    for (int y = LM_MAX(row - 1, 0); y <= LM_MIN(row + 1, size.height - 1); y++)
        for (int x = LM_MAX(column - 1, 0); x <= LM_MIN(column + 1, size.width - 1); x++)
            found[count++] = (uint32_t)(y * size.width + x);
    return count;
}

/* NaN if no neighbour is known. */
static float known_mean(const lm_matte_canvas *canvas, uint32_t pixel) {
    uint32_t near[9];
    float sum = 0, known = 0;
    for (int k = neighbours(canvas->size, pixel, near); k-- > 0;)
        if (canvas->holes[near[k]] == KNOWN) {
            sum += canvas->codes ? canvas->codes[near[k]] / (float)UINT16_MAX
                                 : canvas->alpha.pixels[near[k]];
            known++;
        }
    return sum / known;
}

lm_status lm_matte_canvas_fill(const lm_matte_canvas *canvas, size_t holes, lm_error *err) {
    const size_t area = area_of(canvas);
    uint8_t *const states = canvas->holes;
    if (!holes)
        return LM_OK;
    if (holes == area)
        return LM_FAIL(err, LM_BAD_DATA, "no pixel has a backing bright enough to matte against");
    LM_AUTO_FREE entry *queue = lm_alloc(holes, sizeof *queue);
    if (!queue)
        return LM_FAIL_MEMORY(err);
    size_t end = 0;
    for (uint32_t i = 0; i < area; i++)
        if (states[i] == HOLE && !isnan(known_mean(canvas, i))) {
            states[i] = QUEUED;
            queue[end++].pixel = i;
        }
    /* A whole ring is worked out before any of it is stored, so that no direction is favoured. */
    for (size_t start = 0, ring_end = end; start < ring_end; start = ring_end, ring_end = end) {
        for (size_t i = start; i < ring_end; i++)
            queue[i].value = known_mean(canvas, queue[i].pixel);
        for (size_t i = start; i < ring_end; i++) {
            uint32_t near[9];
            store(canvas, queue[i].pixel, 1, &queue[i].value);
            states[queue[i].pixel] = KNOWN;
            for (int k = neighbours(canvas->size, queue[i].pixel, near); k-- > 0;)
                if (states[near[k]] == HOLE) {
                    states[near[k]] = QUEUED;
                    queue[end++].pixel = near[k];
                }
        }
    }
    return LM_OK;
}
