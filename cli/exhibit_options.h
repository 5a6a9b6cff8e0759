/* Option rows for a command whose arguments start with an lm_exhibit_request. */
#ifndef LM_CLI_EXHIBIT_OPTIONS_H
#define LM_CLI_EXHIBIT_OPTIONS_H

#include "audit/exhibit.h"
#include "cli/command.h"

#define LM_EXHIBIT_PATH_OPTION                                                                     \
    {                                                                                              \
        LM_OPTION("path", TEXT, lm_exhibit_request, path, NULL,                                    \
                  "a corpus, a mixture, a shard, or a folder or list of panoramas"),               \
            .value_name = "PATH", .positional = true, .required = true                             \
    }
#define LM_EXHIBIT_OPTIONS                                                                         \
    {LM_OPTION("config", TEXT, lm_exhibit_request, config, NULL,                                   \
               "what the panoramas are meant for (default dual-camera)"),                          \
     .value_name = "CONFIG"},                                                                      \
        LM_SET_OPTION(lm_exhibit_request), LM_THREADS_OPTION(lm_exhibit_request),                  \
        LM_CACHE_OPTIONS(lm_exhibit_request)

#endif
