/* The panorama behind a subject, in or out of focus. Blur is a disc in linear light, so lamps
 * become bright discs. A blurred background is drawn small, and enlarged. */
#ifndef LM_GEN_PORTRAIT_BACKGROUND_H
#define LM_GEN_PORTRAIT_BACKGROUND_H

#include "core/pyramid.h"
#include "gen/portrait/framing.h"

/* One thread's. Start it zeroed; its memory is reused. */
typedef struct {
    lm_image
        picture;  /* borrowed from `memory`; at times smaller than the sample, and with a margin */
    lm_zoom zoom; /* gives the sample's rows */
    float *memory;
    size_t capacity;
} lm_background;

/* What the pyramid of a panorama of this width must serve. */
lm_footprints lm_background_footprints(const lm_framing_settings *settings, int panorama_width);
/* `rotation` is camera to panorama. */
lm_status lm_background_draw(lm_background *background, const lm_pyramid *pyramid,
                             const lm_framing *framing, const lm_mat3 *rotation,
                             const float scale[3], lm_error *err) LM_CHECKED;
void lm_background_free(lm_background *background);

#endif
