/* What the matte commands share: their files, and the options for them. */
#ifndef LM_CLI_MATTE_H
#define LM_CLI_MATTE_H

#include "cli/command.h"
#include "matting/backing.h"
#include "matting/canvas.h"

#define LM_FILE_OPTION(key, owner, member, needed, help_text)                                      \
    {                                                                                              \
        LM_OPTION(key, TEXT, owner, member, NULL, help_text), .value_name = "FILE",                \
                                                              .required = (needed)                 \
    }
#define LM_MATTE_OPTIONS(owner)                                                                    \
    LM_OUTPUT_OPTION(owner, "FILE", "the matte, with no curve: 16-bit PNG or TIFF, or float EXR"), \
        LM_MATTE_COMMON_OPTIONS(owner)
#define LM_MATTE_COMMON_OPTIONS(owner)                                                             \
    LM_FILE_OPTION("foreground", owner, foreground, false,                                         \
                   "also write the subject's colour, without the backing, and its alpha"),         \
        {LM_OPTION("transfer", CHOICE, owner, transfer, "auto",                                    \
                   "what integer inputs' codes mean; auto is as tagged, else sRGB"),               \
         .choices = LM_TRANSFERS},                                                                 \
        LM_JSON_OPTION(owner), LM_THREADS_OPTION(owner)

enum { LM_MOST_MATTE_INPUTS = 5 };

/* Fill in the paths; one that is NULL is left out. */
typedef struct {
    const char *paths[LM_MOST_MATTE_INPUTS];
    const char *matte, *foreground; /* the outputs */
    lm_frame frames[LM_MOST_MATTE_INPUTS];
    lm_matte_canvas canvas;
} lm_matte_files;

/* Refuses an output that cannot be written, or that is another of the files. */
lm_status lm_matte_files_check(const lm_matte_files *files, lm_error *err) LM_CHECKED;
/* Checks the outputs' names, and opens the inputs, which must be of one size. */
lm_status lm_matte_files_read(lm_matte_files *files, lm_transfer transfer, int threads,
                              lm_error *err) LM_CHECKED;
/* Does that, notes any curve that had to be assumed, and makes
 * the canvas. */
lm_status lm_matte_files_open(lm_matte_files *files, lm_transfer transfer, int threads,
                              lm_error *err) LM_CHECKED;
void lm_matte_files_free(lm_matte_files *files);
/* NULL if it was left out. */
const lm_frame *lm_matte_files_input(const lm_matte_files *files, int index);
/* How the inputs were read: "linear", "srgb", "tagged", or "mixed" if not all alike. */
const char *lm_matte_files_curve(const lm_matte_files *files);
/* Writes RGBA with the kind of alpha that the format takes, to which it changes `subject`. */
lm_status lm_matte_write_subject(const char *path, lm_picture *subject, lm_error *err) LM_CHECKED;
/* Writes the matte, and if it is wanted, the foreground that the takes show. */
lm_status lm_matte_files_write(const lm_matte_files *files, const lm_take *takes, int count,
                               lm_error *err) LM_CHECKED;

#endif
