#include "splits/stamp.h"

#include <math.h>
#include <time.h>

lm_hash lm_stamp(const struct stat *facts) {
    int64_t terms[] = {facts->st_dev,         facts->st_ino,          facts->st_size,
                       facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec, facts->st_ctim.tv_sec,
                       facts->st_ctim.tv_nsec};
    return lm_hash_bytes(terms, sizeof terms);
}

/* Disks that keep no fractions tick as slowly as every two seconds, and others with the kernel's
 * timer. */
static bool is_past(struct timespec time) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, time.tv_sec) + 1e-9 * (double)(now.tv_nsec - time.tv_nsec);
    return fabs(age) > (time.tv_nsec ? 0.05 : 2.05);
}

bool lm_stamp_is_settled(const struct stat *facts) {
    return is_past(facts->st_mtim) && is_past(facts->st_ctim);
}
