#include "splits/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#include "formats/list.h"
#include "formats/picture.h"

enum { MOST_INPUTS = 10000000 };

void lm_inputs_free(lm_inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].file);
    free(inputs->items);
    *inputs = (lm_inputs){0};
}

lm_status lm_inputs_add(lm_inputs *inputs, const char *file, int relative, lm_error *err) {
    if (inputs->count == MOST_INPUTS)
        return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d files; name fewer", file, MOST_INPUTS);
    LM_TRY(lm_reserve(&inputs->items, &inputs->capacity, inputs->count + 1, sizeof(lm_input), err));
    char *copy = strdup(file);
    if (!copy)
        return LM_FAIL_MEMORY(err);
    inputs->items[inputs->count++] = (lm_input){copy, copy + relative};
    return LM_OK;
}

typedef struct {
    lm_inputs *inputs;
    int relative;
    lm_input_test *is_input;
    bool shallow;
    void *seen; /* a tree of the folders' devices and inodes */
} walk;

static void walk_free(walk *w) {
    tdestroy(w->seen, free);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

static lm_status see(walk *w, const char *folder, bool *is_new, lm_error *err) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", folder);
    char *key = lm_format("%jx %jx", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino);
    char **kept = key ? tsearch(key, &w->seen, compare_texts) : NULL;
    *is_new = kept && *kept == key;
    if (!*is_new)
        free(key);
    return kept ? LM_OK : LM_FAIL_MEMORY(err);
}

/* A link to a folder that holds the input is a loop too, and would bring in its neighbours. */
static lm_status see_ancestors(walk *w, const char *folder, lm_error *err) {
    LM_AUTO_FREE char *real = realpath(folder, NULL);
    if (!real)
        return LM_FAIL_ERRNO(err, "%s: cannot open it", folder);
    bool is_new;
    for (char *slash; real[1] && (slash = strrchr(real, '/'));) {
        slash[slash == real] = '\0';
        LM_TRY(see(w, real, &is_new, err));
    }
    return LM_OK;
}

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0;
}

/* By bytes, so that neither the disk nor the locale picks which route reaches a folder first. */
static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static lm_status walk_folder(walk *w, const char *folder, lm_error *err);

static lm_status walk_entry(walk *w, const char *folder, const struct dirent *entry,
                            lm_error *err) {
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    LM_AUTO_FREE char *path = lm_format("%s%s%s", folder, slash, entry->d_name);
    if (!path)
        return LM_FAIL_MEMORY(err);
    bool is_folder =
        entry->d_type == DT_DIR || (entry->d_type != DT_REG && lm_path_is_folder(path));
    if (w->is_input(path, is_folder))
        return lm_inputs_add(w->inputs, path, w->relative, err);
    return is_folder && !w->shallow ? walk_folder(w, path, err) : LM_OK;
}

static lm_status walk_folder(walk *w, const char *folder, lm_error *err) {
    bool is_new;
    LM_TRY(see(w, folder, &is_new, err));
    if (!is_new)
        return LM_OK;
    struct dirent **entries;
    int count = scandir(folder, &entries, is_shown, compare_entries);
    /* As an input, a locked folder is reported or skipped with the files that cannot be read. */
    if (count < 0 && errno == EACCES && (int)strlen(folder) > w->relative)
        return lm_inputs_add(w->inputs, folder, w->relative, err);
    if (count < 0)
        return LM_FAIL_ERRNO(err, "%s: cannot list this folder", folder);
    lm_status status = LM_OK;
    for (int i = 0; i < count; i++) {
        if (!status)
            status = walk_entry(w, folder, entries[i], err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static lm_status add_folder(lm_inputs *inputs, const char *folder, int relative,
                            lm_input_test *is_input, lm_error *err) {
    LM_AUTO(walk) w = {inputs, relative, is_input};
    LM_TRY(see_ancestors(&w, folder, err));
    return walk_folder(&w, folder, err);
}

static int past_slash(const char *folder) {
    size_t length = strlen(folder);
    return (int)length + (folder[length - 1] != '/');
}

lm_status lm_inputs_walk(const char *folder, lm_input_test *is_input, lm_inputs *inputs,
                         lm_error *err) {
    return add_folder(inputs, folder, past_slash(folder), is_input, err);
}

lm_status lm_inputs_list(const char *folder, lm_input_test *is_input, lm_inputs *inputs,
                         lm_error *err) {
    LM_AUTO(walk) w = {inputs, past_slash(folder), is_input, .shallow = true};
    return walk_folder(&w, folder, err);
}

static bool is_picture(const char *path, bool is_folder) {
    return !is_folder && lm_picture_is_named(path);
}

static lm_status add_listed(void *inputs, const char *file, int relative, lm_error *err) {
    if (lm_path_is_folder(file))
        return add_folder(inputs, file, relative, is_picture, err);
    bool apple_double = strncmp(lm_path_name(file), "._", 2) == 0;
    return apple_double ? LM_OK : lm_inputs_add(inputs, file, relative, err);
}

lm_status lm_inputs_find(const char *place, lm_inputs *inputs, lm_error *err) {
    size_t before = inputs->count;
    if (!lm_path_exists(place))
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    if (lm_path_is_folder(place))
        LM_TRY(lm_inputs_walk(place, is_picture, inputs, err));
    else if (lm_picture_is_named(place))
        LM_TRY(lm_inputs_add(inputs, place, lm_path_name(place) - place, err));
    else
        LM_TRY(lm_list_read(place, add_listed, inputs, err));
    if (inputs->count == before)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no panoramas in it; name a folder or list of .exr, .hdr, .tif or .pfm "
                       "files",
                       place);
    return LM_OK;
}

lm_status lm_input_check(const char *file, struct stat *facts, lm_error *err) {
    if (stat(file, facts) == 0 && access(file, R_OK) == 0)
        return LM_OK;
    bool bad = errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES;
    lm_error_set_errno(err, "%s: cannot open it", file);
    return bad ? LM_BAD_DATA : LM_SYSTEM;
}
