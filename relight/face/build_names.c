#include <string.h>

#include "core/letters.h"
#include "formats/file.h"
#include "formats/json.h"
#include "relight/face/build_inputs.h"

static bool is_mesh(const char *path, bool is_folder) {
    return !is_folder && lm_ordered_mesh_is_named(path);
}

static size_t folder_length(const char *file) {
    return (size_t)(lm_path_name(file) - file);
}

bool lm_face_inputs_are_siblings(const lm_face_input *a, const lm_face_input *b) {
    return folder_length(a->file) == folder_length(b->file) &&
           !strncmp(a->file, b->file, folder_length(a->file));
}

bool lm_face_input_is_numbered(const lm_face_input *input) {
    const char *name = lm_path_name(input->file);
    return !lm_case_order_n(name, "identity", 8) && name[8] >= '0' && name[8] <= '9';
}

static const char *neutral_in(const char *file) {
    LM_C_LOCALE;
    return strcasestr(lm_path_name(file), "neutral");
}

static lm_status add_place(const char *place, lm_inputs *files, lm_error *err) {
    if (!lm_path_exists(place))
        return LM_FAIL_ERRNO(err, "%s: cannot open it", place);
    if (!lm_path_is_folder(place))
        return lm_inputs_add(files, place, 0, err);
    size_t before = files->count;
    LM_TRY(lm_inputs_walk(place, is_mesh, files, err));
    if (files->count == before)
        return LM_FAIL(err, LM_BAD_DATA, "%s: no meshes in it; name a folder of .obj or .ply files",
                       place);
    return LM_OK;
}

/* A mesh that is reached twice counts once, in the role of its last mention. */
static lm_status drop_repeats(lm_face_inputs *inputs, lm_error *err) {
    LM_AUTO_FREE struct stat *facts = lm_alloc(inputs->count, sizeof *facts);
    if (!facts)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < inputs->count; i++) {
        LM_TRY(lm_input_check(inputs->items[i].file, &facts[i], err));
        for (int j = 0; j < i; j++)
            if (facts[i].st_ino == facts[j].st_ino && facts[i].st_dev == facts[j].st_dev)
                inputs->items[j].role = LM_MESH_UNUSED;
    }
    return LM_OK;
}

/* How much of `file` is the person's, if it shows the same one as a neutral: anna_smile.obj after
 * anna_neutral.obj. */
static size_t person_prefix(const char *neutral, const char *file) {
    const char *word = neutral_in(neutral);
    size_t length = word ? (size_t)(word - neutral) : 0;
    return word && !strncmp(neutral, file, length) && folder_length(file) <= length ? length : 0;
}

/* Beside ICT's numbered identities, or beside the neutral of one of several people. */
static bool stands_as_expression(const lm_face_inputs *inputs, const lm_face_input *one) {
    int neutrals = 0, beside = 0;
    bool numbered = false, prefixed = false;
    for (const lm_face_input *other = inputs->items; other < inputs->items + inputs->count;
         other++) {
        bool sibling = lm_face_inputs_are_siblings(one, other);
        if (other->role == LM_MESH_UNUSED)
            continue;
        numbered |= sibling && lm_face_input_is_numbered(other);
        neutrals += other->neutral;
        beside += other->neutral && sibling;
        prefixed |= other->neutral && person_prefix(other->file, one->file);
    }
    return (numbered && beside) || (neutrals > 1 && (prefixed || beside == 1));
}

static bool is_in_expression_folder(const lm_input *file) {
    for (const char *part = file->path; strchr(part, '/'); part = strchr(part, '/') + 1)
        if (!lm_case_order_n(part, "expression", 10))
            return true;
    return false;
}

/* In the first folder that was named, or above it if that is the folder of identities. */
static lm_status find_landmarks(const char *place, lm_face_inputs *inputs, lm_error *err) {
    LM_AUTO_FREE char *real = realpath(place, NULL);
    if (!real || !lm_path_is_folder(real))
        return LM_OK;
    LM_AUTO_FREE char *above = lm_path_folder(real);
    const char *folders[] = {place,
                             lm_case_order_n(lm_path_name(real), "identit", 7) ? NULL : above};
    for (int i = 0; i < 2 && folders[i]; i++)
        for (int k = 0; k < 4; k++) {
            free(inputs->landmarks);
            inputs->landmarks = lm_format("%s/landmarks%s.%s", folders[i], k % 2 ? "" : "68",
                                          k / 2 ? "csv" : "txt");
            if (!inputs->landmarks || lm_path_exists(inputs->landmarks))
                return inputs->landmarks ? LM_OK : LM_FAIL_MEMORY(err);
        }
    free(inputs->landmarks);
    inputs->landmarks = NULL;
    return LM_OK;
}

lm_status lm_face_inputs_find(const lm_face_build_options *options, lm_face_inputs *inputs,
                              lm_error *err) {
    lm_inputs *files = &inputs->files;
    for (int i = 0; i < options->meshes.count; i++)
        LM_TRY(add_place(options->meshes.items[i], files, err));
    size_t plain = files->count;
    for (int i = 0; i < options->expressions.count; i++)
        LM_TRY(add_place(options->expressions.items[i], files, err));
    if (options->neutral)
        LM_TRY(lm_inputs_add(files, options->neutral, 0, err));
    if (files->count > LM_FACE_MAX_MESHES)
        return LM_FAIL(err, LM_BAD_DATA, "%s: %zu meshes are more than the %d allowed; name fewer",
                       options->meshes.items[0], files->count, LM_FACE_MAX_MESHES);
    if (!(inputs->items = lm_alloc_zeroed(files->count, sizeof *inputs->items)))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < files->count; i++) {
        const lm_input *file = &files->items[i];
        bool named = file->path == file->file;
        bool neutral = options->neutral ? i + 1 == files->count : neutral_in(file->file) != NULL;
        bool expression = !neutral && (i >= plain || (!named && is_in_expression_folder(file)));
        inputs->items[inputs->count++] = (lm_face_input){
            file->file, expression ? LM_MESH_EXPRESSION : LM_MESH_IDENTITY, neutral, named};
    }
    LM_TRY(drop_repeats(inputs, err));
    for (lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++)
        if (one->role == LM_MESH_IDENTITY && !one->neutral && !one->named &&
            !lm_face_input_is_numbered(one) && stands_as_expression(inputs, one))
            one->role = LM_MESH_EXPRESSION;
    if (!options->landmarks)
        return find_landmarks(options->meshes.items[0], inputs, err);
    return (inputs->landmarks = strdup(options->landmarks)) ? LM_OK : LM_FAIL_MEMORY(err);
}

/* The same person's by name, or else the one with most folders in common. */
static size_t kinship(const char *neutral, const char *file) {
    size_t common = 0, person = person_prefix(neutral, file);
    for (size_t i = 0; neutral[i] && neutral[i] == file[i]; i++)
        common = neutral[i] == '/' ? i + 1 : common;
    return 1 + LM_MAX(common, person);
}

static lm_status pair(const lm_face_inputs *inputs, lm_face_input *one, lm_error *err) {
    size_t best = 0;
    int equals = 0;
    for (int i = 0; i < inputs->count; i++) {
        const lm_face_input *other = &inputs->items[i];
        size_t score =
            other->neutral && other->role == LM_MESH_IDENTITY ? kinship(other->file, one->file) : 0;
        if (score > best)
            best = score, equals = 0, one->base = i;
        equals += score && score == best;
    }
    if (equals != 1)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: an expression is measured from its neutral face, and there %s; name it "
                       "with --neutral",
                       one->file, equals ? "are several" : "is none");
    const char *name = one->file + LM_MAX(person_prefix(inputs->items[one->base].file, one->file),
                                          folder_length(one->file));
    const char *dot = strrchr(name, '.');
    int length = dot ? (int)(dot - name) : 0;
    json_auto_t *text = json_stringn(name, length);
    if (!text || !length || length >= LM_FACE_NAME)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: an expression's name is 1 to %d bytes of UTF-8; rename the file",
                       one->file, LM_FACE_NAME - 1);
    memcpy(one->name, name, length);
    return LM_OK;
}

lm_status lm_face_inputs_pair(lm_face_inputs *inputs, lm_error *err) {
    for (lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++)
        if (one->role == LM_MESH_EXPRESSION)
            LM_TRY(pair(inputs, one, err));
    return LM_OK;
}
