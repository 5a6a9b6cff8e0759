#include "matting/backing.h"

#include <string.h>

#include "matting/ratio_pair.h"

enum { BAND = 32 }; /* rows read at once */

/* One channel of a take, a band of rows at a time. */
typedef struct {
    lm_pair pair;
    float *image, *plate;
} reader;

/* Gives where row `y` starts in the buffers. Rows are asked for in order. */
static size_t read_row(const reader *from, int y) {
    const lm_window band = {0, y, from->pair.frames.plate->size.width, BAND};
    if (y % BAND == 0) {
        lm_pair_silhouette(&from->pair, band, from->image);
        lm_pair_plate(&from->pair, band, from->plate);
    }
    return (size_t)(y % BAND) * LM_WINDOW_STRIDE(band.width);
}

static float backing_gain(const reader *from, const lm_image *alpha) {
    double image = 0, plate = 0;
    for (int y = 0; y < alpha->height; y++) {
        const float *matte = lm_image_row(alpha, y);
        for (size_t x = 0, at = read_row(from, y); x < (size_t)alpha->width; x++, at++)
            if (matte[x] == 0 && isfinite(from->image[at] + from->plate[at])) {
                image += from->image[at];
                plate += from->plate[at];
            }
    }
    return plate > 0 ? (float)(fmax(image, 0) / plate) : 1;
}

static void add_channel(const reader *from, const lm_image *alpha, float weight, float *to) {
    const float gain = backing_gain(from, alpha);
    for (int y = 0; y < alpha->height; y++) {
        const float *matte = lm_image_row(alpha, y);
        for (size_t x = 0, at = read_row(from, y); x < (size_t)alpha->width; x++, at++, to += 4) {
            float own =
                from->image[at] - (matte[x] < 1 ? (1 - matte[x]) * gain * from->plate[at] : 0);
            if (matte[x] > 0 && own > 0 && isfinite(own))
                *to += weight * own;
        }
    }
}

lm_status lm_backing_remove(const lm_take *takes, int count, const lm_image *alpha,
                            lm_image *foreground, lm_error *err) {
    const lm_frame matte = lm_frame_of(alpha, "the matte");
    for (const lm_take *take = takes; take < takes + count; take++)
        LM_TRY(lm_frames_match((const lm_frame *[]){&matte, take->image, take->plate, take->dark},
                               4, err));
    const size_t floats = LM_WINDOW_FLOATS(alpha->width, BAND);
    LM_AUTO_FREE float *bands = lm_alloc_zeroed(2 * floats, sizeof *bands);
    if (!bands)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_image_create(foreground, alpha->width, alpha->height, 4, err));
    for (size_t i = 0; i < lm_image_area(alpha); i++)
        memcpy(foreground->pixels + 4 * i, (float[]){0, 0, 0, alpha->pixels[i]}, sizeof(float[4]));
    for (const lm_take *take = takes; take < takes + count; take++)
        for (int c = 0; c < 3; c++) {
            lm_pair pair = {{take->image, take->plate, take->dark},
                            lm_frame_channel(c),
                            {1, 1, 1},
                            {take->shift_x, take->shift_y}};
            add_channel(&(reader){pair, bands, bands + floats}, alpha, 1 / (float)count,
                        foreground->pixels + c);
        }
    return LM_OK;
}
