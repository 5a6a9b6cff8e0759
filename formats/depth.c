#include "formats/depth.h"

#include <math.h>

lm_status lm_depth_file_read(const char *path, int threads, lm_picture *depth, lm_error *err) {
    lm_read_options reading = {.data = true, .opaque = true, .threads = threads};
    LM_TRY(lm_picture_read(path, &reading, depth, err));
    lm_image *image = &depth->image;
    double top = ldexp(1, depth->bits) - 1;
    size_t coloured = 0, channels = image->channels;
    for (size_t i = 0; i < lm_image_area(image); i++) {
        const float *pixel = image->pixels + i * channels;
        coloured += depth->bits && channels == 3 && fabsf(pixel[0] - pixel[2]) > 0.05f;
        image->pixels[i] = depth->bits ? (float)(int64_t)(pixel[0] * top + 0.5) : pixel[0];
    }
    image->channels = 1;
    if (coloured > lm_image_area(image) / 10)
        return LM_FAIL(err, LM_BAD_DATA, "%s: this depth is in false colours; save it as grey",
                       path);
    return LM_OK;
}
