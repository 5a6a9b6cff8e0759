/* A k-d tree over a cloud of points, for exact searches of their nearest neighbours. */
#ifndef LM_RELIGHT_SCENE_CLOUD_H
#define LM_RELIGHT_SCENE_CLOUD_H

#include "core/cpu.h"
#include "core/image.h"

enum { LM_CLOUD_LEAF = 32 };

/* A coordinate beyond this has no place in a cloud. Points far beyond it pad the last leaf. */
#define LM_CLOUD_FARTHEST 1e17f

typedef struct {
    float at[3];
    uint32_t number; /* the caller's */
} lm_cloud_point;

typedef struct {
    float along[3][LM_CLOUD_LEAF];
} lm_cloud_leaf;

/* A node with the leaves `first` to `end` - 1 parts them at their middle, and has the fork of that
 * number: its two halves' boxes. */
typedef struct {
    float low[2][4], high[2][4];
} lm_cloud_fork;

/* It borrows its points, and owns the rest. */
typedef struct {
    const lm_cloud_point *points;
    int count, leaf_count;
    lm_cloud_leaf *leaves;
    lm_cloud_fork *forks;
} lm_cloud;

/* Puts the points, of which there is at least one, in the order of the leaves. Free the cloud even
 * if this fails. */
lm_status lm_cloud_create(lm_cloud *cloud, lm_cloud_point *points, int count, int threads,
                          lm_error *err) LM_CHECKED;
void lm_cloud_free(lm_cloud *cloud);

static inline int lm_cloud_work_size(int neighbours) {
    return (3 * neighbours / LM_CLOUD_LEAF + 16) * LM_CLOUD_LEAF;
}

typedef struct {
    /* Sets means[i], for each point from `first` to `end` - 1, to its mean distance from its
     * nearest `neighbours`, itself among them. `work` has lm_cloud_work_size floats. */
    void (*spacing)(const lm_cloud *cloud, int first, int end, int neighbours, float *work,
                    float *means);
} lm_cloud_kernels;
LM_DECLARE_KERNELS(lm_cloud_kernels)

#endif
