/* The entry of libFuzzer. FUZZ_TARGET names the target; with none, all are listed. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

const char *const fuzz_pictures[] = {"0.pfm", "1.pfm", "caf\xc3\xa9 2.pfm", "b/3.pfm"};

static fuzz_target *chosen;

void fuzz_register(const char *name, fuzz_target *target) {
    const char *wanted = getenv("FUZZ_TARGET");
    if (!wanted)
        puts(name);
    else if (strcmp(name, wanted) == 0)
        chosen = target;
}

const char *fuzz_save(const char *path, lm_bytes bytes) {
    unlink(path);
    if (lm_file_create(path, &bytes, 1, &(lm_error){0}))
        abort();
    return path;
}

lm_bytes fuzz_take(lm_bytes *input) {
    const uint8_t *end = memchr(input->data, '\f', input->size);
    lm_bytes part = {input->data, end ? (size_t)(end - input->data) : input->size};
    size_t step = part.size + (end != NULL);
    *input = (lm_bytes){input->data + step, input->size - step};
    return part;
}

lm_status fuzz_stay_inside(lm_bytes text, lm_error *err) {
    for (size_t i = 0; i < text.size; i++) {
        int before = i ? text.data[i - 1] : 0, letter = text.data[i];
        if ((letter == '.' && before == '.') ||
            ((letter == '/' || letter == '\\') && !isalnum(before) && before != '/'))
            return LM_FAIL(err, LM_BAD_USAGE, "it may name a file outside the folder");
    }
    return LM_OK;
}

int LLVMFuzzerInitialize(int *count __attribute__((unused)),
                         char ***words __attribute__((unused))) {
    if (!chosen)
        exit(getenv("FUZZ_TARGET") != NULL);
    static uint8_t picture[] = "Pf\n2 1\n-1\n\0\0\0?\0\0\0?";
    if (lm_folder_create("b", &(lm_error){0}))
        abort();
    for (int i = 0; i < FUZZ_PICTURES; i++)
        fuzz_save(fuzz_pictures[i], (lm_bytes){picture, sizeof picture - 1});
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    LM_AUTO(lm_bytes) input = {lm_alloc(size, 1), size};
    memcpy(input.data, data, size);
    lm_error err = {0};
    lm_status status = chosen(input, &err);
    assert(status == LM_OK || *err.message);
    return 0;
}
