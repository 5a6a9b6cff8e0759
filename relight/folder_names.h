/* Listing a capture's folder, and what the names in it mean. */
#ifndef LM_RELIGHT_FOLDER_NAMES_H
#define LM_RELIGHT_FOLDER_NAMES_H

#include <stdbool.h>

#include "core/memory.h"

enum { LM_LISTING_MAX = 1 << 16 };

/* Owns its paths, which are in natural order: LED2 before LED10. Start it zeroed. */
typedef struct {
    int count;
    size_t capacity;
    char **paths;
} lm_listing;

/* Adds what is not hidden in `folder`, and in folders up to `depth` below it. */
lm_status lm_listing_add(lm_listing *listing, const char *folder, int depth,
                         lm_error *err) LM_CHECKED;
void lm_listing_free(lm_listing *listing);

/* A camera has at most one picture of each role before LM_ROLE_LAMP. */
typedef enum {
    LM_ROLE_ALPHA,
    LM_ROLE_MASK,
    LM_ROLE_SILHOUETTE,
    LM_ROLE_PLATE,
    LM_ROLE_DARK,
    LM_ROLE_ALBEDO,
    LM_ROLE_NORMALS,
    LM_ROLE_LAMP,
    LM_ROLE_LAMP_PLATE,
    LM_ROLE_TRACKING,
    LM_ROLE_NONE, /* no picture */
} lm_role;

/* `relative` is a path from the camera's folder. */
lm_role lm_name_role(const char *relative);
/* Whether a run of letters in `text` is one of `words`, as "cam|camera", in any letter case. */
bool lm_name_has_word(const char *text, const char *words);
/* The length of a file's name, less its extension. */
size_t lm_name_stem(const char *name);
/* The last number in the stem of a path's name, or -1. */
double lm_name_number(const char *path);

#endif
