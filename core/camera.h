/* Cameras: the only place where pixels become rays and rays become pixels. A camera looks along its
 * -Z, with +Y up. Pixel (column, row) covers column..column + 1 and row..row + 1, so its centre is
 * half a pixel on. camera_vector.h has the same functions for kernels. */
#ifndef LM_CORE_CAMERA_H
#define LM_CORE_CAMERA_H

#include <stdbool.h>

#include "core/geometry.h"
#include "core/image.h"

typedef enum { LM_PINHOLE, LM_LATLONG, LM_RADIAL } lm_camera_model;

typedef struct {
    lm_camera_model model;
    lm_size size;
    double fx, fy, cx, cy; /* pinhole: the ray of (x, y) is ((x - cx) / fx, (cy - y) / fy, -1) */
    /* Lat-long: how far the camera stands along -Z from the centre of a unit sphere that holds the
     * scene. Rays are those from the centre to what it sees. This is Gardner's recentring warp. */
    double forward;
    /* Radial: a pinhole whose lens moves a point from r to r (1 + k1 r^2 + k2 r^4), in focal
     * lengths from (cx, cy). These are OpenCV's first two coefficients. */
    double k1, k2;
} lm_camera;

typedef enum { LM_LONG_SIDE, LM_SHORT_SIDE, LM_HORIZONTAL, LM_VERTICAL, LM_DIAGONAL } lm_fov_axis;
#define LM_FOV_AXES "long|short|horizontal|vertical|diagonal"

/* `fov` is in radians, edge to edge. */
lm_camera lm_camera_pinhole(lm_size size, double fov, lm_fov_axis axis);
/* The diagonal field of view of a lens with this focal length on a 36x24 mm frame. */
double lm_camera_fov_35mm(double millimetres);
lm_camera lm_camera_latlong(lm_size size, double forward);
/* A lens in front of `pinhole`, whose k1 and k2 move the farthest corner outwards by these shares.
 * With both 0 it stays a pinhole. Keep them within 0.15 and 0.05, or the picture may fold. */
lm_camera lm_camera_distorted(lm_camera pinhole, double first, double second);
/* From (cx, cy) to the image's farthest corner, in focal lengths. */
double lm_camera_corner(const lm_camera *camera);
/* The r^2 beyond which a radial lens folds back on itself, and so sees nothing. */
double lm_camera_fold(const lm_camera *camera);

/* Not a unit vector. */
lm_vec3 lm_camera_ray(const lm_camera *camera, double x, double y);
/* Whether the ray falls on the image, edges included. */
bool lm_camera_project(const lm_camera *camera, lm_vec3 ray, double *x, double *y);

/* Solid angles of one pixel. */
typedef struct {
    double least, most;
} lm_footprints;

double lm_camera_footprint(const lm_camera *camera, double x, double y);
/* Widens `range`, which may start zeroed, to hold this camera's. */
void lm_camera_footprints(const lm_camera *camera, lm_footprints *range);

#endif
