/* No vector kernel is used here, since kernel sets round differently, and every node of a cluster
 * must find the same scenes. */
#include "splits/fingerprint.h"

#include <stdbool.h>
#include <string.h>

#include "core/geometry.h"

enum {
    ROWS = LM_FINGERPRINT_ROWS,
    WAVES = LM_FINGERPRINT_WAVES,
    /* The logarithm is taken on a grid finer than the rows, so that a sun fills little of one. */
    WIDTH = 128,
    HEIGHT = 2 * ROWS,
    SKIPPED = 4,    /* rows of the grid above the first */
    NARROWEST = 16, /* fewer texels than this match by chance */
    REACH = 12,     /* of a blur, in cells */
};

/* Below this share of the level lie noise and the first codes of an 8-bit copy. */
#define DARKEST 0.01
/* Contrast, in natural logarithms, that is not amplified; and that counts as none at all. */
#define FAINT 0.03
#define FLAT 0.0005
/* Photographs have contrast over at least this share of their area. A few lamps do not. */
#define COVERED 0.12

typedef struct {
    float grid[HEIGHT][WIDTH][3];
    float contrast[ROWS][WIDTH];
    float waves[ROWS][2][WAVES];
} workspace;

/* How much of texel `at` lies between `from` and `to`. */
static float overlap(int at, double from, double to) {
    return (float)(LM_MIN(to, at + 1) - LM_MAX(from, at));
}

static void reduce_row(const lm_image *map, int y, float *restrict sums, float (*cells)[3]) {
    double side = map->height / (WIDTH / 2.0), top = (SKIPPED + y) * side;
    int length = 3 * map->width;
    memset(sums, 0, length * sizeof *sums);
    for (int line = (int)top; line < top + side; line++) {
        const float *row = lm_image_row(map, line);
        float weight = overlap(line, top, top + side);
#pragma omp simd
        for (int i = 0; i < length; i++)
            sums[i] += weight * row[i];
    }
    side = map->width / (double)WIDTH;
    for (int x = 0; x < WIDTH; x++)
        for (int column = (int)(x * side); column < (x + 1) * side; column++) {
            float weight = overlap(column, x * side, (x + 1) * side);
            for (int c = 0; c < 3; c++)
                cells[x][c] += weight * sums[3 * column + c];
        }
}

static bool corners_are_valid(const lm_panorama *panorama, int x, int y) {
    int64_t width = panorama->radiance.width, height = panorama->radiance.height;
    int64_t columns[] = {x * width / WIDTH, ((x + 1) * width - 1) / WIDTH};
    int64_t lines[] = {(SKIPPED + y) * height / (WIDTH / 2),
                       ((SKIPPED + y + 1) * height - 1) / (WIDTH / 2)};
    bool valid = true;
    for (int i = 0; i < 4; i++)
        valid &= panorama->valid[lines[i / 2] * width + columns[i % 2]];
    return valid;
}

/* A tripod hole has one shape in every picture from a rig, so its fill becomes the row's mean. */
static void blank_hole(const lm_panorama *panorama, int y, float (*cells)[3]) {
    bool valid[WIDTH];
    int count = 0;
    for (int x = 0; x < WIDTH; x++)
        count += valid[x] = corners_are_valid(panorama, x, y);
    for (int c = 0; c < 3; c++) {
        double sum = 0;
        for (int x = 0; x < WIDTH; x++)
            sum += valid[x] || !count ? cells[x][c] : 0;
        for (int x = 0; x < WIDTH; x++)
            cells[x][c] = valid[x] ? cells[x][c] : (float)(sum / (count ? count : WIDTH));
    }
}

static int8_t stops(double ratio, int steps) {
    return (int8_t)lround(LM_CLAMP(steps * log2(ratio), -127, 127));
}

/* Dividing each channel by its own level undoes any exposure and white balance. The level is a mean
 * of roots, which a sun hardly moves. */
static void balance(workspace *w, lm_fingerprint *print) {
    for (int c = 0; c < 3; c++) {
        double roots = 0, sum = 0;
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                roots += sqrtf(w->grid[y][x][c]);
                sum += w->grid[y][x][c];
            }
        double scale = roots > 0 ? HEIGHT * WIDTH * (HEIGHT * WIDTH / (roots * roots)) : 0;
        print->flux[c] = stops(sum * scale / (HEIGHT * WIDTH) + DARKEST, LM_FLUX_STEPS);
        for (int row = 0; row < ROWS; row++) {
            float inverses = 0;
            for (int y = 2 * row; y < 2 * row + 2; y++)
                for (int x = 0; x < WIDTH; x++) {
                    w->grid[y][x][c] = (float)(w->grid[y][x][c] * scale + DARKEST);
                    inverses += 1 / w->grid[y][x][c];
                }
            print->tones[row][c] = stops(2 * WIDTH / inverses, LM_TONE_STEPS);
        }
    }
}

/* Along each row, and round the seam. `out` may be `rows`. */
static void blur(float (*rows)[WIDTH], double sigma, float (*out)[WIDTH]) {
    int reach = (int)(3 * sigma);
    float weights[2 * REACH + 1], total = 0;
    for (int k = -reach; k <= reach; k++)
        total += weights[reach + k] = (float)exp(-k * k / (2 * sigma * sigma));
    for (int y = 0; y < ROWS; y++) {
        float ring[3][WIDTH], sums[WIDTH] = {0};
        for (int turn = 0; turn < 3; turn++)
            memcpy(ring[turn], rows[y], sizeof *ring);
        for (int k = -reach; k <= reach; k++) {
            const float *shifted = (const float *)ring + WIDTH + k;
            float weight = weights[reach + k] / total;
            for (int x = 0; x < WIDTH; x++)
                sums[x] += weight * shifted[x];
        }
        memcpy(out[y], sums, sizeof sums);
    }
}

static double grey(const float *cell) {
    return cell[0] + cell[1] + cell[2];
}

/* The logarithm less its local mean, over its local spread. A tone curve changes only that mean and
 * spread, and neither a sun nor a common layout, such as a sky over ground, can dominate. */
static void find_contrast(workspace *w) {
    float around[ROWS][WIDTH];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            w->contrast[y][x] =
                (float)log(grey(w->grid[2 * y][x]) * grey(w->grid[2 * y + 1][x])) / 2;
    blur(w->contrast, REACH / 3.0, around);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            w->contrast[y][x] -= around[y][x];
    blur(w->contrast, 1, w->contrast);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            around[y][x] = w->contrast[y][x] * w->contrast[y][x];
    blur(around, REACH / 3.0, around);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++) {
            float sum =
                around[LM_MAX(y - 1, 0)][x] + around[y][x] + around[LM_MIN(y + 1, ROWS - 1)][x];
            w->contrast[y][x] /= sqrtf(sum / 3 + (float)(FAINT * FAINT));
        }
}

/* Gives the largest coefficient. */
static float find_waves(workspace *w) {
    float cosines[WIDTH], basis[WIDTH][2][WAVES], largest = 0;
    for (int x = 0; x < WIDTH; x++)
        cosines[x] = (float)cos(2 * LM_PI * x / WIDTH);
    for (int x = 0; x < WIDTH; x++)
        for (int k = 0; k < WAVES; k++) {
            basis[x][0][k] = cosines[(k + 1) * x % WIDTH];
            basis[x][1][k] = cosines[((k + 1) * x + 3 * WIDTH / 4) % WIDTH];
        }
    for (int y = 0; y < ROWS; y++)
        for (int part = 0; part < 2; part++) {
            float sums[WAVES] = {0};
            for (int x = 0; x < WIDTH; x++)
                for (int k = 0; k < WAVES; k++)
                    sums[k] += w->contrast[y][x] * basis[x][part][k];
            memcpy(w->waves[y][part], sums, sizeof sums);
            for (int k = 0; k < WAVES; k++)
                largest = LM_MAX(largest, fabsf(sums[k]));
        }
    return largest;
}

/* The share of the area that holds the contrast; 0 if there is none to speak of. */
static double coverage(const workspace *w) {
    double squares = 0, fourths = 0;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++) {
            double square = w->contrast[y][x] * w->contrast[y][x];
            squares += square;
            fourths += square * square;
        }
    bool flat = sqrt(squares / (ROWS * WIDTH)) < FLAT / FAINT;
    return flat ? 0 : squares * squares / (fourths * ROWS * WIDTH);
}

/* The effective rank of the rows: the squared trace of their Gram matrix over its squared norm. */
static double independent_rows(const lm_fingerprint *print) {
    double trace = 0, squares = 0;
    for (int a = 0; a < ROWS; a++)
        for (int b = 0; b < ROWS; b++) {
            int dot = 0;
            for (int part = 0; part < 2; part++)
                for (int k = 0; k < WAVES; k++)
                    dot += print->waves[a][part][k] * print->waves[b][part][k];
            trace += a == b ? dot : 0;
            squares += (double)dot * dot;
        }
    return trace * trace / squares;
}

/* The effective number of waves. A smooth sky has few, however its rows differ. */
static double strong_waves(const lm_fingerprint *print) {
    double sum = 0, squares = 0;
    for (int k = 0; k < WAVES; k++) {
        double energy = 0;
        for (int y = 0; y < ROWS; y++)
            for (int part = 0; part < 2; part++)
                energy += print->waves[y][part][k] * print->waves[y][part][k];
        sum += energy;
        squares += energy * energy;
    }
    return sum * sum / squares;
}

lm_status lm_fingerprint_take(const lm_panorama *panorama, lm_fingerprint *print, lm_error *err) {
    const lm_image *map = &panorama->radiance;
    *print = (lm_fingerprint){0};
    if (map->width < NARROWEST)
        return LM_OK;
    LM_AUTO_FREE workspace *w = lm_alloc_zeroed(1, sizeof *w);
    LM_AUTO_FREE float *sums = lm_alloc(map->width, 3 * sizeof *sums);
    if (!w || !sums)
        return LM_FAIL_MEMORY(err);
    for (int y = 0; y < HEIGHT; y++) {
        reduce_row(map, y, sums, w->grid[y]);
        if (panorama->repairs.hole)
            blank_hole(panorama, y, w->grid[y]);
    }
    balance(w, print);
    find_contrast(w);
    double covered = coverage(w);
    float largest = find_waves(w);
    /* A pattern too fine for the waves leaves only rounding in them. */
    if (covered == 0 || largest < 0.01f) {
        *print = (lm_fingerprint){0};
        return LM_OK;
    }
    for (int y = 0; y < ROWS; y++)
        for (int part = 0; part < 2; part++)
            for (int k = 0; k < WAVES; k++)
                print->waves[y][part][k] = (int8_t)lroundf(w->waves[y][part][k] * (127 / largest));
    double detail =
        fmin(independent_rows(print), strong_waves(print) / 2) * fmin(covered / COVERED, 1);
    print->detail = (uint8_t)lround(LM_DETAIL_STEPS * detail);
    return LM_OK;
}
