/* Recordings as a corpus's sources. Each is synchronised once, when the corpus is planned, and cut
 * into a block for each split. A block is a source, and its `recording` says all that was found. */
#ifndef LM_GEN_PAIRED_BLOCKS_H
#define LM_GEN_PAIRED_BLOCKS_H

#include "gen/paired/recording.h"
#include "gen/recipe.h"

typedef struct {
    lm_hash recording;
    lm_sync sync;
    int first, count; /* among the recording's pairs */
    int simulated;    /* as `frames` in lm_recording_origin */
    int64_t seed;
} lm_frame_block;

/* As a recipe's `enlist`. Free the catalogue even if this fails. */
lm_status lm_blocks_enlist(const lm_paired_settings *settings, const lm_face_model *model,
                           const lm_enlistment *request, lm_catalogue *catalogue,
                           lm_error *err) LM_CHECKED;
/* False if the source is not such a block. */
bool lm_block_parse(const lm_source *source, lm_frame_block *block);

#endif
