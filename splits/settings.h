/* The `splits` and `collections` keys of a config. Texts are borrowed. */
#ifndef LM_SPLITS_SETTINGS_H
#define LM_SPLITS_SETTINGS_H

#include "core/options.h"

typedef enum { LM_TRAIN, LM_VAL, LM_TEST, LM_SPLITS } lm_split;

static inline const char *lm_split_name(lm_split split) {
    return split == LM_TRAIN ? "train" : split == LM_VAL ? "val" : "test";
}

/* What the user says of the panoramas, or of the subjects. */
typedef struct {
    const char *table, *lists[LM_SPLITS];
    lm_texts group_by, patterns, stratify;
    enum { LM_UNLISTED_SHARE, LM_UNLISTED_FILL, LM_UNLISTED_ASIDE } unlisted;
    enum { LM_CONFLICT_REFUSE, LM_CONFLICT_ASIDE } conflicts;
} lm_rule_settings;

typedef struct {
    lm_texts frames; /* names of the files that are cut into blocks */
    int gap;
} lm_block_settings;

typedef struct {
    double val, test; /* shares of the scenes */
    int64_t seed;
    lm_rule_settings panoramas, subjects;
    lm_block_settings blocks;
} lm_split_settings;

enum { LM_MAX_COLLECTIONS = 256 };

typedef struct {
    const char *name, *path, *licence, *credit;
    double weight;
} lm_collection;

extern const lm_option lm_split_options[], lm_collection_options[];

/* Shares as typed in decimal may sum to a little more or less than they should. */
#define LM_SHARE_ROUNDING 1e-9

lm_status lm_splits_check(const lm_split_settings *settings, lm_error *err) LM_CHECKED;

#endif
