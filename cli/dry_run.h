/* `--dry-run`, of `gen` and of `submit`. */
#ifndef LM_CLI_DRY_RUN_H
#define LM_CLI_DRY_RUN_H

#include "gen/generate.h"

lm_status lm_print_dry_run(const lm_generate_request *request, bool json, lm_error *err) LM_CHECKED;

#endif
