#include "splits/settings.h"

/* The panoramas' rules are keys of `splits` itself, so their rows take an offset. */
#define RULE(base, key, kind, member, fallback_text, help_text)                                    \
    .name = (key), .type = LM_OPTION_##kind,                                                       \
    .offset = (base) + offsetof(lm_rule_settings, member), .fallback = (fallback_text),            \
    .help = (help_text)

/* clang-format off */
#define RULES(base) \
    {RULE(base, "table", PATH, table, NULL, \
          "a CSV or TSV file of names with their groups, tags or splits"), .unrecorded = true}, \
    {RULE(base, "group_by", TEXTS, group_by, NULL, \
          "the table's columns that are groups, if not the usual ones")}, \
    {RULE(base, "patterns", TEXTS, patterns, NULL, \
          "regular expressions; paths with the same captured text are a group")}, \
    {RULE(base, "train_list", PATH, lists[LM_TRAIN], NULL, \
          "a file of names to pin to train"), .unrecorded = true}, \
    {RULE(base, "val_list", PATH, lists[LM_VAL], NULL, \
          "a file of names to pin to val"), .unrecorded = true}, \
    {RULE(base, "test_list", PATH, lists[LM_TEST], NULL, \
          "a file of names to pin to test"), .unrecorded = true}, \
    {RULE(base, "unlisted", CHOICE, unlisted, "share", \
          "what becomes of those that are not pinned, if some are"), \
     .choices = "share|fill|set_aside"}, \
    {RULE(base, "conflicts", CHOICE, conflicts, "refuse", \
          "if pins would part a scene or a person"), .choices = "refuse|set_aside"}, \
    {RULE(base, "stratify", TEXTS, stratify, NULL, \
          "balance these: tags, collection, lighting, or columns of the table")}
/* clang-format on */

static const lm_option subject_options[] = {RULES(0), {0}};

static const lm_option block_options[] = {
    {LM_OPTION("frames", TEXTS, lm_block_settings, frames, NULL,
               "numbered files to cut into contiguous blocks; `*` matches any text")},
    {LM_OPTION("gap", INT, lm_block_settings, gap, "10",
               "frame numbers left out between two blocks"),
     .max = 1e9},
    {0},
};

const lm_option lm_split_options[] = {
    {LM_OPTION("val", REAL, lm_split_settings, val, "0.1", "share of the scenes kept for val"),
     .max = 1},
    {LM_OPTION("test", REAL, lm_split_settings, test, "0.1", "share of the scenes kept for test"),
     .max = 1},
    {LM_OPTION("seed", LONG, lm_split_settings, seed, "0",
               "which scenes those are; the corpus's own seed never moves a scene")},
    RULES(offsetof(lm_split_settings, panoramas)),
    {LM_OPTION("subjects", GROUP, lm_split_settings, subjects, NULL, "the same rules for subjects"),
     .children = subject_options},
    {LM_OPTION("blocks", GROUP, lm_split_settings, blocks, NULL, "splits of a sequence"),
     .children = block_options},
    {0},
};

const lm_option lm_collection_options[] = {
    {LM_OPTION("path", PATH, lm_collection, path, NULL, "its folder, or a list of its files"),
     .unrecorded = true},
    {LM_OPTION("weight", REAL, lm_collection, weight, "1",
               "how many samples each of its panoramas gets, relative to others"),
     .min = 1e-6, .max = 1e6},
    {LM_OPTION("licence", TEXT, lm_collection, licence, NULL, "recorded in the corpus")},
    {LM_OPTION("credit", TEXT, lm_collection, credit, NULL, "recorded in the corpus")},
    {0},
};

lm_status lm_splits_check(const lm_split_settings *settings, lm_error *err) {
    if (settings->val + settings->test > 1 + LM_SHARE_ROUNDING)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "splits.val and splits.test add up to %g; shares must add up to at most 1",
                       settings->val + settings->test);
    return LM_OK;
}
