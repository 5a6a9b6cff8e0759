/* A chunk as HDF5's filters would leave it: shuffled, compressed, and ending in its Fletcher32.
 * Doing that here keeps the work outside HDF5's lock. */
#ifndef LM_STORE_CHUNK_H
#define LM_STORE_CHUNK_H

#include <stdint.h>

#include "core/memory.h"

typedef enum { LM_ZSTD, LM_DEFLATE, LM_UNCOMPRESSED } lm_compression;
#define LM_COMPRESSIONS "zstd|deflate|none"

enum { LM_DEFLATE_LEVEL = 1, LM_CHECKSUM_BYTES = 4 };

typedef struct {
    size_t bytes;  /* of the values */
    size_t planes; /* a value's size if shuffled, else 1 */
    lm_compression compression;
} lm_chunk_form;

/* One thread's working memory. Start it zeroed; it grows on use. */
typedef struct {
    struct ZSTD_CCtx_s *zstd_encoder;
    struct ZSTD_DCtx_s *zstd_decoder;
    struct libdeflate_compressor *deflater;
    struct libdeflate_decompressor *inflater;
    uint8_t *planes;
    size_t capacity;
} lm_codec;
void lm_codec_free(lm_codec *codec);

/* Shuffling only serves compression. */
static inline lm_chunk_form lm_chunk_form_of(size_t bytes, size_t value_size,
                                             lm_compression compression) {
    return (lm_chunk_form){bytes, compression == LM_UNCOMPRESSED ? 1 : value_size, compression};
}

/* The most bytes that a chunk of this form can take. */
size_t lm_chunk_bound(lm_chunk_form form);
/* `chunk` has room for the bound. */
lm_status lm_chunk_encode(lm_codec *codec, lm_chunk_form form, const uint8_t *values,
                          uint8_t *chunk, size_t *size, lm_error *err) LM_CHECKED;
/* Puts the checksum after `size` bytes, and gives the size with it. */
size_t lm_chunk_seal(uint8_t *chunk, size_t size);
/* In both, damage is LM_BAD_DATA; the caller prefixes where it was. */
lm_status lm_chunk_check(const uint8_t *chunk, size_t size, lm_error *err) LM_CHECKED;
lm_status lm_chunk_decode(lm_codec *codec, lm_chunk_form form, const uint8_t *chunk, size_t size,
                          uint8_t *values, lm_error *err) LM_CHECKED;

#endif
