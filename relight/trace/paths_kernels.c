#include "relight/trace/batch_vector.h"
#include "relight/trace/paths.h"

enum { LIGHT = 1, POINT, ROULETTE, PURPOSES = ROULETTE };

/* A path that carries less than this, or a ray to a light that the point reflects so faintly, is
 * followed only by chance, and then counts for more. */
#define WEAK_PATH 0.25f
#define FAINT_REFLECTION 0.002f

LM_INLINE lm_vu reverse(lm_vu v) {
    v = (v >> 1 & 0x55555555) | (v & 0x55555555) << 1;
    v = (v >> 2 & 0x33333333) | (v & 0x33333333) << 2;
    v = (v >> 4 & 0x0f0f0f0f) | (v & 0x0f0f0f0f) << 4;
    v = (v >> 8 & 0x00ff00ff) | (v & 0x00ff00ff) << 8;
    return v >> 16 | v << 16;
}

LM_INLINE lm_vu hash(lm_vu v) {
    v = (v ^ v >> 16) * 0x7feb352d;
    v = (v ^ v >> 15) * 0x846ca68b;
    return v ^ v >> 16;
}

/* Each bit is flipped or not by those below it, which is Owen's scrambling once they are reversed.
 */
LM_INLINE lm_vu scramble(lm_vu v, lm_vu key) {
    v ^= v * 0x3d20adea;
    v = (v + key) * (key >> 16 | 1);
    v ^= v * 0x05526c56;
    return reverse(v ^ v * 0x53a22864);
}

LM_INLINE lm_vf to_unit(lm_vu v) {
    return lm_vi_float((lm_vi)(v >> 8)) * 0x1p-24f;
}

static void numbers(const lm_path_states *states, uint32_t purpose, lm_batch2 drawn) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vu key = (lm_vu)lm_vi_load(states->key + at) + purpose * 0x9e3779b9u;
        lm_vu index = scramble(reverse((lm_vu)lm_vi_load(states->sample + at)), hash(key));
        lm_vf_store(drawn[0] + at, to_unit(scramble(index, hash(key ^ 0x68bc21eb))));
        /* Sobol's second matrix is Pascal's triangle. */
        index ^= index >> 1 & 0x55555555;
        index ^= index >> 2 & 0x33333333;
        index ^= index >> 4 & 0x0f0f0f0f;
        index ^= index >> 8 & 0x00ff00ff;
        index ^= index >> 16;
        lm_vf_store(drawn[1] + at, to_unit(scramble(index, hash(key ^ 0x02e5be93))));
    }
}

LM_INLINE lm_vf largest(lm_vf3 v) {
    return lm_vf_max(v.x, lm_vf_max(v.y, v.z));
}

LM_INLINE lm_vf3 multiply(lm_vf3 a, lm_vf3 b) {
    return (lm_vf3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* Bends `way` until its sine over the plane is about `least`. */
LM_INLINE lm_vf3 lift(lm_vf3 way, lm_vf3 normal, lm_vf least) {
    return lm_vf3_add(
        way, lm_vf3_scale(normal, lm_vf_max(least - lm_vf3_dot(way, normal), lm_vf_all(0))));
}

/* Rays are bent only as far as the smooth normal strays from the triangle's, so a plane's shadows
 * stay exact under the lowest sun. None goes into its triangle, where its light would be lost. */
LM_INLINE void depart(const lm_paths *paths, const lm_arrivals *arrivals, int at, lm_rays *rays) {
    lm_vf3 flat = lm_batch3_load(paths->flat, at),
           smooth = lm_batch3_load(paths->points.smooth, at);
    lm_vf3 stray = lm_vf3_sub(smooth, flat);
    lm_vf least = 2 * lm_vf_sqrt(lm_vf3_dot(stray, stray)) + lm_vf_load(paths->points.wrap + at);
    lm_vf3 way =
        lift(lm_batch3_load(arrivals->direction, at), smooth, lm_vf_min(least, lm_vf_all(LM_LIFT)));
    lm_batch3_store(rays->direction, at, lm_vf3_unit(lift(way, flat, lm_vf_all(1e-4f))));
    lm_batch3_store(rays->origin, at,
                    lm_vf3_add(lm_batch3_load(paths->points.position, at),
                               lm_vf3_scale(flat, lm_vf_load(paths->clearance + at))));
    lm_vf_store(rays->reach + at, lm_vf_all(INFINITY));
}

static void weigh(const lm_paths *paths, const lm_arrivals *arrivals, bool by_light,
                  const float luck[LM_BATCH], lm_departure *out) {
    lm_incident incident = {0};
    memcpy(incident.direction, arrivals->direction, sizeof incident.direction);
    lm_batch3 shaded;
    lm_points_shade(&paths->points, &incident, shaded);
    lm_points_kernels_get()->density(&paths->points, arrivals->direction, out->density);
    out->worthwhile = out->surviving = 0;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf3 reflected = lm_batch3_load(shaded, at);
        lm_vf3 share = multiply(reflected, lm_batch3_load(paths->states.carried, at));
        lm_vf own = lm_vf_max(lm_vf_load(out->density + at), lm_vf_all(1e-9f));
        lm_vf lights = lm_vf_load(arrivals->density + at), chance = lm_vf_all(1);
        lm_vf weight = (by_light ? lights : own) / ((own * own + lights * lights) * (float)LM_PI);
        if (by_light) {
            chance = lm_vf_clamp(largest(reflected) * (1 / FAINT_REFLECTION), 1e-12f, 1);
        } else {
            lm_vf3 onward = lm_vf3_scale(share, (float)(1 / LM_PI) / own);
            lm_vf survival = lm_vf_clamp(largest(onward) * (1 / WEAK_PATH), 1e-12f, 1);
            lm_batch3_store(out->carried, at, lm_vf3_scale(onward, 1 / survival));
            out->surviving |= lm_vi_bits(lm_vf_load(luck + at) < survival) << at;
        }
        lm_vf3 light =
            multiply(lm_vf3_scale(share, weight / chance), lm_batch3_load(arrivals->radiance, at));
        lm_batch3_store(out->light, at, light);
        depart(paths, arrivals, at, &out->rays);
        /* Embree must not be given a ray that is not finite. */
        lm_vf3 way = lm_batch3_load(out->rays.direction, at);
        lm_vi useful = (largest(by_light ? light : share) > 0) & (lm_vf3_dot(way, way) > 0.5f);
        out->worthwhile |= lm_vi_bits(useful & (lm_vf_load(luck + at) < chance)) << at;
    }
}

static void scatter(const lm_paths *paths, const lm_environment *environment, int bounce,
                    lm_departure *by_light, lm_departure *by_point) {
    lm_batch2 drawn, luck;
    lm_arrivals arrivals;
    numbers(&paths->states, bounce * PURPOSES + ROULETTE, luck);
    numbers(&paths->states, bounce * PURPOSES + LIGHT, drawn);
    lm_environment_kernels_get()->draw(environment, drawn, &arrivals);
    weigh(paths, &arrivals, true, luck[0], by_light);
    numbers(&paths->states, bounce * PURPOSES + POINT, drawn);
    lm_points_kernels_get()->draw(&paths->points, drawn, arrivals.direction);
    lm_environment_kernels_get()->look_up(environment, &arrivals);
    weigh(paths, &arrivals, false, luck[1], by_point);
}

LM_DEFINE_KERNELS(lm_paths_kernels) = {numbers, scatter};
