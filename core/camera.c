#include "core/camera.h"

#include "core/sphere.h"

lm_camera lm_camera_pinhole(lm_size size, double fov, lm_fov_axis axis) {
    double w = size.width, h = size.height;
    double span = (double[]){fmax(w, h), fmin(w, h), w, h, hypot(w, h)}[axis];
    double focal = span / 2 / tan(fov / 2);
    return (lm_camera){LM_PINHOLE, size, focal, focal, w / 2, h / 2};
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

lm_vec3 lm_camera_ray(const lm_camera *camera, double x, double y) {
    if (camera->model != LM_LATLONG) {
        x = (x - camera->cx) / camera->fx;
        y = (camera->cy - y) / camera->fy;
        double scale = camera->model == LM_RADIAL ? straightening(camera, x * x + y * y) : 1;
        return (lm_vec3){x * scale, y * scale, -1};
    }
    lm_vec3 d = lm_sphere_direction(x / camera->size.width, y / camera->size.height);
    double s = -camera->forward, t = -s * d.z + sqrt(1 + s * s * (d.z * d.z - 1));
    return (lm_vec3){t * d.x, t * d.y, t * d.z + s};
}

bool lm_camera_project(const lm_camera *camera, lm_vec3 ray, double *x, double *y) {
    if (camera->model == LM_LATLONG) {
        ray.z += camera->forward * lm_vec3_length(ray);
        lm_sphere_locate(ray, x, y);
        *x *= camera->size.width;
        *y *= camera->size.height;
        return true;
    }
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
    return *x >= 0 && *x <= camera->size.width && *y >= 0 && *y <= camera->size.height;
}

double lm_camera_footprint(const lm_camera *camera, double x, double y) {
    const double step = 1e-3;
    lm_vec3 ray = lm_camera_ray(camera, x, y);
    lm_vec3 across = lm_vec3_sub(lm_camera_ray(camera, x + step, y), ray);
    lm_vec3 down = lm_vec3_sub(lm_camera_ray(camera, x, y + step), ray);
    double volume = fabs(lm_vec3_dot(ray, lm_vec3_cross(across, down)));
    return volume / (pow(lm_vec3_length(ray), 3) * step * step);
}

void lm_camera_footprints(const lm_camera *camera, lm_footprints *range) {
    enum { STEPS = 16 };
    for (int i = 0; i <= STEPS; i++)
        for (int j = 0; j <= STEPS; j++) {
            double footprint =
                lm_camera_footprint(camera, 0.5 + (camera->size.width - 1.0) * i / STEPS,
                                    0.5 + (camera->size.height - 1.0) * j / STEPS);
            range->least = range->most > 0 ? fmin(range->least, footprint) : footprint;
            range->most = fmax(range->most, footprint);
        }
}
