/* A panorama made ready to light an object and the level ground that it stands on. */
#ifndef LM_GEN_INSERTION_SITE_H
#define LM_GEN_INSERTION_SITE_H

#include "gen/insertion/beams.h"
#include "relight/trace/environment.h"

/* Start it zeroed, leave it where it is, and free it even if preparing fails. */
typedef struct {
    lm_image light;
    lm_environment environment; /* in the panorama's frame */
    lm_image albedo;            /* lat-long: what makes the ground look as the panorama does */
    lm_beams beams;
} lm_insertion_site;

/* The width of panorama beyond which the light gains nothing. */
enum { LM_SITE_WIDTH = 1024 };

lm_status lm_insertion_site_prepare(const lm_image *panorama, int beams, lm_insertion_site *site,
                                    lm_error *err) LM_CHECKED;
void lm_insertion_site_free(lm_insertion_site *site);

#endif
