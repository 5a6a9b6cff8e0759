#include "matting/plate_field.h"

lm_status lm_plate_field_create(lm_plate_field *field, const lm_image *like, lm_error *err) {
    *field = (lm_plate_field){like->width, like->height,
                              lm_alloc_zeroed(lm_image_area(like), sizeof(lm_v4))};
    return field->values ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_plate_field_free(lm_plate_field *field) {
    free(field->values);
    *field = (lm_plate_field){0};
}

lm_status lm_plate_field_spread(const lm_plate_field *field, lm_v4 fallback, lm_error *err) {
    const int width = field->width, height = field->height;
    if (width == 1 && height == 1) {
        const float weight = field->values[0][3];
        field->values[0] = weight > 0 ? field->values[0] / weight : lm_plate_weighted(fallback, 1);
        return LM_OK;
    }
    LM_AUTO(lm_plate_field) half = {0};
    LM_TRY(lm_plate_field_create(&half, &(lm_image){(width + 1) / 2, (height + 1) / 2}, err));
    lm_v4 *value = field->values;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            half.values[y / 2 * half.width + x / 2] += *value++;
    LM_TRY(lm_plate_field_spread(&half, fallback, err));
    value = field->values;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, value++) {
            const float weight = (*value)[3];
            *value = weight >= 1 ? *value / weight
                                 : *value + lm_plate_field_at(&half, 2, x, y) * (1 - weight);
        }
    return LM_OK;
}

lm_status lm_plate_reduce(const lm_image *image, int factor, int threads, lm_image *reduced,
                          lm_error *err) {
    LM_TRY(lm_image_create(reduced, (image->width + factor - 1) / factor,
                           (image->height + factor - 1) / factor, image->channels, err));
    const bool grey = image->channels == 1;
#pragma omp parallel for num_threads(threads)
    for (int y = 0; y < reduced->height; y++) {
        const int rows = LM_MIN(factor, image->height - y * factor);
        for (int x = 0; x < reduced->width; x++) {
            const int columns = LM_MIN(factor, image->width - x * factor);
            lm_v4 sum = {0};
            for (int row = 0; row < rows; row++) {
                const size_t at = (size_t)(y * factor + row) * image->width + (size_t)x * factor;
                for (size_t i = at; i < at + columns; i++)
                    sum += grey ? (lm_v4){image->pixels[i]} : lm_plate_colour(image, i);
            }
            sum /= (float)(rows * columns);
            if (grey)
                *lm_image_at(reduced, x, y) = sum[0];
            else
                lm_plate_store(reduced, (size_t)y * reduced->width + x, sum);
        }
    }
    return LM_OK;
}
