/* Maps in HDF5 files that any program wrote: a dataset `id`, and one of as many maps. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "audit/score_maps.h"
#include "core/geometry.h"
#include "core/letters.h"
#include "splits/names.h"
#include "store/h5.h"

enum { MOST_MAPS = 100000000, LONGEST_ID = 4096, MOST_CACHE_BYTES = 1 << 30 };

/* The one file that is open. HDF5's lock guards it. */
typedef struct lm_open_table {
    int part;
    lm_h5 file, maps;
    char field[256];
    hsize_t shape[4];
    bool planar; /* N x 3 x H x W, as PyTorch has it */
} table;

static void close_table(table *t) {
    lm_h5_free(&t->maps);
    lm_h5_free(&t->file);
}

void lm_maps_close_tables(lm_map_set *set) {
    LM_H5_LOCK;
    if (set->table)
        close_table(set->table);
    free(set->table);
}

static lm_status open_h5(const char *path, lm_h5 *file, lm_error *err) {
    /* HDF5 would wait for ever on a named pipe. */
    LM_TRY(lm_file_check(path, err));
    LM_AUTO(lm_h5) access = 0;
    LM_TRY(lm_h5_access(&access, err));
    LM_H5_TRY(*file = H5Fopen(path, H5F_ACC_RDONLY, access), err);
    return LM_OK;
}

bool lm_maps_is_shard(const char *path) {
    LM_H5_LOCK;
    LM_AUTO(lm_h5) file = 0;
    return !open_h5(path, &file, &(lm_error){0}) && H5Aexists(file, "contents") > 0;
}

/* Gives the rank, which is negative if `dataset` is not one. */
static int shape_of(hid_t dataset, hsize_t shape[H5S_MAX_RANK]) {
    LM_AUTO(lm_h5) space = H5Dget_space(dataset);
    return H5Sget_simple_extent_dims(space, shape, NULL);
}

typedef struct {
    table *table;
    int count;
} candidates;

static herr_t note_candidate(hid_t group, const char *name,
                             const H5L_info_t *link __attribute__((unused)), void *context) {
    candidates *found = context;
    LM_AUTO(lm_h5) dataset = H5Dopen2(group, name, H5P_DEFAULT);
    hsize_t shape[H5S_MAX_RANK];
    if (shape_of(dataset, shape) == 4 && (shape[1] == 3 || shape[3] == 3) && !found->count++)
        snprintf(found->table->field, sizeof found->table->field, "%s", name);
    return 0;
}

static lm_status choose_field(const lm_map_set *set, table *t, lm_error *err) {
    snprintf(t->field, sizeof t->field, "%s", set->field ? set->field : "envmap");
    if (H5Lexists(t->file, t->field, H5P_DEFAULT) > 0)
        return LM_OK;
    if (set->field)
        return LM_FAIL(err, LM_BAD_DATA, "it has no dataset '%s'; give --field another", t->field);
    candidates found = {t};
    LM_H5_TRY(H5Literate(t->file, H5_INDEX_NAME, H5_ITER_INC, NULL, note_candidate, &found), err);
    if (found.count != 1)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it has no dataset 'envmap', and %d others of N x H x W x 3; call the maps "
                       "'envmap', or name the predicted ones with --field",
                       found.count);
    return LM_OK;
}

/* h5py's own chunks span many maps, so the cache must hold all that one map lies in. */
static lm_status open_with_cache(table *t, lm_error *err) {
    LM_AUTO(lm_h5) creation = 0, access = 0;
    LM_H5_TRY(creation = H5Dget_create_plist(t->maps), err);
    hsize_t chunk[4];
    if (H5Pget_chunk(creation, 4, chunk) != 4 || chunk[0] == 1)
        return LM_OK;
    double bytes = 3.0 * sizeof(double) * (double)chunk[0];
    for (int axis = 1; axis < 4; axis++)
        bytes *= (double)t->shape[axis];
    LM_H5_TRY(access = H5Pcreate(H5P_DATASET_ACCESS), err);
    LM_H5_TRY(H5Pset_chunk_cache(access, 100003, (size_t)fmin(bytes, MOST_CACHE_BYTES), 0), err);
    lm_h5_free(&t->maps);
    LM_H5_TRY(t->maps = H5Dopen2(t->file, t->field, access), err);
    return LM_OK;
}

static lm_status open_maps(const lm_map_set *set, table *t, lm_error *err) {
    LM_TRY(choose_field(set, t, err));
    LM_H5_TRY(t->maps = H5Dopen2(t->file, t->field, H5P_DEFAULT), err);
    LM_AUTO(lm_h5) type = H5Dget_type(t->maps);
    hsize_t shape[H5S_MAX_RANK];
    if (shape_of(t->maps, shape) != 4 || (shape[1] != 3 && shape[3] != 3) ||
        H5Tget_class(type) != H5T_FLOAT)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "'%s' is not floats of N x H x W x 3 or N x 3 x H x W; store linear radiance "
            "in that form",
            t->field);
    if (shape[0] > MOST_MAPS)
        return LM_FAIL(err, LM_BAD_DATA, "it has more than %d maps; score fewer", MOST_MAPS);
    memcpy(t->shape, shape, sizeof t->shape);
    t->planar = shape[3] != 3;
    return open_with_cache(t, err);
}

static lm_status seek(const lm_map_set *set, int part, lm_error *err) {
    table *t = set->table;
    if (t->maps > 0 && t->part == part)
        return LM_OK;
    close_table(t);
    t->part = part;
    lm_status status = open_h5(set->files.items[part].file, &t->file, err);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; it is neither a picture nor a whole HDF5 file, so write it again");
    if (!status && (status = open_maps(set, t, err)))
        close_table(t);
    return status;
}

/* `dataset` has `values` numbers a row. */
static lm_status read_row(hid_t dataset, int64_t row, hsize_t values, hid_t type, void *out,
                          lm_error *err) {
    hsize_t start[H5S_MAX_RANK] = {row}, count[H5S_MAX_RANK];
    int rank = shape_of(dataset, count);
    count[0] = 1;
    LM_AUTO(lm_h5) stored = 0, wanted = 0;
    LM_H5_TRY(stored = H5Dget_space(dataset), err);
    LM_H5_TRY(wanted = H5Screate_simple(rank, count, NULL), err);
    if (H5Sget_simple_extent_npoints(wanted) != (hssize_t)values)
        return LM_FAIL(err, LM_BAD_DATA, "a mask is not of its map's size; store N x H x W");
    LM_H5_TRY(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL), err);
    if (H5Dread(dataset, type, wanted, stored, H5P_DEFAULT, out) >= 0)
        return LM_OK;
    lm_status status = lm_h5_fail(err);
    lm_error_prefix(err, "its data is damaged, or has a filter that is not here");
    lm_error_append(err, "; write it again, with no compression but gzip or zstd");
    return status;
}

static lm_status read_flags(const table *t, const char *name, int64_t row, size_t area,
                            uint8_t **flags, lm_error *err) {
    if (H5Lexists(t->file, name, H5P_DEFAULT) <= 0)
        return LM_OK;
    LM_AUTO(lm_h5) dataset = 0;
    LM_H5_TRY(dataset = H5Dopen2(t->file, name, H5P_DEFAULT), err);
    if (!(*flags = lm_alloc(area, 1)))
        return LM_FAIL_MEMORY(err);
    return read_row(dataset, row, area, H5T_NATIVE_UINT8, *flags, err);
}

/* HDF5 would widen half floats bit by bit, which takes longer than all the scores. */
static lm_status read_values(const table *t, int64_t row, lm_image *image, lm_error *err) {
    size_t count = lm_image_values(image);
    LM_AUTO(lm_h5) type = H5Dget_type(t->maps);
    if (H5Tget_size(type) != 2 || H5Tget_ebias(type) != 15 || H5Tget_order(type) != H5T_ORDER_LE)
        return read_row(t->maps, row, count, H5T_NATIVE_FLOAT, image->pixels, err);
    LM_AUTO_FREE uint16_t *halves = lm_alloc(count, sizeof *halves);
    LM_TRY(halves ? read_row(t->maps, row, count, type, halves, err) : LM_FAIL_MEMORY(err));
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint32_t half = halves[i], not_finite = (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
        union {
            uint32_t bits;
            float value;
        } wide = {(half & 0x8000) << 16 | (half & 0x7fff) << 13 | not_finite};
        image->pixels[i] = wide.value * 0x1p112f;
    }
    return LM_OK;
}

static lm_status fetch(const lm_map_set *set, const lm_map_entry *entry, lm_scored_map *map,
                       bool *planar, lm_error *err) {
    LM_H5_LOCK;
    const table *t = set->table;
    lm_image *image = &map->radiance;
    LM_TRY(seek(set, entry->part, err));
    *planar = t->planar;
    LM_TRY(lm_image_create(image, (int64_t)t->shape[2 + t->planar],
                           (int64_t)t->shape[1 + t->planar], 3, err));
    LM_TRY(read_values(t, entry->row, image, err));
    if (!set->is_truth)
        return LM_OK;
    LM_TRY(read_flags(t, "valid", entry->row, lm_image_area(image), &map->valid, err));
    return read_flags(t, "mask", entry->row, lm_image_area(image), &map->seen, err);
}

static lm_status read_map(const lm_map_set *set, const lm_map_entry *entry,
                          lm_map_cursor *cursor __attribute__((unused)), lm_scored_map *map,
                          lm_error *err) {
    bool planar;
    lm_status status = fetch(set, entry, map, &planar, err);
    if (status)
        lm_error_prefix(err, "%s", lm_maps_place(set, entry));
    if (status || !planar)
        return status;
    LM_AUTO(lm_image) planes = lm_image_take(&map->radiance);
    LM_TRY(lm_image_create(&map->radiance, planes.width, planes.height, 3, err));
    for (size_t i = 0, area = lm_image_area(&planes); i < area; i++)
        for (int c = 0; c < 3; c++)
            map->radiance.pixels[3 * i + c] = planes.pixels[c * area + i];
    return LM_OK;
}

/* Gives a text to free(), or NULL for lack of memory. */
static lm_status read_text_id(hid_t ids, hid_t stored, int64_t row, char **name, lm_error *err) {
    LM_AUTO(lm_h5) type = 0;
    LM_H5_TRY(type = H5Tcopy(stored), err);
    if (H5Tis_variable_str(type) > 0) {
        char *text = NULL;
        LM_TRY(read_row(ids, row, 1, type, &text, err));
        *name = strdup(text ? text : "");
        H5free_memory(text);
        return LM_OK;
    }
    char text[LONGEST_ID + 1] = {0};
    LM_H5_TRY(H5Tset_size(type, LONGEST_ID), err);
    LM_TRY(read_row(ids, row, 1, type, text, err));
    *name = strdup(text);
    return LM_OK;
}

static lm_status list_table(lm_map_set *set, int part, lm_error *err) {
    LM_H5_LOCK;
    const table *t = set->table;
    LM_TRY(seek(set, part, err));
    set->is_target = strcmp(t->field, "target") == 0 && !set->is_truth;
    LM_AUTO(lm_h5) ids = H5Dopen2(t->file, "id", H5P_DEFAULT);
    LM_AUTO(lm_h5) type = H5Dget_type(ids), space = H5Dget_space(ids);
    int64_t count = (int64_t)t->shape[0];
    if (ids < 0 || H5Sget_simple_extent_npoints(space) != count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it needs a dataset 'id' with one id for each of its %" PRId64
                       " maps; store the samples' ids beside them",
                       count);
    bool texts = H5Tget_class(type) == H5T_STRING;
    if (!texts && H5Tget_class(type) != H5T_INTEGER)
        return LM_FAIL(err, LM_BAD_DATA,
                       "its ids are not integers, and a float loses an id's last digits; store "
                       "them as int64");
    LM_AUTO_FREE int64_t *numbers = lm_alloc(count, sizeof *numbers);
    if (!numbers)
        return LM_FAIL_MEMORY(err);
    if (!texts)
        LM_H5_TRY(H5Dread(ids, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers), err);
    for (int64_t row = 0; row < count; row++) {
        lm_map_entry entry = {.scene = LM_NO_SCENE, .part = part, .row = row, .split = LM_SPLITS};
        if (texts)
            LM_TRY(read_text_id(ids, type, row, &entry.name, err));
        else
            entry.name = lm_format("%" PRId64, numbers[row]);
        if (texts && entry.name) {
            lm_letters_fold(entry.name);
            if (lm_picture_is_named(entry.name))
                *strrchr(entry.name, '.') = '\0';
        }
        LM_TRY(lm_maps_add(set, entry, err));
    }
    return LM_OK;
}

lm_status lm_maps_open_tables(lm_map_set *set, lm_error *err) {
    set->read = read_map;
    set->sequential = true;
    if (!(set->table = calloc(1, sizeof *set->table)))
        return LM_FAIL_MEMORY(err);
    for (size_t part = 0; part < set->files.count; part++) {
        lm_status status = list_table(set, (int)part, err);
        if (status) {
            lm_error_prefix(err, "%s", set->files.items[part].file);
            return status;
        }
    }
    return LM_OK;
}
