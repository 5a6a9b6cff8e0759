#include "core/progress.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/letters.h"

void lm_progress_note(const lm_progress *progress, const char *format, ...) {
    if (!progress || !progress->note)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    locale_t outer = lm_locale_enter();
    vsnprintf(text, sizeof text, format, arguments);
    lm_locale_leave(&outer);
    va_end(arguments);
    progress->note(progress->context, text);
}
