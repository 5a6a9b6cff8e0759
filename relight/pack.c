/* Opening and verifying a pack. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/file.h"
#include "relight/pack_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packs are mapped as they are stored");

lm_hash lm_pack_header_hash(const lm_pack_header *header) {
    size_t skipped = offsetof(lm_pack_header, body_hash);
    return lm_hash_bytes((const char *)header + skipped,
                         lm_pack_header_size(header->count) - skipped);
}

lm_status lm_pack_body_hash(int descriptor, const char *path, const lm_pack_header *header,
                            lm_hash *hash, lm_error *err) {
    enum { PIECE = 256 << 10 };
    LM_AUTO_FREE char *piece = lm_alloc(PIECE, 1);
    if (!piece)
        return LM_FAIL_MEMORY(err);
    *hash = (lm_hash){0};
    for (size_t at = lm_pack_header_size(header->count); at < header->size; at += PIECE) {
        size_t size = LM_MIN(header->size - at, PIECE);
        LM_TRY(lm_file_read_at(descriptor, path, piece, size, (int64_t)at, err));
        *hash = lm_hash_join(*hash, lm_hash_bytes(piece, size));
    }
    return LM_OK;
}

lm_status lm_pack_damaged(const lm_pack_file *file, lm_error *err) {
    return LM_FAIL(err, LM_BAD_DATA, "%s: the pack is damaged; copy or pack it again", file->path);
}

static lm_status read_header(const lm_pack_file *file, lm_pack_header *header, lm_error *err) {
    LM_TRY(lm_file_read_at(file->descriptor, file->path, header, LM_MIN(file->size, sizeof *header),
                           0, err));
    if (memcmp(header->magic, LM_PACK_MAGIC, sizeof header->magic) != 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: not a pack; name a capture's folder, or a file from `lightmill pack`",
                       file->path);
    if (header->version != LM_PACK_VERSION)
        return LM_FAIL(err, LM_BAD_DATA, "%s: a pack of version %u, not %d; pack it again",
                       file->path, header->version, LM_PACK_VERSION);
    if (header->count < 1 || header->count > LM_MAX_VIEWS ||
        !lm_hash_equal(header->header_hash, lm_pack_header_hash(header)))
        return lm_pack_damaged(file, err);
    if (header->size != file->size)
        return LM_FAIL(err, LM_BAD_DATA, "%s: the pack has %zu bytes, not %zu; copy it again",
                       file->path, file->size, (size_t)header->size);
    return LM_OK;
}

/* NULL unless the part and its slack lie in the file. */
static void *part(const lm_pack_file *file, uint64_t offset, size_t size) {
    bool inside = offset <= file->size && size + LM_SLACK <= file->size - offset;
    return offset && offset % LM_SLACK == 0 && inside ? file->bytes + offset : NULL;
}

static bool map_view(const lm_pack_file *file, const lm_pack_record *record, lm_view *view) {
    lm_size size = record->size;
    if (lm_image_check_size(size.width, size.height, &(lm_error){0}) || record->lamp_count < 1 ||
        record->lamp_count > LM_MAX_LAMPS)
        return false;
    *view = (lm_view){.size = size, .fov = record->fov, .rotation = record->rotation};
    memcpy(view->name, record->name, LM_MAX_NAME - 1);
    memcpy(view->person, record->person, LM_MAX_NAME - 1);
    view->drift = (lm_drift){record->drift_frames, record->drift_before, record->drift_left};
    view->lamp_count = record->lamp_count;
    if (!(view->lamps = part(file, record->lamps, view->lamp_count * sizeof(lm_vec3))))
        return false;
    for (int lamp = 0; lamp < view->lamp_count; lamp++)
        if (!(fabs(lm_vec3_length(view->lamps[lamp]) - 1) < 0.01))
            return false;
    lm_image *images[] = {&view->alpha, &view->albedo, &view->normals};
    for (int i = 0; i < LM_PACK_IMAGES; i++) {
        if (!record->images[i])
            continue;
        *images[i] = (lm_image){size.width, size.height, i ? 3 : 1};
        size_t bytes = lm_image_values(images[i]) * sizeof(float);
        if (!(images[i]->pixels = part(file, record->images[i], bytes)))
            return false;
    }
    return true;
}

static lm_status open_view(const lm_pack_file *file, const lm_pack_record *record,
                           lm_reflectance *field, lm_error *err) {
    if (!map_view(file, record, &field->view))
        return lm_pack_damaged(file, err);
    lm_size grid = lm_tile_grid(record->size);
    size_t count = lm_tile_count(grid), pairs = (field->view.lamp_count + 1) / 2;
    const uint8_t *lit = part(file, record->lit, count);
    const lm_pack_entry *entries = part(file, record->entries, pairs * count * sizeof *entries);
    if (!lit || !entries)
        return lm_pack_damaged(file, err);
    lm_tiles *tiles = field->tiles = lm_alloc(1, sizeof *tiles);
    if (!tiles)
        return LM_FAIL_MEMORY(err);
    *tiles = (lm_tiles){
        file, entries, grid, 0, lm_alloc(count, sizeof(int)), lm_alloc(count, sizeof(int))};
    if (!tiles->slots || !tiles->places)
        return LM_FAIL_MEMORY(err);
    for (size_t tile = 0; tile < count; tile++) {
        tiles->slots[tile] = lit[tile] ? tiles->lit_count : -1;
        if (lit[tile])
            tiles->places[tiles->lit_count++] = (int)tile;
    }
    return LM_OK;
}

lm_status lm_pack_open(const char *path, lm_pack *pack, lm_error *err) {
    lm_pack_file *file = pack->file = lm_alloc(1, sizeof *file);
    if (!file)
        return LM_FAIL_MEMORY(err);
    *file = (lm_pack_file){lm_format("%s", path), -1};
    if (!file->path)
        return LM_FAIL_MEMORY(err);
    int64_t size;
    LM_TRY(lm_file_open(path, &file->descriptor, &size, err));
    file->size = (size_t)size;
    lm_pack_header header = {0};
    LM_TRY(read_header(file, &header, err));
    void *bytes = mmap(NULL, file->size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (bytes == MAP_FAILED)
        return LM_FAIL_ERRNO(err, "%s: cannot map it into memory", path);
    file->bytes = bytes;
    if (!(pack->views = lm_alloc_zeroed(header.count, sizeof *pack->views)))
        return LM_FAIL_MEMORY(err);
    pack->origin = header.origin;
    pack->count = (int)header.count;
    for (int i = 0; i < pack->count; i++)
        LM_TRY(open_view(file, &header.records[i], &pack->views[i], err));
    return LM_OK;
}

lm_status lm_pack_verify(const lm_pack *pack, lm_error *err) {
    const lm_pack_file *file = pack->file;
    lm_pack_header header = {0};
    lm_hash hash;
    LM_TRY(read_header(file, &header, err));
    LM_TRY(lm_pack_body_hash(file->descriptor, file->path, &header, &hash, err));
    return lm_hash_equal(hash, header.body_hash) ? LM_OK : lm_pack_damaged(file, err);
}

void lm_pack_free(lm_pack *pack) {
    for (int i = 0; i < pack->count && pack->views[i].tiles; i++) {
        free(pack->views[i].tiles->slots);
        free(pack->views[i].tiles->places);
        free(pack->views[i].tiles);
    }
    free(pack->views);
    if (pack->file) {
        if (pack->file->bytes)
            munmap(pack->file->bytes, pack->file->size);
        if (pack->file->descriptor >= 0)
            close(pack->file->descriptor);
        free(pack->file->path);
        free(pack->file);
    }
    *pack = (lm_pack){0};
}
