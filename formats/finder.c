#include "formats/finder.h"

#include <dirent.h>
#include <jansson.h>
#include <string.h>

#include "core/letters.h"
#include "formats/file.h"

void lm_finder_free(lm_finder *finder) {
    json_decref(finder->listings);
    *finder = (lm_finder){0};
}

/* From each folded name to the name itself, or to null where several fold alike. Borrowed. */
static const json_t *listing_of(lm_finder *finder, const char *folder) {
    json_t *listing = json_object_get(finder->listings, folder);
    if (listing)
        return listing;
    finder->listings = finder->listings ? finder->listings : json_object();
    if (json_object_set_new_nocheck(finder->listings, folder, listing = json_object()))
        return NULL;
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char key[sizeof entry->d_name];
        lm_letters_fold(memcpy(key, entry->d_name, strlen(entry->d_name) + 1));
        json_object_set_new_nocheck(
            listing, key,
            json_object_get(listing, key) ? json_null() : json_string_nocheck(entry->d_name));
    }
    if (entries)
        closedir(entries);
    return listing;
}

/* `folder` is "" for the root. */
static char *step(lm_finder *finder, const char *folder, const char *name, int length) {
    LM_AUTO_FREE char *key = strndup(name, length);
    char *path = key ? lm_format("%s/%s", folder, key) : NULL;
    if (!path || lm_path_exists(path))
        return path;
    lm_letters_fold(key);
    const char *real =
        json_string_value(json_object_get(listing_of(finder, *folder ? folder : "/"), key));
    if (!real)
        return path;
    free(path);
    return lm_format("%s/%s", folder, real);
}

char *lm_finder_locate(lm_finder *finder, const char *folder, const char *name) {
    char *path = *name == '/' ? lm_format("%s", name) : lm_format("%s/%s", folder, name);
    if (!path || lm_path_exists(path) || strlen(path) >= PATH_MAX)
        return path;
    path[*name == '/' ? 0 : strlen(folder)] = '\0';
    for (const char *at = name + (*name == '/'); path && *at;) {
        size_t length = strcspn(at, "/\\");
        LM_AUTO_FREE char *above = path;
        path = step(finder, above, at, (int)length);
        at += length + (at[length] != '\0');
    }
    return path;
}
