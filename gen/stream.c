#include "gen/stream.h"

#include <omp.h>

#include "core/cpu.h"
#include "core/geometry.h"
#include "core/loop.h"

/* The plan's samples a source, which become its cards in a deck: a weight counts to 1 in this. */
enum { COPIES = 64, MAX_POOL = 1 << 16, MAX_READERS = 1 << 20, MOST_PICKS = 1 << 12 };
static const size_t HAND_BYTES = (size_t)640 << 20;
static const int64_t MAX_SAMPLES = (int64_t)1 << 48;

typedef struct lm_resident {
    int share;
    int64_t used; /* by the stream's clock; 0 if the place is empty */
    void *prepared;
} resident;

static lm_status plan_stream(lm_stream *stream, const lm_stream_settings *settings, lm_error *err) {
    const lm_generate_request *request = &stream->request;
    lm_job *job = &stream->job;
    if (!settings->plan) {
        LM_TRY(lm_job_open(request, job, err));
        if (settings->splits_of)
            LM_TRY(lm_plan_read(settings->splits_of, &job->guide, err));
        return lm_job_plan(job, err);
    }
    lm_workshop_request wanted = {.cache = request->cache,
                                  .cache_gigabytes = request->cache_gigabytes,
                                  .threads = request->threads,
                                  .progress = request->progress};
    for (lm_split split = 0; split < LM_SPLITS; split++)
        wanted.unused[split] = split != settings->split;
    LM_TRY(lm_plan_parse(settings->plan, &job->plan, err));
    return lm_workshop_open(&job->plan, &wanted, &job->workshop, err);
}

lm_status lm_stream_open(const lm_generate_request *request, const lm_stream_settings *settings,
                         lm_stream *stream, lm_error *err) {
    if (settings->pool < 0 || settings->pool > MAX_POOL || settings->visit < 0)
        return LM_FAIL(err, LM_BAD_USAGE, "give a pool of 1 to %d sources, and a positive visit",
                       MAX_POOL);
    stream->request = *request;
    stream->request.out = NULL, stream->request.task = (lm_part){0};
    stream->request.samples = 0, stream->request.samples_per_source = COPIES;
    LM_TRY(plan_stream(stream, settings, err));
    stream->job.workshop.catalogue.request.progress = NULL;

    const lm_plan *plan = &stream->job.plan;
    const lm_renderer *renderer = &stream->job.workshop.renderer;
    const lm_needs *needs = &renderer->needs;
    lm_stream_order *order = &stream->order;
    *order = (lm_stream_order){
        plan->seed, .pool = settings->pool ? settings->pool : LM_STREAM_POOL,
        .visit = settings->visit ? settings->visit : LM_STREAM_VISIT,
        .span = needs->least_run ? LM_MIN(needs->least_run, needs->run_length) : needs->run_length,
        .spans = 1};
    for (int i = 0; i < plan->share_count; i++)
        if (plan->shares[i].split == settings->split && !order->share_count++)
            order->shares = &plan->shares[i];
    if (!order->share_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the %s split is empty; add scenes or people, or change `splits`",
                       lm_split_name(settings->split));
    size_t bytes = 0;
    for (int i = 0; i < renderer->fields.count; i++)
        bytes += renderer->fields.items[i].stored ? renderer->fields.items[i].bytes : 0;
    /* A power of two, as the sizes of batches are, so that reads seldom cut a span. */
    while (2 * order->spans <= LM_MIN(order->pool, LM_STREAM_POOL) &&
           2 * bytes * lm_stream_hand_size(order) <= HAND_BYTES)
        order->spans *= 2;
    stream->residents = lm_alloc_zeroed(order->pool, sizeof(resident));
    return stream->residents ? LM_OK : LM_FAIL_MEMORY(err);
}

/* The place of this source in the pool, or NULL if all places are needed now. */
static resident *admit(lm_stream *stream, int share) {
    resident *oldest = stream->residents;
    for (resident *at = oldest; at < stream->residents + stream->order.pool; at++) {
        if (at->used && at->share == share) {
            at->used = stream->clock;
            return at;
        }
        oldest = at->used < oldest->used ? at : oldest;
    }
    if (oldest->used == stream->clock)
        return NULL;
    stream->job.workshop.config.recipe->release(oldest->prepared);
    *oldest = (resident){share, stream->clock};
    return oldest;
}

/* Samples of one run, in order, and where they go. There may be gaps if the run is rendered from
 * its start, since that is then done only once. */
typedef struct {
    const lm_stream *stream;
    const lm_stream_reading *reading;
    const resident *source;
    const lm_pick *picks;
    int count, delivered;
} order_line;

/* As much of a read as the pool can serve at once. */
typedef struct {
    lm_pick *picks;
    order_line *lines;
    int pick_count, line_count;
} serving;

static void serving_free(serving *s) {
    free(s->picks);
    free(s->lines);
}

/* Adds the wanted part of a hand, or nothing if the pool lacks room for it. */
static lm_status add_hand(lm_stream *stream, const lm_stream_reading *reading, int64_t hand,
                          serving *s, bool *added, lm_error *err) {
    const lm_needs *needs = &stream->job.workshop.renderer.needs;
    int run_length = needs->run_length, lines = s->line_count;
    lm_pick *dealt = s->picks + s->pick_count, *kept = dealt;
    LM_TRY(lm_stream_deal(&stream->order, reading->reader, hand, dealt, err));
    *added = false;
    for (int i = 0; i < lm_stream_hand_size(&stream->order); i++) {
        lm_pick pick = dealt[i];
        if (pick.position < reading->first || pick.position >= reading->first + reading->count)
            continue;
        bool follows = kept > dealt && kept[-1].share == pick.share &&
                       kept[-1].ordinal / run_length == pick.ordinal / run_length &&
                       (needs->independent ? kept[-1].ordinal + 1 == pick.ordinal
                                           : kept[-1].ordinal < pick.ordinal);
        if (!follows) {
            s->lines[lines] = (order_line){stream, reading, admit(stream, pick.share), kept};
            if (!s->lines[lines++].source)
                return LM_OK;
        }
        s->lines[lines - 1].count++;
        *kept++ = pick;
    }
    s->pick_count += (int)(kept - dealt), s->line_count = lines;
    *added = true;
    return LM_OK;
}

static lm_status copy_out(void *context, int index, const uint8_t *sample, lm_error *err) {
    (void)err;
    order_line *line = context;
    if (line->picks[line->delivered].ordinal != line->picks->ordinal + index)
        return LM_OK;
    const lm_fields *fields = &line->stream->job.workshop.renderer.fields;
    int64_t row = line->picks[line->delivered++].position - line->reading->first;
    void *const *arrays = line->reading->arrays;
    for (const lm_field *field = fields->items; field < fields->items + fields->count; field++) {
        uint8_t *array = field->stored ? *arrays++ : NULL;
        if (array)
            memcpy(array + row * field->bytes, lm_field_in(field, sample), field->bytes);
    }
    return LM_OK;
}

static lm_status render_line(const lm_stream *stream, order_line *line, lm_error *err) {
    const lm_workshop *shop = &stream->job.workshop;
    lm_easel *easel = &stream->easels[omp_get_thread_num()];
    lm_span span = {&stream->order.shares[line->picks->share], line->picks->ordinal,
                    (int)(line->picks[line->count - 1].ordinal - line->picks->ordinal + 1)};
    lm_status status =
        easel->renderer ? LM_OK : lm_easel_create(&shop->renderer, &shop->catalogue, easel, err);
    if (status) {
        lm_easel_free(easel);
        return status;
    }
    status = lm_easel_render(easel, &stream->job.plan, span, line->source->prepared,
                             (lm_sink){copy_out, line}, err);
    if (status)
        lm_error_prefix(err, "%s", shop->catalogue.sources[span.share->source].file);
    return status;
}

static lm_status load(const lm_stream *stream, resident *source, lm_error *err) {
    if (source->used != stream->clock || source->prepared)
        return LM_OK;
    return lm_workshop_prepare(&stream->job.workshop, stream->order.shares[source->share].source,
                               &source->prepared, err);
}

static lm_status serve(const lm_stream *stream, const serving *s, int threads, lm_error *err) {
    lm_loop loads = {stream->order.pool, err}, lines = {s->line_count, err};
#pragma omp parallel num_threads(threads)
    {
        for (lm_turn turn = {0}; lm_loop_next(&loads, &turn);)
            turn.status = load(stream, &stream->residents[turn.index], &turn.err);
#pragma omp barrier
        for (lm_turn turn = {0}; !loads.status && lm_loop_next(&lines, &turn);)
            turn.status = render_line(stream, &s->lines[turn.index], &turn.err);
    }
    return loads.status ? loads.status : lines.status;
}

lm_status lm_stream_read(lm_stream *stream, const lm_stream_reading *reading, lm_error *err) {
    lm_part reader = reading->reader;
    if (reader.index < 0 || reader.index >= reader.count || reader.count > MAX_READERS)
        return LM_FAIL(err, LM_BAD_USAGE, "reader %d of %d: count from 0, and to at most %d",
                       reader.index, reader.count, MAX_READERS);
    if (reading->first < 0 || reading->count < 0 ||
        reading->first > MAX_SAMPLES / reader.count - reading->count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a stream's readers have positions from 0 to 2^48 in all");
    int threads = lm_cpu_threads(reading->threads), size = lm_stream_hand_size(&stream->order);
    LM_TRY(lm_reserve(&stream->easels, &stream->easel_capacity, threads, sizeof(lm_easel), err));
    while (stream->easel_count < (size_t)threads)
        stream->easels[stream->easel_count++] = (lm_easel){0};
    LM_AUTO(serving)
    s = {lm_alloc(MOST_PICKS + size, sizeof *s.picks),
         lm_alloc(MOST_PICKS + size, sizeof *s.lines)};
    if (!s.picks || !s.lines)
        return LM_FAIL_MEMORY(err);
    int64_t hand = reading->first / size, end = (reading->first + reading->count + size - 1) / size;
    while (hand < end) {
        stream->clock++;
        s.pick_count = s.line_count = 0;
        for (bool added = true; added && hand < end && s.pick_count < MOST_PICKS; hand += added)
            LM_TRY(add_hand(stream, reading, hand, &s, &added, err));
        LM_TRY(serve(stream, &s, threads, err));
    }
    return LM_OK;
}

void lm_stream_free(lm_stream *stream) {
    for (size_t i = 0; i < stream->easel_count; i++)
        lm_easel_free(&stream->easels[i]);
    for (int i = 0; stream->residents && i < stream->order.pool; i++)
        stream->job.workshop.config.recipe->release(stream->residents[i].prepared);
    free(stream->easels);
    free(stream->residents);
    lm_stream_order_free(&stream->order);
    lm_job_free(&stream->job);
}
