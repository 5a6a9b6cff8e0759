#include "core/progress.h"

#include <stdarg.h>
#include <stdio.h>

void lm_progress_note(const lm_progress *progress, const char *format, ...) {
    if (!progress || !progress->note)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    progress->note(progress->context, text);
}
