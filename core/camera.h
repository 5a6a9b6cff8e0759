/* Cameras: the only place where pixels become rays and rays become pixels. A camera looks along its
 * -Z, with +Y up. Pixel (column, row) covers column..column + 1 and row..row + 1, so its centre is
 * half a pixel on. camera_vector.h has the same functions for kernels. */
#ifndef LM_CORE_CAMERA_H
#define LM_CORE_CAMERA_H

#include <stdbool.h>

#include "core/geometry.h"
#include "core/image.h"

typedef enum { LM_PINHOLE, LM_LATLONG, LM_RADIAL, LM_FISHEYE } lm_camera_model;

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
    /* Fisheye: a ray at the angle t to the axis falls t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8)
     * focal lengths from (cx, cy), as in cv2.fisheye. Its image circle ends at the angle `rim`, up
     * to pi. Beyond that it sees nothing, but pixels and rays still correspond, at the rim's scale.
     */
    double k3, k4, rim;
} lm_camera;

typedef enum { LM_LONG_SIDE, LM_SHORT_SIDE, LM_HORIZONTAL, LM_VERTICAL, LM_DIAGONAL } lm_fov_axis;
#define LM_FOV_AXES "long|short|horizontal|vertical|diagonal"

/* `fov` is in radians, edge to edge. */
lm_camera lm_camera_pinhole(lm_size size, double fov, lm_fov_axis axis);
/* `fov` is also the image circle's: so the short side gives a whole circle, and the diagonal fills
 * the frame. `k` may be NULL for an equidistant lens. Fails if the picture would fold, or nearly.
 */
lm_status lm_camera_fisheye(lm_size size, double fov, lm_fov_axis axis, const double k[4],
                            lm_camera *camera, lm_error *err) LM_CHECKED;

/* A lens as a person describes it. */
#define LM_LENS_KINDS "pinhole|fisheye"
typedef struct {
    enum { LM_PINHOLE_LENS, LM_FISHEYE_LENS } kind;
    double fov; /* degrees */
    lm_fov_axis axis;
    double distortion[4]; /* a fisheye's k1 to k4 */
} lm_optics;

/* Checks every value; an error is LM_BAD_USAGE. */
lm_status lm_camera_create(lm_size size, const lm_optics *optics, lm_camera *camera,
                           lm_error *err) LM_CHECKED;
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

/* How far from (cx, cy) a fisheye puts a ray at this angle to its axis, in focal lengths; and,
 * unless it is NULL, the derivative of that. */
double lm_camera_fisheye_radius(const lm_camera *camera, double angle, double *slope);
/* Darkens a picture by the share of each pixel that lies outside a fisheye's image circle. Does
 * nothing for other models. */
void lm_camera_blank(const lm_camera *camera, lm_image *picture);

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
