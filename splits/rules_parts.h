/* Each kind of rule adds to the inputs' labels. */
#ifndef LM_SPLITS_RULES_PARTS_H
#define LM_SPLITS_RULES_PARTS_H

#include "splits/names.h"
#include "splits/rules.h"

lm_status lm_rules_table(lm_rules *rules, lm_names *names, lm_error *err) LM_CHECKED;
lm_status lm_rules_list(lm_rules *rules, lm_split split, lm_names *names, lm_error *err) LM_CHECKED;
lm_status lm_rules_pattern(lm_rules *rules, const char *pattern, const lm_inputs *inputs,
                           lm_error *err) LM_CHECKED;
lm_status lm_rules_collections(lm_rules *rules, const lm_inputs *inputs, lm_error *err) LM_CHECKED;

/* For a rule that fits no input, as `err` says: `status`, or in a comparison only a note. */
lm_status lm_rules_miss(const lm_rules *rules, lm_status status, const lm_error *err) LM_CHECKED;
/* Whether an item of `stratify` has to be a column of the table. */
bool lm_stratum_is_column(const lm_rules *rules, const char *what);

#endif
