#include "gen/phone/features_kernels.h"

#include "core/camera_vector.h"
#include "core/colour.h"

/* The first or the second values of LM_LANES pairs. */
LM_INLINE lm_vf of_pairs(const float *pairs, int which) {
    return lm_vf_pick(lm_vf_load(pairs), lm_vf_load(pairs + LM_LANES), 2 * lm_vi_lanes() + which);
}

static void luminances(const float *rgba, size_t count, float *out) {
    lm_vi even = 2 * lm_vi_lanes();
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf red_blue[2], green_alpha[2];
        for (int k = 0; k < 2; k++) {
            const float *at = rgba + 4 * i + 2 * k * LM_LANES;
            red_blue[k] = of_pairs(at, 0);
            green_alpha[k] = of_pairs(at, 1);
        }
        lm_vf grey = LM_LUMA_RED * lm_vf_pick(red_blue[0], red_blue[1], even) +
                     LM_LUMA_GREEN * lm_vf_pick(green_alpha[0], green_alpha[1], even) +
                     LM_LUMA_BLUE * lm_vf_pick(red_blue[0], red_blue[1], even + 1);
        lm_vi shown = lm_vf_pick(green_alpha[0], green_alpha[1], even + 1) > 0.99f;
        lm_vf_store(out + i, lm_vf_select(shown, grey, lm_vf_all(NAN)));
    }
}

static void logarithms(float *values, size_t count, float floor) {
    for (size_t i = 0; i < count; i += LM_LANES) {
        lm_vf v = lm_vf_load(values + i);
        lm_vf_store(values + i, lm_vf_select(v >= 0, lm_vf_log2(v + floor), lm_vf_all(NAN)));
    }
}

LM_INLINE lm_vf binomial(const float *centre, int step) {
    return (lm_vf_load(centre - 2 * step) + lm_vf_load(centre + 2 * step) +
            4 * (lm_vf_load(centre - step) + lm_vf_load(centre + step)) + 6 * lm_vf_load(centre)) *
           (1.f / 16);
}

/* The image is taken as one long row; what wraps round lands in the columns that are left out. */
static void harris(const lm_image *grey, float *scratch, float *response) {
    int width = grey->width, area = width * grey->height;
    float *sums[3] = {scratch, scratch + area, scratch + 2 * area};
    for (int i = width; i < area - width; i += LM_LANES) {
        const float *at = grey->pixels + i;
        lm_vf x = (lm_vf_load(at + 1) - lm_vf_load(at - 1)) * 0.5f;
        lm_vf y = (lm_vf_load(at + width) - lm_vf_load(at - width)) * 0.5f;
        lm_vf_store(sums[0] + i, x * x);
        lm_vf_store(sums[1] + i, x * y);
        lm_vf_store(sums[2] + i, y * y);
    }
    /* In place, each pass leaves its result two steps early. */
    for (int k = 0; k < 3; k++)
        for (int i = width; i < area - width; i += LM_LANES)
            lm_vf_store(sums[k] + i - 2, binomial(sums[k] + i, 1));
    for (int i = 3 * width; i < area - 3 * width; i += LM_LANES) {
        lm_vf xx = binomial(sums[0] + i - 2, width), xy = binomial(sums[1] + i - 2, width);
        lm_vf yy = binomial(sums[2] + i - 2, width);
        lm_vf_store(response + i, xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy));
    }
}

static void patch(const lm_image *grey, const lm_camera *camera, const lm_tangent *rays, int side,
                  float *out) {
    lm_lens lens = lm_lens_of(camera);
    int width = grey->width;
    float wide = width / lens.width, high = grey->height / lens.height, half = (side - 1) * 0.5f;
    lm_mat3f basis = {{rays->across.x, rays->down.x, rays->centre.x, rays->across.y, rays->down.y,
                       rays->centre.y, rays->across.z, rays->down.z, rays->centre.z}};
    for (int i = 0; i < side * side; i += LM_LANES) {
        lm_vf index = lm_vi_float(lm_vi_lanes() + i), x, y;
        lm_vf row = lm_vi_float(lm_vf_int((index + 0.5f) * (1.f / side)));
        lm_vf3 place = {index - row * (float)side - half, row - half, lm_vf_all(1)};
        lm_vi inside = lm_lens_project(lens, lm_vf3_turn(basis, place), &x, &y) > 0;
        x = x * wide - 0.5f, y = y * high - 0.5f;
        inside &= (x >= 0) & (y >= 0) & (x < width - 1.f) & (y < grey->height - 1.f);
        lm_vi left = lm_vf_int(x) & inside, top = lm_vf_int(y) & inside, at = top * width + left;
        float pairs[2][2 * LM_LANES];
        LM_EACH_LANE(k) {
            memcpy(pairs[0] + 2 * k, grey->pixels + at[k], sizeof(float[2]));
            memcpy(pairs[1] + 2 * k, grey->pixels + at[k] + width, sizeof(float[2]));
        }
        lm_vf a = of_pairs(pairs[0], 0), b = of_pairs(pairs[0], 1);
        lm_vf c = of_pairs(pairs[1], 0), d = of_pairs(pairs[1], 1);
        x -= lm_vi_float(left), y -= lm_vi_float(top);
        a += (b - a) * x, c += (d - c) * x;
        lm_vf_store(out + i, lm_vf_select(inside, a + (c - a) * y, lm_vf_all(NAN)));
    }
}

static float search(const float *window, int side, const float *template, int at[2]) {
    enum { SIDE = LM_TEMPLATE_SIDE };
    int places = side - SIDE + 1;
    float best = -1;
    for (int y = 0; y < places; y++)
        for (int x = 0; x < places; x += LM_LANES) {
            const float *corner = window + y * side + x;
            /* Measured from one of its own values, a faint patch keeps its precision. */
            lm_vf base = lm_vf_load(corner), sum = {0}, squares = {0}, product = {0};
            for (int row = 0; row < SIDE; row++)
#pragma GCC unroll 8
                for (int column = 0; column < SIDE; column++) {
                    lm_vf v = lm_vf_load(corner + row * side + column) - base;
                    sum += v, squares += v * v, product += v * template[row * SIDE + column];
                }
            lm_vf score = product / lm_vf_sqrt(squares - sum * sum * (1.f / (SIDE * SIDE)) + 1e-4f);
            if (!lm_vi_bits(score > best))
                continue;
            for (int k = 0; k < LM_LANES && x + k < places; k++)
                if (score[k] > best)
                    best = score[k], at[0] = x + k, at[1] = y;
        }
    return best;
}

LM_DEFINE_KERNELS(lm_feature_kernels) = {luminances, logarithms, harris, patch, search};
