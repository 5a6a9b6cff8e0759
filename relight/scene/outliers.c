#include "relight/scene/outliers.h"

#include <omp.h>
#include <string.h>

#include "relight/scene/cloud.h"

/* A search starts from the one before it, so runs are the same on any number of threads. */
enum { RUN = 2048 };

/* Sets the flags that the points' numbers name. */
static lm_status judge(lm_cloud_point *points, int count, const lm_outlier_filter *filter,
                       bool *kept, lm_error *err) {
    int neighbours = LM_MIN(filter->neighbours, count);
    for (int i = 0; i < count; i++)
        kept[points[i].number] = true;
    if (neighbours < 2)
        return LM_OK;
    int threads = LM_CLAMP(filter->threads, 1, count / RUN + 1);
    size_t each = lm_cloud_work_size(neighbours);
    LM_AUTO(lm_cloud) cloud = {0};
    LM_TRY(lm_cloud_create(&cloud, points, count, threads, err));
    LM_AUTO_FREE float *means = lm_alloc(count, sizeof *means);
    LM_AUTO_FREE float *work = lm_alloc(each * threads, sizeof *work);
    if (!means || !work)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int first = 0; first < count; first += RUN)
        lm_cloud_kernels_get()->spacing(&cloud, first, LM_MIN(first + RUN, count), neighbours,
                                        work + each * omp_get_thread_num(), means);

    /* A point whose neighbours are all copies of it goes, and adds nothing to the variance. */
    double sum = 0, spread = 0;
    for (int i = 0; i < count; i++)
        sum += means[i];
    double mean = sum / count;
    for (int i = 0; i < count; i++)
        spread += means[i] > 0 ? (means[i] - mean) * (means[i] - mean) : 0;
    double limit = mean + filter->deviations * sqrt(spread / (count - 1));
    for (int i = 0; i < count; i++)
        kept[points[i].number] = means[i] > 0 && means[i] <= limit;
    return LM_OK;
}

static bool is_placed(const float at[3]) {
    return fabsf(at[0]) <= LM_CLOUD_FARTHEST && fabsf(at[1]) <= LM_CLOUD_FARTHEST &&
           fabsf(at[2]) <= LM_CLOUD_FARTHEST;
}

lm_status lm_outliers_find(const float (*points)[3], size_t count, const lm_outlier_filter *filter,
                           bool *kept, lm_error *err) {
    if (count > LM_IMAGE_MAX_PIXELS)
        return LM_FAIL(err, LM_BAD_DATA, "%zu points are too many; filter at most %d at a time",
                       count, (int)LM_IMAGE_MAX_PIXELS);
    LM_AUTO_FREE lm_cloud_point *placed = lm_alloc(count, sizeof *placed);
    if (!placed)
        return LM_FAIL_MEMORY(err);
    int used = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = false;
        if (is_placed(points[i]))
            placed[used++] = (lm_cloud_point){{points[i][0], points[i][1], points[i][2]}, i};
    }
    return judge(placed, used, filter, kept, err);
}

lm_status lm_depth_drop_outliers(lm_depth *depth, const lm_outlier_filter *filter, lm_error *err) {
    lm_image *metres = &depth->metres;
    LM_AUTO_FREE lm_cloud_point *points = lm_alloc(lm_depth_readings(depth), sizeof *points);
    LM_AUTO_FREE bool *kept = lm_alloc(lm_image_area(metres), sizeof *kept);
    if (!points || !kept)
        return LM_FAIL_MEMORY(err);
    int count = 0;
    for (int y = 0; y < metres->height; y++)
        for (int x = 0; x < metres->width; x++)
            if (*lm_image_at(metres, x, y) > 0) {
                lm_vec3 p = lm_depth_point(depth, x, y);
                points[count++] = (lm_cloud_point){{(float)p.x, (float)p.y, (float)p.z},
                                                   (uint32_t)(y * metres->width + x)};
            }
    LM_TRY(judge(points, count, filter, kept, err));
    for (int i = 0; i < count; i++)
        if (!kept[points[i].number])
            metres->pixels[points[i].number] = 0;
    return LM_OK;
}
