/* A fit's file: JSON, laid out as docs/face-fit.md says. It names its photograph and its model, and
 * holds their hashes. */
#ifndef LM_RELIGHT_FACE_FIT_FILE_H
#define LM_RELIGHT_FACE_FIT_FILE_H

#include "formats/json.h"
#include "formats/picture.h"
#include "relight/face/fit.h"
#include "relight/face/subject.h"

/* A fit with all that it refers to. It owns all; start it zeroed, and free it even on failure. */
typedef struct {
    lm_face_fit fit;
    lm_face_source source;
    lm_picture photo; /* RGB */
    char *model_path; /* NULL for the built-in one */
    char *photo_path;
    lm_transfer transfer;
    lm_hash photo_hash;
    double lens; /* radians along the long side, by the photograph's Exif block; or 0 */
} lm_fitted;

/* Reads the two, and leaves `fit` as it is. */
lm_status lm_fitted_start(lm_fitted *fitted, const char *photo, const char *model,
                          lm_transfer transfer, lm_error *err) LM_CHECKED;
/* `photo` and `model`, unless NULL, say where those files lie now. */
lm_status lm_fitted_read(const char *path, const char *photo, const char *model, lm_fitted *fitted,
                         lm_error *err) LM_CHECKED;
lm_status lm_fitted_write(const lm_fitted *fitted, const char *path, lm_error *err) LM_CHECKED;
void lm_fitted_free(lm_fitted *fitted);

/* A new object with all of a fit's numbers, or NULL. */
json_t *lm_face_fit_json(const lm_face_fit *fit, const lm_face_model *model);
/* The reverse, for a photograph of this size. The caller's error names the source. */
lm_status lm_face_fit_parse(json_t *json, const lm_face_model *model, lm_size photo,
                            lm_face_fit *fit, lm_error *err) LM_CHECKED;
/* A fit's `lamps` alone. */
lm_status lm_face_light_parse(json_t *json, lm_face_light *light, lm_error *err) LM_CHECKED;

#endif
