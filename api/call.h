/* What every function of the public API does on its way in and out. */
#ifndef LM_API_CALL_H
#define LM_API_CALL_H

#include "api/lightmill.h"
#include "store/fields.h"

/* This thread's, which lightmill_error() reads. */
lm_error *lm_api_error(void);

/* The two lists of statuses are in the same order. */
static inline lightmill_status lm_api_status(lm_status status) {
    return (lightmill_status)status;
}

/* `list` ends with NULL, or is NULL. Its texts are borrowed. */
lm_status lm_api_take_texts(const char *const *list, lm_texts *texts, lm_error *err) LM_CHECKED;
/* The place of `text` among `choices`, as "a|b"; 0 if it is NULL. */
lm_status lm_api_take_choice(const char *name, const char *choices, const char *text, int *choice,
                             lm_error *err) LM_CHECKED;
/* Fills zeroed `settings` from the defaults and a list of "key=value", which is as above. */
lm_status lm_api_take_settings(const lm_option *options, const char *const *set, void *settings,
                               lm_error *err) LM_CHECKED;
/* It borrows the field's texts. */
lightmill_field lm_api_field(const lm_field *field);

#define LM_REQUIRE(argument, err)                                                                  \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return LM_FAIL(err, LM_BAD_USAGE, "%s is NULL", #argument);                            \
    } while (0)

#endif
