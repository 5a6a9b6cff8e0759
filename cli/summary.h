/* What `gen` and `finalize` report. */
#ifndef LM_CLI_SUMMARY_H
#define LM_CLI_SUMMARY_H

#include "gen/generate.h"

/* `task` is zeroed unless the summary is a task's. */
lm_status lm_print_made(const char *folder, const lm_generate_summary *made, lm_part task,
                        bool json, lm_error *err) LM_CHECKED;

#endif
