/* A forked child inherits OpenMP's record of its parent's threads but not the threads, and would
 * wait for them for ever. So they are dismissed before a fork; the next parallel region starts new
 * ones. */
#include <omp.h>
#include <pthread.h>

static void dismiss_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(dismiss_threads, NULL, NULL);
}
