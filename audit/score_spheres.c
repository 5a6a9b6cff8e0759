#include "audit/score_spheres.h"

#include <pthread.h>
#include <string.h>

#include "core/resize.h"
#include "core/sphere.h"

/* The light is gathered from a map of this size, into tables of half of it. */
enum { WIDTH = 128, HEIGHT = 64, COLUMNS = WIDTH / 2, ROWS = HEIGHT / 2 };
/* The diffuse table has only the normals that face the camera, on both sides of the seam. */
enum { FACING = COLUMNS / 2, FIRST_FACING = COLUMNS * 3 / 4 };
/* As wide as the lobe of a microfacet metal of roughness 0.35. */
enum { PHONG_EXPONENT = 32 };
#define FAINTEST_WEIGHT 1e-4

/* One step along a table's row is two along the map's, with the same weights. So the map's even and
 * odd columns are laid in lines of their own, twice round, and each tap serves a whole row. */
enum { LINE = 2 * COLUMNS * 3 };
static struct {
    int count;
    lm_score_tap taps[WIDTH * HEIGHT];
} lobes[LM_MIRROR][ROWS];

static void make_lobe(lm_score_sphere sphere, int row) {
    int first = sphere == LM_DIFFUSE ? FIRST_FACING : 0, count = 0;
    lm_vec3 axis = lm_sphere_direction((first + 0.5) / COLUMNS, (row + 0.5) / ROWS);
    lm_score_tap *taps = lobes[sphere][row].taps;
    double sum = 0, around[WIDTH];
    for (int x = 0; x < WIDTH; x++)
        around[x] = lm_vec3_dot(axis, lm_sphere_direction((x + 0.5) / WIDTH, 0.5));
    for (int y = 0; y < HEIGHT; y++) {
        double polar = (y + 0.5) * LM_PI / HEIGHT, radius = sin(polar), up = axis.y * cos(polar);
        for (int x = 0; x < WIDTH; x++) {
            double weight = fmax(around[x] * radius + up, 0);
            for (int power = 1; sphere == LM_MATTE_SILVER && power < PHONG_EXPONENT; power *= 2)
                weight *= weight;
            if (weight < FAINTEST_WEIGHT)
                continue;
            taps[count++] = (lm_score_tap){(2 * y + x % 2) * LINE + x / 2 * 3, weight * radius};
            sum += weight * radius;
        }
    }
    for (int k = 0; k < count; k++)
        taps[k].weight = (float)(taps[k].weight / sum);
    lobes[sphere][row].count = count;
}

static void make_lobes(void) {
    for (int row = 0; row < ROWS; row++) {
        make_lobe(LM_DIFFUSE, row);
        make_lobe(LM_MATTE_SILVER, row);
    }
}

static lm_status shade(lm_score_sphere sphere, const float *lines, lm_image *table, lm_error *err) {
    LM_TRY(lm_image_create(table, sphere == LM_DIFFUSE ? FACING : COLUMNS, ROWS, 3, err));
    for (int row = 0; row < ROWS; row++)
        for (int at = 0; at < 3 * table->width; at += LM_SCORE_GATHERED)
            lm_score_kernels_get()->gather(lines + at, lobes[sphere][row].taps,
                                           lobes[sphere][row].count, lm_image_row(table, row) + at);
    return LM_OK;
}

/* The share of the sphere's area that lies above this share of a map's height. */
static double area_above(double v) {
    return (1 - cos(v * LM_PI)) / 2;
}

/* By exact areas. The rows are merged as they are read, and the columns afterwards. */
static lm_status reduce(lm_score_rows *map, lm_image *small, lm_error *err) {
    int height = map->size.height, length = 3 * map->size.width;
    LM_AUTO(lm_image) bands = {0};
    LM_TRY(lm_image_create(&bands, map->size.width, HEIGHT, 3, err));
    memset(bands.pixels, 0, lm_image_values(&bands) * sizeof(float));
    for (int y = 0; y < height; y++) {
        LM_TRY(lm_score_read_row(map, y, err));
        double from = area_above((double)y / height), to = area_above((y + 1.0) / height);
        for (int band = y * HEIGHT / height; band * height < (y + 1) * HEIGHT; band++) {
            double top = area_above((double)band / HEIGHT), end = area_above((band + 1.0) / HEIGHT);
            float share = (float)((fmin(to, end) - fmax(from, top)) / (end - top));
            lm_score_kernels_get()->accumulate(map->row, length, share, lm_image_row(&bands, band));
        }
    }
    return lm_resize_map_box(&bands, (lm_size){WIDTH, HEIGHT}, small, err);
}

lm_status lm_score_render_spheres(lm_score_rows *map, lm_image tables[LM_MIRROR], lm_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_lobes);
    LM_AUTO(lm_image) small = {0};
    LM_TRY(reduce(map, &small, err));
    LM_AUTO_FREE float *lines = lm_alloc(2 * HEIGHT, LINE * sizeof *lines);
    if (!lines)
        return LM_FAIL_MEMORY(err);
    for (int line = 0; line < 2 * HEIGHT; line++)
        for (int x = 0; x < 2 * COLUMNS; x++)
            memcpy(lines + line * LINE + 3 * x,
                   lm_image_at(&small, (2 * x + line % 2) % WIDTH, line / 2), sizeof(float[3]));
    LM_TRY(shade(LM_DIFFUSE, lines, &tables[LM_DIFFUSE], err));
    return shade(LM_MATTE_SILVER, lines, &tables[LM_MATTE_SILVER], err);
}

static lm_status read_encoded(lm_score_rows *table, int y, lm_score_curve curve, lm_error *err) {
    LM_TRY(lm_score_read_row(table, y, err));
    if (curve.encoding != LM_AS_LINEAR || curve.scale != 1)
        lm_score_kernels_get()->encode(table->row, 3 * table->size.width, curve, table->row);
    return LM_OK;
}

lm_status lm_score_errors_of(const lm_sphere_sums *sums, double errors[LM_SPHERE_ERRORS],
                             lm_error *err) {
    if (!isfinite(sums->pp + sums->squares + sums->residue))
        return LM_FAIL(err, LM_BAD_DATA, "its values are too large to square; lower the exposure");
    errors[LM_RMSE] = sqrt(sums->squares / (3 * sums->weight));
    errors[LM_SCALED_RMSE] = sqrt(sums->residue / (3 * sums->weight));
    errors[LM_RGB_ANGLE] = 360 * sums->turns / sums->lit;
    return LM_OK;
}

lm_status lm_score_compare_spheres(lm_score_sphere sphere, lm_score_rows *predicted,
                                   lm_score_rows *truth, lm_score_curve curve,
                                   double errors[LM_SPHERE_ERRORS], lm_error *err) {
    int width = truth->size.width, height = truth->size.height;
    LM_AUTO_FREE float *across = lm_alloc(width, sizeof *across);
    LM_AUTO_FREE float *weights = lm_alloc(width, sizeof *weights);
    if (!across || !weights)
        return LM_FAIL_MEMORY(err);
    for (int x = 0; x < width; x++)
        across[x] = sphere == LM_DIFFUSE ? (float)sin((x + 0.5) * LM_PI / width) : 1;
    lm_sphere_sums sums = {0};
    for (int y = 0; y < height; y++) {
        LM_TRY(read_encoded(predicted, y, curve, err));
        LM_TRY(read_encoded(truth, y, curve, err));
        lm_score_clear_invalid(truth, y, 1, memcpy(weights, across, width * sizeof *weights));
        lm_sphere_sums row =
            lm_score_kernels_get()->compare(predicted->row, truth->row, weights, width);
        double radius = sin((y + 0.5) * LM_PI / height);
        double weight = sphere == LM_DIFFUSE ? radius * radius : radius;
        /* What it costs this row and those above it to share one scale. */
        if (sums.pp > 0 && row.pp > 0)
            sums.residue +=
                pow(row.pt / row.pp - sums.pt / sums.pp, 2) / (1 / sums.pp + 1 / (weight * row.pp));
        sums.weight += weight * row.weight;
        sums.pp += weight * row.pp;
        sums.pt += weight * row.pt;
        sums.squares += weight * row.squares;
        sums.residue += weight * row.residue;
        sums.lit += weight * row.lit;
        sums.turns += weight * row.turns;
    }
    return lm_score_errors_of(&sums, errors, err);
}
