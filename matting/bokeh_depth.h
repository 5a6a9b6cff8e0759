/* From a depth map to how far each point of the background is out of focus. */
#ifndef LM_MATTING_BOKEH_DEPTH_H
#define LM_MATTING_BOKEH_DEPTH_H

#include "matting/bokeh.h"

/* Creates `defocus`, of the size of `alpha`: radii in pixels, positive beyond the plane of focus
 * and negative before it. Holes, the subject and a band around it take the background's. Sets the
 * report's kind and focus. */
lm_status lm_bokeh_defocus(const lm_image *alpha, const lm_bokeh_request *request,
                           lm_image *defocus, lm_bokeh_report *report, lm_error *err) LM_CHECKED;

/* One byte a pixel, to free(), or NULL: whether alpha passes `least` within `reach` pixels each
 * way.
 */
uint8_t *lm_bokeh_surroundings(const lm_image *alpha, float least, int reach);

#endif
