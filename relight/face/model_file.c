#include "relight/face/model_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/file.h"
#include "store/h5.h"

#define VERSION_NAME "face_model_version"

/* One dataset. Each of its `*rows` rows holds `vertices` x `width` values; a 0 drops that axis. */
typedef struct {
    const char *name;
    enum { REALS, INDICES, REGIONS, NAMES } kind;
    void *pointer; /* to the model's own pointer */
    int *rows, most;
    bool for_each_vertex;
    int width;
    bool required;
} array;

enum { ARRAYS = 15 };

typedef struct {
    array items[ARRAYS];
} layout;

/* The first array to name a count sets it, and the later ones must agree. */
static layout layout_of(lm_face_model *m) {
    enum { MOST = LM_FACE_MAX_COMPONENTS, VERTICES = LM_FACE_MAX_VERTICES };
    lm_face_basis *shape = &m->identity, *colour = &m->colour, *mime = &m->expression;
    return (layout){{
        {"mean", REALS, &m->mean, &m->vertex_count, VERTICES, .width = 3, true},
        {"triangles", INDICES, &m->triangles, &m->triangle_count, 4 * VERTICES, .width = 3, true},
        {"mean_colour", REALS, &m->mean_colour, &m->vertex_count, VERTICES, .width = 3},
        {"identity_vectors", REALS, &shape->vectors, &shape->count, MOST, true, 3},
        {"identity_deviations", REALS, &shape->deviations, &shape->count, MOST, .required = true},
        {"identity_regions", REGIONS, &shape->regions, &shape->count, MOST, .required = true},
        {"colour_vectors", REALS, &colour->vectors, &colour->count, MOST, true, 3},
        {"colour_deviations", REALS, &colour->deviations, &colour->count, MOST, .required = true},
        {"colour_regions", REGIONS, &colour->regions, &colour->count, MOST, .required = true},
        {"expression_vectors", REALS, &mime->vectors, &mime->count, MOST, true, 3},
        {"expression_deviations", REALS, &mime->deviations, &mime->count, MOST, .required = true},
        {"expression_regions", REGIONS, &mime->regions, &mime->count, MOST, .required = true},
        {"expression_names", NAMES, &m->expression_names, &mime->count, MOST, .required = true},
        {"landmarks", INDICES, &m->landmarks, &m->landmark_count, LM_FACE_LANDMARKS},
        {"face", INDICES, &m->face, &m->face_count, VERTICES},
    }};
}

static int shape_of(const array *a, int vertex_count, hsize_t shape[3]) {
    int rank = 0;
    shape[rank++] = (hsize_t)*a->rows;
    if (a->for_each_vertex)
        shape[rank++] = (hsize_t)vertex_count;
    if (a->width)
        shape[rank++] = (hsize_t)a->width;
    return rank;
}

static lm_status type_of(const array *a, lm_h5 *type, lm_error *err) {
    const hid_t types[] = {H5T_NATIVE_FLOAT, H5T_NATIVE_UINT32, H5T_NATIVE_UINT8, H5T_C_S1};
    LM_H5_TRY(*type = H5Tcopy(types[a->kind]), err);
    if (a->kind == NAMES)
        LM_H5_TRY(H5Tset_size(*type, LM_FACE_NAME), err);
    return LM_OK;
}

static lm_status write_values(hid_t file, const char *name, hid_t type, int rank,
                              const hsize_t *shape, const void *values, lm_error *err) {
    hsize_t chunk[3] = {rank == 3 ? 1 : shape[0], rank > 1 ? shape[1] : 1, 3};
    LM_AUTO(lm_h5) space = H5Screate_simple(rank, shape, NULL);
    LM_AUTO(lm_h5) creation = H5Pcreate(H5P_DATASET_CREATE);
    LM_H5_TRY(H5Pset_obj_track_times(creation, false), err);
    LM_H5_TRY(H5Pset_chunk(creation, rank, chunk), err);
    LM_H5_TRY(H5Pset_fletcher32(creation), err);
    LM_AUTO(lm_h5) set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    LM_H5_TRY(set, err);
    LM_H5_TRY(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), err);
    return LM_OK;
}

static lm_status write_file(lm_face_model model, const char *path, lm_error *err) {
    LM_H5_LOCK;
    LM_AUTO(lm_h5) access = 0;
    LM_TRY(lm_h5_access(&access, err));
    LM_AUTO(lm_h5) creation = H5Pcreate(H5P_FILE_CREATE);
    LM_H5_TRY(H5Pset_obj_track_times(creation, false), err);
    LM_AUTO(lm_h5) file = H5Fcreate(path, H5F_ACC_EXCL, creation, access);
    LM_H5_TRY(file, err);
    LM_TRY(lm_h5_write_integer(file, VERSION_NAME, LM_FACE_MODEL_VERSION, err));
    LM_TRY(write_values(file, "unit", H5T_NATIVE_DOUBLE, 1, (hsize_t[]){1}, &model.unit, err));
    LM_TRY(write_values(file, "spread", H5T_NATIVE_DOUBLE, 1, (hsize_t[]){1}, &model.spread, err));
    LM_TRY(write_values(file, "origin", H5T_NATIVE_DOUBLE, 1, (hsize_t[]){3}, &model.origin, err));
    layout all = layout_of(&model);
    for (const array *a = all.items; a < all.items + ARRAYS; a++) {
        const void *values = *(void **)a->pointer;
        if (!values || !*a->rows)
            continue;
        hsize_t shape[3];
        int rank = shape_of(a, model.vertex_count, shape);
        LM_AUTO(lm_h5) type = 0;
        LM_TRY(type_of(a, &type, err));
        LM_TRY(write_values(file, a->name, type, rank, shape, values, err));
    }
    LM_H5_TRY(H5Fflush(file, H5F_SCOPE_LOCAL), err);
    return LM_OK;
}

lm_status lm_face_model_write(const lm_face_model *model, const char *path, lm_error *err) {
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    LM_AUTO_FREE char *temporary = folder ? lm_file_temporary_name(folder, lm_path_name(path)) : 0;
    if (!temporary)
        return LM_FAIL_MEMORY(err);
    lm_status status = write_file(*model, temporary, err);
    if (!status && rename(temporary, path))
        status = LM_FAIL_ERRNO(err, "cannot be replaced");
    if (status) {
        unlink(temporary);
        lm_error_prefix(err, "%s", path);
    }
    return status;
}

static lm_status check_values(const array *a, size_t count, int vertex_count, lm_error *err) {
    const void *values = *(void **)a->pointer;
    bool sound = true;
    for (size_t i = 0; a->kind == REALS && i < count; i++)
        sound &= fabsf(((const float *)values)[i]) < 1e15f;
    for (size_t i = 0; a->kind == INDICES && i < count; i++)
        sound &= ((const uint32_t *)values)[i] < (uint32_t)vertex_count;
    for (size_t i = 0; a->kind == REGIONS && i < count; i++)
        sound &= ((const uint8_t *)values)[i] < LM_FACE_REGIONS;
    for (size_t i = 0; a->kind == NAMES && i < count; i++)
        sound &= !((const char *)values)[(i + 1) * LM_FACE_NAME - 1];
    return sound ? LM_OK : LM_FAIL(err, LM_BAD_DATA, "a value is not finite, or is out of range");
}

static lm_status read_array(hid_t file, const array *a, bool sets_rows, lm_face_model *model,
                            lm_error *err) {
    if (H5Lexists(file, a->name, H5P_DEFAULT) <= 0)
        return a->required && (sets_rows || *a->rows) ? LM_FAIL(err, LM_BAD_DATA, "it is missing")
                                                      : LM_OK;
    LM_AUTO(lm_h5) set = 0;
    LM_TRY(lm_h5_open_dataset(file, a->name, &set, err));
    LM_AUTO(lm_h5) space = H5Dget_space(set);
    hsize_t found[H5S_MAX_RANK] = {0}, shape[3];
    int found_rank = H5Sget_simple_extent_dims(space, found, NULL);
    size_t count = (size_t)H5Sget_simple_extent_npoints(space);
    if (found[0] > (hsize_t)a->most || count > LM_FACE_MAX_VALUES)
        return LM_FAIL(err, LM_BAD_DATA, "it has more than %d rows or %zu values", a->most,
                       LM_FACE_MAX_VALUES);
    if (sets_rows)
        *a->rows = (int)found[0];
    int rank = shape_of(a, model->vertex_count, shape);
    if (rank != found_rank || memcmp(shape, found, rank * sizeof *shape) != 0 ||
        (sets_rows && a->required && !count))
        return LM_FAIL(err, LM_BAD_DATA, "its shape does not suit the other arrays");
    LM_AUTO(lm_h5) type = 0;
    LM_TRY(type_of(a, &type, err));
    void *values = *(void **)a->pointer = lm_alloc(count, H5Tget_size(type));
    if (!values)
        return LM_FAIL_MEMORY(err);
    LM_H5_TRY(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), err);
    return check_values(a, count, model->vertex_count, err);
}

static bool read_doubles(hid_t file, const char *name, int count, void *values) {
    LM_AUTO(lm_h5) set = 0;
    if (lm_h5_open_dataset(file, name, &set, &(lm_error){0}))
        return false;
    LM_AUTO(lm_h5) space = H5Dget_space(set);
    return H5Sget_simple_extent_npoints(space) == count &&
           H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
}

static lm_status check_version(hid_t file, lm_error *err) {
    LM_AUTO(lm_h5) attribute = H5Aopen(file, VERSION_NAME, H5P_DEFAULT);
    LM_AUTO(lm_h5) space = H5Aget_space(attribute);
    int version;
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, H5T_NATIVE_INT, &version) < 0)
        return LM_FAIL(err, LM_BAD_DATA, "not a face model, or a damaged one");
    if (version != LM_FACE_MODEL_VERSION)
        return LM_FAIL(err, LM_BAD_DATA, "its layout is version %d, and this lightmill reads %d",
                       version, LM_FACE_MODEL_VERSION);
    return LM_OK;
}

static lm_status read_file(const char *path, lm_face_model *model, lm_error *err) {
    LM_H5_LOCK;
    LM_AUTO(lm_h5) access = 0;
    LM_TRY(lm_h5_access(&access, err));
    LM_AUTO(lm_h5) file = H5Fopen(path, H5F_ACC_RDONLY, access);
    LM_TRY(check_version(file, err));
    layout all = layout_of(model);
    for (const array *a = all.items; a < all.items + ARRAYS; a++) {
        const array *first = all.items;
        while (first->rows != a->rows)
            first++;
        lm_status status = read_array(file, a, a == first, model, err);
        if (status) {
            lm_error_prefix(err, "%s", a->name);
            return status;
        }
    }
    if (!read_doubles(file, "unit", 1, &model->unit) || !(model->unit > 0) ||
        !read_doubles(file, "origin", 3, &model->origin) ||
        !read_doubles(file, "spread", 1, &model->spread) || !(model->spread > 0) ||
        !isfinite(model->unit + model->spread + lm_vec3_length(model->origin)))
        return LM_FAIL(err, LM_BAD_DATA, "its unit, origin or spread is missing or damaged");
    if (model->landmark_count % LM_FACE_LANDMARKS)
        return LM_FAIL(err, LM_BAD_DATA, "it has %d landmarks, not %d", model->landmark_count,
                       LM_FACE_LANDMARKS);
    if (!model->face_count || (model->colour.count && !model->mean_colour))
        return LM_FAIL(err, LM_BAD_DATA, "%s: it is missing",
                       model->face_count ? "mean_colour" : "face");
    return LM_OK;
}

lm_status lm_face_model_read(const char *path, lm_face_model *model, lm_error *err) {
    *model = (lm_face_model){0};
    LM_TRY(lm_file_check(path, err));
    lm_status status = read_file(path, model, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    if (status == LM_BAD_DATA)
        lm_error_append(err, "; copy the model again, or make it with `lightmill face build`");
    return status;
}
