/* The ground as the object sees it: a diffuse disc on y = 0 of the object's frame, coloured by what
 * the camera sees there of the panorama. Beyond its rim the panorama itself stands for it. */
#ifndef LM_GEN_INSERTION_CARPET_H
#define LM_GEN_INSERTION_CARPET_H

#include "gen/insertion/site.h"
#include "gen/insertion/tableau.h"

/* One thread's. Start it zeroed, leave it where it is, and free it even if creating it fails. */
typedef struct {
    lm_model model;
    lm_scene scene;
} lm_carpet;

lm_status lm_carpet_create(lm_carpet *carpet, lm_error *err) LM_CHECKED;
void lm_carpet_dye(lm_carpet *carpet, const lm_insertion_site *site, const lm_tableau *tableau);
void lm_carpet_free(lm_carpet *carpet);

#endif
