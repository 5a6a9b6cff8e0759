#include "core/lights.h"
#include "cli/lighting.h"
#include "formats/panorama.h"

typedef struct {
    const char *panorama;
    int count;
    bool allow_ldr, json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("panorama", TEXT, arguments, panorama, NULL, "an HDR lat-long picture"),
     .value_name = "PANORAMA", .positional = true, .required = true},
    {LM_OPTION("count", INT, arguments, count, "5", "the most lights to fit"),
     .max = LM_MAX_LIGHTS},
    {LM_OPTION("allow-ldr", FLAG, arguments, allow_ldr, NULL,
               "accept an integer file, though its lights are clipped")},
    LM_JSON_OPTION(arguments),
    {0}};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_panorama) panorama = {0};
    LM_TRY(lm_panorama_read(
        args->panorama,
        &(lm_panorama_options){.allow_ldr = args->allow_ldr, .threads = lm_cpu_threads(0)},
        &panorama, err));
    json_auto_t *object = args->json ? json_object() : NULL;
    return lm_report_lighting(&panorama.radiance, args->count, object, err);
}

LM_COMMAND(.name = "lights",
           .summary = "Describe a panorama as ambient light, a few lights, and harmonics.",
           .details = "Yaw, pitch and radius are in degrees. `crop` with a light's yaw and pitch "
                      "looks straight at it.",
           .example = "lightmill lights studio.exr --count 3 --json", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
