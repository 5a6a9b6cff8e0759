#include "gen/photos/print.h"

#include <string.h>

#include "core/colour.h"
#include "core/geometry.h"
#include "matting/foreground.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_cropping, key, __VA_ARGS__)
const lm_option lm_cropping_options[] = {
    {OPTION(size, SIZE, "512x512", "width x height"), .min = 8, .max = 4096},
    {OPTION(zoom, DISTRIBUTION, "[1, 1.3]", "at 1 the photograph just fills the picture"), .min = 1,
     .max = 8},
    {OPTION(shift_x, DISTRIBUTION, "[-0.15, 0.15]",
            "the subject's place, as far as the photograph reaches: widths to the right"),
     .min = -1, .max = 1},
    {OPTION(shift_y, DISTRIBUTION, "[-0.05, 0.15]", "the same in heights down"), .min = -1,
     .max = 1},
    {0},
};

/* The share of a view's height that is left above a subject too tall for it. */
#define HEADROOM 0.08
/* The share of the subject that may lie beyond each of its bounds. */
#define STRAY 0.002

static float *plane_of(const lm_print *print, int plane, int y) {
    return lm_image_row(&print->rows, y) + (size_t)plane * print->rows.width;
}

static void find_bounds(const double *sums, int count, double *first, double *last) {
    double total = 0, sum = 0;
    for (int i = 0; i < count; i++)
        total += sums[i];
    *first = 0, *last = count;
    for (int i = 0; i < count && total > 0; i++) {
        if (sum <= STRAY * total)
            *first = i;
        if (sum < (1 - STRAY) * total)
            *last = i + 1;
        sum += sums[i];
    }
}

static lm_status locate_subject(const lm_image *alpha, lm_print *print, lm_error *err) {
    LM_AUTO_FREE double *columns = lm_alloc_zeroed(alpha->width, sizeof *columns);
    LM_AUTO_FREE double *rows = lm_alloc_zeroed(alpha->height, sizeof *rows);
    if (!columns || !rows)
        return LM_FAIL_MEMORY(err);
    for (int y = 0; y < alpha->height; y++) {
        const float *row = lm_image_row(alpha, y);
        double sum = 0;
        for (int x = 0; x < alpha->width; x++)
            sum += row[x], columns[x] += row[x];
        rows[y] = sum;
    }
    find_bounds(columns, alpha->width, &print->first[0], &print->last[0]);
    find_bounds(rows, alpha->height, &print->first[1], &print->last[1]);
    return LM_OK;
}

/* The light of a colour that is times `share`, again times that. */
static float decoded(float part, float share) {
    return share > 0 ? share * (float)lm_colour_decode(fmin(part / share, 1), LM_SRGB) : 0;
}

/* Of one channel. What the subject leaves of a pixel must be a colour that a background can have.
 */
static void part_row(const float *alpha, const float *seen, const float *front, bool encoded,
                     int width, float *const parts[2]) {
    float *own = parts[0], *behind = parts[1];
    for (int x = 0; x < width; x++) {
        float all = seen[3 * x], share = alpha[x] * front[3 * x];
        own[x] = LM_CLAMP(share, all - (1 - alpha[x]), all);
        behind[x] = all - own[x];
    }
    for (int x = 0; encoded && x < width; x++) {
        own[x] = decoded(own[x], alpha[x]);
        behind[x] = decoded(behind[x], 1 - alpha[x]);
    }
}

lm_status lm_print_create(const lm_image *photograph, bool encoded, lm_print *print,
                          lm_error *err) {
    int width = photograph->width, height = photograph->height;
    LM_AUTO(lm_image) seen = {0}, alpha = {0}, front = {0};
    LM_TRY(lm_image_create(&seen, width, height, 3, err));
    LM_TRY(lm_image_create(&alpha, width, height, 1, err));
    for (size_t i = 0; i < lm_image_area(&seen); i++) {
        const float *pixel = photograph->pixels + 4 * i;
        for (int c = 0; c < 3; c++)
            seen.pixels[3 * i + c] =
                encoded ? (float)lm_colour_encode(pixel[c], LM_SRGB) : pixel[c];
        alpha.pixels[i] = pixel[3] > 1 - 1e-6f ? 1 : pixel[3];
    }
    LM_TRY(lm_foreground_estimate(&seen, &alpha, 1, &front, NULL, err));
    LM_TRY(lm_image_create(&print->rows, width, height, LM_PRINT_PLANES, err));
    for (int y = 0; y < height; y++) {
        const float *cover = lm_image_row(&alpha, y);
        memcpy(plane_of(print, LM_PRINT_ALPHA, y), cover, width * sizeof *cover);
        for (int c = 0; c < 3; c++)
            part_row(cover, lm_image_row(&seen, y) + c, lm_image_row(&front, y) + c, encoded, width,
                     (float *[]){plane_of(print, LM_PRINT_OWN + c, y),
                                 plane_of(print, LM_PRINT_BEHIND + c, y)});
    }
    return locate_subject(&alpha, print, err);
}

static void read_row(const void *context, int y, float *const *planes) {
    const lm_print *print = context;
    for (int c = 0; c < LM_PRINT_PLANES; c++)
        memcpy(planes[c], plane_of(print, c, y), print->rows.width * sizeof(float));
}

static double draw(const lm_distribution *from, const lm_random *random, const char *purpose) {
    return random ? lm_distribution_draw(from, lm_random_for(*random, purpose)) : 0;
}

/* Whole pixels, so that a photograph at its own scale stays as sharp as it was. */
static lm_stretch within(double scale, double offset, int from, int to) {
    return (lm_stretch){scale, LM_CLAMP(round(offset), fmin(to - scale * from, 0), 0)};
}

lm_zoom_job lm_print_crop(const lm_print *print, const lm_cropping *cropping,
                          const lm_random *random, bool mirrored) {
    lm_size from = {print->rows.width, print->rows.height}, to = cropping->size;
    double scale = fmax((double)to.width / from.width, (double)to.height / from.height) *
                   (random ? draw(&cropping->zoom, random, "zoom") : cropping->zoom.low);
    double left = (to.width - scale * (print->first[0] + print->last[0])) / 2;
    double top = fmax((to.height - scale * (print->first[1] + print->last[1])) / 2,
                      HEADROOM * to.height - scale * print->first[1]);
    left += to.width * draw(&cropping->shift_x, random, "across");
    top += to.height * draw(&cropping->shift_y, random, "down");
    lm_stretch across = within(scale, left, from.width, to.width);
    if (mirrored)
        across = (lm_stretch){-scale, to.width - across.offset};
    return (lm_zoom_job){
        from,     to,   across, within(scale, top, from.height, to.height), LM_PRINT_PLANES,
        read_row, print};
}

void lm_print_reveal(float *const *planes, int width) {
    const float *alpha = planes[LM_PRINT_ALPHA];
    float *const *behind = planes + LM_PRINT_BEHIND, *red = behind[0], *green = behind[1],
                 *blue = behind[2];
#pragma omp simd
    for (int x = 0; x < width; x++) {
        float share = 1 / (fabsf(1 - alpha[x]) + 1e-7f);
        red[x] *= share, green[x] *= share, blue[x] *= share;
    }
}
