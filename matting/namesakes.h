/* Pairs the pictures of several folders by key: the path below the folder, less its extension,
 * letter case, and a last word such as "_alpha" that all of the folder's files have. */
#ifndef LM_MATTING_NAMESAKES_H
#define LM_MATTING_NAMESAKES_H

#include "splits/inputs.h"

typedef struct {
    char *key;
    const lm_input *input;
    bool used; /* for the caller */
} lm_namesake;

/* Start it zeroed. */
typedef struct {
    const char *place;
    lm_inputs files;
    lm_namesake *entries; /* one a file, by key */
} lm_namesakes;

/* Of a folder, a list or one picture. Files inside the folders `without`, which is NULL or ends
 * with it, are passed over, as are ensembles below a folder. Two files with one key are an error.
 */
lm_status lm_namesakes_open(const char *place, const char *const *without, lm_namesakes *s,
                            lm_error *err) LM_CHECKED;
void lm_namesakes_free(lm_namesakes *s);
/* NULL if there is none. With `any`, a picture that was named by itself answers to any key. */
lm_namesake *lm_namesakes_find(const lm_namesakes *s, const char *key, bool any);

#endif
