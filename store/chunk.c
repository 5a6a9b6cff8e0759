#include "store/chunk.h"

#include <libdeflate.h>
#include <string.h>

#include "store/bytes.h"
#include "store/zstd_frame.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "values go to disk as they are in memory");

void lm_codec_free(lm_codec *codec) {
    ZSTD_freeCCtx(codec->zstd_encoder);
    ZSTD_freeDCtx(codec->zstd_decoder);
    libdeflate_free_compressor(codec->deflater);
    libdeflate_free_decompressor(codec->inflater);
    free(codec->planes);
    *codec = (lm_codec){0};
}

/* More than either compressor adds to noise. */
size_t lm_chunk_bound(lm_chunk_form form) {
    return form.bytes + form.bytes / 128 + 256;
}

/* The compressed size, or 0 for a lack of memory. */
static size_t compress(lm_codec *codec, lm_chunk_form form, const uint8_t *planes, uint8_t *chunk) {
    size_t room = lm_chunk_bound(form) - LM_CHECKSUM_BYTES;
    if (form.compression == LM_ZSTD) {
        if (!codec->zstd_encoder && !(codec->zstd_encoder = ZSTD_createCCtx()))
            return 0;
        return lm_zstd_frame(codec->zstd_encoder, planes, form.planes, form.bytes / form.planes,
                             chunk, room);
    }
    if (form.compression == LM_DEFLATE) {
        if (!codec->deflater && !(codec->deflater = libdeflate_alloc_compressor(LM_DEFLATE_LEVEL)))
            return 0;
        return libdeflate_zlib_compress(codec->deflater, planes, form.bytes, chunk, room);
    }
    memcpy(chunk, planes, form.bytes);
    return form.bytes;
}

size_t lm_chunk_seal(uint8_t *chunk, size_t size) {
    uint32_t checksum = lm_byte_kernels_get()->checksum(chunk, size);
    memcpy(chunk + size, &checksum, LM_CHECKSUM_BYTES);
    return size + LM_CHECKSUM_BYTES;
}

lm_status lm_chunk_encode(lm_codec *codec, lm_chunk_form form, const uint8_t *values,
                          uint8_t *chunk, size_t *size, lm_error *err) {
    if (form.planes > 1) {
        LM_TRY(lm_reserve(&codec->planes, &codec->capacity, form.bytes, 1, err));
        lm_byte_kernels_get()->shuffle(values, form.bytes / form.planes, form.planes,
                                       codec->planes);
        values = codec->planes;
    }
    size_t compressed = compress(codec, form, values, chunk);
    if (!compressed)
        return LM_FAIL_MEMORY(err);
    *size = lm_chunk_seal(chunk, compressed);
    return LM_OK;
}

static lm_status decompress(lm_codec *codec, lm_chunk_form form, const uint8_t *chunk, size_t size,
                            uint8_t *planes, lm_error *err) {
    size_t got = 0;
    if (form.compression == LM_ZSTD) {
        if (!codec->zstd_decoder && !(codec->zstd_decoder = ZSTD_createDCtx()))
            return LM_FAIL_MEMORY(err);
        got = ZSTD_decompressDCtx(codec->zstd_decoder, planes, form.bytes, chunk, size);
    } else if (form.compression == LM_DEFLATE) {
        if (!codec->inflater && !(codec->inflater = libdeflate_alloc_decompressor()))
            return LM_FAIL_MEMORY(err);
        if (libdeflate_zlib_decompress(codec->inflater, chunk, size, planes, form.bytes, &got))
            got = 0;
    } else if (size == form.bytes) {
        memcpy(planes, chunk, got = size);
    }
    if (got != form.bytes)
        return LM_FAIL(err, LM_BAD_DATA, "its chunk does not unpack to %zu bytes", form.bytes);
    return LM_OK;
}

lm_status lm_chunk_check(const uint8_t *chunk, size_t size, lm_error *err) {
    if (size <= LM_CHECKSUM_BYTES)
        return LM_FAIL(err, LM_BAD_DATA, "its chunk is empty");
    size -= LM_CHECKSUM_BYTES;
    uint32_t checksum = lm_byte_kernels_get()->checksum(chunk, size);
    if (memcmp(&checksum, chunk + size, LM_CHECKSUM_BYTES) != 0)
        return LM_FAIL(err, LM_BAD_DATA, "its checksum is wrong");
    return LM_OK;
}

lm_status lm_chunk_decode(lm_codec *codec, lm_chunk_form form, const uint8_t *chunk, size_t size,
                          uint8_t *values, lm_error *err) {
    LM_TRY(lm_chunk_check(chunk, size, err));
    size -= LM_CHECKSUM_BYTES;
    if (form.planes == 1)
        return decompress(codec, form, chunk, size, values, err);
    LM_TRY(lm_reserve(&codec->planes, &codec->capacity, form.bytes, 1, err));
    LM_TRY(decompress(codec, form, chunk, size, codec->planes, err));
    lm_byte_kernels_get()->unshuffle(codec->planes, form.bytes / form.planes, form.planes, values);
    return LM_OK;
}
