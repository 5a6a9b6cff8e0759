#include "core/camera_vector.h"
#include "core/pyramid.h"

enum {
    GROUP = 16, /* pixels that share one level, whatever the vector width */
    SPAN = 16 * GROUP,
    BAND = 4,  /* rows that share their levels, and are interpolated where the map is smooth */
    AHEAD = 2, /* rows that are located before they are fetched */
};

/* A column of the image, SPAN pixels wide or less. */
typedef struct {
    const lm_pyramid *pyramid;
    lm_lens lens;
    lm_mat3f rotation;
    int left, count;
} strip;

/* Where one row of a strip falls in the panorama, from 0 to 1. */
typedef struct {
    float y, u[SPAN], v[SPAN];
} places;

/* The look-ups of one row. */
typedef struct {
    int strides[SPAN / GROUP];
    const float *texels[SPAN / GROUP];
    int32_t offsets[SPAN];
    float across[SPAN], down[SPAN];
} look_ups;

LM_INLINE void choose_levels(strip s, float y, int32_t *levels) {
    const lm_pyramid *pyramid = s.pyramid;
    float per_octave = 1 / log2f(pyramid->ratio);
    for (int g = 0; g < SPAN / GROUP; g += LM_LANES) {
        lm_vf start = lm_vi_float(s.left + (g + lm_vi_lanes()) * GROUP);
        lm_vf x = lm_vf_min(start + 0.5f * GROUP, lm_vf_all(s.lens.width - 0.5f));
        lm_vf variance = (lm_lens_footprints(s.lens, x, y) + pyramid->blur) / pyramid->unit;
        lm_vf k = lm_vf_log2(lm_vf_max(variance, lm_vf_all(1))) * per_octave + 0.5f;
        lm_vi_store(levels + g, lm_vf_int(lm_vf_clamp(k, pyramid->first, pyramid->last)));
    }
}

LM_INLINE void project(strip s, int i, float y, lm_vf *u, lm_vf *v) {
    lm_vf3 rays = lm_lens_rays(s.lens, lm_vi_float(s.left + i + lm_vi_lanes()) + 0.5f, y);
    lm_lens_project((lm_lens){LM_LATLONG, 1, 1}, lm_vf3_turn(s.rotation, rays), u, v);
}

LM_INLINE void place_row(strip s, int row, places *out) {
    out->y = fminf(row + 0.5f, s.lens.height);
    for (int i = 0; i < s.count; i += LM_LANES) {
        lm_vf u, v;
        project(s, i, out->y, &u, &v);
        lm_vf_store(out->u + i, u);
        lm_vf_store(out->v + i, v);
    }
}

LM_INLINE void locate(strip s, const int32_t *levels, const places *above, const places *below,
                      float y, look_ups *out) {
    /* A straight line is off by about as many pixels as the band spans radians. Near a pole and
     * across the seam it spans more than this, and every row is projected. */
    const float smooth = 0.08f / (float)(2 * LM_PI);
    float share = (y - above->y) / (below->y - above->y);
    for (int i = 0; i < s.count; i += LM_LANES) {
        lm_vf u = lm_vf_load(above->u + i), du = lm_vf_load(below->u + i) - u;
        lm_vf v = lm_vf_load(above->v + i), dv = lm_vf_load(below->v + i) - v;
        u += du * share;
        v += dv * share;
        lm_vi bent = lm_vf_max(lm_vf_abs(du), lm_vf_abs(dv) / 2) > smooth;
        if (share > 0 && lm_vi_bits(bent)) {
            /* Lane by lane, lest the picture depend on the vectors' width. */
            lm_vf true_u, true_v;
            project(s, i, y, &true_u, &true_v);
            u = lm_vf_select(bent, true_u, u), v = lm_vf_select(bent, true_v, v);
        }
        const lm_image *level = &s.pyramid->levels[levels[i / GROUP]];
        /* Half a texel back to the centres, and one on for the border. */
        u = u * (float)(level->width - 2) + 0.5f;
        v = v * (float)(level->height - 2) + 0.5f;
        lm_vi column = lm_vf_int(u), row = lm_vf_int(v);
        out->texels[i / GROUP] = level->pixels;
        out->strides[i / GROUP] = 3 * level->width;
        lm_vi_store(out->offsets + i, (row * level->width + column) * 3);
        lm_vf_store(out->across + i, u - lm_vi_float(column));
        lm_vf_store(out->down + i, v - lm_vi_float(row));
    }
}

/* Look-ups wait on memory, so the texels of a `later` row are asked for meanwhile. */
LM_INLINE void fetch(const look_ups *row, const look_ups *later, int count, lm_v4 scale,
                     float *rgb) {
    /* The last pixel's spare lane falls on another strip. */
    float beyond = rgb[3 * count];
    for (int start = 0, g = 0; start < count; start += GROUP, g++) {
        const float *texels = row->texels[g], *soon = later->texels[g];
        int stride = row->strides[g], soon_stride = later->strides[g];
        int end = LM_MIN(start + GROUP, count);
#pragma GCC unroll 2
        for (int i = start; i < end; i++) {
            __builtin_prefetch(soon + later->offsets[i] + i % 2 * soon_stride);
            lm_v4_store(rgb + 3 * i, scale * lm_v4_bilinear(texels + row->offsets[i], stride,
                                                            row->across[i], row->down[i]));
        }
    }
    rgb[3 * count] = beyond;
}

LM_INLINE void view_strip(strip s, lm_size size, lm_v4 scale, float *rgb) {
    places edges[2];
    look_ups ring[AHEAD + 1];
    int32_t levels[SPAN / GROUP];
    place_row(s, 0, &edges[0]);
    for (int y = 0; y < size.height + AHEAD; y++) {
        places *above = &edges[y / BAND % 2], *below = &edges[(y / BAND + 1) % 2];
        if (y < size.height && y % BAND == 0) {
            place_row(s, y + BAND, below);
            choose_levels(s, (above->y + below->y - 0.5f) / 2, levels);
        }
        look_ups *newest = &ring[LM_MIN(y, size.height - 1) % (AHEAD + 1)];
        if (y < size.height)
            locate(s, levels, above, below, y + 0.5f, newest);
        if (y >= AHEAD)
            fetch(&ring[(y - AHEAD) % (AHEAD + 1)], newest, s.count, scale,
                  rgb + 3 * ((size_t)(y - AHEAD) * size.width + s.left));
    }
}

static void view(const lm_pyramid *pyramid, const lm_camera *camera, const lm_mat3 *rotation,
                 const float scale[3], float *rgb) {
    strip s = {pyramid, lm_lens_of(camera), lm_mat3_single(rotation)};
    for (; s.left < camera->size.width; s.left += SPAN) {
        s.count = LM_MIN(SPAN, camera->size.width - s.left);
        view_strip(s, camera->size, (lm_v4){scale[0], scale[1], scale[2], 0}, rgb);
    }
}

LM_DEFINE_KERNELS(lm_pyramid_kernels) = {view};
