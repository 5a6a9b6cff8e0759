#include "gen/phone/policy_log.h"

void lm_log_cursor_free(lm_log_cursor *cursor) {
    lm_reader_free(&cursor->reader);
    lm_unpacker_free(&cursor->unpacker);
    free(cursor->sample);
    free(cursor->codes[LM_FRONT]);
    free(cursor->codes[LM_BACK]);
}

lm_status lm_policy_log_begin(lm_policy_log *log, lm_split split, int64_t first, lm_error *err) {
    LM_TRY(
        lm_reserve(&log->sequences, &log->capacity, log->count + 1, sizeof *log->sequences, err));
    log->sequences[log->count++] = (lm_log_sequence){split, first, log->moments};
    return LM_OK;
}

void lm_policy_log_free(lm_policy_log *log) {
    for (int64_t i = 0; log->recorded && i < log->moments; i++)
        for (int k = LM_FRONT; k <= LM_BACK; k++)
            free(log->recorded[i].images[k]);
    free(log->recorded);
    free(log->gyroscope);
    free(log->sequences);
    lm_corpus_free(&log->corpus);
}
