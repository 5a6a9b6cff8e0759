/* A bundle: all that it takes to make a corpus again from its sources, and nothing of their pixels.
 * It is one sealed JSON file:
 *
 *     bundle    the version of this layout
 *     mixture   only for one: its seed, the length of an epoch, and each member's weight
 *     corpora   for each, its `manifest`; how its `captures` were read; and for each shard a
 *               `proof`, which is the kernel set that made it and a hash of its first sample
 *
 * Fingerprints are left out, since a blurred picture can be drawn from one. */
#ifndef LM_GEN_BUNDLE_H
#define LM_GEN_BUNDLE_H

#include "store/corpus.h"

#define LM_BUNDLE_FILE "bundle.json"

/* `out` is a folder, or a file whose name ends in .json; only another bundle is replaced.
 * `*summary` is a new reference. */
lm_status lm_bundle_publish(const char *corpus, const char *out, const lm_progress *progress,
                            json_t **summary, lm_error *err) LM_CHECKED;
/* `path` is the file or its folder. The bundle is a new reference. */
lm_status lm_bundle_read(const char *path, json_t **bundle, lm_error *err) LM_CHECKED;
/* A new list with the proof of each shard of one member, in the manifest's order. */
lm_status lm_bundle_proofs(const lm_corpus *corpus, int member, const lm_progress *progress,
                           json_t **proofs, lm_error *err) LM_CHECKED;

#endif
