#include "api/call.h"

#include "core/version.h"

lm_error *lm_api_error(void) {
    static _Thread_local lm_error last;
    return &last;
}

const char *lightmill_error(void) {
    return lm_api_error()->message;
}

const char *lightmill_version(void) {
    return LM_VERSION;
}
