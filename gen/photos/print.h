/* A photograph taken apart by its matte, and the views that are cut from it. */
#ifndef LM_GEN_PHOTOS_PRINT_H
#define LM_GEN_PHOTOS_PRINT_H

#include "core/options.h"
#include "core/zoom.h"

/* Planes of a print: the photograph's RGB, the subject's RGB times alpha, and alpha. */
enum { LM_PRINT_SEEN = 0, LM_PRINT_OWN = 3, LM_PRINT_ALPHA = 6, LM_PRINT_PLANES };

typedef struct {
    lm_image rows; /* for each row, one plane after another */
    bool encoded;  /* colours are sRGB values, and not light */
    /* Where the subject lies, across and down, in pixels; a few stray hairs do not count. */
    double first[2], last[2];
} lm_print;

/* `photograph` is linear RGB from 0 to 1, and alpha. Free the print even if this fails. */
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

/* Each has a row's room. */
typedef struct {
    uint16_t *alpha;
    uint8_t *image, *foreground, *background; /* sRGB; the last may be NULL */
} lm_print_row;

/* From a row of a view. `scratch` holds three floats a pixel. */
void lm_print_write(const lm_print *print, float *const *planes, int width, float *scratch,
                    lm_print_row out);

#endif
