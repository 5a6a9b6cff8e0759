/* Relighting a pack's view in batches, tile by tile. */
#include "relight/relit.h"

#include <string.h>
#include <sys/mman.h>

/* A larger pack's pages are given back whenever about half this much has been read. */
static const size_t RESIDENT_BYTES = (size_t)1 << 30;

typedef struct {
    void *memory;
    size_t size;
} buffer;

struct lm_relit_tiles {
    const lm_tiles *field;
    const lm_relit_kernels *kernels;
    int images, padded_images, pairs;
    buffer weights, tiles, scales, scratch;
};

typedef struct lm_relit_tiles batch;

/* One thread's scratch. */
typedef struct {
    _Alignas(LM_SLACK) uint32_t strip[LM_MAX_PAIRS * LM_TILE_WIDTH];
    lm_tile_terms terms[2];
    _Alignas(LM_SLACK) uint32_t factors[];
} workspace;

static bool hold(buffer *b, size_t size) {
    if (b->memory && size <= b->size)
        return true;
    free(b->memory);
    *b = (buffer){lm_alloc(size, 1), size};
    return b->memory != NULL;
}

static size_t round_up(size_t value, size_t step) {
    return (value + step - 1) / step * step;
}

static size_t channel_weights(const batch *b) {
    return (size_t)b->padded_images * 2 * b->pairs;
}

static void arrange_weights(const batch *b, const float *weights, int lamps) {
    float *arranged = memset(b->weights.memory, 0, 3 * channel_weights(b) * sizeof(float));
    for (int image = 0; image < b->images; image++) {
        int lane = image % LM_IMAGE_GROUP;
        float *first = arranged + (size_t)(image - lane) * 2 * b->pairs + lane;
        for (int lamp = 0; lamp < lamps; lamp++)
            for (int c = 0; c < 3; c++, weights++)
                first[c * channel_weights(b) + lamp * LM_IMAGE_GROUP] = LM_MAX(*weights, 0);
    }
}

/* False if an entry points outside the file. */
static bool list_terms(const batch *b, int slot, lm_tile_terms *terms) {
    static const lm_pack_entry dark_entry;
    static const lm_pack_block dark_block;
    const lm_tiles *field = b->field;
    const lm_pack_file *file = field->file;
    int count = 0;
    for (int pair = 0; pair < b->pairs; pair++) {
        const lm_pack_entry *entry =
            &field->entries[pair * lm_tile_count(field->grid) + field->places[slot]];
        __builtin_prefetch(entry + 2, 0, 2);
        if (!entry->block)
            continue;
        if (entry->block % LM_SLACK || entry->block > file->size ||
            file->size - entry->block < sizeof dark_block)
            return false;
        terms->pairs[count] = pair;
        terms->entries[count] = entry;
        terms->blocks[count++] = (const void *)(file->bytes + entry->block);
    }
    for (; !count || count % LM_PAIR_STEP; count++) {
        terms->pairs[count] = 0;
        terms->entries[count] = &dark_entry;
        terms->blocks[count] = &dark_block;
    }
    terms->count = count;
    return true;
}

static void sum_tile(const batch *b, int slot, const lm_tile_terms *terms,
                     const lm_tile_terms *next, workspace *work) {
    for (int c = 0; c < 3; c++)
        b->kernels->sum(&(lm_tile_sum){
            .terms = terms,
            .next = c < 2 ? terms : next,
            .channel = c,
            .next_channel = (c + 1) % 3,
            .images = b->images,
            .pairs = b->pairs,
            .weights = (const float *)b->weights.memory + c * channel_weights(b),
            .tile = (lm_relit_tile *)b->tiles.memory + slot,
            .scales = (float(*)[3])b->scales.memory + slot,
            .stride = (size_t)b->field->lit_count,
            .strip = work->strip,
            .factors = work->factors,
        });
}

/* Sums the tiles of one of `shares` equal shares. False if the pack is damaged. */
static bool sum_share(const batch *b, int share, int shares, workspace *work) {
    const lm_pack_file *file = b->field->file;
    int64_t lit = b->field->lit_count;
    int first = (int)(lit * share / shares), end = (int)(lit * (share + 1) / shares);
    size_t read = 0;
    if (first < end && !list_terms(b, first, &work->terms[first % 2]))
        return false;
    for (int slot = first; slot < end; slot++) {
        lm_tile_terms *terms = &work->terms[slot % 2], *next = &work->terms[(slot + 1) % 2];
        if (!list_terms(b, LM_MIN(slot + 1, end - 1), next))
            return false;
        sum_tile(b, slot, terms, next, work);
        read += terms->count * sizeof(lm_pack_block);
        if (file->size > RESIDENT_BYTES &&
            (read > RESIDENT_BYTES / 2 / shares || slot + 1 == end)) {
            madvise(file->bytes, file->size, MADV_DONTNEED);
            read = 0;
        }
    }
    return true;
}

lm_status lm_relight(const lm_reflectance *field, const float *weights, int count, lm_relit *relit,
                     lm_error *err) {
    if (!relit->tiles && !(relit->tiles = lm_alloc_zeroed(1, sizeof *relit->tiles)))
        return LM_FAIL_MEMORY(err);
    batch *b = relit->tiles;
    b->field = field->tiles;
    b->kernels = lm_relit_kernels_get();
    b->images = count;
    b->padded_images = (int)round_up(count, LM_IMAGE_GROUP);
    b->pairs = (field->view.lamp_count + 1) / 2;
    int threads = LM_MAX(relit->threads, 1);
    size_t tiles = (size_t)count * b->field->lit_count;
    size_t each =
        sizeof(workspace) + round_up(b->pairs, LM_PAIR_STEP) * b->padded_images * sizeof(uint32_t);
    /* Reading a row fetches the tiles up to a row of tiles on. */
    if (!hold(&b->tiles, (tiles + b->field->grid.width) * sizeof(lm_relit_tile)) ||
        !hold(&b->scales, tiles * sizeof(float[3])) || !hold(&b->scratch, threads * each) ||
        !hold(&b->weights, 3 * channel_weights(b) * sizeof(float)))
        return LM_FAIL_MEMORY(err);
    arrange_weights(b, weights, field->view.lamp_count);
    bool sound = true;
#pragma omp parallel for num_threads(threads) reduction(&& : sound)
    for (int t = 0; t < threads; t++)
        sound = sum_share(b, t, threads, (void *)((char *)b->scratch.memory + t * each)) && sound;
    return sound ? LM_OK : lm_pack_damaged(b->field->file, err);
}

void lm_relit_row(const lm_relit *relit, int index, int y, float *const planes[3]) {
    const batch *b = relit->tiles;
    int across = b->field->grid.width;
    size_t first = (size_t)index * b->field->lit_count;
    b->kernels->row(&(lm_relit_band){b->field->slots + y / LM_TILE_HEIGHT * across, across,
                                     y % LM_TILE_HEIGHT, (lm_relit_tile *)b->tiles.memory + first,
                                     (const float(*)[3])b->scales.memory + first},
                    planes);
}

void lm_relit_free(lm_relit *relit) {
    batch *b = relit->tiles;
    if (b) {
        free(b->weights.memory);
        free(b->tiles.memory);
        free(b->scales.memory);
        free(b->scratch.memory);
        free(b);
    }
    relit->tiles = NULL;
}
