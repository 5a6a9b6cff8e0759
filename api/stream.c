/* The public functions that render samples into memory. */
#include "gen/stream.h"

#include "api/corpora.h"
#include "formats/json.h"

struct lightmill_stream {
    lm_stream stream;
    int field_count;
    lightmill_field fields[LM_MAX_FIELDS];
};

static lm_status open_stream(const lightmill_job *job, const lightmill_streaming *how,
                             lightmill_stream *stream, lm_error *err) {
    LM_REQUIRE(how, err);
    if (!stream)
        return LM_FAIL_MEMORY(err);
    lm_progress progress;
    lm_generate_request request;
    LM_TRY(lm_api_take_job(job, &progress, &request, err));
    if (!how->plan)
        LM_REQUIRE(job->config, err);
    json_auto_t *plan = how->plan ? json_loads(how->plan, 0, NULL) : NULL;
    if (how->plan && !plan)
        return LM_FAIL(err, LM_BAD_USAGE, "the plan is not JSON; give what a stream gave");
    lm_stream_settings settings = {
        .pool = how->pool, .visit = how->visit, .plan = plan, .splits_of = how->splits_of};
    LM_TRY(lm_api_split(how->split, &settings.split, err));
    LM_TRY(lm_stream_open(&request, &settings, &stream->stream, err));
    const lm_fields *fields = &stream->stream.job.workshop.renderer.fields;
    for (int i = 0; i < fields->count; i++)
        if (fields->items[i].stored)
            stream->fields[stream->field_count++] = lm_api_field(&fields->items[i]);
    return LM_OK;
}

static lm_status give_stream(const lightmill_job *job, const lightmill_streaming *how,
                             lightmill_stream **stream, lm_error *err) {
    LM_REQUIRE(stream, err);
    *stream = calloc(1, sizeof **stream);
    lm_status status = open_stream(job, how, *stream, err);
    if (status) {
        lightmill_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

lightmill_status lightmill_stream_open(const lightmill_job *job, const lightmill_streaming *how,
                                       lightmill_stream **stream) {
    return lm_api_status(give_stream(job, how, stream, lm_api_error()));
}

void lightmill_stream_close(lightmill_stream *stream) {
    if (stream)
        lm_stream_free(&stream->stream);
    free(stream);
}

lightmill_flow lightmill_stream_flow(const lightmill_stream *stream) {
    return (lightmill_flow){lm_stream_hand_size(&stream->stream.order), stream->field_count,
                            stream->fields};
}

static lm_status give_plan(const lightmill_stream *stream, char **json, lm_error *err) {
    LM_REQUIRE(stream, err);
    LM_REQUIRE(json, err);
    *json = json_dumps(stream->stream.job.plan.json, JSON_COMPACT);
    return *json ? LM_OK : LM_FAIL_MEMORY(err);
}

lightmill_status lightmill_stream_plan(const lightmill_stream *stream, char **json) {
    return lm_api_status(give_plan(stream, json, lm_api_error()));
}

static lm_status read_stream(lightmill_stream *stream, const lm_stream_reading *reading,
                             lm_error *err) {
    LM_REQUIRE(stream, err);
    LM_REQUIRE(reading->arrays, err);
    return lm_stream_read(&stream->stream, reading, err);
}

lightmill_status lightmill_stream_read(lightmill_stream *stream, int reader, int readers,
                                       int64_t first, int64_t count, void *const *values,
                                       int threads) {
    lm_stream_reading reading = {{reader, readers}, first, count, threads, values};
    return lm_api_status(read_stream(stream, &reading, lm_api_error()));
}
