/* Shell completion, from the commands' option tables. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "gen/config_file.h"

typedef struct {
    enum { BASH, ZSH } shell;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("shell", CHOICE, arguments, shell, NULL, "the shell to write it for"),
     .choices = "bash|zsh", .positional = true, .required = true},
    {0},
};

/* Each shell's function sets `typed`, the words before the cursor's, and `current`. The cases
 * between then set `offered`; where none of those fits, the shell offers files. */
static const char *const openings[] = {
    [BASH] =
        "_lightmill() {\n"
        "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\" current=${COMP_WORDS[COMP_CWORD]}\n",
    [ZSH] = "#compdef lightmill\n"
            "_lightmill() {\n"
            "    local typed=${(j: :)words[2,CURRENT-1]} current=${words[CURRENT]}\n"};
static const char *const closings[] = {
    [BASH] = "    mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$current\")\n"
             "}\n"
             "complete -o default -F _lightmill lightmill\n",
    [ZSH] = "    compadd -- ${=offered} || _files\n"
            "}\n"
            "if [[ ${funcstack[1]} == _lightmill ]]; then _lightmill; else compdef _lightmill "
            "lightmill; fi\n"};

static void print_values(const lm_option *option) {
    int length;
    const char *choice;
    for (int i = 0; option->choices && (choice = lm_option_choice(option, i, &length)); i++)
        printf(" %.*s", length, choice);
    if (option->name && strcmp(option->name, "config") == 0)
        for (const lm_builtin_config *config = lm_builtin_configs; config->name; config++)
            printf(" %s", config->name);
}

static void print_option(const lm_option *option) {
    if (option->positional || !option->choices)
        return;
    printf("        *' --%s') offered='", option->name);
    print_values(option);
    puts("' ;;");
}

static void print_command(const lm_command *command) {
    printf("    '%s' | '%s '*)\n        flags='--help --kernels", command->name, command->name);
    for (const lm_option *option = command->options; option->name; option++)
        if (!option->positional)
            printf(" --%s", option->name);
    printf("'\n        case $typed in\n");
    if (command->options->positional) {
        printf("        '%s') offered='", command->name);
        print_values(command->options);
        puts("' ;;");
    }
    for (const lm_option *option = command->options; option->name; option++)
        print_option(option);
    print_option(&lm_kernels_option);
    puts("        esac ;;");
}

static lm_status run(const void *parsed, lm_error *err) {
    (void)err;
    const arguments *args = parsed;
    printf("%s    local offered='' flags=--help\n", openings[args->shell]);
    LM_EACH_COMMAND (at) {
        const char *name = (*at)->name;
        const int first = (int)strcspn(name, " ");
        printf("    [[ $typed == '' ]] && offered+=' %.*s'\n", first, name);
        if (name[first])
            printf("    [[ $typed == %.*s ]] && offered+='%s'\n", first, name, name + first);
    }
    puts("    case $typed in");
    LM_EACH_COMMAND (at) {
        print_command(*at);
    }
    printf("    esac\n    [[ $current == -* ]] && offered=$flags\n%s", closings[args->shell]);
    return LM_OK;
}

LM_COMMAND(.name = "completion", .summary = "Print a script that completes commands in a shell.",
           .example = "source <(lightmill completion bash)", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
