/* Finds the files that a table, a list or a mesh names. A name from another system may part its
 * folders by backslashes, and differ from the disk's in letter case or in how accents are coded. */
#ifndef LM_FORMATS_FINDER_H
#define LM_FORMATS_FINDER_H

/* Remembers the folders that it had to list. Start it zeroed. */
typedef struct {
    struct json_t *listings;
} lm_finder;

void lm_finder_free(lm_finder *finder);

/* Where `name` lies, starting from `folder` unless it is absolute; to free(), or NULL for lack of
 * memory. A file of just that name wins. If none fits, or several do, the path does not exist. */
char *lm_finder_locate(lm_finder *finder, const char *folder, const char *name);

#endif
