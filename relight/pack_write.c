/* Writing a pack, a pair of lamps at a time. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/vector.h"
#include "formats/file.h"
#include "relight/pack_file.h"
#include "relight/sweep.h"

typedef struct {
    const char *path;
    int descriptor;
    int threads;
    const lm_progress *progress;
    lm_pack_header header; /* its size is where the next part goes */
    /* Of the view in hand: */
    lm_pack_record *record;
    size_t tile_count;
    uint8_t *lit;
} writer;

static lm_status write_at(const writer *w, const void *data, size_t size, uint64_t offset,
                          lm_error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t put =
            pwrite(w->descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (put <= 0)
            return LM_FAIL_ERRNO(err, "%s: cannot write it", w->path);
        done += (size_t)put;
    }
    return LM_OK;
}

/* Like a block of memory, every part is aligned and followed by slack. */
static uint64_t reserve(writer *w, size_t size) {
    uint64_t offset = w->header.size;
    w->header.size += (size + 2 * LM_SLACK - 1) / LM_SLACK * LM_SLACK;
    return offset;
}

static lm_status append(writer *w, const void *data, size_t size, uint64_t *offset, lm_error *err) {
    *offset = reserve(w, size);
    return write_at(w, data, size, *offset, err);
}

/* Fills one lamp's half of a zeroed block and entry. */
static void encode_tile(const lm_image *image, int left, int top, int half, lm_pack_block *block,
                        lm_pack_entry *entry) {
    const float dark = 1e-30f;
    int width = LM_MIN(LM_TILE_WIDTH, image->width - left);
    int height = LM_MIN(LM_TILE_HEIGHT, image->height - top);
    float peaks[LM_TILE_WIDTH * 3] = {0};
    for (int y = 0; y < height; y++) {
        const float *row = lm_image_at(image, left, top + y);
#pragma omp simd
        for (int i = 0; i < width * 3; i++)
            peaks[i] = LM_MAX(row[i], peaks[i]);
    }
    lm_v4 to_code = {0};
    for (int c = 0; c < 3; c++) {
        float peak = 0;
        for (int x = 0; x < width; x++)
            peak = LM_MAX(peak, peaks[3 * x + c]);
        if (peak > dark) {
            entry->block = 1;
            entry->scales[c][half] = peak / LM_TILE_PEAK;
            to_code[c] = LM_TILE_PEAK / peak;
        }
    }
    for (int y = 0; entry->block && y < height; y++) {
        const float *pixel = lm_image_at(image, left, top + y);
        for (int at = y * LM_TILE_WIDTH; at < y * LM_TILE_WIDTH + width; at++, pixel += 3) {
            lm_v4i codes = __builtin_convertvector(lm_v4_load(pixel) * to_code + 0.5f, lm_v4i);
            block->codes[0][at][half] = (uint16_t)codes[0];
            block->codes[1][at][half] = (uint16_t)codes[1];
            block->codes[2][at][half] = (uint16_t)codes[2];
        }
    }
}

/* A thread's scratch is a block for every tile, and then as many entries. */
static void encode_lamp(void *context, int lamp, const lm_image *image, void *scratch) {
    const writer *w = context;
    lm_pack_block *block = scratch;
    lm_pack_entry *entry = (void *)(block + w->tile_count);
    for (int top = 0; top < image->height; top += LM_TILE_HEIGHT)
        for (int left = 0; left < image->width; left += LM_TILE_WIDTH, block++, entry++) {
            if (lamp % 2 == 0) {
                memset(block, 0, sizeof *block);
                memset(entry, 0, sizeof *entry);
            }
            encode_tile(image, left, top, lamp % 2, block, entry);
        }
}

static lm_status write_pair(void *context, int pair, const lm_image *image, void *scratch,
                            lm_error *err) {
    (void)image;
    writer *w = context;
    lm_pack_block *blocks = scratch;
    lm_pack_entry *entries = (void *)(blocks + w->tile_count);
    size_t kept = 0, row = w->tile_count * sizeof *entries;
    for (size_t tile = 0; tile < w->tile_count; tile++)
        if (entries[tile].block) {
            w->lit[tile] = 1;
            entries[tile].block = w->header.size + kept * sizeof *blocks;
            memmove(&blocks[kept++], &blocks[tile], sizeof *blocks);
        }
    LM_TRY(append(w, blocks, kept * sizeof *blocks, &(uint64_t){0}, err));
    return write_at(w, entries, row, w->record->entries + pair * row, err);
}

static lm_status write_view(writer *w, const lm_capture *capture, lm_pack_record *record,
                            lm_error *err) {
    const lm_view *view = &capture->view;
    *record = (lm_pack_record){.size = view->size,
                               view->lamp_count,
                               view->drift.frames,
                               view->drift.before,
                               view->drift.left,
                               view->fov,
                               view->rotation};
    memcpy(record->name, view->name, strnlen(view->name, LM_MAX_NAME - 1));
    memcpy(record->person, view->person, strnlen(view->person, LM_MAX_NAME - 1));
    LM_TRY(append(w, view->lamps, view->lamp_count * sizeof(lm_vec3), &record->lamps, err));
    const lm_image *images[] = {&view->alpha, &view->albedo, &view->normals};
    for (int i = 0; i < LM_PACK_IMAGES; i++)
        if (images[i]->pixels)
            LM_TRY(append(w, images[i]->pixels, lm_image_values(images[i]) * sizeof(float),
                          &record->images[i], err));
    size_t tiles = lm_tile_count(lm_tile_grid(view->size)), pairs = (view->lamp_count + 1) / 2;
    record->entries = reserve(w, pairs * tiles * sizeof(lm_pack_entry));
    LM_AUTO_FREE uint8_t *lit = lm_alloc_zeroed(tiles, 1);
    if (!lit)
        return LM_FAIL_MEMORY(err);
    w->record = record;
    w->tile_count = tiles;
    w->lit = lit;
    size_t scratch = tiles * (sizeof(lm_pack_block) + sizeof(lm_pack_entry));
    LM_TRY(lm_sweep_run(&(lm_sweep){capture, 2, scratch, encode_lamp, write_pair, w}, w->threads,
                        w->progress, err));
    return append(w, lit, tiles, &record->lit, err);
}

static lm_status write_all(writer *w, lm_capture_opener *open_view, void *context, lm_error *err) {
    lm_pack_header *header = &w->header;
    size_t header_size = lm_pack_header_size(header->count);
    reserve(w, header_size);
    for (uint32_t i = 0; i < header->count; i++) {
        LM_AUTO(lm_capture) capture = {0};
        LM_TRY(open_view(context, (int)i, &capture, err));
        LM_TRY(write_view(w, &capture, &header->records[i], err));
    }
    LM_TRY(write_at(w, "", 1, header->size - 1, err));
    LM_TRY(lm_pack_body_hash(w->descriptor, w->path, header, &header->body_hash, err));
    header->header_hash = lm_pack_header_hash(header);
    return write_at(w, header, header_size, 0, err);
}

lm_status lm_pack_write(const char *path, lm_hash origin, int views, lm_capture_opener *open_view,
                        void *context, int threads, const lm_progress *progress, lm_error *err) {
    if (views < 1 || views > LM_MAX_VIEWS)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a pack holds 1 to %d cameras, not %d", path,
                       LM_MAX_VIEWS, views);
    LM_AUTO_FREE char *part = NULL;
    LM_TRY(lm_file_name_part(path, &part, err));
    writer w = {path, open(part, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), threads, progress,
                .header = {LM_PACK_MAGIC, LM_PACK_VERSION, (uint32_t)views, .origin = origin}};
    if (w.descriptor < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot write it", path);
    lm_status status = write_all(&w, open_view, context, err);
    bool closed = close(w.descriptor) == 0;
    if (!status && (!closed || rename(part, path) != 0))
        status = LM_FAIL_ERRNO(err, "%s: cannot write it", path);
    if (status)
        unlink(part);
    return status;
}
