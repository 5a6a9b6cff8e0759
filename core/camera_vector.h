/* The functions of camera.h on vectors, for kernels. */
#ifndef LM_CORE_CAMERA_VECTOR_H
#define LM_CORE_CAMERA_VECTOR_H

#include "core/camera.h"
#include "core/vector.h"

/* A camera in single precision. */
typedef struct {
    lm_camera_model model;
    float width, height, fx, fy, cx, cy, forward, k1, k2, fold;
    float k3, k4, rim, edge, edge_slope; /* a fisheye's; `edge` is the radius of `rim` */
} lm_lens;

LM_INLINE lm_lens lm_lens_of(const lm_camera *c) {
    double slope, edge = lm_camera_fisheye_radius(c, c->rim, &slope);
    return (lm_lens){
        c->model, c->size.width, c->size.height,    c->fx, c->fy, c->cx,  c->cy, c->forward,
        c->k1,    c->k2,         lm_camera_fold(c), c->k3, c->k4, c->rim, edge,  slope};
}

/* Rare enough that other lenses' loops should not be laid out around it. */
#define LM_LENS_IS_FISHEYE(lens) __builtin_expect((lens).model == LM_FISHEYE, 0)

/* Of angles within the rim. */
LM_INLINE lm_vf lm_lens_fisheye_radii(lm_lens lens, lm_vf angle) {
    lm_vf t = angle * angle;
    return angle * (1 + t * (lens.k1 + t * (lens.k2 + t * (lens.k3 + t * lens.k4))));
}

LM_INLINE lm_vf lm_lens_fisheye_slopes(lm_lens lens, lm_vf angle) {
    lm_vf t = angle * angle;
    return 1 + t * (3 * lens.k1 + t * (5 * lens.k2 + t * (7 * lens.k3 + t * (9 * lens.k4))));
}

/* The inverse of the radii, as in camera.c. A lane that has arrived stays, whatever its neighbours
 * need. */
LM_INLINE lm_vf lm_lens_fisheye_angles(lm_lens lens, lm_vf radius) {
    lm_vf within = lm_vf_min(radius, lm_vf_all(lens.edge));
    lm_vf low = {0}, high = lm_vf_all(lens.rim), angle = within * (lens.rim / lens.edge);
    for (int i = 0; i < 16; i++) {
        lm_vf excess = lm_lens_fisheye_radii(lens, angle) - within;
        lm_vi off = lm_vf_abs(excess) > 5e-7f * within;
        if (!lm_vi_bits(off))
            break;
        high = lm_vf_select(excess > 0, angle, high), low = lm_vf_select(excess > 0, low, angle);
        lm_vf next = angle - excess / lm_lens_fisheye_slopes(lens, angle);
        next = lm_vf_select((next < low) | (next > high), 0.5f * (low + high), next);
        angle = lm_vf_select(off, next, angle);
    }
    return lm_vf_min(angle + (radius - within) * (1 / lens.edge_slope), lm_vf_all((float)LM_PI));
}

/* Unit rays, and how they change from one pixel to the next. */
typedef struct {
    lm_vf3 ray, right, down;
} lm_lens_beams;

LM_INLINE lm_lens_beams lm_lens_fisheye_rays(lm_lens lens, lm_vf column, float row) {
    /* The nudge gives the very centre a direction. */
    lm_vf x = (column - lens.cx) * (1 / lens.fx) + 1e-12f,
          y = lm_vf_all((lens.cy - row) * (1 / lens.fy));
    lm_vf radius = lm_vf_sqrt(x * x + y * y), inverse = 1 / radius;
    lm_vf angle = lm_lens_fisheye_angles(lens, radius), turns = angle * (float)(0.5 / LM_PI);
    lm_vf sine = lm_vf_sine(turns), cosine = lm_vf_cosine(turns);
    x *= inverse, y *= inverse;
    /* How fast the ray turns as the pixel moves outwards, and around the centre. */
    lm_vf out = 1 / lm_lens_fisheye_slopes(lens, lm_vf_min(angle, lm_vf_all(lens.rim)));
    lm_vf around = sine * inverse, more = out * cosine - around, back = out * sine;
    float right = 1 / lens.fx, down = -1 / lens.fy;
    return (lm_lens_beams){
        {x * sine, y * sine, -cosine},
        {(around + x * x * more) * right, x * y * more * right, x * back * right},
        {x * y * more * down, (around + y * y * more) * down, y * back * down}};
}

/* What undoes a radial lens at this squared radius of the image. Four steps of Newton's method
 * reach single precision for every lens of lm_camera_distorted. */
LM_INLINE lm_vf lm_lens_straightening(lm_lens lens, lm_vf square) {
    lm_vf scale = lm_vf_all(1);
    for (int i = 0; i < 4; i++) {
        /* The bounds bite only outside the picture, where they keep rays finite. */
        lm_vf t = lm_vf_min(square * scale * scale, lm_vf_all(lens.fold));
        scale -= (scale * (1 + t * (lens.k1 + t * lens.k2)) - 1) /
                 lm_vf_max(1 + t * (3 * lens.k1 + t * (5 * lens.k2)), lm_vf_all(0.25f));
    }
    return scale;
}

LM_INLINE lm_vf3 lm_lens_rays(lm_lens lens, lm_vf x, float y) {
    if (lens.model != LM_LATLONG) {
        lm_vf3 ray = {(x - lens.cx) * (1 / lens.fx), lm_vf_all((lens.cy - y) * (1 / lens.fy)),
                      lm_vf_all(-1)};
        if (lens.model == LM_PINHOLE)
            return ray;
        if (LM_LENS_IS_FISHEYE(lens))
            return lm_lens_fisheye_rays(lens, x, y).ray;
        lm_vf scale = lm_lens_straightening(lens, ray.x * ray.x + ray.y * ray.y);
        return (lm_vf3){ray.x * scale, ray.y * scale, ray.z};
    }
    lm_vf azimuth = x * (1 / lens.width) - 0.5f, polar = lm_vf_all(y * (0.5f / lens.height));
    lm_vf radius = lm_vf_sine(polar);
    lm_vf3 d = {radius * lm_vf_sine(azimuth), lm_vf_cosine(polar), -radius * lm_vf_cosine(azimuth)};
    if (lens.forward == 0)
        return d;
    float s = -lens.forward;
    lm_vf t = lm_vf_sqrt(1 + s * s * (d.z * d.z - 1)) - s * d.z;
    return (lm_vf3){t * d.x, t * d.y, t * d.z + s};
}

/* Sets where the rays fall, and returns how far inside the image that is, in pixels: negative
 * outside it. */
LM_INLINE lm_vf lm_lens_project(lm_lens lens, lm_vf3 ray, lm_vf *x, lm_vf *y) {
    if (lens.model == LM_LATLONG) {
        if (lens.forward != 0)
            ray.z += lens.forward * lm_vf_sqrt(lm_vf3_dot(ray, ray));
        *x = (lm_vf_turns(ray.x, -ray.z) + 0.5f) * lens.width;
        *y = lm_vf_turns(lm_vf_sqrt(ray.x * ray.x + ray.z * ray.z), ray.y) * (2 * lens.height);
        return lm_vf_all(lens.height);
    }
    lm_vf nearness = 1 / lm_vf_max(-ray.z, lm_vf_all(1e-9f));
    lm_vi ahead = ray.z < 0;
    lm_vf to_rim = lm_vf_all(INFINITY);
    if (LM_LENS_IS_FISHEYE(lens)) {
        lm_vi axial = (ray.x == 0) & (ray.y == 0);
        ray.x = lm_vf_select(axial, lm_vf_all(1e-15f), ray.x);
        lm_vf aside = lm_vf_max(lm_vf_sqrt(ray.x * ray.x + ray.y * ray.y), lm_vf_all(1e-18f));
        lm_vf angle = lm_vf_turns(aside, -ray.z) * (float)(2 * LM_PI);
        lm_vf within = lm_vf_min(angle, lm_vf_all(lens.rim));
        lm_vf radius = lm_lens_fisheye_radii(lens, within) + (angle - within) * lens.edge_slope;
        nearness = radius / aside;
        to_rim = (lens.edge - radius) * lens.fx;
        ahead = lm_vi_all(-1);
    } else if (lens.model == LM_RADIAL) {
        lm_vf t = (ray.x * ray.x + ray.y * ray.y) * nearness * nearness;
        ahead &= t < lens.fold;
        t = lm_vf_min(t, lm_vf_all(lens.fold));
        nearness *= 1 + t * (lens.k1 + t * lens.k2);
    }
    *x = lens.cx + ray.x * nearness * lens.fx;
    *y = lens.cy - ray.y * nearness * lens.fy;
    lm_vf inside = lm_vf_min(lm_vf_min(*x, lens.width - *x), lm_vf_min(*y, lens.height - *y));
    return lm_vf_select(ahead, lm_vf_min(inside, to_rim), lm_vf_all(-lens.height));
}

/* How far a ray moves on a lat-long map with no `forward`, for a small `change` of the ray. */
LM_INLINE void lm_lens_latlong_shift(lm_lens map, lm_vf3 ray, lm_vf3 change, lm_vf *x, lm_vf *y) {
    lm_vf ring = ray.x * ray.x + ray.z * ray.z + 1e-16f, whole = ring + ray.y * ray.y;
    lm_vf inverse = 1 / (ring * whole);
    *x = (ray.x * change.z - ray.z * change.x) *
         (inverse * whole * (map.width / (float)(2 * LM_PI)));
    *y = (ray.y * (ray.x * change.x + ray.z * change.z) - ring * change.y) *
         (inverse * lm_vf_sqrt(ring) * (map.height / (float)LM_PI));
}

LM_INLINE lm_vf lm_lens_footprints(lm_lens lens, lm_vf x, float y) {
    const float step = 0.25f;
    lm_vf3 r = lm_lens_rays(lens, x, y), a = lm_lens_rays(lens, x + step, y);
    lm_vf3 b = lm_lens_rays(lens, x, y + step);
    a = (lm_vf3){a.x - r.x, a.y - r.y, a.z - r.z};
    b = (lm_vf3){b.x - r.x, b.y - r.y, b.z - r.z};
    lm_vf3 normal = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    lm_vf square = lm_vf3_dot(r, r);
    return lm_vf_abs(lm_vf3_dot(r, normal)) / (square * lm_vf_sqrt(square) * (step * step));
}

#endif
