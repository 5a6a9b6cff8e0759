/* The files that outside matters are shown. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/loop.h"
#include "formats/picture.h"
#include "matting/ensemble_outside.h"

const char *const lm_layer_folders[LM_LAYERS] = {"images", "masks", "trimaps", "plates"};

#define VIEW_NAME "%04d-%03d-%s"

char *lm_view_batch_file(const lm_view_batch *batch, const char *folder, lm_layer layer, int item,
                         int view) {
    return lm_format("%s/%s/" VIEW_NAME ".png", folder, lm_layer_folders[layer], item, view,
                     batch->items[item].stem);
}

int lm_view_batch_find(const lm_view_batch *batch, const char *name) {
    char *end, start[80];
    long item = strtol(name, &end, 10), view = *end == '-' ? strtol(end + 1, NULL, 10) : -1;
    if (item < 0 || item >= batch->count || view < 0 || view >= batch->views)
        return -1;
    int length =
        snprintf(start, sizeof start, VIEW_NAME, (int)item, (int)view, batch->items[item].stem);
    bool fits = strncmp(name, start, length) == 0 && lm_picture_is_named(name);
    return fits ? (int)(item * batch->views + view) : -1;
}

static lm_status create_folder(lm_view_batch *batch, lm_error *err) {
    const char *given = getenv("TMPDIR"), *temporary = given && *given ? given : "/tmp";
    LM_AUTO_FREE char *real = realpath(temporary, NULL);
    char *folder = real ? lm_format("%s/lightmill-views-XXXXXX", real) : NULL;
    if (folder && (batch->folder = mkdtemp(folder)))
        return LM_OK;
    lm_error_set_errno(err, "cannot make a folder in %s; set TMPDIR to another place", temporary);
    free(folder);
    return LM_SYSTEM;
}

/* Packing a photograph would take longer than all else, but a mask packs at once. */
static lm_status write_codes(const lm_view_batch *batch, lm_layer layer, int view,
                             const lm_view_codes *shown, lm_error *err) {
    LM_AUTO_FREE char *path = lm_view_batch_file(batch, batch->folder, layer, batch->count, view);
    LM_AUTO_FREE char *folder = path ? lm_path_folder(path) : NULL;
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(folder, err));
    LM_AUTO(lm_bytes) png = {0};
    LM_TRY(shown->channels == 1
               ? lm_png_encode(shown->codes, shown->size, 1, 8, &png, err)
               : lm_png_store(shown->codes, shown->size, shown->channels, &png, err));
    return lm_file_create(path, &png, 1, err);
}

static inline void mirror_row(uint8_t *left, int width, int channels) {
    uint8_t pixel[3];
    for (uint8_t *right = left + (ptrdiff_t)(width - 1) * channels; left < right;
         left += channels, right -= channels) {
        memcpy(pixel, left, channels);
        memcpy(left, right, channels);
        memcpy(right, pixel, channels);
    }
}

/* A view, and its mirror image if that is the next. */
static lm_status write_views(const lm_view_batch *batch, const lm_ensemble_shot *shot,
                             lm_layer layer, int view, lm_error *err) {
    LM_AUTO(lm_view_codes) shown = {0};
    LM_TRY(lm_ensemble_shot_encode(shot, view, layer, &shown, err));
    LM_TRY(write_codes(batch, layer, view, &shown, err));
    if (!shot->views->mirror)
        return LM_OK;
    for (size_t y = 0; y < (size_t)shown.size.height; y++)
        if (shown.channels == 1)
            mirror_row(shown.codes + y * shown.size.width, shown.size.width, 1);
        else
            mirror_row(shown.codes + y * shown.size.width * 3, shown.size.width, 3);
    return write_codes(batch, layer, view + 1, &shown, err);
}

lm_status lm_view_batch_add(lm_view_batch *batch, const char *name, const lm_ensemble_shot *shot,
                            unsigned layers, int threads, lm_error *err) {
    if (!batch->folder)
        LM_TRY(create_folder(batch, err));
    LM_TRY(
        lm_reserve(&batch->items, &batch->capacity, batch->count + 1, sizeof *batch->items, err));
    struct lm_batch_item *item = &batch->items[batch->count];
    *item = (struct lm_batch_item){0};
    batch->views = lm_ensemble_view_count(shot->views);
    /* Enough of the name to read a log by, and nothing that a careless script could trip on. */
    name = lm_path_name(name);
    for (size_t i = 0; name[i] && name + i != strrchr(name, '.') && i + 1 < sizeof item->stem; i++)
        item->stem[i] = (char)(isascii(name[i]) && isalnum(name[i]) ? name[i] : '_');
    for (int layer = 0; layer < LM_LAYERS; layer++)
        item->layers |= shot->layers[layer].pixels ? layers & 1U << layer : 0;
    const int step = 1 + shot->views->mirror;
    lm_loop loop = {batch->views * LM_LAYERS / step, err};
#pragma omp parallel num_threads(threads)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
        const int i = (int)turn.index * step;
        lm_layer layer = i / batch->views;
        if (item->layers >> layer & 1)
            turn.status = write_views(batch, shot, layer, i % batch->views, &turn.err);
    }
    if (loop.status == LM_SYSTEM)
        lm_error_append(err, "; give a smaller --batch, or set TMPDIR to a place with more room");
    batch->count += !loop.status;
    return loop.status;
}

void lm_view_batch_free(lm_view_batch *batch) {
    if (batch->folder)
        lm_folder_remove(batch->folder);
    free(batch->folder);
    free(batch->items);
    *batch = (lm_view_batch){0};
}
