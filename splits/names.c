#include "splits/names.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/picture.h"

enum {
    FOLDERS_ABOVE = 3, /* of an input's own path, that can tell it from its namesakes */
    MOST_NAMESAKES = 64,
    MOST_SCANS = 1000,
};

/* One for each end of each input's path: "c", "b/c", "a/b/c". */
typedef struct lm_name_entry {
    const char *stem, *whole; /* folded */
    int input;
    int above; /* how many of its folders lie above the input's path; -1 if it is shorter */
} entry;

size_t lm_names_stem(const char *path) {
    bool extended = lm_picture_is_named(path) || lm_text_ends_with(path, ".lmpack");
    size_t end = extended ? (size_t)(strrchr(path, '.') - path) : strlen(path);
    if (end < 4 || (path[end - 1] != 'k' && path[end - 1] != 'K'))
        return end;
    size_t digits = end - 1;
    while (digits > 1 && isdigit((unsigned char)path[digits - 1]))
        digits--;
    return digits < end - 1 && path[digits - 1] == '_' ? digits - 1 : end;
}

static void fold_path(char *path) {
    lm_letters_fold(path);
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
}

static int by_stem(const void *first, const void *second) {
    const entry *a = first, *b = second;
    int order = strcmp(a->stem, b->stem);
    return order ? order : a->input - b->input;
}

static lm_status add_input(lm_names *names, int index, lm_error *err) {
    const lm_input *input = &names->inputs->items[index];
    LM_AUTO_FREE char *folder = lm_format("%.*s", (int)(input->path - input->file), input->file);
    LM_AUTO_FREE char *path = lm_format("%s", input->path);
    if (!folder || !path)
        return LM_FAIL_MEMORY(err);
    fold_path(folder), fold_path(path);
    char *whole = names->texts[index] = lm_format("%s%s/%s%s", folder, path, folder, path);
    if (!whole)
        return LM_FAIL_MEMORY(err);
    ptrdiff_t relative = strlen(folder), length = relative + strlen(path);
    char *stem = whole + length + 1;
    whole[length] = '\0';
    stem[lm_names_stem(stem)] = '\0';
    int above = -1;
    for (ptrdiff_t at = (ptrdiff_t)strlen(stem) - 1; at >= 0 && above < FOLDERS_ABOVE; at--) {
        if (at && stem[at - 1] != '/')
            continue;
        above += at <= relative;
        LM_TRY(lm_reserve(&names->entries, &names->entry_capacity, names->entry_count + 1,
                          sizeof(entry), err));
        names->entries[names->entry_count++] = (entry){stem + at, whole + at, index, above};
    }
    return LM_OK;
}

lm_status lm_names_index(const lm_inputs *inputs, lm_names *names, lm_error *err) {
    *names = (lm_names){inputs, lm_alloc_zeroed(inputs->count, sizeof(char *))};
    if (!names->texts)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < (int)inputs->count; i++)
        LM_TRY(add_input(names, i, err));
    if (names->entries)
        qsort(names->entries, names->entry_count, sizeof(entry), by_stem);
    names->found = lm_alloc(names->entry_count, sizeof(int));
    return names->found ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_names_free(lm_names *names) {
    for (size_t i = 0; names->texts && i < names->inputs->count; i++)
        free(names->texts[i]);
    free(names->texts);
    free(names->entries);
    free(names->found);
    *names = (lm_names){0};
}

/* The first entry that is not before the first `length` bytes of `text`, or with `past`, after. */
static const entry *bound(const lm_names *names, const char *text, size_t length, bool past) {
    size_t low = 0;
    for (size_t high = names->entry_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(names->entries[middle].stem, text, length) < (int)past)
            low = middle + 1;
        else
            high = middle;
    }
    return names->entries + low;
}

typedef struct {
    const entry *first, *end;
} span;

static span starting_with(const lm_names *names, const char *text, size_t length) {
    return (span){bound(names, text, length, false), bound(names, text, length, true)};
}

typedef struct {
    char text[PATH_MAX];
} folded;

static void fold_name(const char *name, folded *out) {
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 2;
    size_t length = strnlen(name, sizeof out->text - 2);
    memcpy(out->text, name, length);
    out->text[length] = '\0';
    fold_path(out->text);
}

/* The entries of the longest end of `name` that has any. `*cut` is whether that left folders out.
 */
static span namesakes(const lm_names *names, const char *name, bool *cut) {
    folded stem;
    fold_name(name, &stem);
    stem.text[lm_names_stem(stem.text)] = '\0';
    for (const char *at = stem.text;; at++) {
        span same = starting_with(names, at, strlen(at) + 1);
        *cut = at > stem.text;
        if (same.first < same.end || !(at = strchr(at, '/')))
            return same;
    }
}

static bool has_wildcard(const char *name) {
    return strpbrk(name, "*?") || lm_text_ends_with(name, "/") || lm_text_ends_with(name, "\\");
}

int lm_names_know(const lm_names *names, const char *name) {
    bool cut;
    span same = namesakes(names, name, &cut);
    return same.first < same.end ? 2 : has_wildcard(name) && name[1] != '\0';
}

/* The inputs of equal stems are told apart by the rest of their names, and then by letter case. */
static int likeness(const char *file, const char *name) {
    char own[PATH_MAX], written[PATH_MAX];
    snprintf(own, sizeof own, "%s", lm_path_name(file));
    snprintf(written, sizeof written, "%s", lm_path_name(name));
    lm_letters_compose(own), lm_letters_compose(written);
    const char *given = written, *backslash = strrchr(given, '\\'), *dot = strrchr(own, '.');
    given = backslash ? backslash + 1 : given;
    size_t bare = dot ? (size_t)(dot - own) : strlen(own);
    if (lm_case_order(own, given) == 0)
        return strcmp(own, given) == 0 ? 3 : 2;
    return lm_case_order_n(own, given, bare) == 0 && (!given[bare] || given[bare] == '.');
}

/* Whether inputs of the same path lie in several input folders. */
static bool in_several_places(const lm_names *names) {
    const lm_input *inputs = names->inputs->items, *first = &inputs[names->found[0]];
    ptrdiff_t length = first->path - first->file;
    for (int i = 1; i < names->found_count; i++) {
        const lm_input *other = &inputs[names->found[i]];
        if (strcmp(other->path, first->path) == 0 && strncmp(other->file, first->file, length) != 0)
            return true;
    }
    return false;
}

static void find_namesakes(lm_names *names, const char *name) {
    bool cut;
    span same = namesakes(names, name, &cut);
    int best = 0;
    for (const entry *e = same.first; e < same.end; e++) {
        /* "a/x.exr" is not "b/x.exr". */
        if (cut && e->above < 0)
            continue;
        int score = likeness(names->inputs->items[e->input].file, name);
        if (score > best)
            best = score, names->found_count = 0;
        if (score == best)
            names->found[names->found_count++] = e->input;
    }
    /* Then the name's own folder is none of theirs. */
    if (cut && names->found_count && in_several_places(names))
        names->found_count = 0;
}

static lm_status find_by_wildcard(lm_names *names, const char *name, lm_error *err) {
    folded pattern;
    fold_name(name, &pattern);
    if (lm_text_ends_with(pattern.text, "/"))
        memcpy(pattern.text + strlen(pattern.text), "*", 2);
    const char *slash = memrchr(pattern.text, '/', strcspn(pattern.text, "*?["));
    if (!slash && ++names->scans > MOST_SCANS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "more than %d wildcards outside a named folder; write the names out",
                       MOST_SCANS);
    span all = starting_with(names, pattern.text, slash ? slash + 1 - pattern.text : 0);
    for (const entry *e = all.first; e < all.end; e++)
        if ((slash || e->above <= 0) && lm_wildcard_fits(pattern.text, e->whole))
            names->found[names->found_count++] = e->input;
    return LM_OK;
}

lm_status lm_names_find(lm_names *names, const char *name, lm_error *err) {
    names->found_count = 0;
    find_namesakes(names, name);
    if (names->found_count > MOST_NAMESAKES)
        return LM_FAIL(err, LM_BAD_DATA,
                       "'%s' is the name of %d files; put its folder before it, or */ for all",
                       name, names->found_count);
    return !names->found_count && has_wildcard(name) ? find_by_wildcard(names, name, err) : LM_OK;
}
