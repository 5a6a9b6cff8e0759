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

LM_INLINE lm_vu key_for(const lm_path_states *states, int at, uint32_t purpose) {
    return (lm_vu)lm_vi_load(states->key + at) + purpose * 0x9e3779b9u;
}

LM_INLINE lm_vu shuffle(const lm_path_states *states, int at, lm_vu key) {
    return scramble(reverse((lm_vu)lm_vi_load(states->sample + at)), hash(key));
}

static void numbers(const lm_path_states *states, uint32_t purpose, lm_batch2 drawn) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vu key = key_for(states, at, purpose), index = shuffle(states, at, key);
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

/* `choice` is a place within this one of the pool's `parts` equal parts. */
static void take_light(const lm_light_pool *pool, const uint32_t choice[LM_BATCH], int part,
                       int parts, lm_arrivals *light) {
    int each = pool->count / parts;
    const lm_pooled_light *first = pool->lights + part * each;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vi place = (lm_vi)((lm_vu)lm_vi_load(choice + at) >> (__builtin_clz(each) + 1)) *
                      (int)(sizeof *first / sizeof(float));
        for (int k = 0; k < 3; k++)
            lm_vf_store(light->direction[k] + at, lm_vf_gather(first->direction + k, place));
        lm_vi_store(light->texel + at, (lm_vi)lm_vf_gather(&first->texel, place));
        lm_vf_store(light->density + at, lm_vf_gather(&first->density, place) * (float)parts);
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

LM_INLINE lm_vf3 unit_or(lm_vf3 v, lm_vf3 fallback) {
    lm_vf square = lm_vf3_dot(v, v);
    return lm_vf3_select((square > 1e-36f) & (square < INFINITY), lm_vf3_unit(v), fallback);
}

LM_INLINE lm_vf side_of(lm_vf3 a, lm_vf3 b) {
    return lm_vf_select(lm_vf3_dot(a, b) < 0, lm_vf_all(-1), lm_vf_all(1));
}

static void orient(lm_paths *paths) {
    lm_points *points = &paths->points;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf3 view = lm_batch3_load(points->view, at), given = lm_batch3_load(points->normal, at);
        lm_vf3 flat = unit_or(lm_batch3_load(paths->flat, at), view);
        lm_vf3 smooth = unit_or(lm_batch3_load(points->smooth, at), flat);
        lm_vi strand = lm_vf_load(points->strand + at) > 0;
        lm_vf front = lm_vf_select(strand, lm_vf_all(0), side_of(flat, view)),
              side = front * side_of(flat, smooth);
        lm_vf3 normal = lm_vf3_scale(unit_or(given, flat), side);
        smooth = lm_vf3_scale(smooth, side);
        /* Near a silhouette, a smooth normal may face away from the viewer, and would mirror
         * nothing. */
        lm_vf lacking = 0.05f - lm_vf3_dot(normal, view);
        lm_vi turned = (lacking > 0) & (lm_vf_load(points->specular + at) > 0) & ~strand;
        if (lm_vi_bits(turned)) {
            lm_vf3 nudge = lm_vf3_scale(view, lacking);
            normal = lm_vf3_select(turned, lm_vf3_unit(lm_vf3_add(normal, nudge)), normal);
            smooth = lm_vf3_select(turned, lm_vf3_unit(lm_vf3_add(smooth, nudge)), smooth);
        }
        lm_batch3_store(paths->flat, at, lm_vf3_scale(flat, front));
        lm_batch3_store(points->smooth, at, smooth);
        lm_batch3_store(points->normal, at, lm_vf3_select(strand, given, normal));
    }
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

static void weigh(const lm_paths *paths, bool by_light, const float luck[LM_BATCH],
                  lm_departure *out) {
    lm_incident incident = {0};
    memcpy(incident.direction, out->sky.direction, sizeof incident.direction);
    lm_points_shade(&paths->points, &incident, out->light);
    lm_points_kernels_get()->density(&paths->points, out->sky.direction, out->density);
    out->worthwhile = out->surviving = 0;
    out->rays.coherent = false;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf3 reflected = lm_batch3_load(out->light, at);
        lm_vf3 share = multiply(reflected, lm_batch3_load(paths->states.carried, at));
        lm_vf own = lm_vf_max(lm_vf_load(out->density + at), lm_vf_all(1e-9f)),
              chance = lm_vf_all(1);
        lm_vf_store(out->density + at, own);
        if (by_light) {
            chance = lm_vf_clamp(largest(reflected) * (1 / FAINT_REFLECTION), 1e-12f, 1);
        } else {
            lm_vf3 onward = lm_vf3_scale(share, (float)(1 / LM_PI) / own);
            lm_vf survival = lm_vf_clamp(largest(onward) * (1 / WEAK_PATH), 1e-12f, 1);
            lm_batch3_store(out->carried, at, lm_vf3_scale(onward, 1 / survival));
            out->surviving |= lm_vi_bits(lm_vf_load(luck + at) < survival) << at;
        }
        lm_batch3_store(out->light, at, lm_vf3_scale(share, (float)(1 / LM_PI) / chance));
        depart(paths, &out->sky, at, &out->rays);
        /* Embree must not be given a ray that is not finite. */
        lm_vf3 way = lm_batch3_load(out->rays.direction, at);
        lm_vi useful = (largest(share) > 0) & (lm_vf3_dot(way, way) > 0.5f);
        out->worthwhile |= lm_vi_bits(useful & (lm_vf_load(luck + at) < chance)) << at;
    }
}

static void balance(lm_departure *left) {
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vf weight = 1 / (lm_vf_load(left->density + at) + lm_vf_load(left->sky.density + at));
        lm_batch3_store(left->light, at, lm_vf3_scale(lm_batch3_load(left->light, at), weight));
    }
}

static void scatter(const lm_paths *paths, const lm_environment *environment, int bounce,
                    lm_aims *aims, lm_departure *by_point) {
    lm_batch2 drawn;
    for (int at = 0; at < LM_BATCH; at += LM_LANES) {
        lm_vu key = key_for(&paths->states, at, bounce * PURPOSES + LIGHT);
        lm_vi_store(aims->choice + at,
                    (lm_vi)scramble(shuffle(&paths->states, at, key), hash(key ^ 0x68bc21eb)));
    }
    aims->count = bounce ? 1 : LM_FIRST_LIGHTS;
    numbers(&paths->states, bounce * PURPOSES + ROULETTE, aims->luck);
    numbers(&paths->states, bounce * PURPOSES + POINT, drawn);
    lm_points_kernels_get()->draw(&paths->points, drawn, by_point->sky.direction);
    lm_environment_kernels_get()->locate(environment, &by_point->sky);
    weigh(paths, false, aims->luck[1], by_point);
}

static void aim(const lm_paths *paths, const lm_light_pool *pool, const lm_aims *aims, int which,
                lm_departure *by_light) {
    take_light(pool, aims->choice, which, aims->count, &by_light->sky);
    weigh(paths, true, aims->luck[0], by_light);
    balance(by_light);
}

static void collect(const lm_environment *environment, const lm_aims *aims,
                    lm_departure *by_point) {
    lm_environment_kernels_get()->read(environment, &by_point->sky);
    for (int i = 0; i < LM_BATCH; i++)
        by_point->sky.density[i] *= (float)aims->count;
    balance(by_point);
}

LM_DEFINE_KERNELS(lm_paths_kernels) = {numbers, orient, scatter, aim, collect};
