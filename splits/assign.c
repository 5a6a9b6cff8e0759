#include "splits/catalogue.h"

const lm_option lm_split_options[] = {
    {LM_OPTION("val", REAL, lm_split_settings, val, "0.1", "share of the scenes kept for val"),
     .max = 1},
    {LM_OPTION("test", REAL, lm_split_settings, test, "0.1", "share of the scenes kept for test"),
     .max = 1},
    {LM_OPTION("seed", LONG, lm_split_settings, seed, "0",
               "which scenes those are; the corpus's own seed never moves a scene")},
    {0},
};
