/* The steps from a panorama and a sitter to rows of the relit subject, for any recipe that shows
 * one. */
#ifndef LM_GEN_PORTRAIT_RELIT_H
#define LM_GEN_PORTRAIT_RELIT_H

#include "core/turntable.h"
#include "gen/portrait/cast.h"
#include "store/fields.h"

/* The panorama as lamps are weighed on it. `small` gets the reduced map that it was made from. */
lm_status lm_sitter_light(const lm_image *panorama, lm_image *small, lm_turntable *light,
                          lm_error *err) LM_CHECKED;
/* How many of its images to relight at once. */
int lm_sitter_batch(const lm_sitter *sitter);

/* What lm_cells_weigh returns. */
extern const lm_field lm_left_out_field;

/* One image of a batch. */
typedef struct {
    const lm_view *view;
    const lm_relit *relit;
    int index;
} lm_relit_image;

/* Rows of it as it is framed: RGB times alpha, then alpha. The job borrows `image`. */
lm_zoom_job lm_relit_framed(const lm_relit_image *image, const lm_framing *framing);

#endif
