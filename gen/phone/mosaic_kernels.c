#include "core/camera_vector.h"
#include "gen/phone/mosaic_steps.h"

/* Between four RGBA pixels; `x` and `y` lie within the centres of the outermost. */
LM_INLINE lm_v4 look_up(const lm_image *rgba, float x, float y) {
    int left = (int)x, top = (int)y, stride = 4 * rgba->width;
    const float *at = rgba->pixels + (size_t)top * stride + 4 * left;
    lm_v4 a = lm_v4_load(at), b = lm_v4_load(at + 4);
    a += (lm_v4_load(at + stride) - a) * (y - top);
    b += (lm_v4_load(at + stride + 4) - b) * (y - top);
    return a + (b - a) * (x - left);
}

/* A texel is the mean of four look-ups, since a wide lens packs more pixels into one at its edge.
 * Its weight falls to 0 at the picture's edges, and nearly so where the picture is clipped: there
 * the darkest exposure knows most. */
static void paint(const lm_mosaic_frame *frame, float scale, lm_image *sums, lm_image *sound) {
    const lm_image *rgba = &frame->rgba;
    const lm_camera *camera = &frame->features.camera;
    lm_camera latlong = lm_camera_latlong((lm_size){sums->width, sums->height}, 0);
    lm_lens lens = lm_lens_of(camera), map = lm_lens_of(&latlong);
    lm_mat3 inverse = lm_mat3_transpose(frame->rotation);
    lm_mat3f to_camera = lm_mat3_single(&inverse);
    lm_v4 gain = {exp(frame->log_gain.x), exp(frame->log_gain.y), exp(frame->log_gain.z), 0};
    float darkness = LM_CLAMP(gain[1] * scale, 0.02f, 50), least = 1e-6f * darkness * darkness;
    float wide = rgba->width / lens.width, high = rgba->height / lens.height;
    float slope = 1 / (LM_MOSAIC_CLIPPED - LM_MOSAIC_SOUND), to_clip = 1 / frame->clip;
    double axis = acos(LM_CLAMP(-frame->rotation.m[1][2], -1, 1));
    double radius = lm_vec3_angle(lm_camera_ray(camera, 0, 0), (lm_vec3){0, 0, -1});
    int top = LM_MAX((int)((axis - radius) / LM_PI * sums->height), 0);
    int end = LM_MIN((int)((axis + radius) / LM_PI * sums->height) + 1, sums->height);
    for (int row = top; row < end; row++)
        for (int first = 0; first < sums->width; first += LM_LANES) {
            lm_vf columns = lm_vi_float(lm_vi_lanes() + first) + 0.5f, x, y, xs[4], ys[4];
            lm_vf3 ray = lm_vf3_turn(to_camera, lm_lens_rays(map, columns, row + 0.5f));
            unsigned inside =
                lm_vi_bits((lm_lens_project(lens, ray, &x, &y) >= 0) & (columns < map.width));
            if (!inside)
                continue;
            for (int k = 0; k < 2; k++) {
                ray = lm_lens_rays(map, columns + 0.25f, row + (k ? 0.75f : 0.25f));
                lm_lens_project(lens, lm_vf3_turn(to_camera, ray), &xs[k], &ys[k]);
                xs[k + 2] = 2 * x - xs[k], ys[k + 2] = 2 * y - ys[k];
            }
            for (int k = 0; k < 4; k++) {
                xs[k] = lm_vf_clamp(xs[k] * wide - 0.5f, 0, rgba->width - 1.01f);
                ys[k] = lm_vf_clamp(ys[k] * high - 0.5f, 0, rgba->height - 1.01f);
            }
            x *= 1 / lens.width, y *= 1 / lens.height;
            lm_vf feather = 16 * x * (1 - x) * y * (1 - y) + 1e-3f;
            for (; inside; inside &= inside - 1) {
                int i = __builtin_ctz(inside);
                lm_v4 v = (look_up(rgba, xs[0][i], ys[0][i]) + look_up(rgba, xs[1][i], ys[1][i]) +
                           look_up(rgba, xs[2][i], ys[2][i]) + look_up(rgba, xs[3][i], ys[3][i])) *
                          0.25f;
                if (v[3] < 0.99f)
                    continue;
                float level = LM_MAX(v[0], LM_MAX(v[1], v[2])) * to_clip;
                float trust = LM_CLAMP((LM_MOSAIC_CLIPPED - level) * slope, 0, 1);
                float weight = feather[i] * feather[i] * (trust + least);
                float *sum = sums->pixels + 4 * ((size_t)row * sums->width + first + i);
                lm_v4_store(sum, lm_v4_load(sum) + (v * gain + (lm_v4){0, 0, 0, 1}) * weight);
                float *best = sound->pixels + (size_t)row * sums->width + first + i;
                *best = LM_MAX(*best, trust);
            }
        }
}

LM_DEFINE_KERNELS(lm_mosaic_kernels) = {paint};
