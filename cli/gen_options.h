/* The option rows that `gen` and `submit` share. They fill an lm_generate_request, which starts the
 * command's arguments. */
#ifndef LM_CLI_GEN_OPTIONS_H
#define LM_CLI_GEN_OPTIONS_H

#include "cli/command.h"
#include "gen/generate.h"

#define LM_CORPUS_OPTIONS                                                                          \
    LM_CONFIG_OPTIONS(lm_generate_request),                                                        \
        {LM_OPTION("panoramas", TEXTS, lm_generate_request, panoramas, NULL,                       \
                   "folders, image files, or lists of them"),                                      \
         .value_name = "PATH"},                                                                    \
        LM_PHOTOS_OPTION(lm_generate_request), LM_RECORDINGS_OPTION(lm_generate_request),          \
        {LM_OPTION("more", TEXTS, lm_generate_request, panoramas, NULL,                            \
                   "further panoramas, as in --panoramas *.exr"),                                  \
         .value_name = "PATH", .positional = true},                                                \
        {LM_OPTION("subjects", TEXTS, lm_generate_request, subjects, NULL,                         \
                   "captures, packs or meshes, folders of them, or builtin"),                      \
         .value_name = "PATH"},                                                                    \
        LM_OUTPUT_OPTION(lm_generate_request, "DIR",                                               \
                         "a new or empty folder, or a corpus to resume"),                          \
        {LM_OPTION("seed", LONG, lm_generate_request, seed, "0",                                   \
                   "another seed gives other samples"),                                            \
         .value_name = "S"},                                                                       \
        {LM_OPTION("samples", LONG, lm_generate_request, samples, NULL, "in all splits together"), \
         .min = 1, .max = 1e12},                                                                   \
        {LM_OPTION("samples-per-source", INT, lm_generate_request, samples_per_source, NULL,       \
                   "in place of --samples (by default 200; sequence 256, photos 1)"),              \
         .min = 1, .max = 1e9},                                                                    \
    {                                                                                              \
        LM_OPTION("extend", FLAG, lm_generate_request, extend, NULL,                               \
                  "add the new sources or samples to the corpus in DIR")                           \
    }

#define LM_INPUT_OPTIONS                                                                           \
    LM_CATALOGUE_OPTIONS(lm_generate_request), LM_FOLDER_OPTIONS(lm_generate_request, captures)

#define LM_DRY_RUN_OPTION(owner)                                                                   \
    {                                                                                              \
        LM_OPTION("dry-run", FLAG, owner, dry_run, NULL,                                           \
                  "print samples, shards, disk and core-hours, and make nothing")                  \
    }

#endif
