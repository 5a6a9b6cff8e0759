/* The words of a command line: gathered, quoted for a shell, or run. */
#ifndef LM_CLI_WORDS_H
#define LM_CLI_WORDS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/memory.h"

/* Owns its words. Zeroed is empty. A lack of memory is remembered, and told when it is used. */
typedef struct {
    char **items; /* ends with NULL */
    size_t count, capacity;
    bool failed;
} lm_words;

void lm_words_add(lm_words *words, const char *format, ...) LM_PRINTF(2);
void lm_words_free(lm_words *words);

/* A line that any POSIX shell splits into just these words, to free(); or NULL. */
char *lm_words_line(const lm_words *words);
/* The same of one word. */
char *lm_word_quote(const char *word);

/* Runs the program, found on PATH and with no shell, and gives its standard output, to free(). Its
 * standard error is ours. */
lm_status lm_words_run(const lm_words *words, char **output, lm_error *err) LM_CHECKED;

#endif
