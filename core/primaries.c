#include "core/primaries.h"

#include <stdbool.h>

const lm_primaries lm_primaries_xyz = {{{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}}};
static const lm_primaries rec709 = {{{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}}};

static lm_mat3 invert(lm_mat3 a) {
    lm_mat3 inverse;
    double determinant = lm_mat3_determinant(a);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const double *next = a.m[(j + 1) % 3], *last = a.m[(j + 2) % 3];
            int left = (i + 1) % 3, right = (i + 2) % 3;
            inverse.m[i][j] = (next[left] * last[right] - next[right] * last[left]) / determinant;
        }
    return inverse;
}

static bool is_identity(const lm_mat3 *a) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (fabs(a->m[i][j] - (i == j)) > 2e-3)
                return false;
    return true;
}

static lm_vec3 white_of(const lm_primaries *primaries) {
    double x = primaries->xy[3][0], y = primaries->xy[3][1];
    return (lm_vec3){x / y, 1, (1 - x - y) / y};
}

/* A column for each primary. */
static lm_mat3 chromaticities(const lm_primaries *primaries) {
    lm_mat3 columns;
    for (int i = 0; i < 3; i++) {
        columns.m[0][i] = primaries->xy[i][0];
        columns.m[1][i] = primaries->xy[i][1];
        columns.m[2][i] = 1 - primaries->xy[i][0] - primaries->xy[i][1];
    }
    return columns;
}

static lm_mat3 to_xyz(const lm_primaries *primaries) {
    lm_mat3 columns = chromaticities(primaries), inverse = invert(columns);
    lm_vec3 shares = lm_mat3_apply(&inverse, white_of(primaries));
    return lm_mat3_multiply(columns, lm_mat3_diagonal(shares.x, shares.y, shares.z));
}

static lm_mat3 adapt_to_d65(lm_vec3 white) {
    static const lm_mat3 cones = {
        {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    lm_vec3 from = lm_mat3_apply(&cones, white), to = lm_mat3_apply(&cones, white_of(&rec709));
    lm_mat3 gains = lm_mat3_diagonal(to.x / from.x, to.y / from.y, to.z / from.z);
    return lm_mat3_multiply(invert(cones), lm_mat3_multiply(gains, cones));
}

lm_mat3 lm_primaries_matrix(const lm_primaries *primaries) {
    lm_mat3 xyz = to_xyz(primaries);
    if (!is_identity(&xyz))
        xyz = lm_mat3_multiply(adapt_to_d65(white_of(primaries)), xyz);
    lm_mat3 matrix = lm_mat3_multiply(invert(to_xyz(&rec709)), xyz);
    return isnormal(lm_mat3_determinant(matrix)) ? matrix : lm_mat3_diagonal(1, 1, 1);
}

void lm_primaries_convert(const lm_mat3 *matrix, lm_image *image) {
    if (image->channels < 3 || is_identity(matrix))
        return;
    const lm_mat3 m = *matrix;
    float *end = image->pixels + lm_image_values(image);
    for (float *pixel = image->pixels; pixel < end; pixel += image->channels) {
        lm_vec3 rgb = lm_mat3_apply(&m, (lm_vec3){pixel[0], pixel[1], pixel[2]});
        pixel[0] = (float)rgb.x;
        pixel[1] = (float)rgb.y;
        pixel[2] = (float)rgb.z;
    }
}
