/* Fills an ensemble's folder, a photograph at a time. */
#ifndef LM_MATTING_ENSEMBLE_WRITER_H
#define LM_MATTING_ENSEMBLE_WRITER_H

#include "formats/file.h"
#include "matting/ensemble_folder.h"

/* Start it zeroed. */
typedef struct {
    const char *folder;
    json_t *settings, *entries; /* the entries by their matte's file */
    int members;
} lm_ensemble_writer;

/* Refuses a folder with anything in it, unless `resume` and it was made with the same `settings`,
 * which the writer takes over. It writes nothing yet. */
lm_status lm_ensemble_writer_open(const char *folder, json_t *settings, int members, bool resume,
                                  lm_ensemble_writer *writer, lm_error *err) LM_CHECKED;
void lm_ensemble_writer_free(lm_ensemble_writer *writer);

typedef struct {
    const char *path; /* below its input */
    lm_hash image, guides;
} lm_photo_identity;

/* The members of the matte that the folder has from just these files, or 0. It is LM_BAD_DATA if
 * another photograph has that name there. */
lm_status lm_ensemble_writer_look(const lm_ensemble_writer *writer, const lm_photo_identity *photo,
                                  int *members, lm_error *err) LM_CHECKED;

typedef struct {
    const lm_bytes *file; /* the photograph's */
    const lm_image *alpha, *disagreement;
    int members;
} lm_photo_result;

lm_status lm_ensemble_writer_put(lm_ensemble_writer *writer, const lm_photo_identity *photo,
                                 const lm_photo_result *result, int threads,
                                 lm_error *err) LM_CHECKED;
/* Writes the manifest of all that has been put so far. */
lm_status lm_ensemble_writer_save(const lm_ensemble_writer *writer, lm_error *err) LM_CHECKED;

#endif
