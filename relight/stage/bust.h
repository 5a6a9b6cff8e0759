/* Procedural people: a head and shoulders, with hair. */
#ifndef LM_RELIGHT_STAGE_BUST_H
#define LM_RELIGHT_STAGE_BUST_H

#include "core/options.h"
#include "relight/trace/model.h"

/* How a person looks. What is unset is drawn from the seed. */
typedef struct {
    int64_t seed;
} lm_looks;

/* For a command line. */
extern const lm_option lm_looks_options[];

/* In metres. It ends below the shoulders, and a camera should frame it so that this cut is not
 * seen.
 */
lm_status lm_bust_create(const lm_looks *looks, lm_model *model, lm_error *err) LM_CHECKED;
/* Gives a scanned head, of any scale, the hair and skin tone that `looks` sets, and nothing that it
 * leaves unset. */
lm_status lm_head_dress(const lm_looks *looks, lm_model *model, lm_error *err) LM_CHECKED;

#endif
