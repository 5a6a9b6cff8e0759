#include "relight/trace/wave.h"

#include "relight/trace/surface.h"

/* A path forks once at most: where it first meets the object. */
enum { MOST_BOUNCES = 128, BATCHES = 2 * LM_WAVE_RAYS / LM_BATCH };

/* A bounce that is drawn less densely than this blurs what follows it to this roughness. */
static const float BROAD_DENSITY = 20, BLURRED_ROUGHNESS = 0.5f;

typedef struct {
    lm_paths paths;
    int ray[LM_BATCH];
    float roughness[LM_BATCH];
    /* A bit a lane: it counts with the object; without it; it has had a broad bounce. */
    unsigned with, without, blurred;
    unsigned shiny, strands; /* it is at a surface with a lobe; at a strand */
} batch;

typedef struct {
    int count;
    batch batches[BATCHES];
} queue;

struct lm_wave {
    const lm_tracing *tracing;
    const lm_light_pool *pool;
    float clearances[2]; /* of the surroundings, and of the object */
    int count;
    /* Camera rays that wait to fill a batch: towards a pixel's corner, and along its two sides. */
    batch waiting;
    lm_batch3 corner, sides[2];
    queue queues[2], *next;
    const float *maps[2];
    lm_ray_light lights[2 * LM_WAVE_RAYS];
};

/* Small beside the object, but more than single precision loses this far from the origin. */
static float clearance(const lm_scene *scene, const lm_scene *object) {
    float farthest = 0;
    for (int k = 0; scene && k < 3; k++)
        farthest = LM_MAX(farthest, LM_MAX(-scene->bounds.low[k], scene->bounds.high[k]));
    return LM_MAX(object->clearance, 1e-6f * farthest);
}

lm_wave *lm_wave_create(const lm_tracing *tracing, const lm_light_pool *pool) {
    lm_wave *wave = lm_alloc_zeroed(1, sizeof *wave);
    if (!wave)
        return NULL;
    wave->tracing = tracing;
    wave->pool = pool;
    wave->clearances[0] = clearance(tracing->surroundings, tracing->object);
    wave->clearances[1] = clearance(tracing->object, tracing->object);
    wave->next = wave->queues;
    for (int map = 0; map < lm_tracing_maps(tracing); map++)
        wave->maps[map] = (tracing->pair ? tracing->pair + map : tracing->environment->map)->pixels;
    return wave;
}

static void take_strand(const lm_model *model, const lm_rays *rays, int from, batch *to, int lane) {
    lm_vec3 way = lm_batch3_get(rays->direction, from);
    lm_point point = {
        lm_vec3_add(lm_batch3_get(rays->origin, from), lm_vec3_scale(way, rays->reach[from])),
        lm_vec3_scale(way, -1)};
    lm_strand_describe(&model->hairs[rays->part[from]], rays->piece[from], rays->within[0][from],
                       &point);
    lm_points_set(&to->paths.points, lane, &point);
    lm_batch3_set(to->paths.flat, lane, (lm_vec3){0});
    to->strands |= 1u << lane;
}

/* The rest waits until the batch is whole. */
static void take_surface(const lm_model *model, const lm_rays *rays, int from, batch *to,
                         int lane) {
    const lm_surface *surface = &model->surfaces[rays->part[from]];
    lm_points *points = &to->paths.points;
    lm_surface_read(surface, rays->piece[from], rays->within[0][from], rays->within[1][from],
                    points, to->paths.flat, lane);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        points->view[k][lane] = -rays->direction[k][from];
    points->specular[lane] = surface->material.specular;
    points->wrap[lane] = LM_WRAP * surface->material.softness;
    points->sheen[lane] = points->strand[lane] = 0;
    points->alpha_squared[lane] = 1;
    to->roughness[lane] = surface->material.roughness;
    to->shiny |= (unsigned)(surface->material.specular > 0) << lane;
}

static void finish_points(batch *b) {
    lm_points *points = &b->paths.points;
    lm_paths_kernels_get()->orient(&b->paths);
    LM_EACH_BIT(i, b->shiny)
    lm_points_varnish(points, (int)i, points->specular[i],
                      LM_MAX(b->roughness[i], b->blurred >> i & 1 ? BLURRED_ROUGHNESS : 0));
}

/* Some of a batch's rays, and what they met. */
typedef struct {
    bool object;
    lm_scene_parts parts;
    unsigned with, without;
} meeting;

/* Queues their paths' next points. */
static void go_on(lm_wave *wave, const batch *from, const lm_departure *left, meeting met) {
    const lm_scene *scene = met.object ? wave->tracing->object : wave->tracing->surroundings;
    if (!scene)
        return;
    LM_EACH_BIT(i, (met.with | met.without) & left->surviving) {
        batch *to = &wave->next->batches[wave->next->count / LM_BATCH];
        int lane = wave->next->count++ % LM_BATCH;
        if (!lane)
            to->with = to->without = to->blurred = to->shiny = to->strands = 0;
        bool blurred = (from->blurred >> i & 1 || left->density[i] < BROAD_DENSITY) &&
                       !wave->tracing->sharp_caustics;
        to->with |= (met.with >> i & 1) << lane;
        to->without |= (met.without >> i & 1) << lane;
        to->blurred |= (unsigned)blurred << lane;
        to->ray[lane] = from->ray[i];
        if (met.parts == LM_STRANDS)
            take_strand(scene->model, &left->rays, (int)i, to, lane);
        else
            take_surface(scene->model, &left->rays, (int)i, to, lane);
        to->paths.clearance[lane] = wave->clearances[met.object];
        lm_path_states *states = &to->paths.states;
        states->key[lane] = from->paths.states.key[i];
        states->sample[lane] = from->paths.states.sample[i];
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            states->carried[c][lane] = left->carried[c][i];
    }
}

/* The lanes that met a surface of the surroundings; a nearer one of the object; a strand nearer
 * still. */
typedef struct {
    unsigned real, object, strand;
} hits;

/* Traces the rays. A camera's ray that meets the object does not fork. */
static hits advance(lm_wave *wave, const batch *from, lm_departure *left, unsigned forking) {
    const lm_tracing *t = wave->tracing;
    unsigned with = from->with & left->worthwhile, without = from->without & left->worthwhile;
    hits met = {0};
    if (t->surroundings)
        met.real = lm_scene_trace(t->surroundings, LM_SURFACES, &left->rays, with | without);
    lm_rays behind;
    if (met.real & without & forking)
        behind = left->rays;
    met.object = lm_scene_trace(t->object, LM_SURFACES, &left->rays, with);
    met.strand = lm_scene_trace(t->object, LM_STRANDS, &left->rays, with & left->surviving);
    unsigned hidden = met.object | met.strand, open = met.real & ~hidden;
    go_on(wave, from, left, (meeting){false, LM_SURFACES, with & open, without & open});
    go_on(wave, from, left, (meeting){true, LM_SURFACES, met.object & ~met.strand});
    go_on(wave, from, left, (meeting){true, LM_STRANDS, met.strand});
    if (met.real & without & forking & hidden) {
        left->rays = behind;
        go_on(wave, from, left, (meeting){false, LM_SURFACES, 0, met.real & without & hidden});
    }
    return met;
}

/* Adds the light of rays that no surface stopped. Hair only dims it. */
static void gather(lm_wave *wave, const batch *b, const lm_departure *left, unsigned real,
                   unsigned object) {
    const lm_veil *veil = &wave->tracing->object->veil;
    const int maps = lm_tracing_maps(wave->tracing);
    unsigned escaped = left->worthwhile & ~real;
    unsigned with = escaped & b->with & ~object, without = escaped & b->without;
    LM_EACH_BIT(i, with | without) {
        lm_v4 share = {left->light[0][i], left->light[1][i], left->light[2][i]};
        lm_v4 kept = (float)(with >> i & 1) - (lm_v4){0};
        if (veil->density[0] && with >> i & 1) {
            float depth = lm_veil_depth(veil, lm_batch3_get(b->paths.points.position, (int)i),
                                        lm_batch3_get(left->rays.direction, (int)i));
            for (int c = 0; c < 3; c++)
                kept[c] = expf(-depth * veil->extinction[c]);
        }
        for (int map = 0; map < maps; map++) {
            const float *radiance = wave->maps[map] + left->sky.texel[i];
            lm_v4 light = share * (lm_v4){radiance[0], radiance[1], radiance[2]};
            lm_ray_light *sums = &wave->lights[map * LM_WAVE_RAYS + b->ray[i]];
            sums->with += light * kept;
            sums->without += light * (float)(without >> i & 1);
        }
    }
}

static void gather_unblocked(lm_wave *wave, const batch *b, const lm_departure *left) {
    const lm_tracing *t = wave->tracing;
    unsigned real =
        t->surroundings ? lm_scene_blocks(t->surroundings, &left->rays, left->worthwhile) : 0;
    gather(wave, b, left, real,
           lm_scene_blocks(t->object, &left->rays, left->worthwhile & b->with & ~real));
}

static void step(lm_wave *wave, batch *b, int bounce, bool last) {
    finish_points(b);
    const lm_paths_kernels *kernels = lm_paths_kernels_get();
    const lm_environment *environment = wave->tracing->environment;
    lm_aims aims;
    lm_departure by_light, by_point;
    kernels->scatter(&b->paths, environment, bounce, &aims, &by_point);
    by_point.worthwhile &= b->with | b->without;
    for (int i = 0; i < aims.count; i++) {
        kernels->aim(&b->paths, wave->pool, &aims, i, &by_light);
        by_light.worthwhile &= b->with | b->without;
        gather_unblocked(wave, b, &by_light);
    }
    if (last) {
        kernels->collect(environment, &aims, &by_point);
        gather_unblocked(wave, b, &by_point);
        return;
    }
    /* Paths end at strands, whose model includes what happens further inside the hair. */
    by_point.surviving &= ~b->strands;
    hits met = advance(wave, b, &by_point, ~0u);
    kernels->collect(environment, &aims, &by_point);
    gather(wave, b, &by_point, met.real, met.object);
}

static void launch(lm_wave *wave) {
    batch *b = &wave->waiting;
    lm_batch2 within;
    lm_paths_kernels_get()->numbers(&b->paths.states, 0, within);
    lm_departure left;
    left.worthwhile = left.surviving = b->with;
    left.rays.coherent = true;
    b->without = wave->tracing->surroundings ? b->with : 0;
    lm_vec3 eye = wave->tracing->viewpoint.position;
    for (int i = 0; i < LM_BATCH; i++) {
        float way[3], square = 1e-30f;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            way[k] = wave->corner[k][i] + wave->sides[0][k][i] * within[0][i] +
                     wave->sides[1][k][i] * within[1][i];
            square += way[k] * way[k];
        }
        float scale = 1 / sqrtf(square);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            left.rays.direction[k][i] = way[k] * scale, left.carried[k][i] = 1;
        lm_batch3_set(left.rays.origin, i, eye);
        left.rays.reach[i] = left.density[i] = INFINITY;
    }
    hits met = advance(wave, b, &left, 0);
    unsigned hidden = met.object | met.strand;
    LM_EACH_BIT(i, b->with) {
        lm_ray_light unlit = {{0, 0, 0, (float)(hidden >> i & 1)},
                              {0, 0, 0, (float)((met.real & ~hidden) >> i & 1)}};
        for (int map = 0; map < lm_tracing_maps(wave->tracing); map++)
            wave->lights[map * LM_WAVE_RAYS + b->ray[i]] = unlit;
    }
    b->with = 0;
}

static lm_vec3 ray_through(const lm_viewpoint *viewpoint, double x, double y) {
    return lm_mat3_apply(&viewpoint->rotation, lm_camera_ray(&viewpoint->camera, x, y));
}

void lm_wave_add(lm_wave *wave, int x, int y, int first, int count) {
    const lm_viewpoint *viewpoint = &wave->tracing->viewpoint;
    lm_vec3 corner = ray_through(viewpoint, x, y);
    lm_vec3 across = lm_vec3_sub(ray_through(viewpoint, x + 1, y), corner);
    lm_vec3 down = lm_vec3_sub(ray_through(viewpoint, x, y + 1), corner);
    lm_random random =
        lm_random_at((lm_random){wave->tracing->seed}, (uint64_t)y << 32 | (unsigned)x);
    uint32_t key = (uint32_t)lm_random_bits(&random);
    batch *b = &wave->waiting;
    for (int sample = first; sample < first + count; sample++) {
        int lane = wave->count % LM_BATCH;
        lm_batch3_set(wave->corner, lane, corner);
        lm_batch3_set(wave->sides[0], lane, across);
        lm_batch3_set(wave->sides[1], lane, down);
        b->paths.states.key[lane] = key;
        b->paths.states.sample[lane] = sample;
        b->ray[lane] = wave->count++;
        b->with |= 1u << lane;
        if (lane == LM_BATCH - 1)
            launch(wave);
    }
}

const lm_ray_light *lm_wave_run(lm_wave *wave) {
    if (wave->waiting.with)
        launch(wave);
    int bounces = wave->tracing->bounces > 0 ? wave->tracing->bounces : MOST_BOUNCES;
    for (int bounce = 0; wave->next->count; bounce++) {
        queue *now = wave->next;
        wave->next = wave->queues + (now == wave->queues);
        for (int i = 0; i * LM_BATCH < now->count; i++)
            step(wave, &now->batches[i], bounce, bounce + 1 == bounces);
        now->count = 0;
    }
    wave->count = 0;
    return wave->lights;
}
