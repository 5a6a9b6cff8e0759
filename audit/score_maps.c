#include "audit/score_maps.h"

#include <string.h>

#include "core/resize.h"
#include "core/text.h"

void lm_scored_map_free(lm_scored_map *map) {
    lm_image_free(&map->radiance);
    free(map->valid);
    free(map->seen);
    *map = (lm_scored_map){0};
}

void lm_map_cursor_free(lm_map_cursor *cursor) {
    lm_reader_free(&cursor->reader);
    lm_unpacker_free(&cursor->unpacker);
}

void lm_map_set_free(lm_map_set *set) {
    for (size_t i = 0; i < set->count; i++)
        free(set->entries[i].name);
    free(set->entries);
    free(set->scenes);
    lm_corpus_free(&set->corpus);
    lm_maps_close_tables(set);
    lm_inputs_free(&set->files);
}

const char *lm_maps_place(const lm_map_set *set, const lm_map_entry *entry) {
    return set->files.count ? set->files.items[entry->part].file : set->path;
}

lm_status lm_maps_add(lm_map_set *set, lm_map_entry entry, lm_error *err) {
    lm_status status =
        entry.name ? lm_reserve(&set->entries, &set->capacity, set->count + 1, sizeof entry, err)
                   : LM_FAIL_MEMORY(err);
    if (status) {
        free(entry.name);
        return status;
    }
    entry.key = lm_path_name(entry.name);
    while (entry.key[0] == '0' && entry.key[1] && !entry.key[strspn(entry.key, "0123456789")])
        entry.key++;
    set->entries[set->count++] = entry;
    return LM_OK;
}

static bool is_table(const char *path, bool is_folder) {
    return !is_folder && (lm_text_ends_with(path, ".h5") || lm_text_ends_with(path, ".hdf5"));
}

static bool is_picture(const char *path, bool is_folder) {
    return !is_folder && lm_picture_is_named(path);
}

static lm_status open_folder(lm_map_set *set, lm_error *err) {
    const char *path = set->path;
    if (lm_corpus_is_in(path))
        return lm_maps_open_corpus(set, path, err);
    lm_split split = lm_corpus_split_in(path);
    if (split != LM_SPLITS) {
        LM_AUTO_FREE char *real = realpath(path, NULL);
        LM_AUTO_FREE char *above = real ? lm_path_folder(real) : NULL;
        set->split = split;
        return above ? lm_maps_open_corpus(set, above, err) : LM_FAIL_MEMORY(err);
    }
    LM_TRY(lm_inputs_walk(path, is_picture, &set->files, err));
    size_t pictures = set->files.count;
    LM_TRY(lm_inputs_walk(path, is_table, &set->files, err));
    if (pictures && set->files.count > pictures)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it has both pictures and HDF5 files, such as %s; name one file, or a "
                       "folder with one kind",
                       path, set->files.items[pictures].path);
    return pictures ? lm_maps_open_pictures(set, err) : lm_maps_open_tables(set, err);
}

static lm_status open_file(lm_map_set *set, lm_error *err) {
    const char *path = set->path;
    if (lm_text_ends_with(path, ".json") || (set->is_truth && lm_maps_is_shard(path)))
        return lm_maps_open_corpus(set, path, err);
    LM_TRY(lm_inputs_add(&set->files, path, (int)(lm_path_name(path) - path), err));
    return is_picture(path, false) ? lm_maps_open_pictures(set, err)
                                   : lm_maps_open_tables(set, err);
}

lm_status lm_maps_open(lm_map_set *set, lm_error *err) {
    LM_TRY(lm_input_check(set->path, &(struct stat){0}, err));
    LM_TRY(lm_path_is_folder(set->path) ? open_folder(set, err) : open_file(set, err));
    if (!set->count && !set->corpus.shard_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no maps in it; name a corpus, a folder of EXR, Radiance, TIFF or PFM "
                       "files, or an HDF5 file",
                       set->path);
    return LM_OK;
}

/* A new texel is set if at least `share` of it was. */
static lm_status resize_flags(uint8_t **flags, lm_size from, lm_size to, float share,
                              lm_error *err) {
    if (!*flags || (from.width == to.width && from.height == to.height))
        return LM_OK;
    LM_AUTO(lm_image) clear = {0};
    LM_AUTO(lm_image) resized = {0};
    LM_TRY(lm_image_create(&clear, from.width, from.height, 1, err));
    for (size_t i = 0; i < lm_image_area(&clear); i++)
        clear.pixels[i] = !(*flags)[i];
    LM_TRY(lm_resize_map_box(&clear, to, &resized, err));
    free(*flags);
    if (!(*flags = lm_alloc(lm_image_area(&resized), 1)))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < lm_image_area(&resized); i++)
        (*flags)[i] = resized.pixels[i] <= 1 - share;
    return LM_OK;
}

lm_status lm_scored_map_resize(lm_scored_map *map, lm_size size, lm_error *err) {
    lm_size from = {map->radiance.width, map->radiance.height};
    if (from.width == size.width && from.height == size.height)
        return LM_OK;
    LM_AUTO(lm_image) old = lm_image_take(&map->radiance);
    LM_TRY(lm_resize_map_box(&old, size, &map->radiance, err));
    LM_TRY(resize_flags(&map->valid, from, size, 1, err));
    return resize_flags(&map->seen, from, size, 0.5f, err);
}

lm_status lm_maps_read_mask(const char *path, lm_size size, uint8_t **mask, lm_error *err) {
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(path, &(lm_read_options){.data = true, .rgb = true}, &picture, err));
    const lm_image *image = &picture.image;
    size_t area = lm_image_area(image);
    free(*mask);
    if (!(*mask = lm_alloc(area, 1)))
        return LM_FAIL_MEMORY(err);
    /* Greys beside white are soft edges. Colours, and greys alone, stand for cameras' bits. */
    float least = 0;
    for (size_t i = 0; i < 3 * area; i++)
        least = image->pixels[i] >= 1 ? 0.5f : least;
    for (size_t i = 0; i < area; i++) {
        const float *rgb = image->pixels + 3 * i;
        (*mask)[i] = rgb[0] != rgb[1] || rgb[1] != rgb[2] || rgb[0] > least;
    }
    return resize_flags(mask, (lm_size){image->width, image->height}, size, 0.5f, err);
}
