/* How long work tells its caller where it stands, and learns that it should stop. */
#ifndef LM_CORE_PROGRESS_H
#define LM_CORE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Either function may be NULL. They are called from any thread, but one call at a time. */
typedef struct {
    /* `unit` is what is counted: "panoramas", "samples". False stops the work with LM_STOPPED. */
    bool (*step)(void *context, const char *unit, int64_t done, int64_t total);
    /* Something that the user should know, which is no error. */
    void (*note)(void *context, const char *text);
    void *context;
} lm_progress;

static inline bool lm_progress_step(const lm_progress *progress, const char *unit, int64_t done,
                                    int64_t total) {
    return !progress || !progress->step || progress->step(progress->context, unit, done, total);
}
void lm_progress_note(const lm_progress *progress, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
