/* Man pages, from the commands' option tables. */
#include <string.h>

#include "cli/command.h"
#include "core/version.h"
#include "formats/draft.h"
#include "formats/file.h"

typedef struct {
    const char *out;
} arguments;

static const lm_option options[] = {
    LM_OUTPUT_OPTION(arguments, "DIR", "the folder for the pages, named man1 by custom"), {0}};

/* So that roff takes none of it for a request, and an option can be pasted from the page. */
static void print_text(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", out);
        static const char special[] = "\\-'`~^";
        static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
        const char *found = strchr(special, *at);
        if (found)
            fputs(escapes[found - special], out);
        else
            fputc(*at, out);
    }
}

static void print_line(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    print_text(out, text);
    fputc('\n', out);
}

typedef struct {
    char text[64];
} page_name;

static page_name name_page(const lm_command *command) {
    page_name name;
    snprintf(name.text, sizeof name.text, "lightmill-%s", command->name);
    for (char *space; (space = strchr(name.text, ' '));)
        *space = '-';
    return name;
}

static void print_head(FILE *out, const char *name, const char *summary) {
    fprintf(out, ".TH %s 1 \"\" \"lightmill %s\"\n.nh\n.ad l\n.SH NAME\n%s", name, LM_VERSION,
            name);
    print_line(out, " \\- ", summary);
    fputs(".SH SYNOPSIS\n", out);
}

static void print_option(FILE *out, const lm_option *option) {
    fputs(".TP\n\\fB", out);
    if (option->letter)
        fprintf(out, "\\-%c, ", option->letter);
    print_text(out, lm_option_typed(option).text);
    print_line(out, "\\fP\n", option->help);
    if (option->fallback) {
        fputs("(default ", out);
        print_text(out, option->fallback);
        fputs(")\n", out);
    }
}

static void print_command(FILE *out, const lm_command *command) {
    print_head(out, name_page(command).text, command->summary);
    print_line(out, "", lm_command_usage(command).text);
    if (command->details)
        print_line(out, ".SH DESCRIPTION\n", command->details);
    fputs(".SH OPTIONS\n", out);
    for (const lm_option *option = command->options; option->name; option++)
        print_option(out, option);
    print_option(out, &lm_kernels_option);
    print_line(out, ".SH EXAMPLE\n.nf\n", command->example);
    fputs(".fi\n.SH SEE ALSO\n.BR lightmill (1)\n", out);
}

static void print_index(FILE *out) {
    print_head(out, "lightmill", LM_PURPOSE);
    fputs("lightmill COMMAND [options]\n.SH COMMANDS\n", out);
    LM_EACH_COMMAND (at) {
        fprintf(out, ".TP\n.BR %s (1)\n", name_page(*at).text);
        print_line(out, "", (*at)->summary);
    }
    print_line(out, ".SH CONFIGS\n",
               "'lightmill config' lists the built-in configs, and 'lightmill config --keys "
               "RECIPE' describes the keys of one.");
    fputs(".SH EXIT STATUS\n0 for success, 1 for bad data or a failed check, 2 for bad usage.\n",
          out);
}

/* The index, if `command` is NULL. */
static lm_status write_page(const char *folder, const lm_command *command, lm_error *err) {
    LM_AUTO_FREE char *path =
        lm_format("%s/%s.1", folder, command ? name_page(command).text : "lightmill");
    if (!path)
        return LM_FAIL_MEMORY(err);
    LM_AUTO(lm_draft) page = {0};
    LM_TRY(lm_draft_open(&page, err));
    if (command)
        print_command(page.out, command);
    else
        print_index(page.out);
    return lm_draft_save(&page, path, err);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(lm_folder_create(args->out, err));
    LM_EACH_COMMAND (at) {
        LM_TRY(write_page(args->out, *at, err));
    }
    return write_page(args->out, NULL, err);
}

LM_COMMAND(.name = "manual", .summary = "Write a man page for each command.",
           .example = "lightmill manual --out ~/.local/share/man/man1", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
