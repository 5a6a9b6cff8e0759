/* Capture policies compared on one log: camera time, battery and map quality. */
#ifndef LM_AUDIT_POLICY_REPORT_H
#define LM_AUDIT_POLICY_REPORT_H

#include <jansson.h>

#include "gen/phone/policy.h"
#include "splits/settings.h"

typedef struct {
    lm_policy_settings policy; /* first, so that its own offsets serve in the table */
    const char *log, *plot;
    lm_split split; /* LM_SPLITS for all */
    double fov, front_fov;
    bool schedule;
    int threads;
} lm_policy_request;

#define LM_POLICY_REQUEST(key, kind, ...) LM_OPTION(#key, kind, lm_policy_request, key, __VA_ARGS__)
/* All but the log and the threads. */
#define LM_POLICY_REQUEST_OPTIONS                                                                  \
    {LM_POLICY_REQUEST(split, CHOICE, "all", "of a corpus"), .choices = "train|val|test|all"},     \
        {LM_POLICY_REQUEST(fov, REAL, "120", "of a table's images: degrees along the long side"),  \
         .min = 1, .max = 170},                                                                    \
        {LM_OPTION("front-fov", REAL, lm_policy_request, front_fov, "70",                          \
                   "the same of its front images"),                                                \
         .min = 1, .max = 170},                                                                    \
        LM_POLICY_OPTIONS,                                                                         \
        {LM_POLICY_REQUEST(plot, TEXT, NULL,                                                       \
                           "try other intervals too, and draw quality against energy as SVG"),     \
         .value_name = "FILE", .letter = 'o'},                                                     \
    {                                                                                              \
        LM_POLICY_REQUEST(schedule, FLAG, NULL, "list when each policy has the camera on")         \
    }

/* `*report` is new. A figure that the log cannot give is null, and so is the PSNR of no error. */
lm_status lm_policy_report(const lm_policy_request *request, json_t **report,
                           lm_error *err) LM_CHECKED;
/* Of a report that has curves and frames. */
lm_status lm_policy_plot(const json_t *report, const char *path, lm_error *err) LM_CHECKED;

#endif
