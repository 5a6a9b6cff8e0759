/* How bright a panorama's brightest light is, and whether its top was cut off. Reduction blurs
 * both, so they are measured at the file's own size. The result is the same on every processor. */
#ifndef LM_CORE_HIGHLIGHTS_H
#define LM_CORE_HIGHLIGHTS_H

#include "core/image.h"

/* A texel's level is its largest channel. It has no padding. */
typedef struct {
    float peak, median; /* the median is of a grid of texels, less the black ones */
    /* Texels with two or more channels at the peak. Clipping makes these, and real lamps, which
     * have a colour, do not. */
    int64_t clipped;
} lm_highlights;

/* `map` is RGB and repaired. */
lm_highlights lm_highlights_measure(const lm_image *map);

#endif
