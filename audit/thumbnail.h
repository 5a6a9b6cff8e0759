/* Any picture field, small and in 8-bit RGB. A value that is not finite shows as magenta. */
#ifndef LM_AUDIT_THUMBNAIL_H
#define LM_AUDIT_THUMBNAIL_H

#include "audit/exhibit.h"

/* Logarithmic codes 1 to 255 stand for 2 to the power of these; 0 is black. */
enum { LM_DARKEST_STOP = -12, LM_BRIGHTEST_STOP = 14 };

/* Owns `codes`. Start it zeroed. */
typedef struct {
    lm_size size;
    uint8_t *codes;
} lm_thumbnail;

/* Of a stack, the first. Radiance gets logarithmic codes if `logarithmic`, and else sRGB. */
lm_status lm_thumbnail_make(const lm_specimen *specimen, const lm_field *field, lm_size size,
                            bool logarithmic, lm_thumbnail *out, lm_error *err) LM_CHECKED;
void lm_thumbnail_free(lm_thumbnail *thumbnail);

#endif
