#include "relight/trace/light_pool.h"

#include "core/random.h"
#include "relight/trace/paths.h"

/* All pixels share the pool's own noise. With this many lights a sample, that is under 2% of a
 * pixel's variance. */
enum { PER_SAMPLE = 64, FEWEST = 2048, MOST = 1 << 20 };

/* Irradiance is linear in this, so it is what must be alike within a part. */
static inline float place(const lm_pooled_light *light, int axis) {
    return light->direction[axis] * light->strength;
}

static int widest_axis(const lm_pooled_light *lights, int count) {
    float sums[3] = {0}, squares[3] = {0};
    const int looks = 32;
    for (int i = 0; i < looks; i++)
        for (int k = 0; k < 3; k++) {
            float offset = place(&lights[i * count / looks], k) - place(lights, k);
            sums[k] += offset, squares[k] += offset * offset;
        }
    int axis = 0;
    for (int k = 0; k < 3; k++) {
        squares[k] -= sums[k] * sums[k] / (float)looks;
        axis = squares[k] > squares[axis] ? k : axis;
    }
    return axis;
}

/* Quickselect, without branches: the lower half along `axis` goes first. */
static void halve(lm_pooled_light *lights, int count, int axis) {
    for (int low = 0, high = count; high - low > 1;) {
        float pivot = place(&lights[low + (high - low) / 2], axis);
        int split = low;
        /* The second pass parts off the pivot and its equals, so every round gets somewhere. */
        for (int pass = 0; pass < 2 && split == low; pass++) {
            for (int i = low; i < high; i++) {
                lm_pooled_light light = lights[i];
                lights[i] = lights[split];
                lights[split] = light;
                split += place(&light, axis) < pivot;
            }
            pivot = nextafterf(pivot, INFINITY);
            if (pass && (split > count / 2 || split == low))
                return;
        }
        if (split == count / 2)
            return;
        *(split < count / 2 ? &low : &high) = split;
    }
}

lm_status lm_light_pool_create(const lm_environment *environment, int samples, uint64_t seed,
                               lm_light_pool *pool, lm_error *err) {
    pool->count = FEWEST;
    while (pool->count / PER_SAMPLE < samples * LM_FIRST_LIGHTS && pool->count < MOST)
        pool->count *= 2;
    if (!(pool->lights = lm_alloc(pool->count, sizeof *pool->lights)))
        return LM_FAIL_MEMORY(err);
    uint32_t key = (uint32_t)lm_random_bits(&(lm_random){seed});
    for (int first = 0; first < pool->count; first += LM_BATCH) {
        lm_path_states states;
        for (int i = 0; i < LM_BATCH; i++)
            states.key[i] = key, states.sample[i] = first + i;
        lm_batch2 drawn;
        lm_arrivals a;
        lm_paths_kernels_get()->numbers(&states, 0, drawn);
        lm_environment_kernels_get()->draw(environment, drawn, &a);
        for (int i = 0; i < LM_BATCH; i++)
            pool->lights[first + i] =
                (lm_pooled_light){{a.direction[0][i], a.direction[1][i], a.direction[2][i]},
                                  a.density[i],
                                  a.texel[i]};
    }
    const float usual = (float)(0.7 / LM_PI / LM_FIRST_LIGHTS);
    for (lm_pooled_light *l = pool->lights; l < pool->lights + pool->count; l++) {
        float luminance = l->density * environment->total + LM_DIM_SKY;
        l->strength = luminance / (l->density + usual);
    }
    for (int size = pool->count; size > PER_SAMPLE; size /= 2)
        for (lm_pooled_light *part = pool->lights; part < pool->lights + pool->count; part += size)
            halve(part, size, widest_axis(part, size));
    return LM_OK;
}

void lm_light_pool_free(lm_light_pool *pool) {
    free(pool->lights);
    *pool = (lm_light_pool){0};
}
