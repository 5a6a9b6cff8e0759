#include "relight/stage/builtin.h"

#include <stdio.h>

#include "relight/stage/stage.h"

_Static_assert((int)LM_BUILTIN_SUBJECTS <= (int)LM_BUILTIN_LOOKS, "each subject needs its looks");

/* Every first run waits for these busts, and their time and size grow with the lamps. */
enum { LAMPS = 128 };

lm_status lm_builtin_pack(int index, const char *path, int threads, const lm_progress *progress,
                          lm_error *err) {
    LM_AUTO(lm_figure) figure = {0};
    LM_TRY(lm_figure_load("bust", &(lm_figure_options){.looks = lm_looks_builtin(index)}, &figure,
                          err));
    char person[LM_MAX_NAME];
    snprintf(person, sizeof person, "builtin-%d", index);
    lm_stage stage = {&figure,
                      person,
                      LAMPS,
                      .camera_count = 1,
                      .rotations = {lm_mat3_pose(0, 0, 0)},
                      .size = {LM_STAGE_SIDE, LM_STAGE_SIDE},
                      .fov = LM_STAGE_FOV * LM_DEGREE,
                      .samples = LM_STAGE_SAMPLES,
                      .threads = threads};
    return lm_stage_pack(&stage, path, progress, err);
}
