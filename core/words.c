#include "core/words.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/letters.h"

void lm_words_add(lm_words *words, const char *format, ...) {
    LM_C_LOCALE;
    lm_error ignored;
    va_list values;
    va_start(values, format);
    words->failed =
        words->failed ||
        lm_reserve(&words->items, &words->capacity, words->count + 2, sizeof(char *), &ignored) ||
        vasprintf(&words->items[words->count], format, values) < 0;
    va_end(values);
    if (!words->failed)
        words->items[++words->count] = NULL;
}

void lm_words_add_all(lm_words *words, const char *text) {
    for (size_t length; (length = strcspn(text, " ")); text += length + (text[length] != '\0'))
        lm_words_add(words, "%.*s", (int)length, text);
}

void lm_words_free(lm_words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (lm_words){0};
}

static void put_quoted(const char *word, FILE *to) {
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
    fputs(plain ? "" : "'", to);
    for (const char *at = word; *at; at++)
        if (*at == '\'')
            fputs("'\\''", to);
        else
            fputc(*at, to);
    fputs(plain ? "" : "'", to);
}

char *lm_words_line(const lm_words *words) {
    char *line = NULL;
    size_t size;
    FILE *to = words->failed ? NULL : open_memstream(&line, &size);
    if (!to)
        return NULL;
    for (size_t i = 0; i < words->count; i++) {
        fputs(i ? " " : "", to);
        put_quoted(words->items[i], to);
    }
    if (fclose(to) == 0)
        return line;
    free(line);
    return NULL;
}

char *lm_word_quote(const char *word) {
    return lm_words_line(&(lm_words){(char **)&word, 1});
}

/* Copies one word to `out`, and gives its end; or NULL if a quote is left open. */
static const char *take_word(const char *at, char *out) {
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            *out++ = *++at;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else
            *out++ = *at;
    }
    *out = '\0';
    return quote ? NULL : at;
}

lm_status lm_words_split(const char *line, lm_words *words, lm_error *err) {
    LM_AUTO_FREE char *word = malloc(strlen(line) + 1);
    for (const char *at = line; word && *(at += strspn(at, " \t\n\v\f\r"));) {
        if (!(at = take_word(at, word)))
            return LM_FAIL(err, LM_BAD_USAGE, "%s: a quote is left open; close it", line);
        lm_words_add(words, "%s", word);
    }
    return word && !words->failed ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_words_start(const lm_words *words, int output, int errors, pid_t *child,
                         lm_error *err) {
    if (words->failed)
        return LM_FAIL_MEMORY(err);
    bool apart = errors >= 0;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int cause = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (apart && !cause)
        cause = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (apart && !cause)
        cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (apart && !cause)
        cause = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (!cause)
        cause = posix_spawnp(child, words->items[0], &actions, &attributes, words->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = cause;
    return cause ? LM_FAIL_ERRNO(err, "cannot run %s", words->items[0]) : LM_OK;
}

/* Closes the descriptor. */
static char *read_to_end(int descriptor) {
    FILE *from = fdopen(descriptor, "r");
    char *text = NULL;
    if (!from) {
        close(descriptor);
        return NULL;
    }
    if (getdelim(&text, &(size_t){0}, '\0', from) < 0 && text)
        *text = '\0';
    fclose(from);
    return text;
}

lm_status lm_words_run(const lm_words *words, char **output, lm_error *err) {
    *output = NULL;
    if (words->failed)
        return LM_FAIL_MEMORY(err);
    const char *name = words->items[0];
    int ends[2], outcome = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return LM_FAIL_ERRNO(err, "cannot run %s", name);
    lm_status status = lm_words_start(words, ends[1], -1, &child, err);
    close(ends[1]);
    *output = read_to_end(ends[0]);
    LM_TRY(status);
    if (waitpid(child, &outcome, 0) != child || outcome != 0)
        return LM_FAIL(err, LM_BAD_DATA, "%s failed", name);
    return *output ? LM_OK : LM_FAIL_MEMORY(err);
}
