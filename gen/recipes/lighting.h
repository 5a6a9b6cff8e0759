/* The lighting recipe: what a phone's cameras see of a panorama, and all the light around it. The
 * selfie recipe is the same with a subject in the front camera. */
#ifndef LM_GEN_RECIPES_LIGHTING_H
#define LM_GEN_RECIPES_LIGHTING_H

#include "gen/config.h"
#include "gen/phone/augment.h"
#include "gen/phone/encodings.h"
#include "gen/phone/labels.h"
#include "gen/phone/selfie.h"

typedef struct {
    lm_rig rig;
    lm_label_settings map;
    lm_augment_settings augment;
    lm_encoding_settings encodings;
    const char *masks;
    lm_selfie_settings subject;
} lm_lighting_settings;

/* The first is the selfie recipe's alone. */
extern const lm_option lm_lighting_options[];
extern const lm_recipe lm_lighting_recipe, lm_selfie_recipe;

/* The config's checked settings, borrowed. Refuses a config whose masks do not come from a rig. */
lm_status lm_lighting_rig_settings(const lm_config *config, const lm_lighting_settings **settings,
                                   lm_error *err) LM_CHECKED;

#endif
