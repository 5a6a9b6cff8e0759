/* The folder that an ensemble writes, as docs/ensembles.md lays it out, and the decisions on it. */
#ifndef LM_MATTING_ENSEMBLE_FOLDER_H
#define LM_MATTING_ENSEMBLE_FOLDER_H

#include "core/hash.h"
#include "core/image.h"
#include "formats/json.h"

#define LM_ENSEMBLE_FORMAT "lightmill ensemble 1"
#define LM_ENSEMBLE_FILE "ensemble.json"
#define LM_DECISIONS_FILE "decisions.csv"

typedef enum { LM_UNDECIDED, LM_ACCEPTED, LM_REJECTED } lm_decision;

/* One photograph and its matte. The texts belong to the manifest. */
typedef struct {
    const char *name;                /* its path below the input that it was found in */
    const char *image, *matte, *map; /* files, relative to the folder */
    lm_hash image_hash, matte_hash;
    lm_size size;        /* upright, as lm_picture_read gives both */
    double disagreement; /* the map's mean */
    int members;         /* whose answers were aggregated */
    lm_decision decision;
    bool outdated; /* it is undecided because the table speaks of another matte */
} lm_pseudo_label;

/* Zeroed is empty. */
typedef struct {
    json_t *manifest;
    lm_pseudo_label *items; /* by name */
    size_t count;
    int members; /* that a photograph has if none fails */
} lm_pseudo_labels;

bool lm_pseudo_labels_are_in(const char *folder);
/* Reads the manifest, and the folder's table of decisions if it has one. */
lm_status lm_pseudo_labels_read(const char *folder, lm_pseudo_labels *labels,
                                lm_error *err) LM_CHECKED;
void lm_pseudo_labels_free(lm_pseudo_labels *labels);
/* NULL if there is none of that name. */
lm_pseudo_label *lm_pseudo_labels_find(const lm_pseudo_labels *labels, const char *name);

/* Takes the decisions of a table over those that `labels` has. An empty cell changes nothing. */
lm_status lm_decisions_read(const char *path, lm_pseudo_labels *labels, lm_error *err) LM_CHECKED;
lm_status lm_decisions_write(const char *path, const lm_pseudo_labels *labels,
                             lm_error *err) LM_CHECKED;
/* "", "accept" or "reject". */
const char *lm_decision_name(lm_decision decision);

#endif
