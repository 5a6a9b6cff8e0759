/* A standard zstd frame of image bytes, made in a fraction of the time of zstd's fastest level.
 *
 * zstd's search for matches finds little in a picture but its flat areas, and Huffman coding takes
 * as long on bytes that it barely shrinks as on those that it halves. So libzstd is given each
 * block with its runs already found, and is asked for Huffman coding only where that promises to
 * pay. */
#ifndef LM_STORE_ZSTD_FRAME_H
#define LM_STORE_ZSTD_FRAME_H

#include <stddef.h>
#include <stdint.h>
#include <zstd.h>

/* Compresses `plane_count` byte planes of `plane_size` bytes each, under 4 GiB in all. Gives the
 * frame's size, or 0 if memory or `capacity` ran out. */
size_t lm_zstd_frame(ZSTD_CCtx *context, const uint8_t *planes, size_t plane_count,
                     size_t plane_size, uint8_t *frame, size_t capacity);

#endif
