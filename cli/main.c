/* Finds the command, runs it, and turns its status into the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "core/text.h"

/* The tarball's launcher starts the program through a loader, which /proc would name. */
char *lm_program_path(void) {
    return realpath(
        strchr(program_invocation_name, '/') ? program_invocation_name : "/proc/self/exe", NULL);
}

static void list_commands(FILE *to) {
    fputs("usage: lightmill COMMAND [options]\n\n" LM_PURPOSE "\n\n", to);
    LM_EACH_COMMAND (at)
        fprintf(to, "  %-18s %s\n", (*at)->name, (*at)->summary);
    fputs("\n'lightmill COMMAND --help' describes one. For example:\n"
          "  lightmill gen dual-camera --panoramas hdris --out corpus --samples 10000\n",
          to);
}

/* Those whose first of two words this is. False if there are none. */
static bool list_family(const char *word, FILE *to) {
    size_t length = strlen(word);
    bool any = false;
    LM_EACH_COMMAND (at)
        if (strncmp((*at)->name, word, length) == 0 && (*at)->name[length] == ' ') {
            if (!any)
                fprintf(to, "usage: lightmill %s COMMAND [options]\n\n", word);
            fprintf(to, "  %-18s %s\n", (*at)->name + length + 1, (*at)->summary);
            any = true;
        }
    return any;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* Sets `*used` to the number of words in the command's name. */
static lm_status find(int count, char **words, const lm_command **found, int *used, lm_error *err) {
    char pair[128];
    snprintf(pair, sizeof pair, "%s %s", words[0], count > 1 ? words[1] : "");
    const lm_command *nearest = NULL;
    int fewest = 0;
    LM_EACH_COMMAND (at) {
        *used = strchr((*at)->name, ' ') ? 2 : 1;
        int edits = lm_text_distance((*at)->name, *used == 2 ? pair : words[0]);
        if (edits == 0) {
            *found = *at;
            return LM_OK;
        }
        if (*used == 2 && strncmp((*at)->name, pair, strlen(words[0]) + 1) == 0)
            edits -= (int)sizeof pair;
        if (!nearest || edits < fewest) {
            nearest = *at;
            fewest = edits;
        }
    }
    return LM_FAIL(err, LM_BAD_USAGE,
                   "there is no command '%s'; the nearest is '%s', and --help lists them all",
                   words[0], nearest ? nearest->name : "");
}

static lm_status run(int count, char **words, lm_error *err) {
    bool help = asks_for_help(words[0]) || strcmp(words[0], "help") == 0;
    if (help && count == 1) {
        list_commands(stdout);
        return LM_OK;
    }
    if (count == 2 && (help || asks_for_help(words[1])) && list_family(words[help], stdout))
        return LM_OK;
    if (count == 1 && list_family(words[0], stderr))
        return LM_FAIL(err, LM_BAD_USAGE, "'%s' needs one of those after it", words[0]);
    if (strcmp(words[0], "--version") == 0)
        words[0] += 2;
    const lm_command *command;
    int used;
    LM_TRY(find(count - help, words + help, &command, &used, err));
    for (int i = used; i < count && strcmp(words[i], "--") != 0; i++)
        help |= asks_for_help(words[i]);
    if (help) {
        lm_command_help(command);
        return LM_OK;
    }
    LM_AUTO_FREE void *arguments = lm_alloc_zeroed(1, command->arguments_size);
    if (!arguments)
        return LM_FAIL_MEMORY(err);
    lm_status status = lm_command_parse(command, count - used, words + used, arguments, err);
    if (!status)
        return command->run(arguments, err);
    lm_error_append(err, "; see 'lightmill %s --help'", command->name);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        list_commands(stderr);
        return 2;
    }
    /* A limit on file size is then an error that is reported and cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);
    lm_error err = {0};
    lm_status status = run(argc - 1, argv + 1, &err);
    lm_terminal_clear();
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        status = LM_FAIL_ERRNO(&err, "cannot write the result");
    if (status)
        fprintf(stderr, "lightmill: %s\n", err.message);
    return status == LM_OK ? 0 : status == LM_BAD_USAGE ? 2 : 1;
}
