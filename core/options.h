/* Option tables. A parameter is declared once, with its name, help, range and default; command
 * lines, configs, help and the reference docs all derive from that. A table ends with {0}, and
 * fills a struct through offsets. Text values are borrowed from the text that was parsed. */
#ifndef LM_CORE_OPTIONS_H
#define LM_CORE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/error.h"
#include "core/image.h"
#include "core/random.h"

typedef enum {
    LM_OPTION_FLAG,         /* bool */
    LM_OPTION_INT,          /* int */
    LM_OPTION_LONG,         /* int64_t */
    LM_OPTION_REAL,         /* double */
    LM_OPTION_TEXT,         /* const char * */
    LM_OPTION_PATH,         /* const char *; in a config file, relative to that file */
    LM_OPTION_CHOICE,       /* int or enum: an index into `choices` */
    LM_OPTION_SIZE,         /* lm_size, written WxH */
    LM_OPTION_REALS,        /* double[count], written [a, b, ...] */
    LM_OPTION_DISTRIBUTION, /* lm_distribution: 5, [-20, 20], normal(0, 5) or choice(1, 2, 4) */
    LM_OPTION_TEXTS,        /* lm_texts; each mention adds one */
    LM_OPTION_GROUP,        /* a struct described by `children` */
    LM_OPTION_NAMED,        /* up to `count` such structs, under names the user chooses */
} lm_option_type;

enum { LM_MAX_TEXTS = 256 };

typedef struct {
    int count;
    const char *items[LM_MAX_TEXTS];
} lm_texts;

typedef struct lm_option {
    const char *name;
    lm_option_type type;
    size_t offset;
    const char *fallback; /* the default as a user would type it; NULL leaves the value zeroed */
    const char *help;
    double min, max;     /* inclusive; both 0 for no bounds */
    const char *choices; /* "gravity|device|world" */
    const struct lm_option *children;
    int count;
    /* LM_OPTION_NAMED fills an array of structs of this size. Each starts with `const char *name`,
     * which is NULL in those not used. */
    size_t stride;
    /* A path whose file counts only by what it says: a resolved config has null for it. */
    bool unrecorded;
    /* On a command line only: */
    const char *value_name; /* FILE, DIR */
    char letter;            /* -o */
    bool positional, required;
    bool trailing; /* a positional one that takes the words after "--", and no others */
} lm_option;

/* A constant's value as the text of a default. */
#define LM_QUOTE(constant) LM_QUOTE_TEXT(constant)
#define LM_QUOTE_TEXT(text) #text

/* The start of a table row; further members follow by name. */
#define LM_OPTION(key, kind, owner, member, fallback_text, help_text)                              \
    .name = (key), .type = LM_OPTION_##kind, .offset = offsetof(owner, member),                    \
    .fallback = (fallback_text), .help = (help_text)

static inline void *lm_option_value(const lm_option *option, const void *settings) {
    return (char *)settings + option->offset;
}

/* Sets every default of `table`, groups included, in zeroed `settings`. */
lm_status lm_options_reset(const lm_option *table, void *settings, lm_error *err) LM_CHECKED;
/* Letter case does not matter, nor '-' against '_'. NULL if there is no such option. */
const lm_option *lm_options_find(const lm_option *table, const char *name);
/* The name in `table` that is fewest edits from `name`. */
const char *lm_options_nearest(const lm_option *table, const char *name);
/* Parses one value. The error says what was expected; the caller prefixes where it stood. */
lm_status lm_option_parse(const lm_option *option, const char *text, void *settings,
                          lm_error *err) LM_CHECKED;
/* The name of choice `index`, which is `*length` bytes long, or NULL past the last. */
const char *lm_option_choice(const lm_option *option, int index, int *length);
/* What a value of this option looks like, as "a whole number". */
const char *lm_option_form(const lm_option *option);

#endif
