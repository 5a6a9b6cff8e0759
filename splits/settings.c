#include "splits/settings.h"

/* clang-format off */
#define RULES(who) \
    {LM_OPTION("table", PATH, lm_split_settings, who.table, NULL, \
               "a CSV or TSV file of names with their groups, tags or splits"), .unrecorded = true}, \
    {LM_OPTION("group_by", TEXTS, lm_split_settings, who.group_by, NULL, \
               "the table's columns that are groups, if not the usual ones")}, \
    {LM_OPTION("patterns", TEXTS, lm_split_settings, who.patterns, NULL, \
               "regular expressions; paths with the same captured text are a group")}, \
    {LM_OPTION("train_list", PATH, lm_split_settings, who.lists[LM_TRAIN], NULL, \
               "a file of names to pin to train"), .unrecorded = true}, \
    {LM_OPTION("val_list", PATH, lm_split_settings, who.lists[LM_VAL], NULL, \
               "a file of names to pin to val"), .unrecorded = true}, \
    {LM_OPTION("test_list", PATH, lm_split_settings, who.lists[LM_TEST], NULL, \
               "a file of names to pin to test"), .unrecorded = true}, \
    {LM_OPTION("unlisted", CHOICE, lm_split_settings, who.unlisted, "share", \
               "what becomes of those that are not pinned, if some are"), \
     .choices = "share|fill|set_aside"}, \
    {LM_OPTION("conflicts", CHOICE, lm_split_settings, who.conflicts, "refuse", \
               "if pins would part a scene or a person"), .choices = "refuse|set_aside"}, \
    {LM_OPTION("stratify", TEXTS, lm_split_settings, who.stratify, NULL, \
               "balance these: tags, collection, lighting, or columns of the table")}
/* clang-format on */

static const lm_option subject_options[] = {RULES(subjects), {0}};

static const lm_option block_options[] = {
    {LM_OPTION("frames", TEXTS, lm_split_settings, blocks.frames, NULL,
               "numbered files to cut into contiguous blocks; `*` matches any text")},
    {LM_OPTION("gap", INT, lm_split_settings, blocks.gap, "10",
               "frame numbers left out between two blocks"),
     .max = 1e9},
    {0},
};

/* Both groups are at offset 0: their rows reach into the whole struct. */
const lm_option lm_split_options[] = {
    {LM_OPTION("val", REAL, lm_split_settings, val, "0.1", "share of the scenes kept for val"),
     .max = 1},
    {LM_OPTION("test", REAL, lm_split_settings, test, "0.1", "share of the scenes kept for test"),
     .max = 1},
    {LM_OPTION("seed", LONG, lm_split_settings, seed, "0",
               "which scenes those are; the corpus's own seed never moves a scene")},
    RULES(panoramas),
    {"subjects", LM_OPTION_GROUP, .help = "the same rules for subjects",
     .children = subject_options},
    {"blocks", LM_OPTION_GROUP, .help = "splits of a sequence", .children = block_options},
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
