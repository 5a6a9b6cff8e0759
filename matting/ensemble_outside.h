/* Outside matters: programs that are given a folder of views and fill a folder with mattes. */
#ifndef LM_MATTING_ENSEMBLE_OUTSIDE_H
#define LM_MATTING_ENSEMBLE_OUTSIDE_H

#include "core/progress.h"
#include "core/words.h"
#include "matting/ensemble.h"

/* The views of some photographs, as files in a temporary folder. Start it zeroed. */
typedef struct {
    char *folder;
    int views, count;
    size_t capacity;
    struct lm_batch_item {
        char stem[40];
        unsigned layers; /* a bit for each that was written */
    } * items;
} lm_view_batch;

enum { LM_MOST_BATCH = 9999 };

/* Writes every view of those `layers`, as bits, that the shot has. */
lm_status lm_view_batch_add(lm_view_batch *batch, const char *name, const lm_ensemble_shot *shot,
                            unsigned layers, int threads, lm_error *err) LM_CHECKED;
/* Removes the folder, with the answers in it. */
void lm_view_batch_free(lm_view_batch *batch);

/* Start it zeroed. */
typedef struct {
    lm_words command;
    unsigned layers; /* that it asks for, as bits */
    int starts;
    int failures; /* of one photograph alone, while it has never answered; then -1 */
} lm_outside;

lm_status lm_outside_parse(const char *line, lm_outside *matter, lm_error *err) LM_CHECKED;
void lm_outside_free(lm_outside *matter);

/* Owns its texts. Start it zeroed. */
typedef struct {
    int count, views;
    char **files;   /* of each view of each photograph, or NULL */
    char **reasons; /* for each photograph, why it lacks some */
} lm_answers;

typedef struct {
    const char *log; /* the file that the program's output is added to */
    double timeout;  /* seconds in which it must write another matte */
    const lm_progress *progress;
} lm_outside_watch;

/* Starts the program once, or after a crash or a hang, again for what is left. Those are not
 * errors, but reasons in `answers`. Photographs that lack a layer which it asks for are passed
 * over. */
lm_status lm_outside_ask(lm_outside *matter, const lm_view_batch *batch,
                         const lm_outside_watch *watch, lm_answers *answers,
                         lm_error *err) LM_CHECKED;
/* Creates one answer, or fails with the reason for its lack. */
lm_status lm_answers_read(const lm_answers *answers, int item, int view, lm_image *alpha,
                          lm_error *err) LM_CHECKED;
void lm_answers_free(lm_answers *answers);

/* For the two files of this module. */
extern const char *const lm_layer_folders[LM_LAYERS];
/* The file of a view below `folder`, which holds a folder a layer; to free(), or NULL. */
char *lm_view_batch_file(const lm_view_batch *batch, const char *folder, lm_layer layer, int item,
                         int view);
/* The item times the views, plus the view, that a file of this name answers; or -1. */
int lm_view_batch_find(const lm_view_batch *batch, const char *name);

#endif
