/* A command's words and help, both from its option table. */
#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "core/cpu.h"

enum { MAX_OPTIONS = 64, FIRST_CODE = 256 };

const lm_option lm_kernels_option = {"kernels", LM_OPTION_CHOICE, .choices = LM_KERNEL_SETS,
                                     .help = "use no wider vector instructions than these"};

static struct {
    struct mention {
        const lm_option *option;
        const char *text;
    } * items;
    size_t count, capacity;
} mentions;

void lm_command_adopt(lm_option *options, const lm_option *more, size_t offset) {
    while (options->name)
        options++;
    for (; more->name; more++, options++) {
        *options = *more;
        options->offset += offset;
        /* A config's front_size is a command's --front-size. */
        char *name = strchr(more->name, '_') ? strdup(more->name) : NULL;
        for (char *c = name; c && (c = strchr(c, '_'));)
            *c = '-';
        if (name)
            options->name = name;
    }
}

static const char *value_name(const lm_option *option) {
    if (option->value_name)
        return option->value_name;
    switch (option->type) {
    case LM_OPTION_CHOICE:
        return option->choices;
    case LM_OPTION_SIZE:
        return "WxH";
    case LM_OPTION_PATH:
        return "PATH";
    case LM_OPTION_TEXT:
    case LM_OPTION_TEXTS:
        return "TEXT";
    default:
        return "N";
    }
}

static lm_status set(const lm_option *option, const char *text, void *arguments, lm_error *err) {
    LM_TRY(lm_reserve(&mentions.items, &mentions.capacity, mentions.count + 1,
                      sizeof *mentions.items, err));
    mentions.items[mentions.count++] = (struct mention){option, text};
    lm_status status = *text ? lm_option_parse(option, text, arguments, err)
                             : LM_FAIL(err, LM_BAD_USAGE, "the value is empty");
    if (status)
        lm_error_prefix(err, "%s%s", option->positional ? "" : "--",
                        option->positional ? value_name(option) : option->name);
    return status;
}

/* A bare word fills the next positional option. */
static lm_status set_positional(const lm_option *options, bool *given, const char *word,
                                void *arguments, lm_error *err) {
    for (int i = 0; options[i].name; i++)
        if (options[i].positional && !options[i].trailing &&
            (!given[i] || options[i].type == LM_OPTION_TEXTS)) {
            given[i] = true;
            return set(&options[i], word, arguments, err);
        }
    return LM_FAIL(err, LM_BAD_USAGE, "'%s' is one word too many", word);
}

static lm_status refuse(const lm_option *options, int code, char *word, lm_error *err) {
    if (code == ':')
        return LM_FAIL(err, LM_BAD_USAGE, "%s needs a value", word);
    word[strcspn(word, "=")] = '\0';
    if (optopt >= FIRST_CODE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s takes no value", word);
    if (optopt || !options->name)
        return LM_FAIL(err, LM_BAD_USAGE, "there is no option -%c", optopt ? optopt : '-');
    const char *nearest = lm_options_nearest(options, word + strspn(word, "-"));
    if (lm_options_find(options, nearest)->positional)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "there is no option %s; give the %s with no name before it", word, nearest);
    return LM_FAIL(err, LM_BAD_USAGE, "there is no option %s; the nearest is --%s", word, nearest);
}

lm_status lm_command_parse(const lm_command *command, int count, char **words, void *arguments,
                           lm_error *err) {
    const lm_option *options = command->options;
    struct option names[MAX_OPTIONS + 2] = {{"kernels", required_argument, NULL, FIRST_CODE - 1}};
    char letters[2 * MAX_OPTIONS + 3] = "-:", *letter = letters + 2;
    bool given[MAX_OPTIONS] = {0};
    for (int i = 0, named = 1; options[i].name; i++) {
        bool valued = options[i].type != LM_OPTION_FLAG;
        if (!options[i].positional)
            names[named++] = (struct option){options[i].name, valued, NULL, FIRST_CODE + i};
        if (options[i].letter)
            letter += sprintf(letter, "%c%s", options[i].letter, valued ? ":" : "");
    }
    LM_TRY(lm_options_reset(options, arguments, err));

    /* getopt skips its first word, which is here the command's name. */
    for (int code; (code = getopt_long(count + 1, words - 1, letters, names, NULL)) != -1;) {
        if (code == 1) {
            LM_TRY(set_positional(options, given, optarg, arguments, err));
        } else if (code == '?' || code == ':') {
            return refuse(options, code, words[optind - 2], err);
        } else if (code == FIRST_CODE - 1) {
            lm_kernel_set widest = LM_KERNELS_BASELINE;
            LM_TRY(set(&lm_kernels_option, optarg, &widest, err));
            lm_cpu_limit_kernels(widest);
        } else {
            int i = code >= FIRST_CODE ? code - FIRST_CODE : 0;
            while (code < FIRST_CODE && options[i].letter != code)
                i++;
            given[i] = true;
            LM_TRY(set(&options[i], optarg ? optarg : "true", arguments, err));
        }
    }
    const lm_option *rest = options;
    while (rest->name && !rest->trailing)
        rest++;
    for (int i = optind - 1; i < count; i++)
        LM_TRY(rest->name ? set(rest, words[i], arguments, err)
                          : set_positional(options, given, words[i], arguments, err));
    for (int i = 0; options[i].name; i++)
        if (options[i].required && !given[i])
            return LM_FAIL(
                err, LM_BAD_USAGE, "%s%s is missing: %s", options[i].positional ? "" : "--",
                options[i].positional ? value_name(&options[i]) : options[i].name, options[i].help);
    return LM_OK;
}

bool lm_command_was_given(const char *name) {
    for (size_t i = 0; i < mentions.count; i++)
        if (!strcmp(mentions.items[i].option->name, name))
            return true;
    return false;
}

void lm_command_repeat(const char *const *without, lm_words *words) {
    for (const struct mention *at = mentions.items; at < mentions.items + mentions.count; at++) {
        const char *const *name = without;
        while (*name && strcmp(*name, at->option->name) != 0)
            name++;
        if (*name || at->option->trailing)
            continue;
        if (!at->option->positional)
            lm_words_add(words, "--%s", at->option->name);
        if (at->option->type != LM_OPTION_FLAG)
            lm_words_add(words, "%s%s", at->option->positional && *at->text == '-' ? "./" : "",
                         at->text);
    }
}

lm_usage lm_option_typed(const lm_option *option) {
    lm_usage form;
    const char *more = option->type == LM_OPTION_TEXTS ? "..." : "";
    if (option->positional)
        snprintf(form.text, sizeof form.text, "%s%s%s", option->trailing ? "-- " : "",
                 value_name(option), more);
    else if (option->type == LM_OPTION_FLAG)
        snprintf(form.text, sizeof form.text, "--%s", option->name);
    else
        snprintf(form.text, sizeof form.text, "--%s %s%s", option->name, value_name(option), more);
    return form;
}

static void extend(lm_usage *usage, const char *before, const char *text, const char *after) {
    const size_t used = strlen(usage->text);
    if (snprintf(usage->text + used, sizeof usage->text - used, "%s%s%s", before, text, after) < 0)
        usage->text[used] = '\0';
}

lm_usage lm_command_usage(const lm_command *command) {
    lm_usage usage = {"lightmill"};
    extend(&usage, " ", command->name, "");
    for (const lm_option *option = command->options; option->name; option++)
        if (option->required)
            extend(&usage, " ", lm_option_typed(option).text, "");
        else if (option->positional && !option->trailing)
            extend(&usage, " [", lm_option_typed(option).text, "]");
    extend(&usage, " [", "options", "]");
    return usage;
}

static void print_row(const lm_option *option) {
    enum { COLUMN = 30 };
    int width = printf("  ");
    if (option->letter)
        width += printf("-%c, ", option->letter);
    width += printf("%s", lm_option_typed(option).text);
    if (width > COLUMN - 2)
        printf("\n%*s%s", COLUMN, "", option->help);
    else
        printf("%*s%s", COLUMN - width, "", option->help);
    if (option->fallback)
        printf(" (default %s)", option->fallback);
    putchar('\n');
}

void lm_command_help(const lm_command *command) {
    printf("usage: %s\n\n%s\n", lm_command_usage(command).text, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    putchar('\n');
    for (const lm_option *option = command->options; option->name; option++)
        print_row(option);
    print_row(&lm_kernels_option);
    printf("\nexample:\n  %s\n", command->example);
}
