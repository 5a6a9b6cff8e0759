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

lm_vec3 lm_camera_ray(const lm_camera *camera, double x, double y) {
    if (camera->model == LM_PINHOLE)
        return (lm_vec3){(x - camera->cx) / camera->fx, (camera->cy - y) / camera->fy, -1};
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
