#include "core/camera_vector.h"
#include "relight/trace/batch_vector.h"
#include "relight/trace/environment.h"

LM_INLINE lm_vf3 gather_colours(const float *pixels, lm_vi index) {
    return (lm_vf3){lm_vf_gather(pixels, index), lm_vf_gather(pixels + 1, index),
                    lm_vf_gather(pixels + 2, index)};
}

static void read_texels(const lm_environment *environment, lm_arrivals *arrivals) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vi index = lm_vi_load(arrivals->texel + at);
        lm_vf3 rgb = gather_colours(environment->map->pixels, index);
        lm_batch3_store(arrivals->radiance, at, rgb);
        lm_vf luminance = rgb.x * LM_LUMA_RED + rgb.y * LM_LUMA_GREEN + rgb.z * LM_LUMA_BLUE;
        lm_vf importance =
            lm_vf_max(luminance / environment->mean - LM_DIM_SKY, lm_vf_all(LM_LEAST_IMPORTANCE));
        lm_vf_store(arrivals->density + at, importance / environment->total);
    }
}

static void locate(const lm_environment *environment, lm_arrivals *arrivals) {
    lm_lens map = {LM_LATLONG, environment->map->width, environment->map->height};
    lm_mat3f to_map = lm_mat3_single(&environment->to_map);
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf x, y;
        lm_lens_project(map, lm_vf3_turn(to_map, lm_batch3_load(arrivals->direction, at)), &x, &y);
        lm_vi row = lm_vf_int(lm_vf_clamp(y, 0, map.height - 1)),
              column = lm_vf_int(lm_vf_clamp(x, 0, map.width - 1));
        lm_vi_store(arrivals->texel + at, (row * environment->map->width + column) * 3);
    }
    /* Read once and at random, so they should not push the scene out of the cache. */
    for (int i = 0; i < LM_BATCH; i++)
        __builtin_prefetch(environment->map->pixels + arrivals->texel[i], 0, 0);
}

/* The interval that holds this share, among the running sums that begin at `first`, and how far
 * through it the share is. */
LM_INLINE lm_vi invert(const float *sums, lm_vi first, int count, lm_vf share, lm_vf *part) {
    lm_vi low = first;
    for (int left = count; left > 1; left -= left / 2)
        low += (lm_vf_gather(sums + left / 2, low) <= share) & left / 2;
    lm_vf start = lm_vf_gather(sums, low);
    *part = lm_vf_clamp((share - start) / (lm_vf_gather(sums + 1, low) - start), 0, 1);
    return low - first;
}

/* The share of the sphere above a row's top. Unlike a cosine, it stays precise near the zenith. */
LM_INLINE lm_vf share_above(lm_vi row, int height) {
    lm_vf sine = lm_vf_sine(lm_vi_float(row) * (0.25f / (float)height));
    return sine * sine;
}

static void draw(const lm_environment *environment, const lm_batch2 drawn, lm_arrivals *arrivals) {
    int width = environment->map->width, height = environment->map->height;
    lm_mat3f from_map = lm_mat3_single(&environment->from_map);
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf down, across;
        lm_vi y = invert(environment->rows, lm_vi_all(0), height, lm_vf_load(drawn[0] + at), &down);
        lm_vi x = invert(environment->columns, y * (width + 1), width, lm_vf_load(drawn[1] + at),
                         &across);
        lm_vf top = share_above(y, height);
        lm_vf share = lm_vf_clamp(top + (share_above(y + 1, height) - top) * down, 0, 1);
        lm_vf radius = 2 * lm_vf_sqrt(share * (1 - share));
        lm_vf turns = (lm_vi_float(x) + across) / (float)width - 0.5f;
        lm_vf3 way = {radius * lm_vf_sine(turns), 1 - 2 * share, -radius * lm_vf_cosine(turns)};
        lm_batch3_store(arrivals->direction, at, lm_vf3_turn(from_map, way));
        lm_vi_store(arrivals->texel + at, (y * width + x) * 3);
    }
    read_texels(environment, arrivals);
}

LM_DEFINE_KERNELS(lm_environment_kernels) = {locate, read_texels, draw};
