/* The sum over lamps for one channel of one tile, in 16-bit integer products.
 *
 * Each image's weights, times the lamps' scales in the tile, become integers as large as a 32-bit
 * sum allows. So precision follows the light that reaches the tile, and a sun costs the tiles in
 * its shadow none. Sums are kept as small floats: 5 bits of exponent and 11 of mantissa. */
#ifndef LM_RELIGHT_RELIT_H
#define LM_RELIGHT_RELIT_H

#include "core/cpu.h"
#include "relight/pack_file.h"

enum {
    LM_MAX_PAIRS = LM_MAX_LAMPS / 2,
    LM_PAIR_STEP = 4,    /* pairs that a kernel takes at once */
    LM_IMAGE_GROUP = 16, /* images whose weights lie side by side */
};

/* The pairs of lamps that light a tile. Dark ones pad `count` to a multiple of LM_PAIR_STEP. */
typedef struct {
    int count;
    int pairs[LM_MAX_PAIRS];
    const lm_pack_entry *entries[LM_MAX_PAIRS];
    const lm_pack_block *blocks[LM_MAX_PAIRS];
} lm_tile_terms;

/* A word holds pixel x of a row in its low half, and the pixel half a row on in its high half. */
typedef struct {
    uint32_t words[3][LM_TILE_HEIGHT][LM_TILE_WIDTH / 2];
} lm_relit_tile;

typedef struct {
    const lm_tile_terms *terms, *next; /* the next to be summed are fetched meanwhile */
    int channel, next_channel;
    int images, pairs;
    const float *weights; /* this channel's: groups x 2 `pairs` x LM_IMAGE_GROUP */
    lm_relit_tile *tile;  /* of the first image */
    float (*scales)[3];   /* likewise */
    size_t stride;        /* from one image's tile, or scales, to the next's */
    uint32_t *strip;      /* scratch: LM_TILE_WIDTH for each term */
    uint32_t *factors;    /* scratch: one for each term and each image of whole groups */
} lm_tile_sum;

/* One row of pixels along a row of tiles. */
typedef struct {
    const int *slots;
    int tiles_across, row;
    const lm_relit_tile *tiles;
    const float (*scales)[3];
} lm_relit_band;

typedef struct {
    void (*sum)(const lm_tile_sum *sum);
    /* Writes whole tiles, so up to LM_TILE_WIDTH - 1 values past the frame. */
    void (*row)(const lm_relit_band *band, float *const planes[3]);
} lm_relit_kernels;
LM_DECLARE_KERNELS(lm_relit_kernels)

#endif
