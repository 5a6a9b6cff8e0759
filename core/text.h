/* Numbers and names as people type them, whatever the process's locale. */
#ifndef LM_CORE_TEXT_H
#define LM_CORE_TEXT_H

#include <stdbool.h>

/* Reads a finite number at `*cursor`, and steps past it and any spaces around it. */
bool lm_text_number(const char **cursor, double *value);
/* Edits between two names, ignoring letter case and '-' against '_'; a swap counts as one. */
int lm_text_distance(const char *a, const char *b);
/* Whether `path` ends in `suffix`, in any letter case. */
bool lm_text_ends_with(const char *path, const char *suffix);
/* Ends the line at `*cursor` and steps past it. Gives the line, less any byte-order mark. */
char *lm_text_take_line(char **cursor);

#endif
