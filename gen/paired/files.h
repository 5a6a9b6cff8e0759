/* A recording on disk: a folder of parts with the usual names, or a YAML file that names them. */
#ifndef LM_GEN_PAIRED_FILES_H
#define LM_GEN_PAIRED_FILES_H

#include "formats/yaml.h"
#include "gen/paired/footage.h"
#include "gen/paired/settings.h"
#include "splits/medium.h"

extern const lm_medium lm_recordings;

typedef enum {
    LM_PART_EGO = LM_REEL_EGO,
    LM_PART_FRONT = LM_REEL_FRONT,
    LM_PART_MATTE = LM_REEL_MATTE,
    LM_PART_PLATE,
    LM_PART_LANDMARKS,
    LM_PARTS,
} lm_recording_part;

/* Owns all that it points to. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_yaml document;
    lm_inputs parts[LM_PARTS]; /* the files of each; empty if there is no such part */
    lm_hash hash;              /* of their bytes, and of what the recording's own file says */
} lm_recording_files;

/* Lays the recording's own file, if it has one, over `settings`, which then borrow from `files`. */
lm_status lm_recording_files_find(const char *place, int threads, lm_recording_settings *settings,
                                  lm_recording_files *files, lm_error *err) LM_CHECKED;
void lm_recording_files_free(lm_recording_files *files);
/* The footage borrows `files`. Free it even if this fails. */
lm_status lm_recording_files_open(const lm_recording_files *files,
                                  const lm_recording_settings *settings, lm_footage *footage,
                                  lm_error *err) LM_CHECKED;

#endif
