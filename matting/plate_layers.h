/* What lies on either side of the outline: the background with its shadow, and the subject's colour
 * nearby. A pixel lies on the line between the two, and where on it is an estimate of its alpha. */
#ifndef LM_MATTING_PLATE_LAYERS_H
#define LM_MATTING_PLATE_LAYERS_H

#include "matting/plate_field.h"

/* All by cell. Start it zeroed, and free it even if finding fails. */
typedef struct {
    const lm_plate_pair *pair;
    int width, height;
    float *depth;          /* how far inside the outline, from 1; negative outside */
    float *solid;          /* how likely to show no background, if inside */
    lm_plate_field shade;  /* the share of the plate's light that is left, then its variance */
    lm_plate_field colour; /* of the subject */
    lm_plate_field spread; /* the variance of that */
} lm_plate_layers;

/* Borrows `pair`, and changes `inside` at soft edges. */
lm_status lm_plate_layers_find(const lm_plate_pair *pair, uint8_t *inside, lm_plate_layers *layers,
                               lm_error *err) LM_CHECKED;
void lm_plate_layers_free(lm_plate_layers *layers);

typedef struct {
    float alpha, precision; /* not clipped, and 1 / its variance */
    float surprise;         /* the squared distance from the background, in deviations */
} lm_plate_estimate;

lm_plate_estimate lm_plate_estimate_pixel(const lm_plate_layers *layers, int x, int y);

#endif
