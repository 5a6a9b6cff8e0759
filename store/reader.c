#include "store/reader.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/geometry.h"
#include "formats/file.h"
#include "store/h5.h"
#include "store/zstd_filter.h"

typedef struct {
    lm_h5 dataset;
    int64_t samples, chunk_samples;
    lm_chunk_form form;
} column;

struct lm_open_shard {
    lm_h5 file;
    json_t *contents; /* the fields borrow their texts from it */
    column columns[LM_MAX_FIELDS];
};

static void column_free(column *open) {
    lm_h5_free(&open->dataset);
}

static lm_status read_type(hid_t dataset, lm_type *type, lm_error *err) {
    LM_AUTO(lm_h5) stored = 0;
    LM_H5_TRY(stored = H5Dget_type(dataset), err);
    for (*type = 0; *type <= LM_FLOAT32; ++*type)
        if (H5Tequal(stored, lm_h5_type(*type)) > 0)
            return LM_OK;
    return LM_FAIL(err, LM_BAD_DATA, "lightmill does not store numbers of its type");
}

static lm_status read_shape(column *open, hid_t creation, lm_field *field, lm_error *err) {
    LM_AUTO(lm_h5) space = 0;
    LM_H5_TRY(space = H5Dget_space(open->dataset), err);
    hsize_t shape[H5S_MAX_RANK], chunk[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    bool usable = rank >= 1 && rank <= 1 + LM_MAX_RANK && shape[0] <= INT_MAX &&
                  H5Pget_chunk(creation, rank, chunk) == rank;
    for (int axis = 1; usable && axis < rank; axis++) {
        usable = shape[axis] == chunk[axis] && shape[axis] <= INT_MAX;
        field->shape[axis - 1] = (int)shape[axis];
    }
    if (!usable)
        return LM_FAIL(err, LM_BAD_DATA, "it is not stored in chunks of whole samples");
    open->samples = (int64_t)shape[0];
    open->chunk_samples = (int64_t)chunk[0];
    return LM_OK;
}

/* Steps past the next filter if it is this one. */
static bool next_filter_is(hid_t creation, int *next, H5Z_filter_t wanted) {
    bool found = H5Pget_filter2(creation, *next, NULL, NULL, NULL, 0, NULL, NULL) == wanted;
    *next += found;
    return found;
}

static lm_status read_form(column *open, hid_t creation, const lm_field *field, lm_error *err) {
    int next = 0;
    open->form.bytes = field->bytes * open->chunk_samples;
    open->form.planes =
        next_filter_is(creation, &next, H5Z_FILTER_SHUFFLE) ? lm_type_size(field->type) : 1;
    open->form.compression = next_filter_is(creation, &next, LM_ZSTD_FILTER) ? LM_ZSTD
                             : next_filter_is(creation, &next, H5Z_FILTER_DEFLATE)
                                 ? LM_DEFLATE
                                 : LM_UNCOMPRESSED;
    if (!next_filter_is(creation, &next, H5Z_FILTER_FLETCHER32) ||
        next != H5Pget_nfilters(creation))
        return LM_FAIL(err, LM_BAD_DATA, "its filters are not those that lightmill writes");
    if (open->form.bytes > LM_MAX_FIELD_BYTES)
        return LM_FAIL(err, LM_BAD_DATA, "its chunks exceed %zu MiB", LM_MAX_FIELD_BYTES >> 20);
    return LM_OK;
}

/* Every table of fields starts with `id` and `source`; the others are added. */
static lm_status place_field(lm_fields *fields, lm_field field, const lm_field **placed,
                             lm_error *err) {
    *placed = lm_fields_find(fields, field.name);
    if (!*placed)
        return lm_fields_add(fields, field, placed, err);
    if (field.type != (*placed)->type || lm_field_rank(&field) != 0)
        return LM_FAIL(err, LM_BAD_DATA, "it is not one %s a sample",
                       lm_type_name((*placed)->type));
    return LM_OK;
}

static lm_status add_column(lm_reader *reader, const char *name, json_t *texts, lm_error *err) {
    lm_field field = {0};
    if (snprintf(field.name, sizeof field.name, "%s", name) >= LM_MAX_FIELD_NAME)
        return LM_FAIL(err, LM_BAD_DATA, "its name is too long");
    if (json_unpack(texts, "{ss ss ss}", "meaning", &field.meaning, "units", &field.units,
                    "encoding", &field.encoding))
        return LM_FAIL(err, LM_BAD_DATA, "it has no meaning, units or encoding");
    LM_AUTO(column) open = {0};
    LM_AUTO(lm_h5) creation = 0;
    LM_TRY(lm_h5_open_dataset(reader->open->file, name, &open.dataset, err));
    LM_H5_TRY(creation = H5Dget_create_plist(open.dataset), err);
    LM_TRY(read_type(open.dataset, &field.type, err));
    LM_TRY(read_shape(&open, creation, &field, err));
    const lm_field *placed;
    LM_TRY(place_field(&reader->fields, field, &placed, err));
    LM_TRY(read_form(&open, creation, placed, err));
    reader->open->columns[placed - reader->fields.items] = open;
    open = (column){0};
    return LM_OK;
}

static lm_status open_columns(lm_reader *reader, lm_error *err) {
    const char *name;
    json_t *texts;
    json_object_foreach(json_object_get(reader->open->contents, "fields"), name, texts) {
        lm_status status = add_column(reader, name, texts, err);
        if (status) {
            lm_error_prefix(err, "field '%s'", name);
            return status == LM_SYSTEM ? status : LM_BAD_DATA;
        }
    }
    return LM_OK;
}

static lm_status open_file(lm_reader *reader, lm_error *err) {
    LM_H5_LOCK;
    LM_AUTO(lm_h5) access = 0;
    LM_TRY(lm_h5_access(&access, err));
    LM_H5_TRY(reader->open->file = H5Fopen(reader->path, H5F_ACC_RDONLY, access), err);
    LM_TRY(lm_h5_read_contents(reader->open->file, &reader->open->contents, err));
    reader->attributes = json_object_get(reader->open->contents, "attributes");
    LM_TRY(open_columns(reader, err));
    reader->samples = reader->open->columns[LM_FIELD_ID].samples;
    for (int i = 0; i < reader->fields.count; i++)
        if (!reader->open->columns[i].samples ||
            reader->open->columns[i].samples != reader->samples)
            return LM_FAIL(err, LM_BAD_DATA,
                           "field '%s' is missing, or has too few or many samples",
                           reader->fields.items[i].name);
    return LM_OK;
}

lm_status lm_reader_open(const char *path, lm_reader *reader, lm_error *err) {
    /* HDF5 would wait for ever on a named pipe. */
    LM_TRY(lm_file_check(path, err));
    *reader = (lm_reader){.path = strdup(path), .open = calloc(1, sizeof *reader->open)};
    if (!reader->path || !reader->open)
        return LM_FAIL_MEMORY(err);
    lm_fields_start(&reader->fields, NULL, NULL);
    lm_status status = open_file(reader, err);
    if (status)
        lm_error_prefix(err,
                        status == LM_SYSTEM ? "%s: cannot read it"
                                            : "%s: damaged, or not a lightmill shard",
                        path);
    return status;
}

void lm_reader_free(lm_reader *reader) {
    if (reader->open) {
        LM_H5_LOCK;
        for (int i = 0; i < reader->fields.count; i++)
            column_free(&reader->open->columns[i]);
        lm_h5_free(&reader->open->file);
        json_decref(reader->open->contents);
    }
    free(reader->open);
    free(reader->path);
    *reader = (lm_reader){0};
}

void lm_unpacker_free(lm_unpacker *unpacker) {
    lm_codec_free(&unpacker->codec);
    free(unpacker->chunk);
    free(unpacker->values);
    *unpacker = (lm_unpacker){0};
}

static lm_status fetch_chunk(const column *open, int64_t first_sample, lm_unpacker *unpacker,
                             hsize_t *size, lm_error *err) {
    LM_H5_LOCK;
    hsize_t start[1 + LM_MAX_RANK] = {first_sample};
    uint32_t skipped_filters;
    LM_H5_TRY(H5Dget_chunk_storage_size(open->dataset, start, size), err);
    if (*size == 0 || *size > lm_chunk_bound(open->form))
        return LM_FAIL(err, LM_BAD_DATA, "its chunk has an impossible size");
    LM_TRY(lm_reserve(&unpacker->chunk, &unpacker->chunk_capacity, *size, 1, err));
    LM_H5_TRY(H5Dread_chunk(open->dataset, H5P_DEFAULT, start, &skipped_filters, unpacker->chunk),
              err);
    return skipped_filters
               ? LM_FAIL(err, LM_BAD_DATA, "its chunk was rewritten without its filters")
               : LM_OK;
}

static const column *column_of(const lm_reader *reader, const lm_field *field) {
    return &reader->open->columns[field - reader->fields.items];
}

int64_t lm_reader_chunk_samples(const lm_reader *reader, const lm_field *field) {
    return column_of(reader, field)->chunk_samples;
}

lm_status lm_reader_check_chunk(const lm_reader *reader, const lm_field *field, int64_t row,
                                lm_unpacker *unpacker, lm_error *err) {
    hsize_t size;
    LM_TRY(fetch_chunk(column_of(reader, field), row, unpacker, &size, err));
    return lm_chunk_check(unpacker->chunk, size, err);
}

/* Reads samples that lie in one chunk. */
static lm_status read_part(const column *open, int64_t first, int64_t count, lm_unpacker *unpacker,
                           uint8_t *values, lm_error *err) {
    size_t bytes = open->form.bytes / open->chunk_samples;
    int64_t place = first % open->chunk_samples;
    hsize_t size;
    LM_TRY(fetch_chunk(open, first - place, unpacker, &size, err));
    if (count == open->chunk_samples)
        return lm_chunk_decode(&unpacker->codec, open->form, unpacker->chunk, size, values, err);
    LM_TRY(lm_reserve(&unpacker->values, &unpacker->values_capacity, open->form.bytes, 1, err));
    LM_TRY(lm_chunk_decode(&unpacker->codec, open->form, unpacker->chunk, size, unpacker->values,
                           err));
    memcpy(values, unpacker->values + place * bytes, count * bytes);
    return LM_OK;
}

lm_status lm_reader_read(const lm_reader *reader, const lm_field *field, int64_t first,
                         int64_t count, lm_unpacker *unpacker, void *values, lm_error *err) {
    if (first < 0 || count < 0 || count > reader->samples - first)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: it has only samples 0 to %" PRId64, reader->path,
                       reader->samples - 1);
    const column *open = column_of(reader, field);
    for (int64_t done = 0, part; done < count; done += part) {
        int64_t row = first + done;
        part = LM_MIN(count - done, open->chunk_samples - row % open->chunk_samples);
        lm_status status =
            read_part(open, row, part, unpacker, (uint8_t *)values + done * field->bytes, err);
        if (status) {
            lm_error cause = *err;
            return LM_FAIL(err, status, "%s: field '%s' of sample %" PRId64 ": %s%s", reader->path,
                           field->name, row, cause.message,
                           status == LM_BAD_DATA ? "; the shard is damaged: copy or make it again"
                                                 : "");
        }
    }
    return LM_OK;
}

lm_status lm_reader_read_sample(const lm_reader *reader, int64_t row, lm_unpacker *unpacker,
                                uint8_t *sample, lm_error *err) {
    for (int i = 0; i < reader->fields.count; i++) {
        const lm_field *field = &reader->fields.items[i];
        LM_TRY(lm_reader_read(reader, field, row, 1, unpacker, lm_field_in(field, sample), err));
    }
    return LM_OK;
}
