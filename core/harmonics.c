#include "core/harmonics.h"

#include "core/sphere.h"
#include "core/vector.h"

/* Along a row, every basis function is a sum of 1 and the sine and cosine of the azimuth and of
 * twice the azimuth. So five sums describe a row, and so do five evenly spaced directions. */
enum { WAVES = 5 };

void lm_harmonics_basis(lm_vec3 d, double out[9]) {
    const double first = sqrt(3 / (4 * LM_PI)), second = sqrt(15 / (4 * LM_PI));
    out[0] = sqrt(1 / (4 * LM_PI));
    out[1] = first * d.y;
    out[2] = first * d.z;
    out[3] = first * d.x;
    out[4] = second * d.x * d.y;
    out[5] = second * d.y * d.z;
    out[6] = sqrt(5 / (16 * LM_PI)) * (3 * d.z * d.z - 1);
    out[7] = second * d.x * d.z;
    out[8] = second / 2 * (d.x * d.x - d.y * d.y);
}

static void add_light(lm_harmonics *harmonics, lm_vec3 direction, const double flux[3]) {
    double values[9];
    lm_harmonics_basis(direction, values);
    for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++)
            harmonics->rgb[k][c] += values[k] * flux[c];
}

/* How much of each column goes to each of the five directions: the interpolating kernel of those
 * waves. Dividing by the width keeps a row's float sums from overflowing. */
static void fill_shares(float *shares, int width) {
    for (int x = 0; x < width; x++)
        for (int k = 0; k < WAVES; k++) {
            double cosine = cos(2 * LM_PI * ((x + 0.5) / width - (double)k / WAVES));
            shares[WAVES * x + k] = (float)((4 * cosine * cosine + 2 * cosine - 1) / WAVES / width);
        }
}

lm_status lm_harmonics_project(const lm_image *map, lm_harmonics *out, lm_error *err) {
    LM_AUTO_FREE float *shares = lm_alloc(map->width, WAVES * sizeof *shares);
    if (!shares)
        return LM_FAIL_MEMORY(err);
    fill_shares(shares, map->width);
    *out = (lm_harmonics){0};
    for (int y = 0; y < map->height; y++) {
        const float *row = lm_image_row(map, y);
        lm_v4 sums[WAVES] = {0};
        for (int x = 0; x < map->width; x++) {
            lm_v4 texel = lm_v4_load(row + 3 * x);
#pragma GCC unroll 5
            for (int k = 0; k < WAVES; k++)
                sums[k] += texel * shares[WAVES * x + k];
        }
        double area = lm_sphere_texel_area(y, 1, map->height);
        for (int k = 0; k < WAVES; k++)
            add_light(out, lm_sphere_direction((double)k / WAVES, (y + 0.5) / map->height),
                      (double[]){area * sums[k][0], area * sums[k][1], area * sums[k][2]});
    }
    return LM_OK;
}

/* An icosahedron's twelve corners integrate any product of two basis functions exactly. */
static lm_vec3 icosahedron_corner(int index) {
    double a = index & 1 ? 1 : -1, b = (index & 2 ? 0.5 : -0.5) * (1 + sqrt(5));
    const lm_vec3 corners[] = {{0, a, b}, {a, b, 0}, {b, 0, a}};
    return lm_vec3_unit(corners[index / 4]);
}

lm_harmonics lm_harmonics_turn(const lm_harmonics *harmonics, const lm_mat3 *to_old) {
    enum { CORNERS = 12 };
    lm_harmonics turned = {0};
    for (int i = 0; i < CORNERS; i++) {
        lm_vec3 corner = icosahedron_corner(i);
        double values[9], flux[3] = {0};
        lm_harmonics_basis(lm_mat3_apply(to_old, corner), values);
        for (int k = 0; k < 9; k++)
            for (int c = 0; c < 3; c++)
                flux[c] += values[k] * harmonics->rgb[k][c] * (4 * LM_PI / CORNERS);
        add_light(&turned, corner, flux);
    }
    return turned;
}
