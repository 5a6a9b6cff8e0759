#include "core/camera.h"

#include "core/sphere.h"

/* With a focal length that puts the ends of `axis` this many of them from the centre. */
static lm_camera centred(lm_camera camera, lm_fov_axis axis, double radius) {
    double w = camera.size.width, h = camera.size.height;
    double span = (double[]){fmax(w, h), fmin(w, h), w, h, hypot(w, h)}[axis];
    camera.fx = camera.fy = span / 2 / radius;
    camera.cx = w / 2, camera.cy = h / 2;
    return camera;
}

lm_camera lm_camera_pinhole(lm_size size, double fov, lm_fov_axis axis) {
    return centred((lm_camera){LM_PINHOLE, size}, axis, tan(fov / 2));
}

double lm_camera_fisheye_radius(const lm_camera *c, double angle, double *slope) {
    double within = fmin(angle, c->rim), t = within * within;
    double rise = 1 + t * (3 * c->k1 + t * (5 * c->k2 + t * (7 * c->k3 + t * 9 * c->k4)));
    if (slope)
        *slope = rise;
    return within * (1 + t * (c->k1 + t * (c->k2 + t * (c->k3 + t * c->k4)))) +
           (angle - within) * rise;
}

lm_status lm_camera_fisheye(lm_size size, double fov, lm_fov_axis axis, const double k[4],
                            lm_camera *camera, lm_error *err) {
    enum { STEPS = 256 };
    lm_camera c = {LM_FISHEYE, size, .rim = fov / 2};
    if (k)
        c.k1 = k[0], c.k2 = k[1], c.k3 = k[2], c.k4 = k[3];
    for (int i = 1; i <= STEPS; i++) {
        double angle = c.rim * i / STEPS, slope;
        lm_camera_fisheye_radius(&c, angle, &slope);
        if (!(slope >= 0.1 && slope <= 10))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "the distortion %s tenfold at a fov of %.0f; give a smaller fov, or "
                           "check that the coefficients are cv2.fisheye's k1 to k4",
                           slope < 1 ? "squeezes the picture" : "stretches the picture",
                           2 * angle / LM_DEGREE);
    }
    *camera = centred(c, axis, lm_camera_fisheye_radius(&c, c.rim, NULL));
    return LM_OK;
}

lm_status lm_camera_create(lm_size size, const lm_optics *optics, lm_camera *camera,
                           lm_error *err) {
    const double *k = optics->distortion, fov = optics->fov;
    if (!(fov >= 0.01 && fov <= (optics->kind == LM_FISHEYE_LENS ? 360 : 179)))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the fov is %g; give a fov of 0.01 to 179, or up to 360 with a fisheye lens",
                       fov);
    if (optics->kind == LM_FISHEYE_LENS)
        return lm_camera_fisheye(size, fov * LM_DEGREE, optics->axis, k, camera, err);
    if (k[0] != 0 || k[1] != 0 || k[2] != 0 || k[3] != 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the distortion is a fisheye's; choose that lens, or leave it out");
    *camera = lm_camera_pinhole(size, fov * LM_DEGREE, optics->axis);
    return LM_OK;
}

double lm_camera_fov_35mm(double millimetres) {
    return 2 * atan(hypot(36, 24) / 2 / millimetres);
}

lm_camera lm_camera_latlong(lm_size size, double forward) {
    return (lm_camera){LM_LATLONG, size, .forward = forward};
}

double lm_camera_corner(const lm_camera *c) {
    return hypot(fmax(c->cx, c->size.width - c->cx) / c->fx,
                 fmax(c->cy, c->size.height - c->cy) / c->fy);
}

lm_camera lm_camera_distorted(lm_camera pinhole, double first, double second) {
    if (first == 0 && second == 0)
        return pinhole;
    double square = pow(lm_camera_corner(&pinhole) / (1 + first + second), 2);
    pinhole.model = LM_RADIAL;
    pinhole.k1 = first / square;
    pinhole.k2 = second / (square * square);
    return pinhole;
}

double lm_camera_fold(const lm_camera *c) {
    /* The first root of the slope, 1 + 3 k1 r^2 + 5 k2 r^4. */
    double discriminant = 9 * c->k1 * c->k1 - 20 * c->k2;
    double inverse = discriminant < 0 ? 0 : (sqrt(discriminant) - 3 * c->k1) / 2;
    return 1 / fmax(inverse, 1e-6);
}

/* What undoes the lens at this squared radius of the image, by Newton's method. */
static double straightening(const lm_camera *c, double square) {
    double scale = 1, step = 1;
    for (int i = 0; i < 20 && fabs(step) > 1e-9; i++) {
        double t = square * scale * scale;
        step = (scale * (1 + t * (c->k1 + t * c->k2)) - 1) / (1 + t * (3 * c->k1 + t * 5 * c->k2));
        scale -= step;
    }
    return scale;
}

/* Newton's method, which halves its bracket instead of stepping out of it. */
static double fisheye_angle(const lm_camera *c, double radius) {
    double slope, edge = lm_camera_fisheye_radius(c, c->rim, &slope);
    if (radius >= edge)
        return fmin(c->rim + (radius - edge) / slope, LM_PI);
    double low = 0, high = c->rim, angle = radius / edge * c->rim;
    for (int i = 0; i < 60; i++) {
        double excess = lm_camera_fisheye_radius(c, angle, &slope) - radius;
        if (fabs(excess) < 1e-13)
            break;
        *(excess > 0 ? &high : &low) = angle;
        angle -= excess / slope;
        if (angle < low || angle > high)
            angle = (low + high) / 2;
    }
    return angle;
}

void lm_camera_blank(const lm_camera *c, lm_image *picture) {
    if (c->model != LM_FISHEYE)
        return;
    double edge = lm_camera_fisheye_radius(c, c->rim, NULL) * c->fx;
    /* A circle through the corners leaves them whole. */
    if (edge + 1e-6 >= lm_camera_corner(c) * c->fx)
        return;
    double whole = pow(fmax(edge - 0.5, 0), 2);
    for (int row = 0; row < picture->height; row++) {
        double y = (row + 0.5 - c->cy) * c->fx / c->fy;
        for (int column = 0; column < picture->width; column++) {
            double x = column + 0.5 - c->cx, square = x * x + y * y;
            if (square <= whole)
                continue;
            float share = (float)(edge + 0.5 - sqrt(square));
            float *pixel = lm_image_at(picture, column, row);
            for (int i = 0; i < picture->channels; i++)
                pixel[i] = share > 0 ? pixel[i] * share : 0;
        }
    }
}

lm_vec3 lm_camera_ray(const lm_camera *camera, double x, double y) {
    if (camera->model != LM_LATLONG) {
        x = (x - camera->cx) / camera->fx;
        y = (camera->cy - y) / camera->fy;
        if (camera->model == LM_FISHEYE) {
            double radius = fmax(sqrt(x * x + y * y), 1e-9), angle = fisheye_angle(camera, radius);
            return (lm_vec3){x * sin(angle) / radius, y * sin(angle) / radius, -cos(angle)};
        }
        double scale = camera->model == LM_RADIAL ? straightening(camera, x * x + y * y) : 1;
        return (lm_vec3){x * scale, y * scale, -1};
    }
    lm_vec3 d = lm_sphere_direction(x / camera->size.width, y / camera->size.height);
    double s = -camera->forward, t = -s * d.z + sqrt(1 + s * s * (d.z * d.z - 1));
    return (lm_vec3){t * d.x, t * d.y, t * d.z + s};
}

static bool in_frame(const lm_camera *camera, double x, double y) {
    return x >= 0 && x <= camera->size.width && y >= 0 && y <= camera->size.height;
}

static bool fisheye_project(const lm_camera *camera, lm_vec3 ray, double *x, double *y) {
    double aside = sqrt(ray.x * ray.x + ray.y * ray.y), angle = atan2(aside, -ray.z);
    double radius = lm_camera_fisheye_radius(camera, angle, NULL);
    /* Straight behind is a whole ring of the picture, and any point of it will do. */
    *x = camera->cx + camera->fx * radius * (aside > 0 ? ray.x / aside : 1);
    *y = camera->cy - camera->fy * radius * (aside > 0 ? ray.y / aside : 0);
    return angle <= camera->rim && in_frame(camera, *x, *y);
}

bool lm_camera_project(const lm_camera *camera, lm_vec3 ray, double *x, double *y) {
    if (camera->model == LM_LATLONG) {
        ray.z += camera->forward * lm_vec3_length(ray);
        lm_sphere_locate(ray, x, y);
        *x *= camera->size.width;
        *y *= camera->size.height;
        return true;
    }
    if (camera->model == LM_FISHEYE)
        return fisheye_project(camera, ray, x, y);
    if (ray.z >= 0)
        return false;
    if (camera->model == LM_RADIAL) {
        double t = (ray.x * ray.x + ray.y * ray.y) / (ray.z * ray.z);
        if (t > lm_camera_fold(camera))
            return false;
        ray.z /= 1 + t * (camera->k1 + t * camera->k2);
    }
    *x = camera->cx - camera->fx * ray.x / ray.z;
    *y = camera->cy + camera->fy * ray.y / ray.z;
    return in_frame(camera, *x, *y);
}

double lm_camera_footprint(const lm_camera *camera, double x, double y) {
    const double step = 1e-3;
    lm_vec3 ray = lm_camera_ray(camera, x, y);
    lm_vec3 across = lm_vec3_sub(lm_camera_ray(camera, x + step, y), ray);
    lm_vec3 down = lm_vec3_sub(lm_camera_ray(camera, x, y + step), ray);
    double volume = fabs(lm_vec3_dot(ray, lm_vec3_cross(across, down)));
    return volume / (pow(lm_vec3_length(ray), 3) * step * step);
}

/* The nearest unit ray that a fisheye sees. */
static lm_vec3 within_rim(const lm_camera *camera, lm_vec3 ray) {
    if (-ray.z >= cos(camera->rim))
        return ray;
    double turn = atan2(ray.y, ray.x), aside = sin(camera->rim);
    return (lm_vec3){aside * cos(turn), aside * sin(turn), -cos(camera->rim)};
}

void lm_camera_footprints(const lm_camera *camera, lm_footprints *range) {
    enum { STEPS = 16 };
    for (int i = 0; i <= STEPS; i++)
        for (int j = 0; j <= STEPS; j++) {
            double x = 0.5 + (camera->size.width - 1.0) * i / STEPS;
            double y = 0.5 + (camera->size.height - 1.0) * j / STEPS;
            if (camera->model == LM_FISHEYE)
                fisheye_project(camera, within_rim(camera, lm_camera_ray(camera, x, y)), &x, &y);
            double footprint = lm_camera_footprint(camera, x, y);
            range->least = range->most > 0 ? fmin(range->least, footprint) : footprint;
            range->most = fmax(range->most, footprint);
        }
}
