#include "core/camera_vector.h"
#include "gen/phone/dimmer.h"

static void dim(const lm_dimming *dimming, const lm_camera *camera, const lm_mat3 *rotation,
                float *rgb) {
    lm_mat3 to_camera = lm_mat3_transpose(*rotation);
    lm_vec3 towards = lm_mat3_apply(&to_camera, dimming->axis);
    lm_vf3 axis = {lm_vf_all(towards.x), lm_vf_all(towards.y), lm_vf_all(towards.z)};
    lm_lens lens = lm_lens_of(camera);
    /* A vector of pixels is three of interleaved values. */
    lm_vi pixel[3];
    lm_vf base[3], rise[3];
    for (int i = 0; i < 3 * LM_LANES; i++) {
        pixel[i / LM_LANES][i % LM_LANES] = i / 3;
        base[i / LM_LANES][i % LM_LANES] = dimming->sides[0][i % 3];
        rise[i / LM_LANES][i % LM_LANES] = dimming->sides[1][i % 3] - dimming->sides[0][i % 3];
    }
    int width = camera->size.width;
    for (int row = 0; row < camera->size.height; row++, rgb += 3 * width)
        for (int left = 0; left < width; left += LM_LANES) {
            lm_vf3 ray = lm_lens_rays(lens, lm_vi_float(left + lm_vi_lanes()) + 0.5f, row + 0.5f);
            lm_vf t = lm_vf3_dot(ray, axis) / lm_vf_sqrt(lm_vf3_dot(ray, ray));
            t = lm_vf_clamp(t + 0.5f, 0, 1);
            t = t * t * (3 - 2 * t);
            for (int k = 0; k < 3; k++) {
                float *at = rgb + 3 * left + k * LM_LANES;
                lm_vf factor = base[k] + rise[k] * lm_vf_pick(t, t, pixel[k]);
                factor = lm_vf_select(left + pixel[k] < width, factor, lm_vf_all(1));
                lm_vf_store(at, lm_vf_load(at) * factor);
            }
        }
}

LM_DEFINE_KERNELS(lm_dimmer_kernels) = {dim};
