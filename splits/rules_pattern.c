/* Groups by a POSIX regular expression over the inputs' paths. */
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/memory.h"
#include "splits/rules_parts.h"

enum { MOST_CAPTURES = 9, MOST_REPEATS = 64 };

static const char *class_of(char letter) {
    return letter == 'd'   ? "0-9"
           : letter == 'w' ? "[:alnum:]_\x80-\xff"
           : letter == 's' ? " "
                           : NULL;
}

/* Writes \d, \w and \s out, which POSIX would take for letters. Gives what else it would misread or
 * choke on, or NULL. `out` has room for eight bytes for each of the pattern's. */
static const char *translate(const char *at, char *out) {
    long repeats = 1;
    for (bool listing = false; *at; at++) {
        if (*at == '\\' && class_of(at[1])) {
            out += sprintf(out, listing ? "%s" : "[%s]", class_of(*++at));
        } else if (*at == '\\' && at[1] && !strchr("\\.^$|?*+()[]{}/-_ ", at[1])) {
            return "of the escapes only \\d, \\w, \\s and punctuation are known";
        } else if (*at == '\\' && at[1]) {
            if (listing && strchr("-]", at[1]))
                return "in brackets, put ] first and - last, with no backslash";
            out += sprintf(out, listing ? "%c" : "\\%c", *++at);
        } else if (listing && strncmp(at, "[:", 2) == 0 && strstr(at, ":]")) {
            out = mempcpy(out, at, strstr(at, ":]") + 2 - at);
            at = strstr(at, ":]") + 1;
        } else if (!listing && strchr("(*+}", *at) && at[1] == '?') {
            return "there is no (?...) and no lazy match; write [^_]+ for text up to the first _";
        } else {
            if (!listing && *at == '{') {
                const char *last = at + strcspn(at, ",}");
                long count = strtol(*last == ',' && last[1] != '}' ? last + 1 : at + 1, NULL, 10);
                if (count > MOST_REPEATS || (repeats *= count > 1 ? count : 1) > 1 << 16)
                    return "its counts are too large; use + or *";
            }
            listing = listing ? *at != ']' : *at == '[';
            *out++ = *at;
        }
    }
    *out = '\0';
    return NULL;
}

static lm_status compile(const char *pattern, regex_t *regex, lm_error *err) {
    LM_AUTO_FREE char *posix = lm_alloc(strlen(pattern) + 1, 8);
    if (!posix)
        return LM_FAIL_MEMORY(err);
    const char *fault = translate(pattern, posix);
    if (fault)
        return LM_FAIL(err, LM_BAD_USAGE, "%s", fault);
    lm_letters_compose(posix);
    LM_C_LOCALE;
    int code = regcomp(regex, posix, REG_EXTENDED | REG_ICASE);
    if (!code)
        return LM_OK;
    char reason[128];
    regerror(code, regex, reason, sizeof reason);
    return LM_FAIL(err, LM_BAD_USAGE, "%s; write a regular expression, as '^([^_]+)_'", reason);
}

static bool fits(const regex_t *regex, const char *path, regmatch_t parts[MOST_CAPTURES + 1]) {
    LM_C_LOCALE;
    return regexec(regex, path, MOST_CAPTURES + 1, parts, 0) == 0;
}

/* The captured texts with slashes between them, or else the whole match. */
static lm_status add_match(const regex_t *regex, const char *name, lm_label *label, int *matches,
                           lm_error *err) {
    regmatch_t parts[MOST_CAPTURES + 1];
    LM_AUTO_FREE char *path = strdup(name);
    if (!path)
        return LM_FAIL_MEMORY(err);
    lm_letters_compose(path);
    if (!fits(regex, path, parts))
        return LM_OK;
    LM_AUTO_FREE char *group = lm_alloc_zeroed(strlen(path) + 1, LM_COUNT(parts));
    if (!group)
        return LM_FAIL_MEMORY(err);
    char *end = group;
    for (size_t i = regex->re_nsub > 0; i < LM_COUNT(parts); i++)
        if (parts[i].rm_eo > parts[i].rm_so)
            end += sprintf(end, "%s%.*s", end > group ? "/" : "", parts[i].rm_eo - parts[i].rm_so,
                           path + parts[i].rm_so);
    *matches += end > group;
    return end > group ? lm_label_add(&label->groups, NULL, group, err) : LM_OK;
}

lm_status lm_rules_pattern(lm_rules *rules, const char *pattern, const lm_inputs *inputs,
                           lm_error *err) {
    regex_t regex;
    lm_status status = compile(pattern, &regex, err);
    if (status) {
        lm_error_prefix(err, "%s.patterns: '%s'", rules->key, pattern);
        return status;
    }
    int matches = 0;
    for (int i = 0; i < rules->count && !status; i++)
        status = add_match(&regex, inputs->items[i].path, &rules->labels[i], &matches, err);
    regfree(&regex);
    if (status || matches)
        return status;
    lm_error_set(err,
                 "%s.patterns: '%s' fits no %s; write a regular expression for paths such as '%s'",
                 rules->key, pattern, rules->noun, inputs->items->path);
    return lm_rules_miss(rules, LM_BAD_USAGE, err);
}
