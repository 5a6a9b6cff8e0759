/* A kind of source other than the panorama. The catalogue hashes, caches, groups and splits these
 * as it does panoramas, and hands a recipe their pixels as an lm_panorama's `radiance`. */
#ifndef LM_SPLITS_MEDIUM_H
#define LM_SPLITS_MEDIUM_H

#include "formats/panorama.h"
#include "splits/fingerprint.h"
#include "splits/inputs.h"

/* A source's file, and then its companion if it has one. */
typedef struct {
    const char *paths[2];
    lm_bytes bytes[2];
} lm_source_files;

static inline void lm_source_files_free(lm_source_files *files) {
    lm_bytes_free(&files->bytes[0]);
    lm_bytes_free(&files->bytes[1]);
}

typedef struct {
    const char *noun, *plural;
    const char *below; /* what stands between an input folder and a source's path, as "images/" */
    int channels;
    /* As lm_inputs_find. A `place` may also be one of the files that it finds. */
    lm_status (*find)(const char *place, lm_inputs *inputs, lm_error *err);
    /* NULL, or gives the name of a second file that is part of each source, to free(). */
    char *(*companion)(const char *file);
    /* `limit` is the recipe's `panorama_width`. */
    lm_size (*reduced_size)(lm_size original, int limit);
    /* Sets the original size and the reduced pixels, and `print` unless that is NULL. It may
     * release the bytes. Errors name the file. NULL if the recipe enlists its own sources. */
    lm_status (*decode)(lm_source_files *files, int limit, lm_panorama *pixels,
                        lm_fingerprint *print, lm_error *err);
} lm_medium;

/* In all of these, NULL stands for panoramas. */
static inline const char *lm_medium_noun(const lm_medium *medium) {
    return medium ? medium->noun : "panorama";
}
static inline const char *lm_medium_plural(const lm_medium *medium) {
    return medium ? medium->plural : "panoramas";
}
static inline int lm_medium_channels(const lm_medium *medium) {
    return medium ? medium->channels : 3;
}
static inline lm_size lm_medium_size(const lm_medium *medium, lm_size original, int limit) {
    return (medium ? medium->reduced_size : lm_panorama_reduced_size)(original, limit);
}
static inline lm_status lm_medium_find(const lm_medium *medium, const char *place,
                                       lm_inputs *inputs, lm_error *why) {
    return (medium ? medium->find : lm_inputs_find)(place, inputs, why);
}

#endif
