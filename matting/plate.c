#include "core/percentile.h"
#include "matting/foreground.h"
#include "matting/plate_steps.h"

enum { METERED = 1 << 14, SPAN = 256 };

static void lm_plate_pair_free(lm_plate_pair *pair) {
    lm_image_free(&pair->pixels.image), lm_image_free(&pair->pixels.plate);
    lm_image_free(&pair->cells.image), lm_image_free(&pair->cells.plate);
}

static float pixel_sum(const lm_frame *frame, size_t pixel) {
    float sum = 0;
    lm_frame_add(frame, (int)(pixel % frame->size.width), (int)(pixel / frame->size.width), 1,
                 (lm_vec3){1, 1, 1}, &sum);
    return sum;
}

/* What puts a frame's bright tones near 1, so that the result does not depend on its units. */
static lm_status meter(const lm_frame *frame, float *exposure, lm_error *err) {
    LM_AUTO_FREE float *sums = lm_alloc(METERED, sizeof *sums);
    if (!sums)
        return LM_FAIL_MEMORY(err);
    const size_t area = (size_t)frame->size.width * frame->size.height;
    size_t count = 0;
    for (size_t i = 0; i < METERED; i++) {
        const float sum = pixel_sum(frame, i * 1000003 % area);
        if (isnormal(sum) && sum > 0)
            sums[count++] = sum;
    }
    *exposure = count ? 2.1f / lm_percentile(sums, count, 90) : 1;
    return LM_OK;
}

/* Also gives the value at which the frame clips, which it does if it has codes or stops at 1. */
static lm_status load(const lm_frame *frame, float exposure, int threads, lm_image *image,
                      float *top, lm_error *err) {
    /* A sun is no brighter than this, so that squares of squares stay finite. */
    const float ceiling = 1e3f;
    LM_TRY(lm_image_create(image, frame->size.width, frame->size.height, 3, err));
    float most = 0;
#pragma omp parallel for num_threads(threads) reduction(max : most)
    for (int y = 0; y < image->height; y++) {
        float *row = lm_image_row(image, y);
        const float *from = frame->image.channels == 3 ? lm_image_row(&frame->image, y) : row;
        for (int x = 0; from == row && x < image->width; x += SPAN)
            for (int c = 0, count = LM_MIN(SPAN, image->width - x); c < 3; c++) {
                float values[SPAN] = {0};
                lm_frame_add(frame, x, y, count, lm_frame_channel(c), values);
                for (int i = 0; i < count; i++)
                    row[3 * (x + i) + c] = values[i];
            }
#pragma omp simd reduction(max : most)
        for (int i = 0; i < 3 * image->width; i++) {
            const float scaled = from[i] * exposure, value = scaled > 0 ? scaled : 0;
            row[i] = value < ceiling ? value : ceiling;
            most = most > row[i] ? most : row[i];
        }
    }
    *top = frame->clips || most == exposure ? exposure : ceiling;
    return LM_OK;
}

/* Takes the known background out of each pixel. Where alpha is small that leaves mostly noise, so
 * the colour leans on the smooth estimate there. */
static lm_status unmix(const lm_plate_pair *pair, float exposure, lm_plate_matte *matte,
                       lm_error *err) {
    const lm_image *image = &pair->pixels.image, *alpha = &matte->alpha;
    LM_AUTO(lm_image) smooth = {0};
    LM_TRY(lm_foreground_estimate(image, alpha, pair->threads, &smooth, NULL, err));
    LM_TRY(lm_image_create(&matte->foreground, image->width, image->height, 4, err));
#pragma omp parallel for num_threads(pair->threads)
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const float a = alpha->pixels[i], b = 1 - a;
        const lm_v4 back = lm_plate_colour(&pair->pixels.plate, i),
                    guess = lm_plate_colour(&smooth, i);
        const lm_v4 left = lm_plate_colour(image, i) - guess * a - back * b;
        const lm_v4 colour = lm_vf_max(guess + left * (a / (a * a + 0.1f * b)), (lm_v4){0});
        lm_v4 result = a > 0 ? colour / exposure : (lm_v4){0};
        result[3] = a;
        lm_v4_store(matte->foreground.pixels + 4 * i, result);
    }
    return LM_OK;
}

static lm_status check(const lm_frame *image, const lm_frame *plate, lm_error *err) {
    LM_TRY(lm_frames_match((const lm_frame *[]){image, plate}, 2, err));
    const lm_size size = image->size;
    if (LM_MIN(size.width, size.height) < LM_PLATE_LEAST_SIDE ||
        (int64_t)size.width * size.height > LM_PLATE_MOST_PIXELS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s is %dx%d; give a picture of at least %d pixels a side, and at most %d "
                       "megapixels",
                       image->name, size.width, size.height, LM_PLATE_LEAST_SIDE,
                       LM_PLATE_MOST_PIXELS / 1000000);
    return LM_OK;
}

lm_status lm_matte_plate(const lm_frame *image, const lm_frame *plate, bool foreground, int threads,
                         lm_plate_matte *matte, lm_error *err) {
    LM_TRY(check(image, plate, err));
    LM_AUTO(lm_plate_pair) pair = {.threads = LM_MAX(threads, 1)};
    lm_plate_report *report = &matte->report;
    float exposure, top;
    LM_TRY(meter(image, &exposure, err));
    LM_TRY(load(image, exposure, pair.threads, &pair.pixels.image, &pair.image_top, err));
    LM_TRY(load(plate, exposure, pair.threads, &pair.pixels.plate, &top, err));
    pair.plate_top = lm_vf_all(LM_PLATE_NEAR_TOP * top);
    LM_TRY(lm_plate_align(&pair, report, err));
    LM_TRY(lm_plate_survey(&pair, report, err));
    LM_AUTO_FREE uint8_t *inside = lm_alloc(lm_image_area(&pair.cells.image), 1);
    if (!inside)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_plate_outline(&pair, inside, err));
    LM_TRY(lm_plate_refine(&pair, inside, &matte->alpha, report, err));
    double covered = 0;
    for (size_t i = 0; i < lm_image_area(&matte->alpha); i++)
        covered += matte->alpha.pixels[i];
    report->subject = covered / (double)lm_image_area(&matte->alpha);
    if (lm_plate_matched(report) < 0.02)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s does not show the background of %s: under 2%% of the frame matches; give "
            "a plate from the same camera, place and light, with room around the subject",
            plate->name, image->name);
    return foreground ? unmix(&pair, exposure, matte, err) : LM_OK;
}

void lm_plate_matte_free(lm_plate_matte *matte) {
    lm_image_free(&matte->alpha);
    lm_image_free(&matte->foreground);
}
