#include "matting/ratio.h"

#include "core/geometry.h"

static float mean(const lm_image *image, size_t pixel) {
    float sum = 0;
    for (int c = 0; c < image->channels; c++)
        sum += image->pixels[pixel * image->channels + c];
    return sum / (float)image->channels;
}

static float lit(const lm_image *image, const lm_image *dark, size_t pixel) {
    return mean(image, pixel) - (dark ? mean(dark, pixel) : 0);
}

lm_status lm_matte_ratio(const lm_image *silhouette, const lm_image *plate,
                         const lm_ratio_options *options, lm_image *alpha, lm_ratio_report *report,
                         lm_error *err) {
    const lm_image *dark = options->dark, *others[] = {plate, dark ? dark : plate};
    for (size_t i = 0; i < LM_COUNT(others); i++)
        if (others[i]->width != silhouette->width || others[i]->height != silhouette->height)
            return LM_FAIL(err, LM_BAD_DATA, "the silhouette, plate and dark frame differ in size");
    LM_TRY(lm_image_create(alpha, plate->width, plate->height, 1, err));
    for (size_t i = 0; i < lm_image_area(alpha); i++) {
        float backing = lit(plate, dark, i);
        alpha->pixels[i] = backing > 0 ? LM_CLAMP(1 - lit(silhouette, dark, i) / backing, 0, 1) : 0;
    }
    if (report)
        *report = (lm_ratio_report){.flicker = {1, 1, 1}};
    return LM_OK;
}
