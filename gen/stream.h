/* An endless series of a split's samples, rendered into the caller's memory. They are the samples
 * that a corpus of the same request holds under the same ids. */
#ifndef LM_GEN_STREAM_H
#define LM_GEN_STREAM_H

#include "gen/job.h"
#include "gen/stream_order.h"

enum { LM_STREAM_POOL = 32, LM_STREAM_VISIT = 256 };

typedef struct {
    lm_split split;
    int pool, visit;       /* as in lm_stream_order; 0 for the default */
    json_t *plan;          /* of a stream of the same request, to spare the catalogue; or NULL */
    const char *splits_of; /* NULL, or a corpus whose sources and subjects keep their splits */
} lm_stream_settings;

/* Stays where it was opened. Start it zeroed, and free it even if opening fails. */
typedef struct {
    lm_generate_request request;
    lm_job job;
    lm_stream_order order;
    struct lm_resident *residents; /* `order.pool` prepared sources */
    int64_t clock;
    lm_easel *easels;
    size_t easel_count, easel_capacity;
} lm_stream;

/* The request's `out`, counts and task are not used, and nothing that it points to is kept. */
lm_status lm_stream_open(const lm_generate_request *request, const lm_stream_settings *settings,
                         lm_stream *stream, lm_error *err) LM_CHECKED;

typedef struct {
    lm_part reader;
    int64_t first, count; /* positions */
    int threads;
    void *const *arrays; /* one for each stored field, with room for `count` samples; or NULL */
} lm_stream_reading;

/* One call at a time. */
lm_status lm_stream_read(lm_stream *stream, const lm_stream_reading *reading,
                         lm_error *err) LM_CHECKED;
void lm_stream_free(lm_stream *stream);

#endif
