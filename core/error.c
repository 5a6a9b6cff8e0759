#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"

__attribute__((format(printf, 3, 0))) static void describe(lm_error *err, const char *tail,
                                                           const char *format, va_list arguments) {
    LM_C_LOCALE;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    size_t used = strlen(err->message);
    if (tail)
        snprintf(err->message + used, sizeof err->message - used, ": %s", tail);
}

void lm_error_set(lm_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(err, NULL, format, arguments);
    va_end(arguments);
}

void lm_error_set_errno(lm_error *err, const char *format, ...) {
    int code = errno;
    char buffer[128];
    va_list arguments;
    va_start(arguments, format);
    describe(err, strerror_r(code, buffer, sizeof buffer), format, arguments);
    va_end(arguments);
    errno = code;
}

void lm_error_prefix(lm_error *err, const char *format, ...) {
    lm_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    describe(err, cause.message, format, arguments);
    va_end(arguments);
}

void lm_error_append(lm_error *err, const char *format, ...) {
    LM_C_LOCALE;
    size_t used = strlen(err->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
    va_end(arguments);
}
