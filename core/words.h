/* The words of a command line: gathered, quoted for a shell, or run. */
#ifndef LM_CORE_WORDS_H
#define LM_CORE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "core/memory.h"

/* Owns its words. Zeroed is empty. A lack of memory is remembered, and told when it is used. */
typedef struct {
    char **items; /* ends with NULL */
    size_t count, capacity;
    bool failed;
} lm_words;

void lm_words_add(lm_words *words, const char *format, ...) LM_PRINTF(2);
/* Adds each word of a text whose words are parted by single spaces. */
void lm_words_add_all(lm_words *words, const char *text);
void lm_words_free(lm_words *words);

/* A line that any POSIX shell splits into just these words, to free(); or NULL. */
char *lm_words_line(const lm_words *words);
/* The same of one word. */
char *lm_word_quote(const char *word);
/* Adds the words of a line. Quotes and backslashes are a shell's, and nothing else is special. */
lm_status lm_words_split(const char *line, lm_words *words, lm_error *err) LM_CHECKED;

/* Starts the program, found on PATH and with no shell, writing to the descriptor `output`. Unless
 * `errors` is -1, it writes its errors there, leads a new process group, and reads nothing. */
lm_status lm_words_start(const lm_words *words, int output, int errors, pid_t *child,
                         lm_error *err) LM_CHECKED;
/* Runs it, and gives its standard output, to free(). Its standard error is ours. */
lm_status lm_words_run(const lm_words *words, char **output, lm_error *err) LM_CHECKED;

#endif
