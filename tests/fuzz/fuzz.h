/* What the fuzz targets share. Each runs in an empty folder of its own, where it saves its input as
 * the files that a parser reads. */
#ifndef LM_TESTS_FUZZ_H
#define LM_TESTS_FUZZ_H

#include <assert.h>

#include "formats/file.h"

/* A failure must be described in `err`. Anything else that is wrong aborts. */
typedef lm_status fuzz_target(lm_bytes input, lm_error *err);
void fuzz_register(const char *name, fuzz_target *target);

#define FUZZ(name)                                                                                 \
    static fuzz_target fuzz_##name;                                                                \
    __attribute__((constructor)) static void register_##name(void) {                               \
        fuzz_register(#name, fuzz_##name);                                                         \
    }                                                                                              \
    static lm_status fuzz_##name(lm_bytes input, lm_error *err)

/* Gives `path`. */
const char *fuzz_save(const char *path, lm_bytes bytes);
/* What precedes the next form feed, which is then stepped over. */
lm_bytes fuzz_take(lm_bytes *input);
/* Refuses text in which a path could lead out of the folder. */
lm_status fuzz_stay_inside(lm_bytes text, lm_error *err);

/* Tiny pictures that are in the folder from the start. */
enum { FUZZ_PICTURES = 4 };
extern const char *const fuzz_pictures[FUZZ_PICTURES];

#endif
