#include "matting/ensemble_writer.h"

#include <dirent.h>
#include <string.h>

#include "formats/codes.h"
#include "splits/source.h"

static bool holds_anything(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return lm_path_exists(path);
    const struct dirent *entry;
    do
        entry = readdir(folder);
    while (entry && *entry->d_name == '.');
    closedir(folder);
    return entry;
}

static lm_status take_over(lm_ensemble_writer *writer, lm_error *err) {
    LM_AUTO(lm_pseudo_labels) old = {0};
    LM_TRY(lm_pseudo_labels_read(writer->folder, &old, err));
    const char *key;
    json_t *value;
    json_object_foreach(writer->settings, key, value) {
        if (old.count &&
            !json_equal(value, json_object_get(json_object_get(old.manifest, "settings"), key)))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "%s was made with other %s; give those in its " LM_ENSEMBLE_FILE
                           ", or name a new folder",
                           writer->folder, key);
    }
    const json_t *list = json_object_get(old.manifest, "photographs");
    for (size_t i = 0; (value = json_array_get(list, i)); i++)
        if (json_object_set(writer->entries, json_string_value(json_object_get(value, "matte")),
                            value))
            return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_ensemble_writer_open(const char *folder, json_t *settings, int members, bool resume,
                                  lm_ensemble_writer *writer, lm_error *err) {
    *writer = (lm_ensemble_writer){folder, settings, json_object(), members};
    if (!settings || !writer->entries)
        return LM_FAIL_MEMORY(err);
    const bool ours = lm_pseudo_labels_are_in(folder);
    if (ours && resume)
        return take_over(writer, err);
    if (holds_anything(folder))
        return LM_FAIL(err, LM_BAD_USAGE, "%s is already there; name a new folder%s", folder,
                       ours ? ", or add --resume to label what it lacks" : "");
    return LM_OK;
}

void lm_ensemble_writer_free(lm_ensemble_writer *writer) {
    json_decref(writer->settings);
    json_decref(writer->entries);
}

typedef struct {
    char *name, *image, *matte, *map;
} files;

static void files_free(files *f) {
    free(f->name), free(f->image), free(f->matte), free(f->map);
}

/* A name must stay inside the folder, and come back unchanged from a table. */
static lm_status files_of(const lm_photo_identity *photo, files *f, lm_error *err) {
    if (!(f->name = lm_source_text(photo->path)))
        return LM_FAIL_MEMORY(err);
    for (char *at = f->name; *at; at++) {
        if (strncmp(at, "\xc2\xa0", 2) == 0)
            memmove(at, at + 1, strlen(at)), *at = ' ';
        if ((unsigned char)*at < ' ' || (*at == '.' && (at == f->name || at[-1] == '/')))
            *at = '_';
    }
    const char *dot = strrchr(lm_path_name(f->name), '.');
    const int stem = (int)(dot ? (size_t)(dot - f->name) : strlen(f->name));
    f->image = lm_format("images/%s", f->name);
    f->matte = lm_format("mattes/%.*s.png", stem, f->name);
    f->map = lm_format("disagreement/%.*s.png", stem, f->name);
    return f->image && f->matte && f->map ? LM_OK : LM_FAIL_MEMORY(err);
}

static bool says(const json_t *entry, const char *key, const char *text) {
    const char *said = json_string_value(json_object_get(entry, key));
    return said && strcmp(said, text) == 0;
}

static bool is_there(const lm_ensemble_writer *writer, const char *file) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", writer->folder, file);
    return path && lm_path_exists(path);
}

lm_status lm_ensemble_writer_look(const lm_ensemble_writer *writer, const lm_photo_identity *photo,
                                  int *members, lm_error *err) {
    LM_AUTO(files) f = {0};
    LM_TRY(files_of(photo, &f, err));
    const json_t *entry = json_object_get(writer->entries, f.matte);
    if (entry && !says(entry, "image_hash", lm_hash_format(photo->image).text))
        return LM_FAIL(err, LM_BAD_DATA, "%s/%s is of another photograph; rename this one",
                       writer->folder, f.matte);
    const bool same = says(entry, "guides_hash", lm_hash_format(photo->guides).text) &&
                      is_there(writer, f.image) && is_there(writer, f.matte) &&
                      is_there(writer, f.map);
    *members = same ? (int)json_integer_value(json_object_get(entry, "members")) : 0;
    return LM_OK;
}

static lm_status write_file(const lm_ensemble_writer *writer, const char *file,
                            const lm_bytes *bytes, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", writer->folder, file);
    LM_AUTO_FREE char *folder = path ? lm_path_folder(path) : NULL;
    if (!folder)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_folder_create(folder, err));
    return lm_file_write(path, bytes->data, bytes->size, err);
}

static lm_status encode(const lm_image *image, int bits, lm_bytes *png, lm_error *err) {
    LM_AUTO_FREE void *codes = lm_codes_create(image, bits, true);
    return codes ? lm_png_encode(codes, (lm_size){image->width, image->height}, 1, bits, png, err)
                 : LM_FAIL_MEMORY(err);
}

static double mean_of(const lm_image *image) {
    double sum = 0;
    for (size_t i = 0; i < lm_image_area(image); i++)
        sum += image->pixels[i];
    return sum / (double)lm_image_area(image);
}

lm_status lm_ensemble_writer_put(lm_ensemble_writer *writer, const lm_photo_identity *photo,
                                 const lm_photo_result *result, int threads, lm_error *err) {
    LM_AUTO(files) f = {0};
    LM_TRY(files_of(photo, &f, err));
    LM_AUTO(lm_bytes) matte = {0}, map = {0};
    lm_status statuses[2];
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < 2; i++)
        statuses[i] = encode(i ? result->disagreement : result->alpha, i ? 8 : 16,
                             i ? &map : &matte, &(lm_error){0});
    if (statuses[0] || statuses[1])
        return LM_FAIL_MEMORY(err);
    /* Until all three are written, the folder has no sound matte of this name. */
    json_object_del(writer->entries, f.matte);
    LM_TRY(write_file(writer, f.image, result->file, err));
    LM_TRY(write_file(writer, f.map, &map, err));
    LM_TRY(write_file(writer, f.matte, &matte, err));
    json_t *entry = json_pack(
        "{ss si si sf si ss ss ss ss ss ss}", "name", f.name, "width", result->alpha->width,
        "height", result->alpha->height, "disagreement", mean_of(result->disagreement), "members",
        result->members, "image", f.image, "matte", f.matte, "map", f.map, "image_hash",
        lm_hash_format(photo->image).text, "guides_hash", lm_hash_format(photo->guides).text,
        "matte_hash", lm_hash_format(lm_hash_bytes(matte.data, matte.size)).text);
    return json_object_set_new(writer->entries, f.matte, entry) ? LM_FAIL_MEMORY(err) : LM_OK;
}

lm_status lm_ensemble_writer_save(const lm_ensemble_writer *writer, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/" LM_ENSEMBLE_FILE, writer->folder);
    json_auto_t *list = json_array();
    const char *key;
    json_t *entry;
    json_object_foreach(writer->entries, key, entry) {
        if (json_array_append(list, entry))
            return LM_FAIL_MEMORY(err);
    }
    json_auto_t *manifest =
        json_pack("{ss sO si sO}", "format", LM_ENSEMBLE_FORMAT, "settings", writer->settings,
                  "members", writer->members, "photographs", list);
    LM_TRY(lm_folder_create(writer->folder, err));
    return path ? lm_json_write(path, manifest, err) : LM_FAIL_MEMORY(err);
}
