/* timed FILE COMMAND...: writes the command's seconds, peak MiB and core-seconds to FILE. A child
 * of Python itself would inherit Python's peak. */
#include <omp.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    pid_t child;
    int status;
    struct rusage usage;
    double start = omp_get_wtime();
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0)
        return 1;
    double seconds = omp_get_wtime() - start;
    FILE *figures = fopen(argv[1], "w");
    if (!figures)
        return 1;
    struct timeval busy;
    timeradd(&usage.ru_utime, &usage.ru_stime, &busy);
    fprintf(figures, "%f %f %f\n", seconds, (double)usage.ru_maxrss / 1024,
            (double)busy.tv_sec + (double)busy.tv_usec / 1e6);
    return fclose(figures) != 0 || status != 0;
}
