/* A face model's file: HDF5, one checksummed dataset an array, in the units of the meshes that it
 * was built from. docs/faces.md gives the layout. */
#ifndef LM_RELIGHT_FACE_MODEL_FILE_H
#define LM_RELIGHT_FACE_MODEL_FILE_H

#include "relight/face/model.h"

enum { LM_FACE_MODEL_VERSION = 1 };
/* Numbers in one basis: 2 GiB of them. */
#define LM_FACE_MAX_VALUES ((size_t)1 << 29)

/* The model as it is stored, which may lack `mean_colour`. Free `model` even if this fails. */
lm_status lm_face_model_read(const char *path, lm_face_model *model, lm_error *err) LM_CHECKED;
/* The file appears whole or not at all. */
lm_status lm_face_model_write(const lm_face_model *model, const char *path,
                              lm_error *err) LM_CHECKED;

#endif
