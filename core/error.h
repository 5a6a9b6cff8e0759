/* Errors. A fallible function returns an lm_status and, on failure, describes it once in the
 * caller's lm_error: the file or key, the cause, and the remedy. Callers only pass it up. */
#ifndef LM_CORE_ERROR_H
#define LM_CORE_ERROR_H

#define LM_CHECKED __attribute__((warn_unused_result))
#define LM_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

typedef enum {
    LM_OK,
    LM_BAD_DATA,  /* an input is damaged or unsuitable, or a check failed */
    LM_BAD_USAGE, /* an option or a config is wrong */
    LM_SYSTEM,    /* the system refused: memory, disk, permissions */
    LM_STOPPED,   /* the caller asked to stop */
} lm_status;

typedef struct {
    char message[2048];
} lm_error;

void lm_error_set(lm_error *err, const char *format, ...) LM_PRINTF(2);
/* The same, followed by ": " and the text of errno. */
void lm_error_set_errno(lm_error *err, const char *format, ...) LM_PRINTF(2);
/* Puts a place, such as a file and line, and ": " before the message. */
void lm_error_prefix(lm_error *err, const char *format, ...) LM_PRINTF(2);
/* Adds to the end of the message. */
void lm_error_append(lm_error *err, const char *format, ...) LM_PRINTF(2);

#define LM_FAIL(err, status, ...) (lm_error_set(err, __VA_ARGS__), (status))
#define LM_FAIL_ERRNO(err, ...) (lm_error_set_errno(err, __VA_ARGS__), LM_SYSTEM)
#define LM_FAIL_MEMORY(err) LM_FAIL(err, LM_SYSTEM, "out of memory; use fewer threads or less data")

#define LM_TRY(call)                                                                               \
    do {                                                                                           \
        lm_status lm_tried = (call);                                                               \
        if (lm_tried != LM_OK)                                                                     \
            return lm_tried;                                                                       \
    } while (0)

#endif
