/* The table of a mixture's members, which `mix` and `inspect` both print. */
#ifndef LM_CLI_MEMBERS_H
#define LM_CLI_MEMBERS_H

#include <jansson.h>

/* `summary` is from lm_corpus_summary. */
void lm_print_members(const json_t *summary);

#endif
