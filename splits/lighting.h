/* A panorama's lighting in a few classes, for splits to be balanced by. The bounds are fixed, so a
 * class depends neither on the other panoramas nor on exposure. */
#ifndef LM_SPLITS_LIGHTING_H
#define LM_SPLITS_LIGHTING_H

#include <jansson.h>
#include <stdint.h>

#include "core/image.h"

/* Each counts from 0. It has no padding. */
typedef struct {
    uint8_t contrast, elevation, colour;
} lm_lighting_class;

/* `map` is a repaired RGB lat-long map of any size. */
lm_status lm_lighting_classify(const lm_image *map, lm_lighting_class *lighting,
                               lm_error *err) LM_CHECKED;
/* Adds three texts, such as "contrast=hard", to a label's set. */
lm_status lm_lighting_tag(lm_lighting_class lighting, json_t **set, lm_error *err) LM_CHECKED;

#endif
