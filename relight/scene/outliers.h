/* The statistical outlier filter, as Open3D defines it: a point goes if its mean distance to its
 * nearest points, itself among them, is too far above the mean of that over the cloud. */
#ifndef LM_RELIGHT_SCENE_OUTLIERS_H
#define LM_RELIGHT_SCENE_OUTLIERS_H

#include "relight/scene/depth.h"

#define LM_OUTLIER_NEIGHBOURS 50
#define LM_OUTLIER_DEVIATIONS 2
#define LM_OUTLIER_MOST_NEIGHBOURS 1000

typedef struct {
    int neighbours;    /* 0 or 1 keeps every point */
    double deviations; /* standard deviations above the mean */
    int threads;
} lm_outlier_filter;

/* Sets a flag for each point. One that is not finite goes, and is nobody's neighbour. */
lm_status lm_outliers_find(const float (*points)[3], size_t count, const lm_outlier_filter *filter,
                           bool *kept, lm_error *err) LM_CHECKED;
/* Turns a map's outliers into holes. */
lm_status lm_depth_drop_outliers(lm_depth *depth, const lm_outlier_filter *filter,
                                 lm_error *err) LM_CHECKED;

#endif
