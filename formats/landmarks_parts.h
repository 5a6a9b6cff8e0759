/* What the readers of landmark files share. */
#ifndef LM_FORMATS_LANDMARKS_PARTS_H
#define LM_FORMATS_LANDMARKS_PARTS_H

#include "formats/landmarks.h"

/* With no point found yet. Refuses counts beyond the limits. */
lm_status lm_landmarks_create(const char *path, int64_t frames, int64_t count,
                              lm_landmarks *landmarks, lm_error *err) LM_CHECKED;
/* Reads a table, of which .pts is one kind. */
lm_status lm_landmarks_read_table(const char *path, lm_landmarks *landmarks,
                                  lm_error *err) LM_CHECKED;

#endif
