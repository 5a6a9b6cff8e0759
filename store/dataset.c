#include "store/dataset.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "core/letters.h"
#include "core/loop.h"

static const lm_field MEMBER = {LM_MEMBER_FIELD,
                                LM_INT32,
                                .meaning = "which of the mixture's corpora the sample is from",
                                .units = "",
                                .encoding = "index",
                                .bytes = sizeof(int32_t)};

/* The field of that name, if its values can stand in for those of `field`; or NULL. */
static const lm_field *counterpart(const lm_reader *reader, const lm_field *field) {
    const lm_field *other = lm_fields_find(&reader->fields, field->name);
    bool alike = other && other->type == field->type &&
                 memcmp(other->shape, field->shape, sizeof field->shape) == 0 &&
                 strcmp(other->encoding, field->encoding) == 0;
    return alike ? other : NULL;
}

static bool is_member_field(const lm_dataset *d, const lm_field *field) {
    return d->corpus.mixture && strcmp(field->name, LM_MEMBER_FIELD) == 0;
}

static lm_status copy_fields(lm_dataset *d, const lm_fields *fields, lm_error *err) {
    d->texts = json_array();
    for (int i = 0; i < fields->count; i++) {
        lm_field *copy = &d->fields[d->field_count++];
        *copy = fields->items[i];
        json_t *texts = json_pack("[sss]", copy->meaning, copy->units, copy->encoding);
        if (json_array_append_new(d->texts, texts) ||
            json_unpack(texts, "[sss]", &copy->meaning, &copy->units, &copy->encoding))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

/* One of the split's if it has any, so that no other split need be there. */
static const lm_corpus_shard *typical_shard(const lm_dataset *d, int member) {
    const lm_corpus_part *parts = d->corpus.members[member].parts, *part = &parts[d->split];
    while (!part->shards)
        part = parts++;
    return &d->corpus.shards[part->first_shard];
}

static lm_status find_common_fields(lm_dataset *d, lm_error *err) {
    for (int member = 0; member < d->corpus.member_count; member++) {
        if (d->length && !d->corpus.members[member].parts[d->split].draws)
            continue;
        LM_AUTO(lm_reader) reader = {0};
        LM_TRY(lm_corpus_open_shard(&d->corpus, typical_shard(d, member), &reader, err));
        if (!d->texts)
            LM_TRY(copy_fields(d, &reader.fields, err));
        int kept = 0;
        for (int i = 0; i < d->field_count; i++)
            if (counterpart(&reader, &d->fields[i]))
                d->fields[kept++] = d->fields[i];
        d->field_count = kept;
    }
    if (d->corpus.mixture)
        d->fields[d->field_count++] = MEMBER;
    return LM_OK;
}

/* Moves the fields that are asked for to the front, in the order of asking. */
static lm_status choose_fields(lm_dataset *d, const char *path, const lm_texts *wanted,
                               lm_error *err) {
    int chosen = 0;
    for (int k = 0; k < wanted->count; k++) {
        bool found = false;
        for (int i = 0; i < d->field_count; i++) {
            lm_field field = d->fields[i];
            if (!lm_wildcard_fits(wanted->items[k], field.name))
                continue;
            found = true;
            if (i >= chosen) {
                memmove(&d->fields[chosen + 1], &d->fields[chosen], (i - chosen) * sizeof field);
                d->fields[chosen++] = field;
            }
        }
        if (found)
            continue;
        lm_error_set(err, "%s: it has no field '%s'%s; choose from", path, wanted->items[k],
                     d->corpus.mixture ? " of one shape and encoding in all its corpora" : "");
        for (int i = 0; i < d->field_count; i++)
            lm_error_append(err, "%s %s", i ? "," : "", d->fields[i].name);
        return LM_BAD_USAGE;
    }
    d->field_count = chosen ? chosen : d->field_count;
    return LM_OK;
}

lm_status lm_dataset_open(const char *path, lm_split split, const lm_texts *fields, int open_files,
                          lm_dataset *d, lm_error *err) {
    LM_TRY(lm_corpus_open(path, &d->corpus, err));
    d->split = split;
    d->length = lm_corpus_length(&d->corpus, split);
    LM_TRY(lm_shelf_start(&d->shelf, &d->corpus, open_files, err));
    LM_TRY(find_common_fields(d, err));
    return choose_fields(d, path, fields, err);
}

static void discard(lm_unpacker *unpacker) {
    if (unpacker)
        lm_unpacker_free(unpacker);
    free(unpacker);
}

void lm_dataset_free(lm_dataset *d) {
    for (int i = 0; i < LM_SPARE_UNPACKERS; i++)
        discard(d->spares[i]);
    lm_shelf_free(&d->shelf);
    json_decref(d->texts);
    lm_corpus_free(&d->corpus);
}

lm_status lm_dataset_check(const lm_dataset *d, lm_error *err) {
    for (size_t i = 0; i < d->corpus.shard_count; i++) {
        const lm_corpus_shard *shard = &d->corpus.shards[i];
        if (shard->split != d->split)
            continue;
        LM_AUTO_FREE char *path =
            lm_format("%s/%s", d->corpus.members[shard->member].folder, shard->path);
        struct stat facts;
        if (!path)
            return LM_FAIL_MEMORY(err);
        if (stat(path, &facts) != 0) {
            lm_error_set_errno(err, "%s: this shard is missing", path);
            lm_error_append(err, "; copy or make it again");
            return LM_BAD_DATA;
        }
        if (facts.st_size != shard->bytes)
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: this shard is damaged: it has %" PRId64 " bytes, not %" PRId64
                           "; copy or make it again",
                           path, (int64_t)facts.st_size, shard->bytes);
    }
    return LM_OK;
}

/* A sample of a batch: where it is stored, and its place in the batch. */
typedef struct {
    lm_corpus_row at;
    int64_t place;
} request;

static int by_storage(const void *first, const void *second) {
    const lm_corpus_row *a = first, *b = second;
    if (a->shard != b->shard)
        return a->shard < b->shard ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static lm_status read_fields(const lm_dataset *d, const lm_reader *reader, request r,
                             void *const *values, lm_unpacker *unpacker, lm_error *err) {
    for (int i = 0; i < d->field_count; i++) {
        uint8_t *to = (uint8_t *)values[i] + r.place * d->fields[i].bytes;
        const lm_field *field = counterpart(reader, &d->fields[i]);
        if (is_member_field(d, &d->fields[i]))
            memcpy(to, &(int32_t){r.at.shard->member}, sizeof(int32_t));
        else if (field)
            LM_TRY(lm_reader_read(reader, field, r.at.row, 1, unpacker, to, err));
        else
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: its field '%s' is not like the other shards'; make it again",
                           reader->path, d->fields[i].name);
    }
    return LM_OK;
}

/* Working memory is kept between calls, since making it costs as much as reading a sample. */
static lm_unpacker *take_unpacker(lm_dataset *d) {
    lm_unpacker *spare = NULL;
    for (int i = 0; !spare && i < LM_SPARE_UNPACKERS; i++)
        spare = d->spares[i] ? atomic_exchange(&d->spares[i], NULL) : NULL;
    return spare ? spare : calloc(1, sizeof *spare);
}

static void keep_unpacker(lm_dataset *d, lm_unpacker *unpacker) {
    for (int i = 0; unpacker && i < LM_SPARE_UNPACKERS; i++)
        unpacker = atomic_exchange(&d->spares[i], unpacker);
    discard(unpacker);
}

static lm_status read_sample(lm_dataset *d, request r, void *const *values, lm_unpacker *unpacker,
                             lm_error *err) {
    if (!unpacker)
        return LM_FAIL_MEMORY(err);
    const lm_reader *reader;
    LM_TRY(lm_shelf_take(&d->shelf, r.at.shard, &reader, err));
    lm_status status = read_fields(d, reader, r, values, unpacker, err);
    lm_shelf_return(&d->shelf, reader);
    return status;
}

static lm_status locate(const lm_dataset *d, const lm_batch *batch, request *requests,
                        lm_error *err) {
    if (batch->epoch < 0 || batch->epoch > INT32_MAX)
        return LM_FAIL(err, LM_BAD_USAGE, "an epoch is 0 to %d, not %" PRId64, INT32_MAX,
                       batch->epoch);
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t index = batch->indices[i];
        if (index < 0 || index >= d->length)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "there is no sample %" PRId64 ": the split '%s' has %" PRId64, index,
                           lm_split_name(d->split), d->length);
        requests[i] =
            (request){d->corpus.mixture ? lm_corpus_draw(&d->corpus, d->split, batch->epoch, index)
                                        : lm_corpus_stored(&d->corpus, 0, d->split, index),
                      i};
    }
    /* So that a batch opens no shard twice, and reads each forwards. */
    qsort(requests, batch->count, sizeof *requests, by_storage);
    return LM_OK;
}

lm_status lm_dataset_read(lm_dataset *d, const lm_batch *batch, lm_error *err) {
    LM_AUTO_FREE request *requests = lm_alloc(batch->count, sizeof *requests);
    if (!requests)
        return LM_FAIL_MEMORY(err);
    LM_TRY(locate(d, batch, requests, err));
    lm_loop loop = {batch->count, err};
#pragma omp parallel num_threads(                                                                  \
    batch->count > 1 ? LM_MIN(lm_cpu_threads(batch->threads), batch->count) : 1)
    {
        lm_unpacker *unpacker = take_unpacker(d);
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
            turn.status = read_sample(d, requests[turn.index], batch->values, unpacker, &turn.err);
        keep_unpacker(d, unpacker);
    }
    return loop.status;
}
