#include "relight/scene/insert_match.h"

#include "core/colour.h"
#include "core/percentile.h"

/* Noise is measured between pixels GRAIN apart, since a camera's is spread over about so many. */
enum { TILES = 24, TILE = 12, GRAIN = 2, PAIR_STEPS = 80 };

/* Brightness, and red and blue against green, of the light's root, in which noise is even. */
static double component(const lm_image *photo, int x, int y, int k) {
    const float *rgb = lm_image_at(photo, x, y);
    return sqrtf(LM_MAX(rgb[k], 0)) - (k == 1 ? 0 : sqrtf(LM_MAX(rgb[1], 0)));
}

/* A mixed difference is blind to slopes, and to edges along rows or columns. */
static double tile_noise(const lm_image *photo, int left, int top, int k) {
    double squares = 0;
    for (int y = top; y < top + TILE; y++)
        for (int x = left; x < left + TILE; x++) {
            double mixed = component(photo, x, y, k) - component(photo, x + GRAIN, y, k) -
                           component(photo, x, y + GRAIN, k) +
                           component(photo, x + GRAIN, y + GRAIN, k);
            squares += mixed * mixed;
        }
    return sqrt(squares) / (2 * TILE);
}

/* The median of the calmer half of the tiles: the others show texture. */
static double measure_noise(const lm_image *photo, int k) {
    double tiles[TILES * TILES];
    for (int i = 0; i < TILES * TILES; i++)
        tiles[i] = tile_noise(photo, i % TILES * (photo->width - TILE - GRAIN) / (TILES - 1),
                              i / TILES * (photo->height - TILE - GRAIN) / (TILES - 1), k);
    lm_median(tiles, LM_COUNT(tiles));
    return tiles[LM_COUNT(tiles) / 4];
}

static double draw_grain(int x, int y, int k) {
    double sum = 0;
    for (int i = 0; i < GRAIN * GRAIN; i++) {
        uint64_t place = (uint64_t)(y + i / GRAIN) << 32 | (uint64_t)(x + i % GRAIN);
        lm_random random = lm_random_at((lm_random){k}, place);
        sum += lm_random_normal(&random);
    }
    return sum / GRAIN;
}

void lm_effect_add_grain(lm_effect *effect, const lm_image *photo, double strength) {
    double noise[3];
    for (int k = 0; k < 3; k++)
        noise[k] = strength * measure_noise(photo, k);
    for (int y = 0; y < photo->height && strength > 0; y++)
        for (int x = 0; x < photo->width; x++) {
            float *rgba = lm_image_at(&effect->object, x, y);
            if (rgba[3] <= 0)
                continue;
            const double shared = noise[1] * draw_grain(x, y, 1);
            for (int c = 0; c < 3; c++) {
                double own = c == 1 ? 0 : noise[c] * draw_grain(x, y, c);
                double root = LM_MAX(sqrtf(rgba[c] / rgba[3]) + shared + own, 0);
                rgba[c] = (float)(rgba[3] * root * root);
            }
        }
}

/* Logarithms of luminance, and of red over blue; false off the plane, or where one is black. */
static bool read_plane(const lm_setting *setting, const lm_footing *footing, int x, int y,
                       double logs[2]) {
    const float *rgb = lm_image_at(&setting->photo, x, y);
    if (!setting->trusted[(size_t)y * setting->photo.width + x] ||
        fabs(lm_footing_height(footing, lm_depth_point(&setting->depth, x, y))) >
            3 * footing->tolerance ||
        !(rgb[0] > 0 && rgb[2] > 0))
        return false;
    logs[0] = logf(lm_luminance(rgb));
    logs[1] = logf(rgb[0]) - logf(rgb[2]);
    return true;
}

/* From pairs of nearby pixels. A great change between them is paint, and a small one noise. */
double lm_shadow_warmth(const lm_setting *setting, const lm_footing *footing) {
    const lm_image *photo = &setting->photo;
    const int apart = LM_MAX(LM_MAX(photo->width, photo->height) / PAIR_STEPS, 1);
    double products = 0, squares = apart * apart / 8.0;
    for (int y = 0; y + apart < photo->height; y++)
        for (int x = 0; x + apart < photo->width; x++) {
            const int down = (x + y) % 2 * apart;
            double a[2], b[2];
            if (!read_plane(setting, footing, x, y, a) ||
                !read_plane(setting, footing, x + apart - down, y + down, b))
                continue;
            const double fall = a[0] - b[0], rise = b[1] - a[1];
            if (fabs(fall) < 0.15 || fabs(fall) > 1.2 || fabs(rise) > fabs(fall))
                continue;
            squares += fall * fall;
            products += fall * rise;
        }
    return LM_CLAMP(products / squares, -0.3, 0.3);
}

void lm_effect_grade_shadow(lm_effect *effect, double power, double warmth) {
    for (size_t i = 0; i < lm_image_area(&effect->shade); i++) {
        float *shade = effect->shade.pixels + 3 * i, gains[3];
        const float level = lm_luminance(shade);
        if (level > 0.999f)
            continue;
        /* The pairs say nothing of deep shade. */
        lm_colour_cast(-warmth * log2f(LM_MAX(level, 0.3f)) * power, 0, gains);
        for (int c = 0; c < 3; c++)
            shade[c] = powf(LM_MAX(shade[c], 0), (float)power) * gains[c];
    }
}
