/* Joins two corpora's samples by id, and compares the values of those that both hold. */
#include <math.h>
#include <string.h>

#include "audit/diff.h"
#include "core/geometry.h"
#include "core/loop.h"

typedef struct {
    int64_t id;
    int32_t shard, row;
} place;

typedef struct {
    const lm_corpus *corpus;
    const lm_corpus_member *member;
    place *places;
    size_t count;
} side;

static void side_free(side *s) {
    free(s->places);
}

typedef struct {
    place a, b;
} match;

/* Of one field. */
typedef struct {
    char name[LM_MAX_FIELD_NAME];
    int64_t samples, example; /* that differ, and the one that does most */
    double largest;
} change;

typedef struct {
    const lm_diff_request *request;
    side a, b;
    change changes[LM_MAX_FIELDS]; /* by the first corpus's fields */
} job;

static void job_free(job *j) {
    side_free(&j->a);
    side_free(&j->b);
}

static lm_status list_shard(side *s, int shard, lm_error *err) {
    LM_AUTO(lm_reader) reader = {0};
    LM_AUTO(lm_unpacker) unpacker = {0};
    LM_TRY(lm_corpus_open_shard(s->corpus, &s->corpus->shards[shard], &reader, err));
    LM_AUTO_FREE int64_t *ids = lm_alloc(reader.samples, sizeof *ids);
    if (!ids)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_reader_read(&reader, &reader.fields.items[LM_FIELD_ID], 0, reader.samples, &unpacker,
                          ids, err));
    for (int row = 0; row < reader.samples; row++)
        s->places[s->count++] = (place){ids[row], shard, row};
    return LM_OK;
}

static lm_status list(side *s, const lm_progress *progress, lm_error *err) {
    size_t samples = 0;
    for (lm_split split = 0; split < LM_SPLITS; split++)
        samples += s->member->parts[split].samples;
    if (!(s->places = lm_alloc(samples, sizeof(place))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < s->corpus->shard_count; i++) {
        if (s->member == &s->corpus->members[s->corpus->shards[i].member])
            LM_TRY(list_shard(s, (int)i, err));
        if (!lm_progress_step(progress, "shards", (int64_t)i + 1, (int64_t)s->corpus->shard_count))
            return LM_FAIL(err, LM_STOPPED, "stopped while listing the samples");
    }
    return LM_OK;
}

static int by_id(const void *first, const void *second) {
    int64_t a = ((const place *)first)->id, b = ((const place *)second)->id;
    return (a > b) - (a < b);
}

static double value_at(lm_type type, const void *values, size_t i) {
    return type == LM_FLOAT32  ? (double)((const float *)values)[i]
           : type == LM_UINT8  ? ((const uint8_t *)values)[i]
           : type == LM_UINT16 ? ((const uint16_t *)values)[i]
           : type == LM_INT32  ? (double)((const int32_t *)values)[i]
                               : (double)((const int64_t *)values)[i];
}

/* One thread's open shard of one corpus. */
typedef struct {
    lm_reader reader;
    int shard;
    lm_unpacker unpacker;
    uint8_t *values;
    size_t capacity;
} cursor;

static void cursor_free(cursor *c) {
    lm_reader_free(&c->reader);
    lm_unpacker_free(&c->unpacker);
    free(c->values);
}

static lm_status seek(cursor *c, const side *s, place at, lm_error *err) {
    if (c->reader.path && c->shard == at.shard)
        return LM_OK;
    lm_reader_free(&c->reader);
    c->shard = at.shard;
    return lm_corpus_open_shard(s->corpus, &s->corpus->shards[at.shard], &c->reader, err);
}

static lm_status fetch(cursor *c, const lm_field *field, place at, lm_error *err) {
    LM_TRY(lm_reserve(&c->values, &c->capacity, field->bytes + LM_SLACK, 1, err));
    return lm_reader_read(&c->reader, field, at.row, 1, &c->unpacker, c->values, err);
}

/* An index may differ and yet name the same subject. */
static bool are_equal(const job *j, const lm_field *field, const void *a, const void *b) {
    if (field->type != LM_INT32 || strcmp(field->name, "subject") != 0)
        return memcmp(a, b, field->bytes) == 0;
    return json_equal(
        json_object_get(lm_corpus_input(j->a.member, "subjects", *(const int32_t *)a), "hash"),
        json_object_get(lm_corpus_input(j->b.member, "subjects", *(const int32_t *)b), "hash"));
}

static void record(change *c, const lm_field *field, int64_t id, const void *a, const void *b) {
    double largest = 0;
    for (size_t i = 0, count = lm_field_values(field); i < count; i++) {
        double gap = fabs(value_at(field->type, a, i) - value_at(field->type, b, i));
        largest = gap > largest ? gap : largest;
    }
#pragma omp critical(lm_diff)
    if (!c->samples++ || largest > c->largest || (largest == c->largest && id < c->example)) {
        memcpy(c->name, field->name, sizeof c->name);
        c->largest = largest;
        c->example = id;
    }
}

/* An id tells its source, whose index means nothing in the other corpus. */
static lm_status compare_sample(job *j, match at, cursor *a, cursor *b, lm_error *err) {
    LM_TRY(seek(a, &j->a, at.a, err));
    LM_TRY(seek(b, &j->b, at.b, err));
    for (int i = LM_FIELD_SOURCE + 1; i < a->reader.fields.count; i++) {
        const lm_field *field = &a->reader.fields.items[i];
        const lm_field *other = lm_fields_find(&b->reader.fields, field->name);
        if (!other || other->type != field->type ||
            memcmp(other->shape, field->shape, sizeof field->shape) != 0)
            continue;
        LM_TRY(fetch(a, field, at.a, err));
        LM_TRY(fetch(b, other, at.b, err));
        if (!are_equal(j, field, a->values, b->values))
            record(&j->changes[i], field, at.a.id, a->values, b->values);
    }
    return LM_OK;
}

static const place *partner(const job *j, size_t index) {
    return bsearch(&j->a.places[index], j->b.places, j->b.count, sizeof(place), by_id);
}

/* The first corpus's list holds only the samples to compare. */
static lm_status compare_all(job *j, lm_error *err) {
    lm_loop loop = {(int64_t)j->a.count, err, 16, j->request->progress, "samples"};
#pragma omp parallel num_threads(lm_cpu_threads(j->request->threads))
    {
        LM_AUTO(cursor) a = {0}, b = {0};
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
            turn.status = compare_sample(
                j, (match){j->a.places[turn.index], *partner(j, turn.index)}, &a, &b, &turn.err);
    }
    return loop.status;
}

static json_t *splits_json(const lm_corpus_member *member) {
    const lm_corpus_part *parts = member->parts;
    return json_pack("{sI sI sI}", "train", (json_int_t)parts[LM_TRAIN].samples, "val",
                     (json_int_t)parts[LM_VAL].samples, "test", (json_int_t)parts[LM_TEST].samples);
}

/* Leaves in the first corpus's list only the samples to compare. */
static json_t *join(job *j) {
    json_int_t all = (json_int_t)j->a.count, shared = 0, moved = 0;
    place *places = j->a.places;
    qsort(j->b.places, j->b.count, sizeof(place), by_id);
    for (size_t i = 0; i < j->a.count; i++) {
        const place *other = partner(j, i);
        if (!other)
            continue;
        moved +=
            j->a.corpus->shards[places[i].shard].split != j->b.corpus->shards[other->shard].split;
        places[shared++] = places[i];
    }
    j->a.count = j->request->samples ? LM_MIN(j->request->samples, shared) : shared;
    for (size_t i = 0; i < j->a.count; i++)
        places[i] = places[(size_t)((double)shared / (double)j->a.count * (double)i)];
    return json_pack("{so so sI sI sI sI sI}", "a", splits_json(j->a.member), "b",
                     splits_json(j->b.member), "shared", shared, "only_a", all - shared, "only_b",
                     (json_int_t)j->b.count - shared, "moved", moved, "compared",
                     (json_int_t)j->a.count);
}

lm_status lm_diff_samples(const lm_diff_request *request, const lm_corpus *first,
                          const lm_corpus *second, int member, json_t *report, lm_error *err) {
    LM_AUTO(job)
    j = {request, {first, &first->members[member]}, {second, &second->members[member]}};
    LM_TRY(list(&j.a, request->progress, err));
    LM_TRY(list(&j.b, request->progress, err));
    json_auto_t *values = json_array();
    if (json_object_set_new(report, "samples", join(&j)) ||
        json_object_set(report, "values", values))
        return LM_FAIL_MEMORY(err);
    LM_TRY(compare_all(&j, err));
    for (const change *c = j.changes; c < j.changes + LM_MAX_FIELDS; c++)
        if (c->samples &&
            json_array_append_new(values,
                                  json_pack("{ss sI so? sI}", "field", c->name, "samples",
                                            (json_int_t)c->samples, "largest",
                                            json_real(c->largest), "id", (json_int_t)c->example)))
            return LM_FAIL_MEMORY(err);
    return LM_OK;
}
