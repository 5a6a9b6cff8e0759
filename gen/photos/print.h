/* A photograph taken apart by its matte, and the views that are cut from it. */
#ifndef LM_GEN_PHOTOS_PRINT_H
#define LM_GEN_PHOTOS_PRINT_H

#include "core/options.h"
#include "core/zoom.h"

/* Planes of a print, in linear light: the subject's RGB times alpha, alpha, and the background's
 * RGB times 1 - alpha. */
enum { LM_PRINT_OWN = 0, LM_PRINT_ALPHA = 3, LM_PRINT_BEHIND, LM_PRINT_PLANES = 7 };

typedef struct {
    lm_image rows; /* for each row, one plane after another */
    /* Where the subject lies, across and down, in pixels; a few stray hairs do not count. */
    double first[2], last[2];
} lm_print;

/* `photograph` is linear RGB from 0 to 1, and alpha. With `encoded`, its two parts are those that
 * give it when they are mixed as sRGB values. Free the print even if this fails. */
lm_status lm_print_create(const lm_image *photograph, bool encoded, lm_print *print,
                          lm_error *err) LM_CHECKED;

typedef struct {
    lm_size size;
    lm_distribution zoom, shift_x, shift_y;
} lm_cropping;

extern const lm_option lm_cropping_options[];

/* A view that lies within the photograph, around the subject's top. With no `random` it is the
 * widest.
 */
lm_zoom_job lm_print_crop(const lm_print *print, const lm_cropping *cropping,
                          const lm_random *random, bool mirrored);

/* Divides the background by its share, in a row of a view, as lm_composite takes it. */
void lm_print_reveal(float *const *planes, int width);

#endif
