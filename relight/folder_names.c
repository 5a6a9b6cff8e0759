#include "relight/folder_names.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>

#include "core/letters.h"
#include "formats/picture.h"

#define DIGITS "0123456789"

static const char *const ROLE_WORDS[LM_ROLE_LAMP] = {
    [LM_ROLE_ALPHA] = "alpha|matte",
    [LM_ROLE_MASK] = "mask|segmentation",
    [LM_ROLE_SILHOUETTE] = "silhouette|backlit",
    [LM_ROLE_PLATE] = "plate|cleanplate|backlight|background",
    [LM_ROLE_DARK] = "dark|darkframe|black|blackframe|ambient",
    [LM_ROLE_ALBEDO] = "albedo",
    [LM_ROLE_NORMALS] = "normal|normals|normalmap",
};

static int compare_naturally(const struct dirent **first, const struct dirent **second) {
    const char *a = (*first)->d_name, *b = (*second)->d_name;
    while (*a || *b) {
        size_t length = 1;
        if (strspn(a, DIGITS) && strspn(b, DIGITS)) {
            a += strspn(a, "0"), b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS))
                return length < strspn(b, DIGITS) ? -1 : 1;
        }
        int order = lm_case_order_n(a, b, length);
        if (order)
            return order;
        a += length, b += length;
    }
    return strcmp((*first)->d_name, (*second)->d_name);
}

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static lm_status add_entry(lm_listing *listing, const char *folder, const char *name, int depth,
                           lm_error *err) {
    if (listing->count == LM_LISTING_MAX)
        return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d files; keep one capture in a folder",
                       folder, LM_LISTING_MAX);
    LM_TRY(
        lm_reserve(&listing->paths, &listing->capacity, listing->count + 1, sizeof(char *), err));
    char *path = lm_format("%s/%s", folder, name);
    if (!path)
        return LM_FAIL_MEMORY(err);
    listing->paths[listing->count++] = path;
    return depth && lm_path_is_folder(path) ? lm_listing_add(listing, path, depth - 1, err) : LM_OK;
}

lm_status lm_listing_add(lm_listing *listing, const char *folder, int depth, lm_error *err) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_shown, compare_naturally);
    if (count < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot list this capture's folder", folder);
    lm_status status = LM_OK;
    for (int i = 0; i < count; i++) {
        status = status ? status : add_entry(listing, folder, entries[i]->d_name, depth, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

void lm_listing_free(lm_listing *listing) {
    for (int i = 0; i < listing->count; i++)
        free(listing->paths[i]);
    free(listing->paths);
    *listing = (lm_listing){0};
}

static bool is_one_of(const char *word, size_t length, const char *words) {
    for (const char *at = words; *at; at += *at == '|') {
        size_t span = strcspn(at, "|");
        if (span == length && lm_case_order_n(at, word, length) == 0)
            return true;
        at += span;
    }
    return false;
}

bool lm_name_has_word(const char *text, const char *words) {
    for (const char *end = text, *word = text;; end++)
        if (!isalpha((uint8_t)*end)) {
            if (is_one_of(word, end - word, words))
                return true;
            if (!*end)
                return false;
            word = end + 1;
        }
}

size_t lm_name_stem(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) : strlen(name);
}

double lm_name_number(const char *path) {
    const char *name = lm_path_name(path), *end = name + lm_name_stem(name);
    double number = -1;
    for (const char *at = name; at < end; at++)
        if (isdigit((uint8_t)*at))
            number = (at > name && isdigit((uint8_t)at[-1]) ? 10 * number : 0) + (*at - '0');
    return number;
}

/* By the word that ends the stem, so that black_cat_07 is a lamp's image and cat_mask is not. */
static lm_role role_of_ending(const char *name, const char *end) {
    const char *word = end;
    while (word > name && isalpha((uint8_t)word[-1]))
        word--;
    if (word > name && is_one_of(word, end - word, "frame|map|gt|image"))
        return role_of_ending(name, word - 1);
    lm_role role = 0;
    while (role < LM_ROLE_LAMP && !is_one_of(word, end - word, ROLE_WORDS[role]))
        role++;
    return role;
}

lm_role lm_name_role(const char *relative) {
    if (!lm_picture_is_named(relative))
        return LM_ROLE_NONE;
    const char *name = lm_path_name(relative);
    bool numbered = lm_name_number(name) >= 0;
    if (lm_name_has_word(relative, "tracking|track|fulllit|fullylit"))
        return LM_ROLE_TRACKING;
    if (lm_name_has_word(relative, "plates|cleanplates") ||
        (numbered && lm_name_has_word(relative, "plate|cleanplate")))
        return LM_ROLE_LAMP_PLATE;
    return role_of_ending(name, name + lm_name_stem(name));
}
