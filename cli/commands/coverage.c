#include <stdio.h>

#include "cli/command.h"
#include "gen/phone/coverage.h"
#include "gen/recipes/lighting.h"

typedef struct {
    const char *config;
    lm_texts set;
    bool landscape, json;
} arguments;

static const lm_option options[] = {
    LM_CONFIG_OPTIONS(arguments),
    {LM_OPTION("landscape", FLAG, arguments, landscape, NULL,
               "lay every upright image on its side")},
    LM_JSON_OPTION(arguments),
    {0},
};

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_config) config = {0};
    const lm_lighting_settings *settings;
    LM_TRY(lm_config_load(args->config, args->set.items, args->set.count, &config, err));
    LM_TRY(lm_lighting_rig_settings(&config, &settings, err));
    lm_coverage coverage = lm_rig_coverage(&settings->rig, args->landscape);
    if (args->json)
        return lm_print_json(json_pack("{sf sf}", "solid_angle",
                                       round(coverage.solid_angle * 1e4) / 1e4, "anchors",
                                       round(coverage.anchors * 1e4) / 1e4),
                             err);
    printf("solid angle  %6.2f%% of the sphere\nanchors      %6.2f%% of 1280\n",
           100 * coverage.solid_angle, 100 * coverage.anchors);
    return LM_OK;
}

LM_COMMAND(
        .name = "coverage", .summary = "Measure how much of the sphere a rig sees.",
        .details =
            "The solid angle is the true share. Anchors is Xihe's metric, which papers quote and\n"
            "which runs higher. A rig with random cameras is averaged over 256 draws.",
        .example = "lightmill coverage dual-camera --set cameras.back.fov=90", .options = options,
        .arguments_size = sizeof(arguments), .run = run);
