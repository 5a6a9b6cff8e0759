#include "audit/skin.h"

#include "core/colour.h"
#include "core/harmonics.h"
#include "core/percentile.h"

enum { GRID = 16 };

typedef struct {
    lm_type type;
    const void *codes;
    lm_size size;
} matte;

static bool is_opaque(const matte *m, int x, int y) {
    return x >= 0 && x < m->size.width && y >= 0 && y < m->size.height &&
           lm_alpha_at(m->type, m->codes, (size_t)y * m->size.width + x) >= LM_ALPHA_OPAQUE;
}

/* How many of a row's pixels are opaque, and their middle. */
static int row_width(const matte *m, int y, double *middle) {
    int64_t count = 0, sum = 0;
    for (int x = 0; x < m->size.width; x++)
        if (is_opaque(m, x, y))
            count++, sum += x;
    *middle = count ? (double)sum / (double)count : 0;
    return (int)count;
}

/* Going down a round head, its depth below the crown first reaches 0.8 of its width at about the
 * eyes. The nose and cheeks lie just below. */
static bool find_face(const matte *m, double *x, double *y, double *side) {
    int step = LM_MAX(m->size.height / 128, 1), crown = -1;
    for (int row = 0; row < m->size.height; row += step) {
        int width = row_width(m, row, x);
        if (crown < 0 && width > m->size.width / 16)
            crown = row;
        if (crown >= 0 && width && row - crown >= 0.8 * width) {
            *y = row;
            *side = 0.35 * width;
            return true;
        }
    }
    return false;
}

/* Irradiance over pi, by Ramamoorthi and Hanrahan's weights, on a surface that faces +Z. */
static void frontal_light(const float *sh, const lm_mat3 *camera, double light[3]) {
    lm_harmonics harmonics;
    for (int i = 0; i < 27; i++)
        harmonics.rgb[i / 3][i % 3] = sh[i];
    harmonics = lm_harmonics_turn(&harmonics, camera);
    for (int c = 0; c < 3; c++)
        light[c] = 0.282095 * harmonics.rgb[0][c] + 2.0 / 3 * 0.488603 * harmonics.rgb[2][c] +
                   0.5 * 0.315392 * harmonics.rgb[6][c];
}

static double lab_curve(double t) {
    return t > 216.0 / 24389 ? cbrt(t) : (24389.0 / 27 * t + 16) / 116;
}

double lm_skin_tone(const lm_specimen *s, const lm_mat3 *camera) {
    const lm_roles *roles = &s->roles;
    const lm_field *colour = roles->albedo ? roles->albedo : roles->sh ? roles->foreground : NULL;
    matte m = {roles->alpha->type, lm_field_in(roles->alpha, s->sample),
               lm_field_as_pictures(roles->alpha).size};
    double x, y, side, rgb[3], light[3] = {1, 1, 1};
    if (!colour || !find_face(&m, &x, &y, &side))
        return NAN;
    if (!roles->albedo)
        frontal_light(lm_field_in(roles->sh, s->sample), camera, light);
    const uint8_t *codes = lm_field_in(colour, s->sample);
    /* A median passes over eyes, lips and highlights. */
    _Alignas(LM_SLACK) float channels[3][GRID * GRID + LM_SLACK] = {0};
    size_t count = 0;
    for (int down = 0; down < GRID; down++)
        for (int across = 0; across < GRID; across++) {
            int column = (int)(x + side * ((across + 0.5) / GRID - 0.5));
            int row = (int)(y + side * ((down + 0.5) / GRID - 0.5));
            for (int c = 0; c < 3 && is_opaque(&m, column, row); c++)
                channels[c][count] = codes[3 * ((size_t)row * m.size.width + column) + c];
            count += is_opaque(&m, column, row);
        }
    for (int c = 0; c < 3; c++) {
        if (!count || !(light[c] > 0))
            return NAN;
        rgb[c] = lm_colour_decode(lm_percentile(channels[c], count, 50) / 255, LM_SRGB) / light[c];
    }
    lm_vec3 xyz = lm_xyz_of(rgb);
    double lightness = 116 * lab_curve(xyz.y) - 16;
    double yellow = 200 * (lab_curve(xyz.y) - lab_curve(xyz.z / 1.089));
    return yellow > 0 ? atan2(lightness - 50, yellow) / LM_DEGREE : NAN;
}

int lm_skin_class(double tone) {
    return (tone <= 55) + (tone <= 41) + (tone <= 28) + (tone <= 10) + (tone <= -30);
}

const char *lm_skin_class_name(int index) {
    static const char *const names[LM_SKIN_CLASSES] = {"very light", "light", "intermediate",
                                                       "tan",        "brown", "dark"};
    return names[index];
}
