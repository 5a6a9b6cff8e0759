/* A portrait's true matte, and the guides that are made from it. */
#ifndef LM_GEN_PORTRAIT_MATTES_H
#define LM_GEN_PORTRAIT_MATTES_H

#include "store/fields.h"

typedef struct {
    lm_size coarse;
    double errors;
    lm_distribution trimap;
} lm_guide_settings;

extern const lm_option lm_guide_options[];

typedef struct {
    const lm_guide_settings *settings;
    lm_size size;
    const lm_field *alpha, *coarse, *trimap;
} lm_matte_fields;

lm_status lm_mattes_open(lm_matte_fields *mattes, const lm_guide_settings *settings, lm_size size,
                         lm_fields *fields, lm_error *err) LM_CHECKED;
size_t lm_mattes_scratch_bytes(const lm_matte_fields *mattes);
/* From the sample's `alpha`. */
void lm_mattes_write(const lm_matte_fields *mattes, lm_random random, void *scratch,
                     uint8_t *sample);

#endif
