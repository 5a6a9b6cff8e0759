#include "store/shard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/geometry.h"
#include "formats/file.h"
#include "formats/json.h"
#include "store/h5.h"
#include "store/seal.h"
#include "store/zstd_filter.h"

enum {
    /* Small fields fill chunks of about a page, so reading one sample's stays cheap. */
    SMALL_CHUNK_BYTES = 4096,
    ATTRIBUTES_IN_HEADER = 64,
    RESERVE_BYTES = 2 << 20,
    WRITE_BACK_BYTES = 4 << 20,
};

typedef struct {
    lm_h5 dataset;
    int64_t chunk_samples;
    uint8_t *gathered; /* a small field's unfinished chunk */
} column;

struct lm_shard {
    char *path; /* NULL once published */
    const lm_fields *fields;
    lm_compression compression;
    int64_t samples, appended;
    lm_h5 file;
    int descriptor; /* HDF5's own */
    int64_t bytes_appended, bytes_written_back;
    column columns[LM_MAX_FIELDS];
};

static lm_status explain(const lm_shard *shard, lm_status status, lm_error *err) {
    if (status == LM_OK)
        return LM_OK;
    lm_error cause = *err;
    return LM_FAIL(err, LM_SYSTEM,
                   "%s: cannot write this shard: %s; check the folder's free space, quota and "
                   "permissions",
                   shard->path, cause.message);
}

/* A creation list that keeps the clock out of the file. */
static lm_status timeless(hid_t kind, lm_h5 *list, lm_error *err) {
    LM_H5_TRY(*list = H5Pcreate(kind), err);
    LM_H5_TRY(H5Pset_obj_track_times(*list, false), err);
    return LM_OK;
}

/* Groups that HDF5 makes by itself would record the time. */
static lm_status create_groups(hid_t file, const char *name, lm_error *err) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        char above[LM_MAX_FIELD_NAME] = {0};
        memcpy(above, name, (size_t)(slash - name));
        if (H5Lexists(file, above, H5P_DEFAULT) > 0)
            continue;
        LM_AUTO(lm_h5) list = 0, group = 0;
        LM_TRY(timeless(H5P_GROUP_CREATE, &list, err));
        LM_H5_TRY(group = H5Gcreate2(file, above, H5P_DEFAULT, list, H5P_DEFAULT), err);
    }
    return LM_OK;
}

static lm_status declare_filters(hid_t list, lm_chunk_form form, lm_error *err) {
    if (form.planes > 1)
        LM_H5_TRY(H5Pset_shuffle(list), err);
    if (form.compression == LM_ZSTD)
        LM_H5_TRY(H5Pset_filter(list, LM_ZSTD_FILTER, H5Z_FLAG_OPTIONAL, 1, (unsigned[]){1}), err);
    if (form.compression == LM_DEFLATE)
        LM_H5_TRY(H5Pset_deflate(list, LM_DEFLATE_LEVEL), err);
    LM_H5_TRY(H5Pset_fletcher32(list), err);
    return LM_OK;
}

static lm_status create_column(const lm_shard *shard, const lm_field *field, column *made,
                               lm_error *err) {
    lm_compression compression = shard->compression;
    made->chunk_samples = 1;
    if (lm_field_is_small(field)) {
        compression = LM_UNCOMPRESSED;
        made->chunk_samples = LM_MIN((int64_t)(SMALL_CHUNK_BYTES / field->bytes), shard->samples);
        if (!(made->gathered = lm_alloc_zeroed(SMALL_CHUNK_BYTES + LM_CHECKSUM_BYTES, 1)))
            return LM_FAIL_MEMORY(err);
    }
    int rank = 1 + lm_field_rank(field);
    hsize_t shape[1 + LM_MAX_RANK] = {shard->samples};
    for (int axis = 1; axis < rank; axis++)
        shape[axis] = field->shape[axis - 1];
    LM_AUTO(lm_h5) space = 0, list = 0;
    LM_H5_TRY(space = H5Screate_simple(rank, shape, NULL), err);
    LM_TRY(timeless(H5P_DATASET_CREATE, &list, err));
    shape[0] = made->chunk_samples;
    LM_H5_TRY(H5Pset_chunk(list, rank, shape), err);
    LM_TRY(declare_filters(
        list, lm_chunk_form_of(field->bytes, lm_type_size(field->type), compression), err));
    LM_TRY(create_groups(shard->file, field->name, err));
    LM_H5_TRY(made->dataset = H5Dcreate2(shard->file, field->name, lm_h5_type(field->type), space,
                                         H5P_DEFAULT, list, H5P_DEFAULT),
              err);
    return LM_OK;
}

static lm_status write_attribute(hid_t owner, const char *name, const json_t *value,
                                 lm_error *err) {
    if (json_is_integer(value))
        return lm_h5_write_integer(owner, name, json_integer_value(value), err);
    if (json_is_string(value))
        return lm_h5_write_text(owner, name, json_string_value(value), err);
    LM_AUTO_FREE char *text = json_dumps(value, LM_JSON_STYLE | JSON_ENCODE_ANY);
    return text ? lm_h5_write_text(owner, name, text, err) : LM_FAIL_MEMORY(err);
}

static lm_status write_attributes(hid_t owner, json_t *attributes, lm_error *err) {
    const char *name;
    json_t *value;
    json_object_foreach(attributes, name, value) {
        LM_TRY(write_attribute(owner, name, value, err));
    }
    return LM_OK;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static lm_status lay_out(lm_shard *shard, json_t *attributes, lm_error *err) {
    json_auto_t *described = json_object();
    for (int i = 0; i < shard->fields->count; i++) {
        const lm_field *field = &shard->fields->items[i];
        if (!field->stored)
            continue;
        json_auto_t *texts =
            json_pack("{ss ss ss}", "meaning", or_empty(field->meaning), "units",
                      or_empty(field->units), "encoding", or_empty(field->encoding));
        if (json_object_set(described, field->name, texts))
            return LM_FAIL_MEMORY(err);
        LM_TRY(create_column(shard, field, &shard->columns[i], err));
        LM_TRY(write_attributes(shard->columns[i].dataset, texts, err));
    }
    LM_TRY(write_attributes(shard->file, attributes, err));
    json_auto_t *contents = json_pack("{sO? sO}", "attributes", attributes, "fields", described);
    return lm_h5_write_contents(shard->file, contents, err);
}

static lm_status create_file(lm_shard *shard, json_t *attributes, lm_error *err) {
    LM_H5_LOCK;
    LM_AUTO(lm_h5) list = 0, access = 0;
    LM_TRY(timeless(H5P_FILE_CREATE, &list, err));
    LM_H5_TRY(H5Pset_attr_phase_change(list, ATTRIBUTES_IN_HEADER, 0), err);
    LM_TRY(lm_h5_access(&access, err));
    LM_H5_TRY(shard->file = H5Fcreate(shard->path, H5F_ACC_TRUNC, list, access), err);
    void *descriptor;
    LM_H5_TRY(H5Fget_vfd_handle(shard->file, H5P_DEFAULT, &descriptor), err);
    shard->descriptor = *(int *)descriptor;
    return lay_out(shard, attributes, err);
}

lm_status lm_shard_create(const char *path, const lm_fields *fields, lm_compression compression,
                          int64_t samples, const json_t *attributes, lm_shard **shard,
                          lm_error *err) {
    *shard = NULL;
    if (samples < 1)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a shard needs at least one sample", path);
    lm_shard *made = malloc(sizeof *made);
    if (!made)
        return LM_FAIL_MEMORY(err);
    *made = (lm_shard){strdup(path), fields, compression, samples, .descriptor = -1};
    lm_status status = made->path ? explain(made, create_file(made, (json_t *)attributes, err), err)
                                  : LM_FAIL_MEMORY(err);
    if (status)
        lm_shard_free(made);
    else
        *shard = made;
    return status;
}

static lm_status write_chunk(const column *to, int64_t first_sample, const uint8_t *chunk,
                             size_t size, lm_error *err) {
    LM_H5_LOCK;
    hsize_t start[1 + LM_MAX_RANK] = {first_sample};
    LM_H5_TRY(H5Dwrite_chunk(to->dataset, H5P_DEFAULT, 0, start, size, chunk), err);
    return LM_OK;
}

/* Writes the chunk once it is full. The shard's last one is filled up with zeros. */
static lm_status gather(const lm_shard *shard, const column *to, const uint8_t *values, size_t size,
                        lm_error *err) {
    int64_t place = shard->appended % to->chunk_samples, left = to->chunk_samples - 1 - place;
    memcpy(to->gathered + place * size, values, size);
    if (left > 0 && shard->appended + 1 < shard->samples)
        return LM_OK;
    memset(to->gathered + (place + 1) * size, 0, left * size);
    return write_chunk(to, shard->appended - place, to->gathered,
                       lm_chunk_seal(to->gathered, to->chunk_samples * size), err);
}

/* Lets the disk work while samples are made, so that publishing has little to wait for. It is only
 * a hint: the final sync reports any failure. */
static void start_write_back(lm_shard *shard) {
    int64_t whole = shard->bytes_appended / WRITE_BACK_BYTES * WRITE_BACK_BYTES;
    if (whole > shard->bytes_written_back)
        sync_file_range(shard->descriptor, shard->bytes_written_back,
                        whole - shard->bytes_written_back, SYNC_FILE_RANGE_WRITE);
    shard->bytes_written_back = whole;
}

/* Most of a write's time goes into finding blocks and pages for it, so that is done here: outside
 * HDF5's lock, and a huge page at a time while the shard looks set to fill one. It changes no byte:
 * zeros past the file's end are what HDF5 would find there, and flush_file cuts off those left.
 * HDF5's own write reports any failure. */
static void reserve_pages(const lm_shard *shard) {
    static uint8_t zeros[RESERVE_BYTES];
    const int64_t likely = shard->bytes_appended / (shard->appended + 1) * shard->samples;
    struct stat facts;
    if (fstat(shard->descriptor, &facts) != 0)
        return;
    for (int64_t end = facts.st_size; end < shard->bytes_appended;) {
        const int64_t size = RESERVE_BYTES - end % RESERVE_BYTES;
        if (end + size > likely || fallocate(shard->descriptor, 0, end, size) != 0 ||
            pwrite(shard->descriptor, zeros, size, end) != size)
            return;
        end += size;
    }
}

lm_status lm_shard_append(lm_shard *shard, const lm_packed *packed, lm_error *err) {
    if (shard->appended == shard->samples)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: the shard is full", shard->path);
    for (int i = 0; i < shard->fields->count; i++)
        shard->bytes_appended += (int64_t)packed->sizes[i];
    reserve_pages(shard);
    const uint8_t *data = packed->data;
    for (int i = 0; i < shard->fields->count; i++) {
        const column *to = &shard->columns[i];
        size_t size = packed->sizes[i];
        if (to->gathered)
            LM_TRY(explain(shard, gather(shard, to, data, size, err), err));
        else if (shard->fields->items[i].stored)
            LM_TRY(explain(shard, write_chunk(to, shard->appended, data, size, err), err));
        data += size;
    }
    shard->appended++;
    start_write_back(shard);
    return LM_OK;
}

/* HDF5 recovers from a failed flush, but not from a failed close. */
static lm_status flush_file(const lm_shard *shard, lm_error *err) {
    LM_H5_LOCK;
    hsize_t size;
    LM_H5_TRY(H5Fflush(shard->file, H5F_SCOPE_LOCAL), err);
    LM_H5_TRY(H5Fget_filesize(shard->file, &size), err);
    return ftruncate(shard->descriptor, (off_t)size) ? LM_FAIL_ERRNO(err, "setting its length")
                                                     : LM_OK;
}

/* Sends what HDF5 has yet to write to memory, so that an unwanted file closes even on a full disk.
 * /dev/null would not do: HDF5 also sets the length. */
static void discard_writes(const lm_shard *shard) {
    int nowhere = memfd_create("discarded shard", MFD_CLOEXEC);
    if (nowhere < 0)
        return;
    dup2(nowhere, shard->descriptor);
    close(nowhere);
}

/* HDF5 1.10 frees a file whose closing fails but keeps its handle, so it is never tried twice. */
static lm_status close_file(lm_shard *shard, lm_error *err) {
    LM_H5_LOCK;
    lm_status status = LM_OK;
    for (int i = 0; i < shard->fields->count; i++) {
        if (shard->columns[i].dataset > 0 && H5Dclose(shard->columns[i].dataset) < 0)
            status = lm_h5_fail(err);
        shard->columns[i].dataset = 0;
    }
    if (shard->file > 0 && H5Fclose(shard->file) < 0)
        status = lm_h5_fail(err);
    shard->file = 0;
    return status;
}

/* Hashes the file while its last part goes to disk, then drops it from the page cache: a corpus
 * would push all else out, and the next shard is written faster into pages already touched. */
static lm_status settle(const char *path, lm_hash *hash, int64_t *bytes, lm_error *err) {
    int descriptor;
    LM_TRY(lm_file_open(path, &descriptor, bytes, err));
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    lm_status status = lm_seal_shard(path, hash, bytes, err);
    if (!status)
        status = lm_file_sync(path, err);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
    return status;
}

lm_status lm_shard_publish(lm_shard *shard, const char *path, lm_hash *hash, int64_t *bytes,
                           lm_error *err) {
    if (shard->appended < shard->samples)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: only %" PRId64 " of %" PRId64 " samples were added",
                       shard->path, shard->appended, shard->samples);
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(explain(shard, flush_file(shard, err), err));
    LM_TRY(explain(shard, close_file(shard, err), err));
    LM_TRY(settle(shard->path, hash, bytes, err));
    if (rename(shard->path, path) != 0)
        return LM_FAIL_ERRNO(err, "%s: cannot put the finished shard there", path);
    free(shard->path);
    shard->path = NULL;
    return lm_file_sync(folder, err);
}

void lm_shard_free(lm_shard *shard) {
    if (!shard)
        return;
    lm_error ignored;
    if (shard->file > 0)
        discard_writes(shard);
    close_file(shard, &ignored);
    if (shard->path)
        unlink(shard->path);
    for (int i = 0; i < shard->fields->count; i++)
        free(shard->columns[i].gathered);
    free(shard->path);
    free(shard);
}
