/* The subject cancels in the images' difference, which is therefore a silhouette, with the plates'
 * difference as its plate. So the ratio matte does the rest: noise, snapping and holes. */
#include "matting/triangulate.h"

#include <string.h>

enum { SPAN = 256 };

static void subtract(const lm_frame *first, const lm_frame *second, int x, int y, int count,
                     float difference[3][SPAN]) {
    memset(difference, 0, sizeof(float[3][SPAN]));
    for (int c = 0; c < 3; c++) {
        lm_frame_add(first, x, y, count, lm_frame_channel(c), difference[c]);
        lm_frame_add(second, x, y, count, lm_vec3_scale(lm_frame_channel(c), -1), difference[c]);
    }
}

/* Both differences, measured along that of the plates. */
static void project(const lm_take takes[2], int y, lm_image *silhouette, lm_image *plate) {
    for (int x = 0; x < plate->width; x += SPAN) {
        const int count = LM_MIN(SPAN, plate->width - x);
        float c[3][SPAN], b[3][SPAN];
        subtract(takes[0].image, takes[1].image, x, y, count, c);
        subtract(takes[0].plate, takes[1].plate, x, y, count, b);
        for (int i = 0; i < count; i++) {
            float length = sqrtf(b[0][i] * b[0][i] + b[1][i] * b[1][i] + b[2][i] * b[2][i]);
            float along = c[0][i] * b[0][i] + c[1][i] * b[1][i] + c[2][i] * b[2][i];
            *lm_image_at(plate, x + i, y) = length;
            *lm_image_at(silhouette, x + i, y) = length > 0 ? along / length : 0;
        }
    }
}

static double finite_sum(const lm_image *image) {
    double sum = 0;
    for (size_t i = 0; i < lm_image_area(image); i++)
        sum += isfinite(image->pixels[i]) ? image->pixels[i] : 0;
    return sum;
}

static lm_status check_backings(const lm_take takes[2], double images, double plates,
                                lm_error *err) {
    if (plates == 0)
        return LM_FAIL(err, LM_BAD_DATA, "%s and %s are the same; the two backings must differ",
                       takes[0].plate->name, takes[1].plate->name);
    if (images < -0.01 * plates)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s shows the backing of %s; give the plates in the order of their images",
                       takes[0].image->name, takes[1].plate->name);
    return LM_OK;
}

lm_status lm_matte_triangulate(const lm_take takes[2], int threads, const lm_matte_canvas *matte,
                               lm_ratio_report *report, lm_error *err) {
    const lm_frame *frames[] = {takes[0].image, takes[1].image, takes[0].plate, takes[1].plate};
    const lm_size size = frames[0]->size;
    LM_AUTO(lm_image) silhouette = {0};
    LM_AUTO(lm_image) plate = {0};
    LM_TRY(lm_frames_match(frames, LM_COUNT(frames), err));
    LM_TRY(lm_image_create(&silhouette, size.width, size.height, 1, err));
    LM_TRY(lm_image_create(&plate, size.width, size.height, 1, err));
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int y = 0; y < size.height; y++)
        project(takes, y, &silhouette, &plate);
    LM_TRY(check_backings(takes, finite_sum(&silhouette), finite_sum(&plate), err));
    const lm_frame images = lm_frame_of(&silhouette, "the images' difference");
    const lm_frame plates = lm_frame_of(&plate, "the plates' difference");
    return lm_matte_ratio_frames((lm_ratio_frames){&images, &plates}, threads, matte, report, err);
}
