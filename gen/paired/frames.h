/* Folders with a file for each frame. */
#ifndef LM_GEN_PAIRED_FRAMES_H
#define LM_GEN_PAIRED_FRAMES_H

#include "gen/paired/footage.h"
#include "splits/inputs.h"

/* The files directly in `path` that pass the test, in the order of the numbers in their names; or
 * `path` alone, if it is no folder. To find none is an error. */
lm_status lm_frames_list(const char *path, lm_input_test *is_frame, lm_inputs *files,
                         lm_error *err) LM_CHECKED;
/* Sets the reel's frames and times. Numbers that the names skip are frames that were dropped. */
lm_status lm_frames_time(const lm_inputs *files, double rate, lm_reel *reel,
                         lm_error *err) LM_CHECKED;
/* Sets its size and channels, from its first picture. Only `alpha` keeps a fourth channel. */
lm_status lm_frames_measure(const char *file, bool matte, bool alpha, lm_reel *reel,
                            lm_error *err) LM_CHECKED;
/* One picture, which must be of the reel's size, as that many channels of codes. */
lm_status lm_frames_read(const char *file, bool matte, const lm_reel *reel, uint8_t *codes,
                         lm_error *err) LM_CHECKED;

#endif
