/* Whether a light table's axes agree with its images. Mirrored lamps give mirrored normals, and
 * those belong to no surface: their slopes have a curl, on a dome and in a bowl alike. */
#ifndef LM_RELIGHT_AXES_H
#define LM_RELIGHT_AXES_H

#include "relight/capture.h"

/* Gives 1 for each axis, or -1 where the images clearly show that it is reversed; or 0 where they
 * show that the table is wrong, but not in which way. */
lm_status lm_axes_check(const lm_capture *capture, int threads, lm_vec3 *signs,
                        lm_error *err) LM_CHECKED;

#endif
