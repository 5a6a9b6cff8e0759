/* Colours that are known in some cells, and guessed smoothly in the rest. */
#ifndef LM_MATTING_PLATE_FIELD_H
#define LM_MATTING_PLATE_FIELD_H

#include "matting/plate_pair.h"

typedef struct {
    int width, height;
    lm_v4 *values;
} lm_plate_field;

/* Zeroed, and of the size of `like`. */
lm_status lm_plate_field_create(lm_plate_field *field, const lm_image *like,
                                lm_error *err) LM_CHECKED;
void lm_plate_field_free(lm_plate_field *field);

/* A cell's value before spreading. */
LM_INLINE lm_v4 lm_plate_weighted(lm_v4 colour, float weight) {
    colour[3] = 1;
    return colour * weight;
}
/* Turns weighted colours into plain ones. A cell of weight 1 or more keeps its own, and the others
 * make up their weight from ever wider around, and at last from `fallback`. */
lm_status lm_plate_field_spread(const lm_plate_field *field, lm_v4 fallback,
                                lm_error *err) LM_CHECKED;

/* The value at a pixel of a grid that is `scale` times as fine. */
LM_INLINE lm_v4 lm_plate_field_at(const lm_plate_field *field, int scale, int x, int y) {
    const float step = 1 / (float)scale;
    const float u = LM_MAX(((float)x + 0.5f) * step - 0.5f, 0);
    const float v = LM_MAX(((float)y + 0.5f) * step - 0.5f, 0);
    const int column = (int)u, row = (int)v, right = column + 1 < field->width;
    const lm_v4 *top = field->values + (size_t)row * field->width + column;
    const lm_v4 *bottom = row + 1 < field->height ? top + field->width : top;
    const lm_v4 left = top[0] + (bottom[0] - top[0]) * (v - (float)row);
    const lm_v4 next = top[right] + (bottom[right] - top[right]) * (v - (float)row);
    return left + (next - left) * (u - (float)column);
}

/* Means of squares of `factor` pixels a side, or of what the frame has of them. Grey or RGB. */
lm_status lm_plate_reduce(const lm_image *image, int factor, int threads, lm_image *reduced,
                          lm_error *err) LM_CHECKED;

#endif
