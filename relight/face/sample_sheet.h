/* One picture of many sampled subjects, each relit from its pack. */
#ifndef LM_RELIGHT_FACE_SAMPLE_SHEET_H
#define LM_RELIGHT_FACE_SAMPLE_SHEET_H

#include "core/image.h"

enum { LM_SHEET_FACES = 400 };

/* For up to LM_SHEET_FACES. Runs of `together` share a row where they fit. */
lm_status lm_face_sheet_create(int count, int together, lm_image *sheet, lm_error *err) LM_CHECKED;
/* Threads may draw different faces at once. */
lm_status lm_face_sheet_draw(const lm_image *sheet, int index, const char *pack,
                             lm_error *err) LM_CHECKED;

#endif
