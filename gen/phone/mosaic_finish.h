/* A whole HDR map from a mosaic: what no photograph saw is filled in, and lights go on top. */
#ifndef LM_GEN_PHONE_MOSAIC_FINISH_H
#define LM_GEN_PHONE_MOSAIC_FINISH_H

#include "core/lights.h"
#include "gen/phone/mosaic.h"

#define LM_MOSAIC_HEADROOM 3
enum { LM_MOSAIC_MAX_HEADROOM = 20 };

/* Borrows all. */
typedef struct {
    /* An RGB lat-long map of any size and brightness, finite and not negative; or NULL. */
    const lm_image *estimate;
    const lm_lights *lights; /* discs to add, in the map's units; or NULL */
    /* Without `lights`: the stops by which a small white patch that is clipped in every photograph
     * is taken to be brighter. */
    double headroom;
} lm_mosaic_finishing;

/* `coverage` is the share of the sphere that was seen. */
lm_status lm_mosaic_finish(lm_mosaic *mosaic, const lm_mosaic_finishing *how, lm_image *map,
                           double *coverage, lm_error *err) LM_CHECKED;

#endif
