/* decode FILE...: reads the pictures on all threads and does nothing else. */
#include <stdio.h>

#include "formats/picture.h"

int main(int argc, char **argv) {
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
    for (int i = 1; i < argc; i++) {
        LM_AUTO(lm_picture) picture = {0};
        lm_error err;
        if (lm_picture_read(argv[i], NULL, &picture, &err) != LM_OK)
            failures += fprintf(stderr, "%s\n", err.message) > 0;
    }
    return failures > 0;
}
