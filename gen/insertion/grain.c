#include "gen/insertion/grain.h"

#include "core/geometry.h"

/* In pixels from the centre: how far alike ones are sought, and the patch that is compared. */
enum { REACH = 2, PATCH = 1 };
/* A larger one smooths more, and keeps less of faint detail. */
#define STRENGTH 0.7f
/* Of the cosine between two normals, at which a neighbour counts for nothing. */
#define LEAST_COSINE 0.9f

typedef struct {
    float colour[3], variance[3];
    bool solid;
} pixel;

/* Has a margin that is not solid. */
typedef struct {
    pixel *pixels;
    ptrdiff_t stride;
} grid;

static pixel *pixel_at(grid g, int x, int y) {
    return g.pixels + (y + REACH + PATCH) * g.stride + x + REACH + PATCH;
}

static void merge(lm_image *first, const lm_image *second, grid raw) {
    for (int y = 0; y < first->height; y++)
        for (int x = 0; x < first->width; x++) {
            float *a = lm_image_at(first, x, y);
            const float *b = lm_image_at(second, x, y);
            pixel *p = pixel_at(raw, x, y);
            for (int c = 0; c < 3; c++) {
                p->variance[c] = (a[c] - b[c]) * (a[c] - b[c]) / 4;
                p->colour[c] = a[c] = (a[c] + b[c]) / 2;
            }
            a[3] = (a[3] + b[3]) / 2;
            p->solid = a[3] == 1;
        }
}

/* One difference is a poor measure of a variance. */
static pixel pooled(const pixel *p, ptrdiff_t stride) {
    pixel out = *p;
    for (int c = 0; c < 3 && p->solid; c++) {
        float sum = 0, count = 0;
        for (int y = -REACH; y <= REACH; y++)
            for (const pixel *q = p + y * stride - REACH; q <= p + y * stride + REACH; q++)
                if (q->solid)
                    sum += q->variance[c], count++;
        out.variance[c] = sum / count;
    }
    return out;
}

/* How far two patches differ beyond their noise. */
static float distance(const pixel *first, const pixel *second, ptrdiff_t stride) {
    float sum = 0, count = 0;
    for (int y = -PATCH; y <= PATCH; y++)
        for (int x = -PATCH; x <= PATCH; x++) {
            const pixel *p = first + y * stride + x, *q = second + y * stride + x;
            for (int c = 0; c < 3 && p->solid && q->solid; c++, count++) {
                float apart = p->colour[c] - q->colour[c], own = p->variance[c];
                sum += (apart * apart - own - LM_MIN(own, q->variance[c])) /
                       (STRENGTH * STRENGTH * (own + q->variance[c]) + 1e-36f);
            }
        }
    return sum > 0 ? sum / count : 0;
}

static void smooth(const pixel *p, ptrdiff_t stride, const float *normal, ptrdiff_t width,
                   float *out) {
    float sums[3] = {0}, total = 0;
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++) {
            const pixel *q = p + y * stride + x;
            if (!q->solid)
                continue;
            const float *other = normal + 3 * (y * width + x);
            float cosine = normal[0] * other[0] + normal[1] * other[1] + normal[2] * other[2];
            if (cosine <= LEAST_COSINE)
                continue;
            float weight = (cosine - LEAST_COSINE) * expf(-distance(p, q, stride));
            for (int c = 0; c < 3; c++)
                sums[c] += weight * q->colour[c];
            total += weight;
        }
    for (int c = 0; c < 3 && total > 0; c++)
        out[c] = sums[c] / total;
}

lm_status lm_grain_remove(lm_image *first, const lm_image *second, const float *normals,
                          lm_error *err) {
    const int margins = 2 * (REACH + PATCH), width = first->width;
    size_t count = (size_t)(width + margins) * (first->height + margins);
    LM_AUTO_FREE pixel *memory = lm_alloc_zeroed(2 * count, sizeof *memory);
    if (!memory)
        return LM_FAIL_MEMORY(err);
    grid raw = {memory, width + margins}, steady = {memory + count, raw.stride};
    merge(first, second, raw);
    for (int y = 0; y < first->height; y++)
        for (int x = 0; x < width; x++)
            *pixel_at(steady, x, y) = pooled(pixel_at(raw, x, y), raw.stride);
    for (int y = 0; y < first->height; y++)
        for (int x = 0; x < width; x++, normals += 3)
            if (pixel_at(steady, x, y)->solid)
                smooth(pixel_at(steady, x, y), steady.stride, normals, width,
                       lm_image_at(first, x, y));
    return LM_OK;
}
