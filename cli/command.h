/* A command is one file in cli/commands that ends with LM_COMMAND(...). Results go to standard
 * output, progress and errors to standard error. */
#ifndef LM_CLI_COMMAND_H
#define LM_CLI_COMMAND_H

#include <jansson.h>

#include "core/options.h"
#include "core/progress.h"
#include "core/words.h"

typedef struct {
    const char *name;    /* one word, or two as in "matte ratio" */
    const char *summary; /* one line */
    const char *details; /* may be NULL */
    const char *example;
    const lm_option *options;
    size_t arguments_size;
    /* `arguments` is the struct that `options` fills. */
    lm_status (*run)(const void *arguments, lm_error *err);
} lm_command;

/* The linker gathers the commands into one array. */
#define LM_COMMAND(...)                                                                            \
    static const lm_command this_command = {__VA_ARGS__};                                          \
    static const lm_command *const this_entry __attribute__((used, section("lm_commands"))) =      \
        &this_command

extern const lm_command *const lm_first_command[] __asm__("__start_lm_commands");
extern const lm_command *const lm_end_of_commands[] __asm__("__stop_lm_commands");
#define LM_EACH_COMMAND(at)                                                                        \
    for (const lm_command *const *(at) = lm_first_command; (at) != lm_end_of_commands; (at)++)

#define LM_PURPOSE "Makes training data for lighting estimation, portrait matting and relighting."

/* Every command has this one, beside those of its table. */
extern const lm_option lm_kernels_option;

/* Rows that many commands have. */
#define LM_PHOTOS_OPTION(owner)                                                                    \
    {                                                                                              \
        LM_OPTION("photos", TEXTS, owner, panoramas, NULL,                                         \
                  "for the photos recipe: folders that 'matte ensemble' wrote"),                   \
            .value_name = "DIR"                                                                    \
    }
#define LM_RECORDINGS_OPTION(owner)                                                                \
    {                                                                                              \
        LM_OPTION("recordings", TEXTS, owner, panoramas, NULL,                                     \
                  "for the paired recipe: recordings, or folders of them"),                        \
            .value_name = "PATH"                                                                   \
    }
#define LM_JSON_OPTION(owner)                                                                      \
    { LM_OPTION("json", FLAG, owner, json, NULL, "print the result as JSON") }
#define LM_THREADS_OPTION(owner)                                                                   \
    {                                                                                              \
        LM_OPTION("threads", INT, owner, threads, "0", "0 uses every processor allowed"),          \
            .max = 4096                                                                            \
    }
#define LM_OUTPUT_OPTION(owner, what, help_text)                                                   \
    {                                                                                              \
        LM_OPTION("out", TEXT, owner, out, NULL, help_text), .letter = 'o', .value_name = (what),  \
                                                             .required = true                      \
    }
#define LM_SET_OPTION(owner)                                                                       \
    {                                                                                              \
        LM_OPTION("set", TEXTS, owner, set, NULL, "change one key of the config"),                 \
            .value_name = "KEY=VALUE"                                                              \
    }
#define LM_CONFIG_OPTIONS(owner)                                                                   \
    {LM_OPTION("config", TEXT, owner, config, NULL, "a YAML file, or a built-in config's name"),   \
     .value_name = "CONFIG", .positional = true, .required = true},                                \
        LM_SET_OPTION(owner)

/* A command has one table. This adds the rows of another to its end, where it has room for them;
 * their struct lies at `offset` in the arguments. Call it from a constructor. */
void lm_command_adopt(lm_option *options, const lm_option *more, size_t offset);

/* Fills zeroed `arguments` from the words after the command's name. */
lm_status lm_command_parse(const lm_command *command, int count, char **words, void *arguments,
                           lm_error *err) LM_CHECKED;
bool lm_command_was_given(const char *name);
/* Adds the options that were parsed, in words that mean the same, but for the trailing ones and
 * those named in `without`, which ends with NULL. */
void lm_command_repeat(const char *const *without, lm_words *words);
void lm_command_help(const lm_command *command);

typedef struct {
    char text[512];
} lm_usage;

/* As "--size WxH", and as "lightmill crop PANORAMA --out FILE [options]". */
lm_usage lm_option_typed(const lm_option *option);
lm_usage lm_command_usage(const lm_command *command);
/* The full path that starts this program again, to free(); or NULL. */
char *lm_program_path(void);

/* Prints `value` and releases it. NULL is reported as a lack of memory. */
lm_status lm_print_json(json_t *value, lm_error *err) LM_CHECKED;
/* A bar on a terminal, or plain lines in a log. From this call on, SIGINT and SIGTERM make the next
 * step ask to stop; a second signal ends the process. */
const lm_progress *lm_terminal_progress(void);
/* Takes an unfinished bar off the screen. */
void lm_terminal_clear(void);

#endif
