/* The fingerprints of a corpus's sources, kept beside its plan so that it can be compared with
 * other panoramas when its own are gone. They are looked up by hash, so the file of an extended
 * corpus also serves its earlier plan: write it before plan.json. */
#ifndef LM_SPLITS_FINGERPRINT_FILE_H
#define LM_SPLITS_FINGERPRINT_FILE_H

#include "formats/file.h"
#include "splits/catalogue.h"

#define LM_FINGERPRINT_FILE "fingerprints.bin"

/* The bytes of the file, which end with their checksum. The sources' order does not matter. */
lm_status lm_fingerprints_encode(const lm_source *sources, int count, lm_bytes *bytes,
                                 lm_error *err) LM_CHECKED;
/* Sets each source's fingerprint from the file in `folder`. A file that is absent, damaged or lacks
 * one of them is LM_BAD_DATA. With no sources, it only checks the file. */
lm_status lm_fingerprints_read(const char *folder, lm_source *sources, int count,
                               lm_error *err) LM_CHECKED;

#endif
