#include "core/camera_vector.h"
#include "relight/light_maps.h"

LM_INLINE lm_vf squared(lm_vf v) {
    /* Dropping what is too small to matter keeps denormals, which are slow, out. */
    return (lm_vf)((lm_vi)(v * v) & (v > 1e-9f));
}

static void lobes(const float *map, size_t count, lm_vec3 axis, float means[LM_LOBES][3]) {
    lm_vf sums[LM_LOBES][4] = {0};
    for (const float *at = map; at < map + count; at += LM_LANES) {
        lm_vf cosine = lm_vf_load(at) * (float)axis.x + lm_vf_load(at + count) * (float)axis.y +
                       lm_vf_load(at + 2 * count) * (float)axis.z;
        if (!lm_vi_bits(cosine > 0))
            continue;
        lm_vf powers[LM_LOBES] = {lm_vf_max(cosine, lm_vf_all(0))};
        powers[1] = squared(squared(squared(squared(powers[0]))));
        powers[2] = squared(powers[1]);
        powers[3] = squared(powers[2]);
#pragma GCC unroll 4
        for (int lobe = 0; lobe < LM_LOBES; lobe++) {
            lm_vf weight = powers[lobe] * lm_vf_load(at + 3 * count);
            sums[lobe][3] += weight;
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                sums[lobe][c] += weight * lm_vf_load(at + (4 + c) * count);
        }
    }
    for (int lobe = 0; lobe < LM_LOBES; lobe++) {
        double totals[4] = {0};
        for (int c = 0; c < 4; c++)
            LM_EACH_LANE(lane) totals[c] += sums[lobe][c][lane];
        for (int c = 0; c < 3; c++)
            means[lobe][c] = (float)(totals[c] / totals[3]);
    }
}

static void draw(const lm_image *map, const lm_surface_view *view, bool reflected, float *rgb) {
    lm_lens lens = lm_lens_of(view->camera), sphere = {LM_LATLONG, map->width - 2, map->height - 2};
    lm_mat3f turn = lm_mat3_single(&view->rotation);
    lm_v4 scale = {view->scale[0], view->scale[1], view->scale[2], 0};
    lm_size size = view->camera->size;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x += LM_LANES) {
            size_t at = 3 * ((size_t)y * size.width + x);
            const float *normals = view->normals + at;
            lm_vf3 d = {lm_vf_channel(normals, 0), lm_vf_channel(normals, 1),
                        lm_vf_channel(normals, 2)};
            lm_vi lit = lm_vf3_dot(d, d) > 0;
            if (reflected) {
                lm_vf3 ray = lm_lens_rays(lens, lm_vi_float(x + lm_vi_lanes()) + 0.5f, y + 0.5f);
                lm_vf twice = 2 * lm_vf3_dot(ray, d);
                d = (lm_vf3){ray.x - twice * d.x, ray.y - twice * d.y, ray.z - twice * d.z};
            }
            lm_vf u, v;
            lm_lens_project(sphere, lm_vf3_turn(turn, d), &u, &v);
            for (int i = 0; i < LM_MIN(LM_LANES, size.width - x); i++) {
                float across = u[i] + 0.5f, down = v[i] + 0.5f;
                lm_v4 light =
                    lm_v4_bilinear(lm_image_at(map, (int)across, (int)down), 3 * map->width,
                                   across - (int)across, down - (int)down);
                lm_v4_store(rgb + at + 3 * i, lit[i] ? light * scale : (lm_v4){0});
            }
        }
}

LM_DEFINE_KERNELS(lm_light_map_kernels) = {lobes, draw};
