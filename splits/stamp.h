/* What the file system says of a file, as a sign that its bytes are still the ones once read. */
#ifndef LM_SPLITS_STAMP_H
#define LM_SPLITS_STAMP_H

#include <sys/stat.h>

#include "core/hash.h"

/* Of its device, inode, size and times. */
lm_hash lm_stamp(const struct stat *facts);
/* Whether a write from now on must change the stamp. */
bool lm_stamp_is_settled(const struct stat *facts);

#endif
