/* A view's drift as commands report it. */
#ifndef LM_RELIGHT_DRIFT_JSON_H
#define LM_RELIGHT_DRIFT_JSON_H

#include "formats/json.h"
#include "relight/capture.h"

/* A new object, or NULL. */
static inline json_t *lm_drift_json(lm_drift drift) {
    return json_pack("{si sf sf}", "frames", drift.frames, "before", drift.before, "left",
                     drift.left);
}

#endif
