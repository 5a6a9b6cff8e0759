/* What the ray through each pixel's centre meets: the object, the ground or nothing. */
#ifndef LM_GEN_INSERTION_SIGHT_H
#define LM_GEN_INSERTION_SIGHT_H

#include "gen/insertion/tableau.h"

/* Each has the image's size, and is borrowed. */
typedef struct {
    float *depth;     /* metres along the camera's axis; 0 for nothing */
    float *normals;   /* in the camera's frame; 0 for nothing */
    uint8_t *touched; /* whether the object is anywhere in the pixel */
} lm_sight;

/* Ground that is deeper than `far` metres counts as nothing. */
void lm_sight_fill(const lm_tableau *tableau, double far, const lm_sight *sight);

#endif
