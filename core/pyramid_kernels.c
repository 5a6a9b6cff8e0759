#include "core/camera_vector.h"
#include "core/pyramid.h"

/* A group of pixels shares one level, whatever the vector width. */
enum { GROUP = 16, SPAN = 16 * GROUP };

/* The look-ups of part of a row. */
typedef struct {
    int count, strides[SPAN / GROUP];
    const float *texels[SPAN / GROUP];
    int32_t offsets[SPAN];
    float across[SPAN], down[SPAN];
} span;

LM_INLINE void choose_levels(const lm_pyramid *pyramid, lm_lens lens, int left, float y,
                             int32_t *levels) {
    float per_octave = 1 / log2f(pyramid->ratio);
    for (int g = 0; g < SPAN / GROUP; g += LM_LANES) {
        lm_vf start = lm_vi_float(left + (g + lm_vi_lanes()) * GROUP);
        lm_vf x = lm_vf_min(start + 0.5f * GROUP, lm_vf_all(lens.width - 0.5f));
        lm_vf variance = (lm_lens_footprints(lens, x, y) + pyramid->blur) / pyramid->unit;
        lm_vf k = lm_vf_log2(lm_vf_max(variance, lm_vf_all(1))) * per_octave + 0.5f;
        lm_vi_store(levels + g, lm_vf_int(lm_vf_clamp(k, pyramid->first, pyramid->last)));
    }
}

LM_INLINE void locate(const lm_pyramid *pyramid, lm_lens lens, lm_mat3f rotation, int left, float y,
                      span *s) {
    int32_t levels[SPAN / GROUP];
    choose_levels(pyramid, lens, left, y, levels);
    int count = s->count = LM_MIN(SPAN, (int)lens.width - left);
    for (int i = 0; i < count; i += LM_LANES) {
        const lm_image *level = &pyramid->levels[levels[i / GROUP]];
        lm_lens map = {LM_LATLONG, level->width - 2, level->height - 2};
        lm_vf3 rays = lm_lens_rays(lens, lm_vi_float(left + i + lm_vi_lanes()) + 0.5f, y);
        lm_vf u, v;
        lm_lens_project(map, lm_vf3_turn(rotation, rays), &u, &v);
        /* Half a texel back to the centres, and one on for the border. */
        u += 0.5f;
        v += 0.5f;
        lm_vi column = lm_vf_int(u), row = lm_vf_int(v);
        s->texels[i / GROUP] = level->pixels;
        s->strides[i / GROUP] = 3 * level->width;
        lm_vi_store(s->offsets + i, (row * level->width + column) * 3);
        lm_vf_store(s->across + i, u - lm_vi_float(column));
        lm_vf_store(s->down + i, v - lm_vi_float(row));
    }
}

/* Look-ups wait on memory, so the texels of a `later` span are asked for meanwhile. */
LM_INLINE void fetch(const span *s, const span *later, lm_v4 scale, float *rgb) {
    for (int start = 0, g = 0; start < s->count; start += GROUP, g++) {
        for (int i = start; i < start + GROUP && i < later->count; i += 2) {
            __builtin_prefetch(later->texels[g] + later->offsets[i]);
            __builtin_prefetch(later->texels[g] + later->offsets[i] + later->strides[g]);
        }
        const float *texels = s->texels[g];
        int stride = s->strides[g], end = LM_MIN(start + GROUP, s->count);
#pragma GCC unroll 4
        for (int i = start; i < end; i++)
            lm_v4_store(rgb + 3 * i, scale * lm_v4_bilinear(texels + s->offsets[i], stride,
                                                            s->across[i], s->down[i]));
    }
}

static void view(const lm_pyramid *pyramid, const lm_camera *camera, const lm_mat3 *rotation,
                 const float scale[3], float *rgb) {
    enum { RING = 3 };
    lm_lens lens = lm_lens_of(camera);
    lm_mat3f turn = lm_mat3_single(rotation);
    lm_v4 scales = {scale[0], scale[1], scale[2], 0};
    int per_row = (camera->size.width + SPAN - 1) / SPAN, total = per_row * camera->size.height;
    span ring[RING];
    for (int i = 0; i < total + RING - 1; i++) {
        span *newest = &ring[i % RING], *oldest = &ring[(i + 1) % RING];
        int row = i / per_row;
        newest->count = 0;
        if (i < total)
            locate(pyramid, lens, turn, i % per_row * SPAN, row + 0.5f, newest);
        if (i >= RING - 1) {
            fetch(oldest, newest, scales, rgb);
            rgb += 3 * oldest->count;
        }
    }
}

LM_DEFINE_KERNELS(lm_pyramid_kernels) = {view};
