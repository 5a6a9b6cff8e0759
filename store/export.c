#include "store/export.h"

#include <inttypes.h>
#include <string.h>

#include "core/geometry.h"
#include "formats/file.h"
#include "store/sample_files.h"

/* Consecutive rows of one shard. */
typedef struct {
    const lm_corpus_shard *shard;
    int64_t first, count;
    int64_t position; /* in an epoch, or -1 */
} span;

typedef struct {
    const lm_corpus *corpus;
    const lm_export_request *request;
    lm_unpacker unpacker;
    span *spans;
    size_t span_count, capacity;
    int64_t chosen, written;
} export_job;

static void export_job_free(export_job *job) {
    lm_unpacker_free(&job->unpacker);
    free(job->spans);
}

static lm_status choose(export_job *job, span rows, lm_error *err) {
    LM_TRY(lm_reserve(&job->spans, &job->capacity, job->span_count + 1, sizeof rows, err));
    job->spans[job->span_count++] = rows;
    job->chosen += rows.count;
    return LM_OK;
}

static bool in_scope(const export_job *job, const lm_corpus_shard *shard) {
    return job->request->split == LM_SPLITS || job->request->split == shard->split;
}

static const char *scope_name(const export_job *job) {
    return job->request->split == LM_SPLITS ? "the corpus" : lm_split_name(job->request->split);
}

static lm_status report(const export_job *job, const char *unit, int64_t done, int64_t total,
                        lm_error *err) {
    if (lm_progress_step(job->request->progress, unit, done, total))
        return LM_OK;
    return LM_FAIL(err, LM_STOPPED, "stopped after %" PRId64 " samples", job->written);
}

static lm_status check_range(const export_job *job, int64_t length, lm_error *err) {
    if (job->chosen)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE,
                   "there is no sample %" PRId64 ": %s has %" PRId64 ", counted from 0",
                   job->request->first, scope_name(job), length);
}

static lm_status choose_draws(export_job *job, lm_error *err) {
    const lm_export_request *request = job->request;
    int64_t passed = 0;
    for (lm_split split = 0; split < LM_SPLITS; split++) {
        if (request->split != LM_SPLITS && request->split != split)
            continue;
        int64_t length = lm_corpus_length(job->corpus, split);
        for (int64_t i = LM_MAX(request->first - passed, 0);
             i < length && job->chosen < request->count; i++) {
            lm_corpus_row drawn = lm_corpus_draw(job->corpus, split, request->epoch, i);
            LM_TRY(choose(job, (span){drawn.shard, drawn.row, 1, i}, err));
        }
        passed += length;
    }
    return check_range(job, passed, err);
}

static lm_status choose_range(export_job *job, lm_error *err) {
    int64_t passed = 0;
    for (size_t i = 0; i < job->corpus->shard_count; i++) {
        const lm_corpus_shard *shard = &job->corpus->shards[i];
        if (!in_scope(job, shard))
            continue;
        int64_t first = LM_MAX(job->request->first - passed, 0);
        int64_t count = LM_MIN(shard->samples - first, job->request->count - job->chosen);
        if (count > 0)
            LM_TRY(choose(job, (span){shard, first, count, -1}, err));
        passed += shard->samples;
    }
    return check_range(job, passed, err);
}

/* Takes the ids that it finds off the list. */
static lm_status search_shard(export_job *job, const lm_corpus_shard *shard, int64_t *wanted,
                              int *left, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_corpus_open_shard(job->corpus, shard, &reader, err));
    LM_AUTO_FREE int64_t *ids = lm_alloc(reader.samples, sizeof *ids);
    if (!ids)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reader_read(&reader, &reader.fields.items[LM_FIELD_ID], 0, reader.samples,
                          &job->unpacker, ids, err));
    for (int64_t row = 0; row < reader.samples; row++) {
        int before = *left;
        for (int i = before - 1; i >= 0; i--)
            if (wanted[i] == ids[row])
                wanted[i] = wanted[--*left];
        if (*left < before)
            LM_TRY(choose(job, (span){shard, row, 1, -1}, err));
    }
    return LM_OK;
}

static lm_status choose_ids(export_job *job, lm_error *err) {
    int left = job->request->id_count;
    LM_AUTO_FREE int64_t *wanted = lm_alloc(left, sizeof *wanted);
    if (!wanted)
        return LM_FAIL_MEMORY(err);
    memcpy(wanted, job->request->ids, left * sizeof *wanted);
    for (size_t i = 0; left && i < job->corpus->shard_count; i++) {
        LM_TRY(report(job, "shards", (int64_t)i, (int64_t)job->corpus->shard_count, err));
        if (in_scope(job, &job->corpus->shards[i]))
            LM_TRY(search_shard(job, &job->corpus->shards[i], wanted, &left, err));
    }
    if (left)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s has no sample whose id is %" PRId64
                       "; to choose by position, use --first",
                       scope_name(job), wanted[0]);
    return LM_OK;
}

/* NULL if the sample has no such field. */
static json_t *input_member(const lm_corpus_member *member, const char *list, const lm_field *field,
                            const uint8_t *sample, const char *key) {
    if (!field || field->type != LM_INT32)
        return NULL;
    const int32_t *index = lm_field_in(field, sample);
    return json_object_get(lm_corpus_input(member, list, *index), key);
}

static lm_status write_span(export_job *job, span rows, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_TRY(lm_corpus_open_shard(job->corpus, rows.shard, &reader, err));
    LM_AUTO_FREE uint8_t *sample = lm_alloc(reader.fields.sample_bytes, 1);
    const lm_corpus_member *member = &job->corpus->members[rows.shard->member];
    LM_AUTO_FREE char *folder =
        lm_format(job->corpus->mixture ? "%s/%d" : "%s", job->request->folder, rows.shard->member);
    if (!sample || !folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(folder, err));
    const lm_field *source = &reader.fields.items[LM_FIELD_SOURCE];
    const lm_field *subject = lm_fields_find(&reader.fields, "subject");
    for (json_int_t row = rows.first; row < rows.first + rows.count; row++) {
        LM_TRY(lm_reader_read_sample(&reader, row, &job->unpacker, sample, err));
        json_auto_t *description =
            json_pack("{ss ss sI sO? sO* sO*}", "split", lm_split_name(rows.shard->split), "shard",
                      rows.shard->path, "row", row, "source",
                      input_member(member, "sources", source, sample, "path"), "scene",
                      input_member(member, "sources", source, sample, "scene"), "subject",
                      input_member(member, "subjects", subject, sample, "path"));
        if (rows.position >= 0 &&
            json_object_set_new(description, "position", json_integer(rows.position)))
            return LM_FAIL_MEMORY(err);
        LM_TRY(lm_sample_write_files(folder, &reader.fields, sample, description, err));
        LM_TRY(report(job, "samples", ++job->written, job->chosen, err));
    }
    return LM_OK;
}

lm_status lm_export(const lm_corpus *corpus, const lm_export_request *request, int64_t *exported,
                    lm_error *err) {
    LM_AUTO(export_job) job = {corpus, request};
    LM_TRY(request->id_count    ? choose_ids(&job, err)
           : request->epoch < 0 ? choose_range(&job, err)
                                : choose_draws(&job, err));
    for (size_t i = 0; i < job.span_count; i++)
        LM_TRY(write_span(&job, job.spans[i], err));
    *exported = job.written;
    return LM_OK;
}
