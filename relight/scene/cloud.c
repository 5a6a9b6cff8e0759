#include "relight/scene/cloud.h"

#include <string.h>

#include "core/vector.h"

enum { LEAVES_A_TASK = 256 };

typedef struct {
    lm_v4 low, high;
} box;

void lm_cloud_free(lm_cloud *cloud) {
    free(cloud->leaves);
    free(cloud->forks);
    *cloud = (lm_cloud){0};
}

static box bound(const lm_cloud_point *points, int count) {
    lm_v4 high = {-INFINITY, -INFINITY, -INFINITY, 0}, negated = high;
    for (int i = 0; i < count; i++) {
        lm_v4 p = {points[i].at[0], points[i].at[1], points[i].at[2], 0};
        high = lm_v4_max(p, high), negated = lm_v4_max(-p, negated);
    }
    return (box){-negated, high};
}

/* Brings the points below `pivot` to the front, without a branch to mispredict, and counts them. */
static int partition(lm_cloud_point *points, int count, int axis, float pivot) {
    int below = 0;
    for (int i = 0; i < count; i++) {
        int is_below = points[i].at[axis] < pivot;
        lm_cloud_point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += is_below;
    }
    return below;
}

/* Brings the `wanted` least to the front. */
static void select_least(lm_cloud_point *points, int count, int axis, int wanted) {
    for (uint32_t state = (uint32_t)count; wanted > 0 && wanted < count;) {
        float drawn[3];
        for (int k = 0; k < 3; k++) {
            state = state * 1664525 + 1013904223;
            drawn[k] = points[(uint64_t)state * count >> 32].at[axis];
        }
        float pivot = LM_CLAMP(drawn[0], LM_MIN(drawn[1], drawn[2]), LM_MAX(drawn[1], drawn[2]));
        int below = partition(points, count, axis, pivot);
        if (below == 0) {
            /* A sensor's depths are stepped, so very many may equal the pivot. */
            below = partition(points, count, axis, nextafterf(pivot, INFINITY));
            if (below >= wanted)
                return;
        }
        if (below > wanted)
            count = below;
        else
            points += below, count -= below, wanted -= below;
    }
}

static void build(const lm_cloud *cloud, lm_cloud_point *points, int first, int end, box bounds) {
    lm_cloud_point *own = points + (size_t)first * LM_CLOUD_LEAF;
    int count = LM_MIN(end * LM_CLOUD_LEAF, cloud->count) - first * LM_CLOUD_LEAF;
    if (end - first == 1) {
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i < LM_CLOUD_LEAF; i++)
                cloud->leaves[first].along[axis][i] =
                    i < count ? own[i].at[axis] : 8 * LM_CLOUD_FARTHEST;
        return;
    }
    lm_v4 sides = bounds.high - bounds.low;
    int axis = sides[1] > sides[0], middle = (first + end) / 2;
    int lower = (middle - first) * LM_CLOUD_LEAF;
    select_least(own, count, sides[2] > sides[axis] ? 2 : axis, lower);
    box halves[] = {bound(own, lower), bound(own + lower, count - lower)};
    for (int k = 0; k < 2; k++) {
        lm_v4_store(cloud->forks[middle].low[k], halves[k].low);
        lm_v4_store(cloud->forks[middle].high[k], halves[k].high);
    }
#pragma omp task if (end - first > LEAVES_A_TASK)
    build(cloud, points, first, middle, halves[0]);
    build(cloud, points, middle, end, halves[1]);
}

lm_status lm_cloud_create(lm_cloud *cloud, lm_cloud_point *points, int count, int threads,
                          lm_error *err) {
    int leaves = (count + LM_CLOUD_LEAF - 1) / LM_CLOUD_LEAF;
    *cloud = (lm_cloud){points, count, leaves, lm_alloc(leaves, sizeof *cloud->leaves),
                        lm_alloc(leaves, sizeof *cloud->forks)};
    if (!cloud->leaves || !cloud->forks)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel num_threads(threads)
#pragma omp single
    build(cloud, points, 0, leaves, bound(points, count));
    return LM_OK;
}
