#include "core/sphere.h"

lm_vec3 lm_sphere_direction(double u, double v) {
    double azimuth = (u - 0.5) * 2 * LM_PI, polar = v * LM_PI;
    return (lm_vec3){sin(polar) * sin(azimuth), cos(polar), -sin(polar) * cos(azimuth)};
}

void lm_sphere_locate(lm_vec3 d, double *u, double *v) {
    *u = 0.5 + atan2(d.x, -d.z) / (2 * LM_PI);
    *v = atan2(sqrt(d.x * d.x + d.z * d.z), d.y) / LM_PI;
}

double lm_sphere_texel_area(int row, int width, int height) {
    return 4 * LM_PI / width * sin((row + 0.5) * LM_PI / height) * sin(0.5 * LM_PI / height);
}

void lm_sphere_flux(const lm_image *map, double flux[3]) {
    flux[0] = flux[1] = flux[2] = 0;
    for (int y = 0; y < map->height; y++) {
        const float *row = lm_image_row(map, y);
        double sum[3] = {0};
        for (int x = 0; x < map->width; x++)
            for (int c = 0; c < 3; c++)
                sum[c] += row[3 * x + c];
        for (int c = 0; c < 3; c++)
            flux[c] += sum[c] * lm_sphere_texel_area(y, map->width, map->height);
    }
}

lm_vec3 lm_sphere_spiral(int index, double y) {
    double azimuth = index * LM_PI * (3 - sqrt(5)), radius = sqrt(fmax(0, 1 - y * y));
    return (lm_vec3){radius * cos(azimuth), y, radius * sin(azimuth)};
}

lm_vec3 lm_sphere_lattice(int index, int count) {
    return lm_sphere_spiral(index, 1 - (2.0 * index + 1) / count);
}
