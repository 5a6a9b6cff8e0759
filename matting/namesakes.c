#include "matting/namesakes.h"

#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/picture.h"
#include "matting/ensemble_folder.h"
#include "splits/names.h"

void lm_namesakes_free(lm_namesakes *s) {
    for (size_t i = 0; s->entries && i < s->files.count; i++)
        free(s->entries[i].key);
    free(s->entries);
    lm_inputs_free(&s->files);
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const lm_namesake *)a)->key, ((const lm_namesake *)b)->key);
}

/* Drops a last word that only says what all of the files are, as in anna_alpha.png. */
static void drop_role(const lm_namesakes *s) {
    static const char *const roles[] = {"alpha", "matte", "mask", "trimap",
                                        "gt",    "pred",  "pha",  "plate"};
    for (size_t r = 0; r < LM_COUNT(roles); r++) {
        const size_t tail = strlen(roles[r]) + 1;
        bool all = true;
        for (size_t i = 0; all && i < s->files.count; i++) {
            const char *key = s->entries[i].key;
            all = strlen(key) > tail && lm_text_ends_with(key, roles[r]) &&
                  strchr("._- ", key[strlen(key) - tail]);
        }
        for (size_t i = 0; all && i < s->files.count; i++)
            s->entries[i].key[strlen(s->entries[i].key) - tail] = '\0';
    }
}

static bool lies_in(const char *path, const char *real_folder) {
    LM_AUTO_FREE char *real = realpath(path, NULL);
    const size_t length = strlen(real_folder);
    return real && strncmp(real, real_folder, length) == 0 &&
           (!real[length] || real[length] == '/');
}

/* Drops the files inside `folder`, unless the place itself is inside it. */
static void leave_out(lm_namesakes *s, const char *folder) {
    LM_AUTO_FREE char *real = realpath(folder, NULL);
    if (!real || !lm_path_is_folder(real) || lies_in(s->place, real))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < s->files.count; i++)
        if (lies_in(s->files.items[i].file, real))
            free(s->files.items[i].file);
        else
            s->files.items[kept++] = s->files.items[i];
    s->files.count = kept;
}

static bool lies_in_an_ensemble(const lm_input *input) {
    for (const char *end = input->path; (end = strchr(end, '/')); end++) {
        char *folder = strndup(input->file, end - input->file);
        const bool found = folder && lm_pseudo_labels_are_in(folder);
        free(folder);
        if (found)
            return true;
    }
    return false;
}

/* An earlier ensemble's copies, mattes and maps, below a folder, are not that folder's pictures. */
static void leave_out_ensembles(lm_inputs *files) {
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (lies_in_an_ensemble(&files->items[i]))
            free(files->items[i].file);
        else
            files->items[kept++] = files->items[i];
    files->count = kept;
}

lm_status lm_namesakes_open(const char *place, const char *const *without, lm_namesakes *s,
                            lm_error *err) {
    s->place = place;
    const lm_status status = lm_inputs_find(place, &s->files, err);
    if (lm_path_is_folder(place))
        leave_out_ensembles(&s->files);
    for (; !status && without && *without; without++)
        leave_out(s, *without);
    if (status == LM_BAD_DATA ? lm_path_is_folder(place) : !status && !s->files.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no pictures in it; name a folder of PNG, JPEG, TIFF or EXR files",
                       place);
    LM_TRY(status);
    if (!(s->entries = lm_alloc_zeroed(s->files.count, sizeof(lm_namesake))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < s->files.count; i++) {
        const lm_input *input = &s->files.items[i];
        const char *dot = strrchr(input->path, '.');
        s->entries[i] = (lm_namesake){
            strndup(input->path, dot ? (size_t)(dot - input->path) : SIZE_MAX), input};
        if (!s->entries[i].key)
            return LM_FAIL_MEMORY(err);
        lm_letters_fold(s->entries[i].key);
    }
    drop_role(s);
    qsort(s->entries, s->files.count, sizeof(lm_namesake), compare_entries);
    for (const lm_namesake *e = s->entries + 1; e < s->entries + s->files.count; e++)
        if (compare_entries(e - 1, e) == 0)
            return LM_FAIL(err, LM_BAD_DATA, "%s and %s have the same name; move or rename one",
                           e[-1].input->file, e->input->file);
    return LM_OK;
}

lm_namesake *lm_namesakes_find(const lm_namesakes *s, const char *key, bool any) {
    if (any && lm_picture_is_named(s->place) && !lm_path_is_folder(s->place))
        return s->entries;
    return bsearch(&(lm_namesake){(char *)key}, s->entries, s->files.count, sizeof(lm_namesake),
                   compare_entries);
}
