/* From one input to its subject's hash and pack. A pack is opened where it lies; a capture's folder
 * and a built-in bust are packed into the cache:
 *
 *     the stamps of a folder's files -> hash -> pack
 */
#ifndef LM_GEN_SUBJECTS_INPUT_H
#define LM_GEN_SUBJECTS_INPUT_H

#include "gen/subjects.h"
#include "splits/cache.h"

/* Sets the subject's hash, and its pack if that needs no packing. */
lm_status lm_subject_identify(const char *file, const lm_folder_options *options, lm_cache *cache,
                              lm_subject *subject, lm_error *err) LM_CHECKED;
/* Sets the pack of an identified subject that has none. */
lm_status lm_subject_pack(const char *file, const lm_folder_options *options, lm_cache *cache,
                          lm_subject *subject, lm_error *err) LM_CHECKED;

#endif
