#define ZSTD_STATIC_LINKING_ONLY
#include "store/zstd_frame.h"

#include <stdbool.h>
#include <string.h>

#include "core/geometry.h"
#include "store/bytes.h"

enum {
    /* Rows that lie together share few values, so a small block gets a shorter code. */
    BLOCK_BYTES = 32768,
    /* A run is at least two 4-byte words. */
    MAX_RUNS = BLOCK_BYTES / 8,
    /* A decoder copies from so close behind several times more slowly, so a run of LONG_RUN bytes
     * goes on from this far back as soon as it can. */
    FAR_DISTANCE = 16 * LM_REPEAT_DISTANCE,
    LONG_RUN = 2 * FAR_DISTANCE,
    /* A block is Huffman-coded if this many of its literals show at most so many values, which
     * means that it will shrink by a fifth or more. More values trade time for space. */
    PROBES = 256,
    MOST_VALUES = 72,
};

/* Describes a block as literals and runs. The last sequence has no run: it ends the block. */
static size_t find_runs(const uint8_t *block, size_t size, ZSTD_Sequence *sequences) {
    uint64_t repeats[BLOCK_BYTES / (4 * 64) + 1];
    size_t words = size > LM_REPEAT_DISTANCE ? (size - LM_REPEAT_DISTANCE) / 4 : 0;
    lm_byte_kernels_get()->find_repeats(block, words, repeats);
    size_t count = 0, literals_start = 0, run_start = 0;
    uint64_t in_run = 0;
    for (size_t group = 0; group <= words / 64; group++) {
        uint64_t pairs = repeats[group] & repeats[group] >> 1, runs = pairs | pairs << 1;
        for (uint64_t edges = runs ^ (runs << 1 | in_run); edges; edges &= edges - 1) {
            size_t at = LM_REPEAT_DISTANCE + 4 * (64 * group + __builtin_ctzll(edges));
            in_run = !in_run;
            if (in_run) {
                run_start = at;
            } else {
                size_t near = at - run_start < LONG_RUN ? at - run_start : FAR_DISTANCE;
                sequences[count++] = (ZSTD_Sequence){.offset = LM_REPEAT_DISTANCE,
                                                     .litLength = run_start - literals_start,
                                                     .matchLength = near};
                if (run_start + near < at)
                    sequences[count++] = (ZSTD_Sequence){.offset = FAR_DISTANCE,
                                                         .matchLength = at - run_start - near};
                literals_start = at;
            }
        }
    }
    sequences[count] = (ZSTD_Sequence){.litLength = size - literals_start};
    return count + 1;
}

static bool huffman_pays(const uint8_t *block, const ZSTD_Sequence *sequences, size_t count) {
    size_t literals = 0;
    for (size_t i = 0; i < count; i++)
        literals += sequences[i].litLength;
    if (literals < PROBES)
        return false;
    /* The step shares no factor with a pixel's size, so that every channel is probed. */
    size_t step = literals / PROBES / 6 * 6 + 1, at = 0;
    uint8_t seen[256] = {0};
    for (size_t i = 0; i < count; i++) {
        for (; at < sequences[i].litLength; at += step)
            seen[block[at]] = 1;
        at -= sequences[i].litLength;
        block += sequences[i].litLength + sequences[i].matchLength;
    }
    int values = 0;
    for (size_t i = 0; i < sizeof seen; i++)
        values += seen[i];
    return values <= MOST_VALUES;
}

/* libzstd sets Huffman coding for a whole frame, so each block is made as a frame of its own and
 * loses its header. Such blocks may follow one another: all that one inherits is the list of recent
 * offsets, and it refers only to an entry that it put there itself. */
static size_t compress_block(ZSTD_CCtx *context, const uint8_t *block, size_t size, bool last,
                             uint8_t *out, size_t capacity) {
    ZSTD_Sequence sequences[MAX_RUNS + 1];
    size_t count = find_runs(block, size, sequences);
    ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, -1);
    /* The match table is never used, but it is cleared for every frame. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, ZSTD_HASHLOG_MIN);
    ZSTD_CCtx_setParameter(context, ZSTD_c_blockDelimiters, ZSTD_sf_explicitBlockDelimiters);
    ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode,
                           huffman_pays(block, sequences, count) ? ZSTD_ps_enable
                                                                 : ZSTD_ps_disable);
    size_t made = ZSTD_compressSequences(context, out, capacity, sequences, count, block, size);
    if (ZSTD_isError(made))
        return 0;
    size_t header = ZSTD_frameHeaderSize(out, made);
    memmove(out, out + header, made - header);
    out[0] = (out[0] & ~1) | last; /* the block header's first bit */
    return made - header;
}

size_t lm_zstd_frame(ZSTD_CCtx *context, const uint8_t *planes, size_t plane_count,
                     size_t plane_size, uint8_t *frame, size_t capacity) {
    /* RFC 8878: the magic number, then one segment whose size follows in four bytes. */
    const struct __attribute__((packed)) {
        uint32_t magic;
        uint8_t descriptor;
        uint32_t content_size;
    } header = {ZSTD_MAGICNUMBER, 0xa0, plane_count * plane_size};
    memcpy(frame, &header, sizeof header);
    size_t used = sizeof header;
    for (size_t at = 0; at < header.content_size;) {
        size_t size = LM_MIN(plane_size - at % plane_size, BLOCK_BYTES);
        size_t made = compress_block(context, planes + at, size, at + size == header.content_size,
                                     frame + used, capacity - used);
        if (!made)
            return 0;
        at += size;
        used += made;
    }
    return used;
}
