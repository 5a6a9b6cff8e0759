/* A pinhole camera's calibration, as people type it and as their tools save it: a row of numbers, a
 * matrix, names with values, or the JSON and YAML of Open3D, OpenCV, ROS and RealSense. */
#ifndef LM_FORMATS_INTRINSICS_H
#define LM_FORMATS_INTRINSICS_H

#include <stdbool.h>

#include "core/image.h"

typedef struct {
    double fx, fy, cx, cy;
    lm_size size;       /* zeroed if it is not stated */
    double scale;       /* a depth map's units to the metre; 0 if it is not stated */
    bool whole_centres; /* the format puts the first pixel's centre at 0, where ours is at 1/2 */
    bool distorted;     /* it has lens coefficients that are not 0 */
} lm_intrinsics;

/* `text` is a file's name, or else the numbers themselves. */
lm_status lm_intrinsics_read(const char *text, lm_intrinsics *intrinsics, lm_error *err) LM_CHECKED;

#endif
