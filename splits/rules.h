/* What the user's tables, lists, patterns and collections say of each input. All of it goes by
 * name, so that a mistake is found before any input is decoded. */
#ifndef LM_SPLITS_RULES_H
#define LM_SPLITS_RULES_H

#include <jansson.h>

#include "core/progress.h"
#include "splits/inputs.h"
#include "splits/settings.h"

/* The sets are lists of folded texts in order, or NULL if empty. */
typedef struct {
    json_t *groups, *tags;
    json_t *strata; /* what the splits are balanced by */
    unsigned pins;  /* bit `split` for each split that it is pinned to */
    bool frame;     /* of a sequence that is cut into blocks */
    const lm_collection *collection;
} lm_label;

/* Whom the rules are for. */
typedef struct {
    const lm_split_settings *splits;
    const lm_collection *collections; /* NULL; or LM_MAX_COLLECTIONS, the unused without a name */
    bool subjects;
    const lm_progress *progress;
    /* The inputs are one side of a comparison: only groups count, and a rule need not fit them. */
    bool comparing;
} lm_rule_scope;

/* Owns a label for each input. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_rule_scope scope;
    const lm_rule_settings *settings;
    const char *key, *noun; /* for messages: "splits" and "panorama", or the same for subjects */
    int count;
    lm_label *labels;
} lm_rules;

/* Names that fit no input are noted, and a rule that fits none at all is an error. */
lm_status lm_rules_read(lm_rule_scope scope, const lm_inputs *inputs, lm_rules *rules,
                        lm_error *err) LM_CHECKED;
/* What was said of an identical copy holds for the input that is kept. */
lm_status lm_rules_merge(lm_rules *rules, int kept, int copy, lm_error *err) LM_CHECKED;
bool lm_rules_stratify_by(const lm_rules *rules, const char *what);
void lm_rules_free(lm_rules *rules);
/* Of the bytes of the tables and lists that the settings name. */
lm_hash lm_rules_files_hash(const lm_split_settings *splits);

/* Adds "kind=text", or with no kind the text alone, to a label's set. */
lm_status lm_label_add(json_t **set, const char *kind, const char *text, lm_error *err) LM_CHECKED;
lm_status lm_label_add_all(json_t **set, const json_t *texts, lm_error *err) LM_CHECKED;

#endif
