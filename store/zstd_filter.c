/* Calls nothing in HDF5, so that the plugin loads into any program's own copy of it. */
#include "store/zstd_filter.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <zstd.h>

/* Replaces `*buffer` and gives the size of what it now holds, or 0 on failure. The one option that
 * a dataset may have is the level. */
static size_t filter(unsigned flags, size_t option_count, const unsigned options[], size_t size,
                     size_t *capacity, void **buffer) {
    bool reading = flags & H5Z_FLAG_REVERSE;
    unsigned long long room =
        reading ? ZSTD_getFrameContentSize(*buffer, size) : ZSTD_compressBound(size);
    /* No chunk reaches 4 GiB; zstd's "unknown" and "error" sizes are larger still. */
    void *result = room > 0 && room <= UINT32_MAX ? malloc(room) : NULL;
    if (!result)
        return 0;
    int level = option_count ? (int)options[0] : ZSTD_CLEVEL_DEFAULT;
    size_t made = reading ? ZSTD_decompress(result, room, *buffer, size)
                          : ZSTD_compress(result, room, *buffer, size, level);
    if (ZSTD_isError(made)) {
        free(result);
        return 0;
    }
    free(*buffer);
    *buffer = result;
    *capacity = room;
    return made;
}

const H5Z_class2_t lm_zstd_filter = {
    .version = H5Z_CLASS_T_VERS,
    .id = LM_ZSTD_FILTER,
    .encoder_present = 1,
    .decoder_present = 1,
    .name = "zstd",
    .filter = filter,
};
