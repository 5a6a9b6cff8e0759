#include "gen/phone/sensor_kernels.h"

#include "core/colour.h"
#include "core/pixel_vector.h"

enum { ROWS = 4 };

static void smear(const lm_streak *streak, lm_streak_tile t) {
    for (int y = 0; y < t.rows; y += ROWS)
        for (int i = 0; i < t.length; i += LM_LANES) {
            const float *from = t.from + y * t.from_stride + i;
            lm_vf sums[ROWS] = {0};
            for (int k = 0; k < streak->count; k++) {
#pragma GCC unroll 4
                for (int r = 0; r < ROWS; r++)
                    sums[r] += streak->weights[k] *
                               lm_vf_load(from + streak->offsets[k] + r * t.from_stride);
            }
#pragma GCC unroll 4
            for (int r = 0; r < ROWS; r++) {
                lm_vf sum = sums[r];
                if (y + r >= t.rows)
                    break;
                float *to = t.to + (y + r) * t.to_stride + i;
                if (i + LM_LANES <= t.length)
                    lm_vf_store(to, sum);
                else
                    memcpy(to, &sum, (t.length - i) * sizeof *to);
            }
        }
}

/* Vignetting is a Gaussian, and so the product of a column's share and a row's. */
static float falloff(const lm_sensor *sensor, double offset, float corner) {
    return exp2f((float)(-sensor->vignetting * offset * offset / (corner * corner)));
}

/* Short loops, one after another, keep the processor fuller than one long chain of steps would. */
LM_INLINE void develop_as(const lm_sensor *sensor, const lm_sensor_picture *p, float corner,
                          float gamma, float *scratch) {
    /* Far above any headroom, and low enough that no step overflows. */
    const float saturated = 1e6f;
    const lm_camera *camera = p->camera;
    int length = 3 * camera->size.width, padded = length + LM_LANES;
    float *shares = scratch, *gains = shares + padded, *row = gains + padded;
    for (int i = 0; i < padded; i++) {
        int x = i / 3;
        shares[i] =
            i % 3 ? shares[i - 1] : falloff(sensor, (x + 0.5 - camera->cx) / camera->fx, corner);
        gains[i] = sensor->white_balance[i % 3];
    }
    float shot = sensor->noise[0] * sensor->noise[0], read = sensor->noise[1] * sensor->noise[1];
    float shoulder = 1 - exp2f(-sensor->tone[0]), contrast = sensor->tone[1];
    for (int y = 0; y < camera->size.height; y++) {
        size_t start = (size_t)y * length;
        const float *rgb = p->rgb + start;
        uint8_t *codes = p->codes + start;
        float scale = p->exposure * falloff(sensor, (y + 0.5 - camera->cy) / camera->fy, corner);
        lm_vu counter = (lm_vu)lm_vi_lanes() + (sensor->grain + (uint32_t)start);
        for (int i = 0; i < length; i += LM_LANES, counter += LM_LANES) {
            lm_vf light = lm_vf_load(rgb + i) * lm_vf_load(shares + i) * scale;
            light = lm_vf_clamp(light, 0, saturated);
            lm_vf_store(row + i, light + lm_vf_bell(counter) * lm_vf_sqrt(light * shot + read));
        }
        for (int i = 0; i < length; i += LM_LANES) {
            lm_vf light = lm_vf_max(lm_vf_load(row + i), lm_vf_all(0)) * lm_vf_load(gains + i);
            lm_vf_store(row + i, light / (1 + light * shoulder));
        }
        for (int i = 0; i < length; i += LM_LANES) {
            lm_vf e = lm_vf_encode(lm_vf_load(row + i), gamma);
            e += contrast * e * (1 - e) * (2 * e - 1);
            lm_vi_store_bytes(codes + i, lm_vf_int(e * 255 + 0.5f));
        }
    }
}

static void develop(const lm_sensor *sensor, const lm_sensor_picture *picture, float corner,
                    float *scratch) {
    if (picture->gamma == LM_SRGB)
        develop_as(sensor, picture, corner, LM_SRGB, scratch);
    else
        develop_as(sensor, picture, corner, picture->gamma, scratch);
}

LM_DEFINE_KERNELS(lm_sensor_kernels) = {smear, develop};
