/* A group set-up and tear-down that run the tests in a new, empty folder. */
#ifndef LM_TESTS_SCRATCH_H
#define LM_TESTS_SCRATCH_H

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/file.h"
#include "tests/unit/check.h"

static char scratch_folder[] = P_tmpdir "/lightmill-test-XXXXXX";

static inline int enter_scratch_folder(void **state __attribute__((unused))) {
    return mkdtemp(scratch_folder) ? chdir(scratch_folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts __attribute__((unused)),
                               int kind __attribute__((unused)),
                               struct FTW *walk __attribute__((unused))) {
    return remove(path);
}

static inline int remove_scratch_folder(void **state __attribute__((unused))) {
    return nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void write_text(const char *path, const char *text) {
    CHECK_OK(lm_file_write(path, text, strlen(text), &err));
}

#endif
