#include "core/array.h"

lm_status lm_array_copy(const lm_array *array, lm_image *copy, lm_error *err) {
    LM_TRY(lm_image_create(copy, array->width, array->height, array->channels, err));
    for (int y = 0; y < array->height; y++)
        lm_array_row(array, y, lm_image_row(copy, y));
    return LM_OK;
}
