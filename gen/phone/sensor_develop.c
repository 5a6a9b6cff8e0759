/* From a linear view to the codes that a phone would save. */
#include "core/colour.h"
#include "formats/jpeg.h"
#include "gen/phone/sensor_kernels.h"

/* White balance is metered on a grid of this many points each way. */
enum { GRID = 32 };
/* The most that it takes a channel to be off by, as a real one keeps to plausible lights. */
#define MOST_CAST 2.0

static void balance(lm_sensor *sensor, const lm_sensor_picture *p) {
    lm_size size = p->camera->size;
    float sums[3] = {1e-9f, 1e-9f, 1e-9f}, gains[3];
    for (int i = 0; i < GRID * GRID; i++) {
        size_t x = (2 * (i % GRID) + 1) * size.width / (2 * GRID);
        size_t y = (2 * (i / GRID) + 1) * size.height / (2 * GRID);
        for (int c = 0; c < 3; c++)
            sums[c] += LM_CLAMP(p->rgb[3 * (y * size.width + x) + c] * p->exposure, 0, 1);
    }
    lm_colour_cast(sensor->balancing[1], sensor->balancing[2], gains);
    for (int c = 0; c < 3; c++)
        gains[c] *= powf(LM_CLAMP(lm_luminance(sums) / sums[c], 1 / MOST_CAST, MOST_CAST),
                         sensor->balancing[0]);
    for (int c = 0; c < 3; c++)
        sensor->white_balance[c] = gains[c] / lm_luminance(gains);
}

lm_status lm_sensor_develop(lm_sensor *sensor, const lm_sensor_picture *picture, float *scratch,
                            lm_error *err) {
    balance(sensor, picture);
    lm_sensor_kernels_get()->develop(sensor, picture, (float)lm_camera_corner(picture->camera),
                                     scratch);
    return sensor->jpeg
               ? lm_jpeg_degrade(picture->codes, picture->camera->size, sensor->jpeg, scratch, err)
               : LM_OK;
}
