/* A session in which the back camera was always on, for policies to be played on: a corpus of the
 * sequence recipe, or a table that a phone recorded. */
#ifndef LM_GEN_PHONE_POLICY_LOG_H
#define LM_GEN_PHONE_POLICY_LOG_H

#include "gen/phone/running_map.h"
#include "store/corpus.h"

/* One thread's place in a log. Start it zeroed. What it shows lasts until it is moved. */
typedef struct {
    double time;
    const float *gyroscope; /* as lm_policy_decide takes it */
    int readings;
    lm_taken frames[2];   /* the codes are NULL where the log has none */
    const float *envmap;  /* the truth, times the front frame's exposure; or NULL */
    const uint8_t *valid; /* or NULL */

    const lm_corpus_shard *shard;
    lm_reader reader;
    lm_unpacker unpacker;
    uint8_t *sample, *codes[2];
} lm_log_cursor;

void lm_log_cursor_free(lm_log_cursor *cursor);

typedef struct {
    lm_split split;
    int64_t first;  /* in that split */
    int64_t offset; /* among all the log's moments */
    int count;
} lm_log_sequence;

/* Start it zeroed, and free it even if opening fails. */
typedef struct lm_policy_log {
    lm_log_sequence *sequences;
    size_t count, capacity;
    int64_t moments;
    lm_size map;
    bool has_frames, has_truth, has_gyroscope;
    /* Moves the cursor to moment `index`. Unless `whole`, only the time, the gyroscope and the
     * frames' pixels and exposures are read. */
    lm_status (*seek)(const struct lm_policy_log *log, const lm_log_sequence *sequence, int index,
                      bool whole, lm_log_cursor *cursor, lm_error *err);

    lm_corpus corpus;
    /* Of a table: */
    struct lm_recorded {
        double time;
        char *images[2];
        lm_mat3 rotation;
        float exposures[2];
        int first_reading, readings;
    } * recorded;
    float *gyroscope;
    double fovs[2];
} lm_policy_log;

/* `split` may be LM_SPLITS, for all. */
lm_status lm_policy_log_corpus(const char *path, lm_split split, lm_policy_log *log,
                               lm_error *err) LM_CHECKED;
/* `fovs` are the front and back cameras', in radians along the long side. */
lm_status lm_policy_log_table(const char *path, const double fovs[2], lm_policy_log *log,
                              lm_error *err) LM_CHECKED;
/* Starts a sequence of no moments, which becomes the last. */
lm_status lm_policy_log_begin(lm_policy_log *log, lm_split split, int64_t first,
                              lm_error *err) LM_CHECKED;
void lm_policy_log_free(lm_policy_log *log);

#endif
