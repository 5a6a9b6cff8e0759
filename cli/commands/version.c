#include <stdio.h>

#include "cli/command.h"
#include "core/cpu.h"
#include "core/version.h"

typedef struct {
    bool json;
} arguments;

static const lm_option options[] = {LM_JSON_OPTION(arguments), {0}};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (args->json)
        return lm_print_json(json_pack("{ss si si ss}", "version", LM_VERSION, "format",
                                       LM_FORMAT_VERSION, "renderer", LM_RENDERER_VERSION,
                                       "kernels", lm_cpu_kernels_name()),
                             err);
    printf("lightmill %s (format %d, renderer %d, %s kernels)\n", LM_VERSION, LM_FORMAT_VERSION,
           LM_RENDERER_VERSION, lm_cpu_kernels_name());
    return LM_OK;
}

LM_COMMAND(.name = "version", .summary = "Show the versions, and the kernels this processor runs.",
           .example = "lightmill version --json", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
