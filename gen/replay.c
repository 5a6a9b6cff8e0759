#include "gen/replay.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "core/loop.h"
#include "store/output_folder.h"
#include "store/reader.h"

/* Enough picks that preparing their source costs little beside rendering them. */
enum { LONGEST_BATCH = 256 };

/* Picks that have one source and one shard. */
typedef struct {
    int share, shard;
    int64_t first, count;
} batch;

typedef struct {
    const lm_replay_request *request;
    const lm_checked *corpus;
    lm_workshop workshop;
    int64_t picks;
    batch *batches;
    size_t batch_count, capacity;
    lm_verdict *findings; /* of each batch, so that their order does not depend on the threads */
} replay;

static void replay_free(replay *all) {
    for (size_t i = 0; all->findings && i < all->batch_count; i++)
        lm_verdict_free(&all->findings[i]);
    free(all->findings);
    free(all->batches);
    lm_workshop_free(&all->workshop);
}

/* One from each of as many equal stretches of the corpus. */
static int64_t position_of(const replay *all, int64_t pick) {
    __int128 samples = all->corpus->plan->samples;
    int64_t start = (int64_t)(samples * pick / all->picks);
    int64_t end = (int64_t)(samples * (pick + 1) / all->picks);
    lm_random random = lm_random_start(all->request->seed, all->corpus->plan->hash, pick);
    return start + (int64_t)(lm_random_bits(&random) % (uint64_t)(end - start));
}

static lm_status make_batches(replay *all, bool *unused, lm_error *err) {
    const lm_plan *plan = all->corpus->plan;
    int shard = 0;
    lm_slice slice = lm_plan_slice(plan, shard);
    for (int64_t pick = 0; pick < all->picks; pick++) {
        int64_t position = position_of(all, pick);
        while (position >= slice.first + slice.samples)
            slice = lm_plan_slice(plan, ++shard);
        if (!all->corpus->sound[shard])
            continue;
        unused[slice.split] = false;
        int share = lm_plan_share_at(plan, position);
        batch *last = all->batch_count ? &all->batches[all->batch_count - 1] : NULL;
        if (last && last->share == share && last->shard == shard && last->count < LONGEST_BATCH) {
            last->count++;
            continue;
        }
        LM_TRY(lm_reserve(&all->batches, &all->capacity, all->batch_count + 1, sizeof *last, err));
        all->batches[all->batch_count++] = (batch){share, shard, pick, 1};
    }
    all->findings = lm_alloc_zeroed(all->batch_count, sizeof *all->findings);
    return all->findings ? LM_OK : LM_FAIL_MEMORY(err);
}

static double value_at(lm_type type, const void *values, size_t i) {
    switch (type) {
    case LM_UINT8:
        return ((const uint8_t *)values)[i];
    case LM_UINT16:
        return ((const uint16_t *)values)[i];
    default:
        return ((const float *)values)[i];
    }
}

/* The summed differences over the summed sizes. Wider integers are indices, which are never near.
 */
static double distance(const lm_field *field, const void *stored, const void *made) {
    if (field->type == LM_INT32 || field->type == LM_INT64)
        return 1;
    double difference = 0, size = 0;
    for (size_t i = 0, count = lm_field_values(field); i < count; i++) {
        double a = value_at(field->type, stored, i), b = value_at(field->type, made, i);
        difference += fabs(a - b);
        size += fmax(fabs(a), fabs(b));
    }
    return difference == 0 ? 0 : isfinite(difference) ? difference / size : 1;
}

/* One batch being compared. */
typedef struct {
    const lm_fields *fields; /* the renderer's */
    lm_reader reader;
    lm_unpacker unpacker;
    uint8_t *stored;
    bool exact;
    int64_t row; /* of the span's first sample */
    lm_verdict *findings;
} comparison;

static void comparison_free(comparison *with) {
    lm_reader_free(&with->reader);
    lm_unpacker_free(&with->unpacker);
    free(with->stored);
}

static lm_status compare(void *context, int index, const uint8_t *sample, lm_error *err) {
    comparison *with = context;
    int64_t row = with->row + index;
    LM_TRY(lm_reader_read_sample(&with->reader, row, &with->unpacker, with->stored, err));
    with->findings->replayed++;
    bool same = true;
    for (int i = 0; i < with->fields->count; i++) {
        const lm_field *field = &with->fields->items[i];
        const lm_field *kept = lm_fields_find(&with->reader.fields, field->name);
        if (!field->stored)
            continue;
        bool alike = kept && kept->type == field->type && kept->bytes == field->bytes;
        const void *made = lm_field_in(field, sample);
        if (alike && memcmp(lm_field_in(kept, with->stored), made, field->bytes) == 0)
            continue;
        same = false;
        double apart = alike ? distance(field, lm_field_in(kept, with->stored), made) : 1;
        with->findings->largest_difference = fmax(with->findings->largest_difference, apart);
        if (!with->exact && apart <= LM_REPLAY_TOLERANCE)
            continue;
        lm_error text;
        lm_error_set(&text,
                     "%s: field '%s' of sample %" PRId64 " differs by %.2g%% when rendered again",
                     with->reader.path, field->name, row, 100 * apart);
        lm_problem problem = {with->reader.path, "differs", text.message, field->name, row, row};
        return lm_verdict_add(with->findings, problem) ? LM_OK : LM_FAIL_MEMORY(err);
    }
    with->findings->replayed_exactly += same;
    return LM_OK;
}

static lm_status compare_batch(const replay *all, const batch *picks, const void *prepared,
                               lm_easel *easel, lm_verdict *findings, lm_error *err) {
    const lm_plan *plan = all->corpus->plan;
    const lm_renderer *renderer = &all->workshop.renderer;
    lm_slice slice = lm_plan_slice(plan, picks->shard);
    LM_AUTO(comparison) with = {&renderer->fields, .findings = findings};
    LM_TRY(
        lm_reader_open(lm_inside(all->corpus->folder, "%s", slice.path).text, &with.reader, err));
    if (!(with.stored = lm_alloc(with.reader.fields.sample_bytes, 1)))
        return LM_FAIL_MEMORY(err);
    const char *kernels = json_string_value(json_object_get(with.reader.attributes, "kernels"));
    with.exact = kernels && strcmp(kernels, lm_cpu_kernels_name()) == 0;
    for (int64_t pick = picks->first, end = pick + picks->count; pick < end;) {
        int64_t position = position_of(all, pick), count = 1;
        while (pick + count < end && position_of(all, pick + count) == position + count)
            count++;
        lm_span span = lm_span_at(&plan->shares[picks->share], renderer->needs.run_length, position,
                                  position + count);
        with.row = position - slice.first;
        LM_TRY(lm_easel_render(easel, plan, span, prepared, (lm_sink){compare, &with}, err));
        pick += span.count;
    }
    return LM_OK;
}

static lm_status run_batch(const replay *all, size_t index, lm_easel *easel, lm_error *err) {
    const lm_workshop *shop = &all->workshop;
    const batch *picks = &all->batches[index];
    lm_verdict *findings = &all->findings[index];
    if (!(findings->problems = json_array()))
        return LM_FAIL_MEMORY(err);
    if (!easel->renderer)
        LM_TRY(lm_easel_create(&shop->renderer, &shop->catalogue, easel, err));
    void *prepared;
    LM_TRY(
        lm_workshop_prepare(shop, all->corpus->plan->shares[picks->share].source, &prepared, err));
    lm_status status = compare_batch(all, picks, prepared, easel, findings, err);
    shop->config.recipe->release(prepared);
    return status;
}

static lm_status run_batches(replay *all, lm_error *err) {
    const lm_workshop_request *inputs = &all->request->inputs;
    lm_loop loop = {(int64_t)all->batch_count, err, 1, inputs->progress, "samples replayed",
                    .total = all->picks};
#pragma omp parallel num_threads(lm_cpu_threads(inputs->threads))
    {
        LM_AUTO(lm_easel) easel = {0};
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);) {
            turn.status = run_batch(all, turn.index, &easel, &turn.err);
            turn.units = all->batches[turn.index].count;
        }
    }
    return loop.status;
}

static lm_status gather(const replay *all, lm_verdict *verdict, lm_error *err) {
    size_t before = json_array_size(verdict->problems);
    for (const lm_verdict *one = all->findings; one < all->findings + all->batch_count; one++) {
        verdict->replayed += one->replayed;
        verdict->replayed_exactly += one->replayed_exactly;
        verdict->largest_difference = fmax(verdict->largest_difference, one->largest_difference);
        if (one->problems && json_array_extend(verdict->problems, one->problems))
            return LM_FAIL_MEMORY(err);
    }
    bool told = json_array_size(verdict->problems) == before ||
                lm_verdict_advise(verdict, "remove the shards that differ, and run the same "
                                           "'lightmill gen' again");
    return told ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_replay(const lm_replay_request *request, const lm_checked *corpus, lm_verdict *verdict,
                    lm_error *err) {
    LM_AUTO(replay)
    all = {request, corpus, .picks = LM_MIN(request->samples, corpus->plan->samples)};
    lm_workshop_request inputs = request->inputs;
    lm_texts suiting = lm_places_suiting(corpus->plan, inputs.panoramas);
    inputs.panoramas = &suiting;
    memset(inputs.unused, true, sizeof inputs.unused);
    LM_TRY(make_batches(&all, inputs.unused, err));
    lm_status status = lm_workshop_open(corpus->plan, &inputs, &all.workshop, err);
    if (!status)
        status = run_batches(&all, err);
    if (status == LM_STOPPED)
        return status;
    if (status) {
        lm_error_prefix(err, "%s cannot be replayed", corpus->folder);
        if (!lm_verdict_add(verdict, (lm_problem){corpus->folder, "inputs", err->message}))
            return LM_FAIL_MEMORY(err);
    }
    return gather(&all, verdict, err);
}
