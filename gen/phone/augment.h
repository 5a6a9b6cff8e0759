/* Changes to a whole sample, its inputs and its targets alike. */
#ifndef LM_GEN_PHONE_AUGMENT_H
#define LM_GEN_PHONE_AUGMENT_H

#include "store/fields.h"

typedef struct {
    double mirror;
    lm_distribution exposure, warmth, tint;
} lm_augment_settings;

extern const lm_option lm_augment_options[];

typedef struct {
    bool mirrored;
    double stops;
    float white_balance[3]; /* of luminance 1 */
} lm_augmentation;

/* No change unless `wanted`. */
lm_augmentation lm_augment_draw(const lm_augment_settings *settings, bool wanted, lm_random random);
/* The `white_balance` field, which is stored by default only if the settings use it. */
lm_field lm_augment_field(const lm_augment_settings *settings);

#endif
