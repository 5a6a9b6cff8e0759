/* The layout of a pack, shared by its writer and its readers. It is little-endian.
 *
 * A header and a record for each view come first; records give the offsets of all other parts. The
 * frame is cut into tiles, and lamps are taken in pairs, because processors multiply and add two
 * 16-bit numbers at once. A pair's tiles lie together, so a pack is written lamp by lamp. */
#ifndef LM_RELIGHT_PACK_FILE_H
#define LM_RELIGHT_PACK_FILE_H

#include "relight/pack.h"

#define LM_PACK_MAGIC "LMPACK\r\n"

enum {
    LM_PACK_VERSION = 1,
    LM_TILE_WIDTH = 32,
    LM_TILE_HEIGHT = 8,
    LM_TILE_AREA = LM_TILE_WIDTH * LM_TILE_HEIGHT,
    LM_TILE_PEAK = INT16_MAX, /* the code of a lamp's highest value in a tile and channel */
    LM_PACK_IMAGES = 3,
};

typedef struct {
    char name[LM_MAX_NAME], person[LM_MAX_NAME];
    lm_size size;
    int32_t lamp_count, drift_frames;
    double drift_before, drift_left, fov;
    lm_mat3 rotation;
    uint64_t lamps;                  /* lm_vec3 for each lamp */
    uint64_t images[LM_PACK_IMAGES]; /* floats: alpha, albedo, normals; 0 if absent */
    uint64_t entries;                /* lm_pack_entry for each pair and tile */
    uint64_t lit;                    /* a byte for each tile: whether any pair has a block */
} lm_pack_record;

typedef struct {
    char magic[8];
    uint32_t version, count;
    lm_hash header_hash; /* of the rest of the header, up to the last record in use */
    lm_hash body_hash;   /* of all that follows */
    lm_hash origin;
    uint64_t size;
    lm_pack_record records[LM_MAX_VIEWS];
} lm_pack_header;

typedef struct {
    uint64_t block;     /* the offset of an lm_pack_block; 0 where both lamps leave the tile dark */
    float scales[3][2]; /* the light of code 1, for each channel and lamp */
} lm_pack_entry;

typedef struct {
    uint16_t codes[3][LM_TILE_AREA][2];
} lm_pack_block;

typedef struct lm_pack_file {
    char *path;
    int descriptor;
    uint8_t *bytes; /* mapped, to read only */
    size_t size;
} lm_pack_file;

/* An open view's tiles. Those that are lit are numbered by `slots`, row by row. */
typedef struct lm_tiles {
    const lm_pack_file *file;
    const lm_pack_entry *entries;
    lm_size grid;
    int lit_count;
    int *slots, *places; /* each tile's slot, or -1; each slot's tile */
} lm_tiles;

static inline lm_size lm_tile_grid(lm_size frame) {
    return (lm_size){(frame.width + LM_TILE_WIDTH - 1) / LM_TILE_WIDTH,
                     (frame.height + LM_TILE_HEIGHT - 1) / LM_TILE_HEIGHT};
}
static inline size_t lm_tile_count(lm_size grid) {
    return (size_t)grid.width * (size_t)grid.height;
}
static inline size_t lm_pack_header_size(uint32_t views) {
    return offsetof(lm_pack_header, records) + views * sizeof(lm_pack_record);
}

lm_hash lm_pack_header_hash(const lm_pack_header *header);
lm_status lm_pack_body_hash(int descriptor, const char *path, const lm_pack_header *header,
                            lm_hash *hash, lm_error *err) LM_CHECKED;
lm_status lm_pack_damaged(const lm_pack_file *file, lm_error *err);

#endif
