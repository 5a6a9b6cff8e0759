/* A photograph with its depth and perhaps its albedo, as `insert` and `lights` read them. */
#ifndef LM_CLI_PHOTO_INPUTS_H
#define LM_CLI_PHOTO_INPUTS_H

#include "cli/depth_options.h"
#include "formats/picture.h"

/* Rows for a command whose arguments have the members `depth`, `albedo` and `transfer`. */
#define LM_PHOTO_INPUT_OPTIONS(owner)                                                              \
    LM_DEPTH_OPTIONS(owner),                                                                       \
        {LM_OPTION("albedo", TEXT, owner, albedo, NULL,                                            \
                   "the true albedo, if it is known (default an estimate by Retinex)"),            \
         .value_name = "FILE"},                                                                    \
    {                                                                                              \
        LM_OPTION("transfer", CHOICE, owner, transfer, "auto",                                     \
                  "what an integer photograph's codes mean; auto is as tagged, else sRGB"),        \
            .choices = LM_TRANSFERS                                                                \
    }

typedef struct {
    const char *path, *albedo_path; /* the second may be NULL */
    lm_picture photo, albedo;
    lm_depth depth;
} lm_photo_inputs;

/* Fill in the paths first, and free it even if this fails. */
lm_status lm_photo_inputs_read(lm_photo_inputs *inputs, const lm_depth_options *depth,
                               lm_transfer transfer, int threads, lm_error *err) LM_CHECKED;
void lm_photo_inputs_free(lm_photo_inputs *inputs);
/* NULL if none was given. */
static inline const lm_image *lm_photo_inputs_albedo(const lm_photo_inputs *inputs) {
    return inputs->albedo_path ? &inputs->albedo.image : NULL;
}

#endif
