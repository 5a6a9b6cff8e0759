/* The subjects of `--subjects builtin`: procedural busts, captured on the virtual stage. */
#ifndef LM_RELIGHT_STAGE_BUILTIN_H
#define LM_RELIGHT_STAGE_BUILTIN_H

#include "core/error.h"
#include "core/progress.h"

/* Five are the fewest that leave one each for val and test. Raise the version when any changes. */
enum { LM_BUILTIN_SUBJECTS = 5, LM_BUILTIN_VERSION = 4 };

/* Renders one and writes it as a pack. */
lm_status lm_builtin_pack(int index, const char *path, int threads, const lm_progress *progress,
                          lm_error *err) LM_CHECKED;

#endif
