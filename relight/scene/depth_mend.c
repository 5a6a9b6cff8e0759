#include "relight/scene/depth_mend.h"

#include <string.h>

#include "core/percentile.h"
#include "relight/scene/depth_fill.h"
#include "relight/scene/outliers.h"

enum { FAR = 250, NOISE_SPAN = 4, SMOOTH_REACH = 5 };

/* Whether pixels i and i + step lie on one surface. A plane's inverse depth is linear in the
 * picture, so a steep step that repeats the one before or after it is no edge. */
static bool continues(const float *z, size_t i, size_t step, bool inner, float limit) {
    float a = z[i], b = z[i + step];
    if (lm_depth_is_step(a, b, limit))
        return true;
    if (!inner || !(a > 0 && b > 0 && z[i - step] > 0 && z[i + 2 * step] > 0))
        return false;
    float slope = 1 / b - 1 / a;
    return fabsf(1 / a - 1 / z[i - step] - slope) < 0.05f * fabsf(slope) &&
           fabsf(1 / z[i + 2 * step] - 1 / b - slope) < 0.05f * fabsf(slope);
}

/* 0 in a hole, 1 beside an edge or a hole, and so on inwards. */
static void measure_margins(const lm_depth *depth, uint8_t *margins) {
    const int width = depth->metres.width, height = depth->metres.height;
    const float *z = depth->metres.pixels, limit = lm_depth_step_limit(&depth->camera);
    const size_t area = lm_image_area(&depth->metres);
    memset(margins, FAR, area);
    for (size_t i = 0; i < area; i++) {
        int x = (int)(i % width), y = (int)(i / width);
        if (x + 1 < width && !continues(z, i, 1, x && x + 2 < width, limit))
            margins[i] = margins[i + 1] = 1;
        if (y + 1 < height && !continues(z, i, width, y && y + 2 < height, limit))
            margins[i] = margins[i + width] = 1;
        if (z[i] == 0)
            margins[i] = 0;
    }
    for (int way = 1; way >= -1; way -= 2)
        for (size_t n = 0; n < area; n++) {
            uint8_t *here = margins + (way > 0 ? n : area - 1 - n);
            if (n % width)
                *here = LM_MIN(*here, here[-way] + 1);
            if (n >= (size_t)width)
                *here = LM_MIN(*here, here[(ptrdiff_t)-way * width] + 1);
        }
}

/* The middle of something too thin to survive trimming, such as a chair's leg. */
static bool is_spine(const uint8_t *margins, lm_size size, int x, int y) {
    int own = margins[(size_t)y * size.width + x];
    for (int v = LM_MAX(y - 1, 0); v <= LM_MIN(y + 1, size.height - 1); v++)
        for (int u = LM_MAX(x - 1, 0); u <= LM_MIN(x + 1, size.width - 1); u++)
            if (margins[(size_t)v * size.width + u] > own)
                return false;
    return own > 1;
}

/* How far inverse depth bends over a few pixels. On a plane or a gentle curve that is noise. */
static lm_status measure_noise(const lm_depth *depth, const uint8_t *margins, float *noise,
                               lm_error *err) {
    const size_t area = lm_image_area(&depth->metres);
    const size_t step = NOISE_SPAN * (size_t)depth->metres.width;
    const float *z = depth->metres.pixels;
    LM_AUTO_FREE float *bends = lm_alloc(area, sizeof *bends);
    if (!bends)
        return LM_FAIL_MEMORY(err);
    size_t count = 0;
    for (size_t i = step; i + step < area; i++)
        if (margins[i] > NOISE_SPAN)
            bends[count++] = fabsf(1 / z[i - step] + 1 / z[i + step] - 2 / z[i]);
    *noise = count ? lm_percentile(bends, count, 65) : 0;
    return LM_OK;
}

/* Neighbours count in opposite pairs, so that a plane stays as it is, up to its very edge. */
static void smooth_along(const lm_image *from, bool down, float noise, int threads, lm_image *to) {
    const ptrdiff_t step = down ? from->width : 1;
#pragma omp parallel for num_threads(threads)
    for (int y = 0; y < from->height; y++)
        for (int x = 0; x < from->width; x++) {
            const float *z = lm_image_at(from, x, y);
            int room = down ? LM_MIN(y, from->height - 1 - y) : LM_MIN(x, from->width - 1 - x);
            float own = 1 / *z, sum = 0;
            int k = 1;
            for (; k <= LM_MIN(room, SMOOTH_REACH); k++) {
                float bend = 1 / z[-k * step] + 1 / z[k * step] - 2 * own;
                if (fabsf(bend) >= LM_MIN(4 * noise, 0.1f * own))
                    break;
                sum += bend;
            }
            *lm_image_at(to, x, y) = 1 / (own + sum / (float)(2 * k - 1));
        }
}

/* The median of nine takes the teeth off an outline, and leaves a plane as it is. */
static void straighten(const lm_image *from, const uint8_t *trusted, lm_image *to) {
    for (int y = 0; y < from->height; y++)
        for (int x = 0; x < from->width; x++) {
            float sorted[9], *out = lm_image_at(to, x, y);
            *out = *lm_image_at(from, x, y);
            if (trusted[(size_t)y * from->width + x] || !x || !y || x + 1 == from->width ||
                y + 1 == from->height)
                continue;
            for (int i = 0; i < 9; i++) {
                float z = *lm_image_at(from, x + i % 3 - 1, y + i / 3 - 1);
                int at = i;
                for (; at > 0 && sorted[at - 1] > z; at--)
                    sorted[at] = sorted[at - 1];
                sorted[at] = z;
            }
            *out = sorted[4];
        }
}

lm_status lm_depth_mend(lm_depth *depth, const lm_image *photo, int trim, int threads,
                        uint8_t *trusted, lm_error *err) {
    const lm_size size = depth->camera.size;
    const size_t area = lm_image_area(&depth->metres);
    LM_AUTO_FREE uint8_t *margins = lm_alloc(area, 1);
    if (!margins)
        return LM_FAIL_MEMORY(err);
    float noise;
    measure_margins(depth, margins);
    LM_TRY(measure_noise(depth, margins, &noise, err));
    LM_AUTO(lm_image) measured = {0};
    LM_TRY(lm_image_copy(&depth->metres, &measured, err));
    LM_TRY(lm_depth_drop_outliers(
        depth, &(lm_outlier_filter){LM_OUTLIER_NEIGHBOURS, LM_OUTLIER_DEVIATIONS, threads}, err));
    float *z = depth->metres.pixels;
    for (size_t i = 0; i < area; i++) {
        /* The filter also drops far surfaces, only because their points are far apart. */
        trusted[i] = margins[i] > LM_MAX(trim, 2);
        if (trusted[i])
            z[i] = measured.pixels[i];
        else if (margins[i] <= trim &&
                 !is_spine(margins, size, (int)(i % size.width), (int)(i / size.width)))
            z[i] = 0;
    }
    if (!lm_depth_readings(depth))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth is scattered points with no surface; complete it first");
    LM_TRY(lm_depth_fill(depth, photo, err));
    for (size_t i = 0; i < area; i++)
        if (lm_depth_is_step(z[i], measured.pixels[i], lm_depth_step_limit(&depth->camera)))
            z[i] = measured.pixels[i];
    if (trim) {
        straighten(&depth->metres, trusted, &measured);
        straighten(&measured, trusted, &depth->metres);
    }
    for (int round = 0; round < 2; round++) {
        smooth_along(&depth->metres, false, noise, threads, &measured);
        smooth_along(&measured, true, noise, threads, &depth->metres);
    }
    return LM_OK;
}
