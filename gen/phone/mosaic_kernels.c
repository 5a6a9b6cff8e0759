#include "core/camera_vector.h"
#include "gen/phone/mosaic_steps.h"

/* Places between four RGBA pixels each: the first pixel's index, and the shares across and down. */
typedef struct {
    lm_vi at;
    lm_vf across, down;
} taps;

LM_INLINE taps taps_at(const lm_image *rgba, lm_lens lens, lm_vf x, lm_vf y) {
    x = lm_vf_clamp(x * (rgba->width / lens.width) - 0.5f, 0, rgba->width - 1.01f);
    y = lm_vf_clamp(y * (rgba->height / lens.height) - 0.5f, 0, rgba->height - 1.01f);
    lm_vi left = lm_vf_int(x), top = lm_vf_int(y);
    return (taps){4 * (top * rgba->width + left), x - lm_vi_float(left), y - lm_vi_float(top)};
}

LM_INLINE lm_v4 look_up(const float *pixels, int stride, const taps *t, int lane) {
    const float *at = pixels + t->at[lane];
    lm_v4 a = lm_v4_load(at), b = lm_v4_load(at + 4);
    a += (lm_v4_load(at + stride) - a) * t->down[lane];
    b += (lm_v4_load(at + stride + 4) - b) * t->down[lane];
    return a + (b - a) * t->across[lane];
}

/* A wide lens packs several pixels into a texel towards its edge, which then takes four look-ups.
 * A weight falls to 0 at the picture's edges, and nearly so where the picture is clipped: there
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
    /* Of the cosine to the axis, the square below which a texel is over two pixels long. */
    float dense = lens.fx * rgba->width / lens.width * (float)LM_PI / map.width;
    const float *pixels = rgba->pixels;
    int stride = 4 * rgba->width;
    float slope = 1 / (LM_MOSAIC_CLIPPED - LM_MOSAIC_SOUND), to_clip = 1 / frame->clip;
    double axis = acos(LM_CLAMP(-frame->rotation.m[1][2], -1, 1));
    double radius = lm_vec3_angle(lm_camera_ray(camera, 0, 0), (lm_vec3){0, 0, -1});
    int top = LM_MAX((int)((axis - radius) / LM_PI * sums->height), 0);
    int end = LM_MIN((int)((axis + radius) / LM_PI * sums->height) + 1, sums->height);
    for (int row = top; row < end; row++)
        for (int first = 0; first < sums->width; first += LM_LANES) {
            lm_vf columns = lm_vi_float(lm_vi_lanes() + first) + 0.5f, x, y;
            lm_vf3 ray = lm_vf3_turn(to_camera, lm_lens_rays(map, columns, row + 0.5f));
            unsigned inside =
                lm_vi_bits((lm_lens_project(lens, ray, &x, &y) >= 0) & (columns < map.width));
            if (!inside)
                continue;
            bool several = lm_vi_bits(ray.z * ray.z < dense) & inside;
            taps t[4];
            for (int k = 0; k < 2 && several; k++) {
                lm_vf u, v;
                ray = lm_lens_rays(map, columns + 0.25f, row + (k ? 0.75f : 0.25f));
                lm_lens_project(lens, lm_vf3_turn(to_camera, ray), &u, &v);
                t[k] = taps_at(rgba, lens, u, v),
                t[k + 2] = taps_at(rgba, lens, 2 * x - u, 2 * y - v);
            }
            if (!several)
                t[0] = taps_at(rgba, lens, x, y);
            size_t start = (size_t)row * sums->width + first;
            float *sum = sums->pixels + 4 * start, *best = sound->pixels + start;
            x *= 1 / lens.width, y *= 1 / lens.height;
            lm_vf feather = 16 * x * (1 - x) * y * (1 - y) + 1e-3f;
            for (; inside; inside &= inside - 1) {
                int i = __builtin_ctz(inside);
                lm_v4 v = look_up(pixels, stride, t, i);
                if (several)
                    v = 0.25f *
                        (v + look_up(pixels, stride, t + 1, i) + look_up(pixels, stride, t + 2, i) +
                         look_up(pixels, stride, t + 3, i));
                if (v[3] < 0.99f)
                    continue;
                float level = LM_MAX(v[0], LM_MAX(v[1], v[2])) * to_clip;
                float trust = LM_CLAMP((LM_MOSAIC_CLIPPED - level) * slope, 0, 1);
                float weight = feather[i] * feather[i] * (trust + least);
                lm_v4_store(sum + 4 * i,
                            lm_v4_load(sum + 4 * i) + (v * gain + (lm_v4){0, 0, 0, 1}) * weight);
                best[i] = LM_MAX(best[i], trust);
            }
        }
}

static bool widen(const float *rgb, int width, bool mirrored, float *rgba, float *peak) {
    lm_v4 most = {0}, zeros = {0};
    for (int x = 0; x < width; x++) {
        lm_v4 v = lm_v4_load(rgb + 3 * x);
        zeros += v * 0;
        v = lm_v4_max(v, (lm_v4){0});
        most = lm_v4_max(most, v);
        v[3] = 1;
        lm_v4_store(rgba + 4 * (mirrored ? width - 1 - x : x), v);
    }
    *peak = LM_MAX(LM_MAX(*peak, most[0]), LM_MAX(most[1], most[2]));
    return zeros[0] + zeros[1] + zeros[2] == 0 && *peak < 1e15f;
}

LM_DEFINE_KERNELS(lm_mosaic_kernels) = {paint, widen};
