/* A depth map with its camera: a point for each pixel, in the camera's frame (x right, y up,
 * looking along -Z) and in metres. It owns its image; a zeroed one is empty. */
#ifndef LM_RELIGHT_SCENE_DEPTH_H
#define LM_RELIGHT_SCENE_DEPTH_H

#include "core/camera.h"

/* 8192x4096. Its mesh takes 3 GB. */
#define LM_DEPTH_MOST_PIXELS (1 << 25)

typedef struct {
    lm_image metres;  /* one channel: along the optical axis, and 0 in a hole */
    lm_camera camera; /* a pinhole of the same size */
} lm_depth;

void lm_depth_free(lm_depth *depth);

/* What a pixel's centre sees. */
static inline lm_vec3 lm_depth_point(const lm_depth *depth, int x, int y) {
    return lm_vec3_scale(lm_camera_ray(&depth->camera, x + 0.5, y + 0.5),
                         *lm_image_at(&depth->metres, x, y));
}
/* The pixels that are not holes. */
size_t lm_depth_readings(const lm_depth *depth);

/* Along the axis, its reciprocal, or along each pixel's ray. */
typedef enum { LM_MEASURE_DISTANCE, LM_MEASURE_INVERSE, LM_MEASURE_RADIAL } lm_depth_measure;
#define LM_DEPTH_MEASURES "distance|inverse|radial"

/* What a map's numbers mean. Give `scale`, or `near` and `far`. */
typedef struct {
    lm_depth_measure measure;
    double scale;     /* metres are value / scale, or for inverse depth scale / value */
    double near, far; /* metres that the two ends of a relative map's values stand for */
    double most;      /* metres beyond which a reading is dropped; 0 for no limit */
} lm_depth_units;

/* Turns the numbers in `depth->metres` into metres. What is not finite becomes a hole, as does what
 * is not above 0 unless the map is relative. Refuses a map with no reading, or an unlikely camera.
 */
lm_status lm_depth_calibrate(lm_depth *depth, const lm_depth_units *units,
                             lm_error *err) LM_CHECKED;

/* Whether two sizes can be of one view. Networks round sides to a multiple of up to 32 pixels. */
static inline bool lm_depth_is_same_shape(lm_size a, lm_size b) {
    return fabs(log((double)a.width * b.height / ((double)a.height * b.width))) < 0.09;
}

/* The same pinhole, for a picture of another size. */
lm_camera lm_depth_camera_resized(lm_camera camera, lm_size size);
/* Changes the size of the map and its camera. Planes stay flat, and edges and holes stay sharp. */
lm_status lm_depth_resize(lm_depth *depth, lm_size size, lm_error *err) LM_CHECKED;

/* The largest step between adjacent pixels of one surface, as a share of the nearer one's depth. */
float lm_depth_step_limit(const lm_camera *camera);
/* Whether both are readings, and within such a step. */
static inline bool lm_depth_is_step(float a, float b, float limit) {
    return a > 0 && b > 0 && fabsf(a - b) <= limit * LM_MIN(a, b);
}

#endif
