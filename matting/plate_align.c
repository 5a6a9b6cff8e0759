/* Every tile of the frame may have a gain and an offset of its own, and the movement minimises the
 * sum of the logarithms of what is left. So shadows count as background, and tiles of the subject,
 * which no movement explains, hardly count. */
#include "matting/plate_steps.h"

enum { TILE = 12, AREA = TILE * TILE, MOST_TILES = 600, SMALLEST = 127, SEARCH = 3, TERMS = 4 };

/* From its centre, in its own pixels, the image at p shows the plate at p - shift - (zoom + i roll)
 * p. The last two are held as the pixels that they move the frame's edge. */
typedef struct {
    double terms[TERMS];
} motion;

typedef struct {
    float x, y;
} point;

static float reach_of(const lm_image *image) {
    return (float)LM_MAX(image->width, image->height) / 2;
}

static point from_centre(const lm_image *image, float x, float y) {
    const float reach = reach_of(image);
    return (point){(x - (float)(image->width - 1) / 2) / reach,
                   (y - (float)(image->height - 1) / 2) / reach};
}

static point source_of(const lm_image *image, const motion *m, float x, float y) {
    const point p = from_centre(image, x, y);
    const double *t = m->terms;
    return (point){x - (float)(t[0] + t[2] * p.x - t[3] * p.y),
                   y - (float)(t[1] + t[2] * p.y + t[3] * p.x)};
}

/* A root evens out the noise. */
static lm_status brightness(const lm_image *image, int threads, lm_image *grey, lm_error *err) {
    LM_TRY(lm_image_create(grey, image->width, image->height, 1, err));
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < lm_image_area(image); i++)
        grey->pixels[i] = sqrtf(lm_plate_sum(lm_plate_colour(image, i)));
    return LM_OK;
}

/* A tile and a rim of one pixel, under a B-spline: it smooths all but equally at any fraction of a
 * pixel, so that noise favours none. False if it leaves the frame. */
static bool read_tile(const lm_image *grey, point corner, float tile[TILE + 2][TILE + 2]) {
    if (!(corner.x >= 2 && corner.y >= 2 && corner.x < (float)(grey->width - TILE - 2) &&
          corner.y < (float)(grey->height - TILE - 2)))
        return false;
    const int x = (int)corner.x, y = (int)corner.y;
    lm_v4 taps[2];
    for (int axis = 0; axis < 2; axis++) {
        const float t = axis ? corner.y - (float)y : corner.x - (float)x, s = 1 - t;
        taps[axis] =
            (lm_v4){s * s * s, 4 - t * t * (3 + 3 * s), 4 - s * s * (3 + 3 * t), t * t * t} / 6;
    }
    const ptrdiff_t stride = grey->width;
    for (int row = 0; row < TILE + 2; row++) {
        const float *from = lm_image_at(grey, x - 2, y - 2 + row);
        float line[TILE + 5];
#pragma omp simd
        for (int i = 0; i < TILE + 5; i++)
            line[i] = taps[1][0] * from[i] + taps[1][1] * from[i + stride] +
                      taps[1][2] * from[i + 2 * stride] + taps[1][3] * from[i + 3 * stride];
#pragma omp simd
        for (int i = 0; i < TILE + 2; i++)
            tile[row][i] = taps[0][0] * line[i] + taps[0][1] * line[i + 1] +
                           taps[0][2] * line[i + 2] + taps[0][3] * line[i + 3];
    }
    return true;
}

static float dot(const float *a, const float *b) {
    lm_v4 sum = {0};
    for (int i = 0; i < AREA; i += 4)
        sum += lm_v4_load(a + i) * lm_v4_load(b + i);
    return lm_vf_sum(sum);
}

/* Takes from `values` what `basis` explains, and gives how many times that was. */
static float remove_part(float *values, const float *basis) {
    const float times = dot(values, basis) / (dot(basis, basis) + 1e-12f);
    for (int i = 0; i < AREA; i += 4)
        lm_v4_store(values + i, lm_v4_load(values + i) - lm_v4_load(basis + i) * times);
    return times;
}

typedef struct {
    double score, matrix[TERMS][TERMS + 1];
} equations;

static void add_tile(const lm_image grey[2], const motion *m, int x, int y, equations *sums) {
    const float middle = (TILE - 1) / 2.f, cx = (float)x + middle, cy = (float)y + middle;
    const point source = source_of(grey, m, cx, cy);
    float seen[TILE + 2][TILE + 2], bare[TILE + 2][TILE + 2];
    if (!read_tile(&grey[0], (point){(float)x, (float)y}, seen) ||
        !read_tile(&grey[1], (point){source.x - middle, source.y - middle}, bare))
        return;
    float ones[AREA], plate[AREA], left[AREA], across[AREA], down[AREA];
    for (int row = 1, i = 0; row <= TILE; row++)
        for (int k = 1; k <= TILE; k++, i++) {
            ones[i] = 1, plate[i] = bare[row][k], left[i] = seen[row][k];
            across[i] = (bare[row][k - 1] - bare[row][k + 1]) / 2;
            down[i] = (bare[row - 1][k] - bare[row + 1][k]) / 2;
        }
    remove_part(plate, ones), remove_part(left, ones);
    const float least = AREA * 1e-6f, before = dot(left, left) + least;
    const float gain = remove_part(left, plate), after = dot(left, left) + least;
    if (gain <= 0 || after > 0.4f * before)
        return;
    sums->score += logf(0.4f * before / after);
    remove_part(across, ones), remove_part(across, plate);
    remove_part(down, ones), remove_part(down, plate);
    const double xx = dot(across, across), xy = dot(across, down), yy = dot(down, down);
    const double wanted[2] = {dot(across, left) / gain, dot(down, left) / gain};
    /* About a quarter of a smoothed tile's pixels are independent. */
    const double weight = gain * gain * AREA / (4 * after);
    const point p = from_centre(grey, cx, cy);
    const double moves[TERMS][2] = {{1, 0}, {0, 1}, {p.x, p.y}, {-p.y, p.x}};
    for (int i = 0; i < TERMS; i++) {
        const double *a = moves[i];
        for (int k = 0; k < TERMS; k++) {
            const double *b = moves[k];
            sums->matrix[i][k] +=
                weight * (a[0] * (xx * b[0] + xy * b[1]) + a[1] * (xy * b[0] + yy * b[1]));
        }
        sums->matrix[i][TERMS] += weight * (a[0] * wanted[0] + a[1] * wanted[1]);
    }
}

static equations measure(const lm_image grey[2], const motion *m) {
    const int pitch = LM_MAX(TILE, (int)sqrt((double)lm_image_area(grey) / MOST_TILES));
    equations sums = {0};
    for (int y = 2; y < grey->height; y += pitch)
        for (int x = 2; x < grey->width; x += pitch)
            add_tile(grey, m, x, y, &sums);
    return sums;
}

/* One step of Gauss and Newton; gives its length. What the frames do not show stays near 0. */
static double improve(const lm_image grey[2], motion *m) {
    equations sums = measure(grey, m);
    double(*rows)[TERMS + 1] = sums.matrix, length = 0;
    for (int i = 0; i < TERMS; i++) {
        const double pull = pow((i < 2 ? 200 : 1000) / reach_of(grey), 2);
        rows[i][i] += pull, rows[i][TERMS] -= pull * m->terms[i];
    }
    for (int i = 0; i < TERMS; i++)
        for (int other = 0; other < TERMS; other++) {
            const double times = other == i ? 0 : rows[other][i] / rows[i][i];
            for (int k = i; k <= TERMS; k++)
                rows[other][k] -= times * rows[i][k];
        }
    for (int i = 0; i < TERMS; i++) {
        const double step = fmax(fmin(rows[i][TERMS] / rows[i][i], 1), -1);
        m->terms[i] += step, length += fabs(step);
    }
    return length;
}

/* Among whole shifts, with a leaning towards small ones. */
static motion search(const lm_image grey[2]) {
    motion best = {0};
    double most = 0;
    for (int y = -SEARCH; y <= SEARCH; y++)
        for (int x = -SEARCH; x <= SEARCH; x++) {
            const motion tried = {{x, y}};
            const double score = measure(grey, &tried).score / (1 + 0.03 * hypot(x, y));
            if (score > most)
                most = score, best = tried;
        }
    return best;
}

static lm_status find(const lm_image grey[2], int threads, motion *m, lm_error *err) {
    if (LM_MAX(grey->width, grey->height) > SMALLEST &&
        LM_MIN(grey->width, grey->height) >= 8 * TILE) {
        LM_AUTO(lm_image) image = {0}, plate = {0};
        LM_TRY(lm_plate_reduce(&grey[0], 2, threads, &image, err));
        LM_TRY(lm_plate_reduce(&grey[1], 2, threads, &plate, err));
        LM_TRY(find((lm_image[]){image, plate}, threads, m, err));
        for (int i = 0; i < TERMS; i++)
            m->terms[i] *= 2;
    } else {
        *m = search(grey);
    }
    for (int step = 0; step < 8 && improve(grey, m) > 0.01; step++)
        continue;
    return LM_OK;
}

LM_INLINE lm_v4 catmull_rom(float t) {
    return (((lm_v4){-0.5f, 1.5f, -1.5f, 0.5f} * t + (lm_v4){1, -2.5f, 2, -0.5f}) * t +
            (lm_v4){-0.5f, 0, 0.5f, 0}) *
               t +
           (lm_v4){0, 1, 0, 0};
}

LM_INLINE lm_v4 colour_between(const lm_image *image, point at) {
    const int last_x = image->width - 1, last_y = image->height - 1;
    const float u = LM_CLAMP(at.x, 0, (float)last_x), v = LM_CLAMP(at.y, 0, (float)last_y);
    const int x = (int)u, y = (int)v;
    const lm_v4 across = catmull_rom(u - (float)x), down = catmull_rom(v - (float)y);
    const int columns[4] = {LM_MAX(x - 1, 0), x, LM_MIN(x + 1, last_x), LM_MIN(x + 2, last_x)};
    lm_v4 sum = {0};
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++) {
        const float *from = lm_image_row(image, LM_CLAMP(y - 1 + row, 0, last_y));
        lm_v4 line = {0};
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            line += lm_v4_load(from + 3 * (ptrdiff_t)columns[k]) * across[k];
        sum += line * down[row];
    }
    return lm_vf_max(sum, (lm_v4){0});
}

static void find_cover(lm_plate_pair *pair, const motion *m) {
    const lm_image *plate = &pair->pixels.plate;
    const double *t = m->terms, slack = fabs(t[3]) - 0.5;
    pair->left = (int)ceil(t[0] - t[2] + slack), pair->top = (int)ceil(t[1] - t[2] + slack);
    pair->right = plate->width - 1 + (int)floor(t[0] + t[2] - slack);
    pair->bottom = plate->height - 1 + (int)floor(t[1] + t[2] - slack);
}

lm_status lm_plate_align(lm_plate_pair *pair, lm_plate_report *report, lm_error *err) {
    lm_image *plate = &pair->pixels.plate;
    motion m;
    {
        LM_AUTO(lm_image) seen = {0}, bare = {0};
        LM_TRY(brightness(&pair->pixels.image, pair->threads, &seen, err));
        LM_TRY(brightness(plate, pair->threads, &bare, err));
        LM_TRY(find((lm_image[]){seen, bare}, pair->threads, &m, err));
    }
    report->shift_x = m.terms[0], report->shift_y = m.terms[1];
    report->zoom = 1 + m.terms[2] / reach_of(plate), report->roll = m.terms[3] / reach_of(plate);
    find_cover(pair, &m);
    lm_image moved;
    LM_TRY(lm_image_create(&moved, plate->width, plate->height, 3, err));
#pragma omp parallel for num_threads(pair->threads)
    for (int y = 0; y < plate->height; y++) {
        const point first = source_of(plate, &m, 0, (float)y);
        const point step = {(float)(2 - report->zoom), (float)-report->roll};
        for (int x = 0; x < plate->width; x++) {
            const point at = {first.x + step.x * (float)x, first.y + step.y * (float)x};
            lm_plate_store(&moved, (size_t)y * plate->width + x, colour_between(plate, at));
        }
    }
    lm_image_free(plate);
    *plate = moved;
    return LM_OK;
}
