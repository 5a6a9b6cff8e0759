#include "api/call.h"

#include <stdlib.h>

#include "core/version.h"

_Static_assert((int)LIGHTMILL_MAX_RANK == (int)LM_MAX_RANK, "the two limits must agree");

lm_error *lm_api_error(void) {
    static _Thread_local lm_error last;
    return &last;
}

lm_status lm_api_take_texts(const char *const *list, lm_texts *texts, lm_error *err) {
    static const lm_option option = {.type = LM_OPTION_TEXTS};
    for (; list && *list; list++)
        LM_TRY(lm_option_parse(&option, *list, texts, err));
    return LM_OK;
}

lm_status lm_api_take_choice(const char *name, const char *choices, const char *text, int *choice,
                             lm_error *err) {
    const lm_option option = {.type = LM_OPTION_CHOICE, .choices = choices};
    *choice = 0;
    lm_status status = text ? lm_option_parse(&option, text, choice, err) : LM_OK;
    if (status)
        lm_error_prefix(err, "%s", name);
    return status;
}

lm_status lm_api_take_settings(const lm_option *options, const char *const *set, void *settings,
                               lm_error *err) {
    LM_TRY(lm_options_reset(options, settings, err));
    for (; set && *set; set++) {
        size_t length = strcspn(*set, "=");
        LM_AUTO_FREE char *key = lm_format("%.*s", (int)length, *set);
        if (!key)
            return LM_FAIL_MEMORY(err);
        const lm_option *option = lm_options_find(options, key);
        lm_status status =
            option && (*set)[length]
                ? lm_option_parse(option, *set + length + 1, settings, err)
                : LM_FAIL(err, LM_BAD_USAGE,
                          "no such setting; the nearest is %s=", lm_options_nearest(options, key));
        if (status) {
            lm_error_prefix(err, "%s", key);
            return status;
        }
    }
    return LM_OK;
}

lightmill_field lm_api_field(const lm_field *field) {
    lightmill_field given = {field->name,  lm_type_name(field->type), field->meaning,
                             field->units, field->encoding,           lm_field_rank(field)};
    memcpy(given.shape, field->shape, sizeof given.shape);
    return given;
}

void lightmill_free(void *memory) {
    free(memory);
}

const char *lightmill_error(void) {
    return lm_api_error()->message;
}

const char *lightmill_version(void) {
    return LM_VERSION;
}
