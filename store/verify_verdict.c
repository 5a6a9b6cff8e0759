#include <stdarg.h>
#include <stdio.h>

#include "core/letters.h"
#include "splits/source.h"
#include "store/verify.h"

json_t *lm_verdict_text(const char *text) {
    LM_AUTO_FREE char *valid = lm_source_text(text);
    return json_string(valid);
}

void lm_verdict_free(lm_verdict *verdict) {
    json_decref(verdict->problems);
    json_decref(verdict->strays);
    json_decref(verdict->remedies);
    *verdict = (lm_verdict){0};
}

bool lm_verdict_add(lm_verdict *verdict, lm_problem problem) {
    json_auto_t *json = json_pack("{so ss so}", "path", lm_verdict_text(problem.path), "kind",
                                  problem.kind, "message", lm_verdict_text(problem.message));
    if (problem.field && *problem.field &&
        json_object_update_new(json, json_pack("{ss sI sI}", "field", problem.field, "first_sample",
                                               (json_int_t)problem.first_sample, "last_sample",
                                               (json_int_t)problem.last_sample)))
        return false;
    return json_array_append(verdict->problems, json) == 0;
}

bool lm_verdict_advise(lm_verdict *verdict, const char *format, ...) {
    LM_C_LOCALE;
    lm_error text;
    va_list values;
    va_start(values, format);
    vsnprintf(text.message, sizeof text.message, format, values);
    va_end(values);
    return json_array_append_new(verdict->remedies, lm_verdict_text(text.message)) == 0;
}
