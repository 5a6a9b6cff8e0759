#include "gen/config_file.h"

#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "formats/yaml.h"

void lm_config_file_free(lm_config_file *file) {
    free(file->name);
    lm_bytes_free(&file->bytes);
    file->name = NULL;
}

char *lm_config_path(const char *path, const char *from) {
    if (!from || path[0] == '/')
        return strdup(path);
    return lm_format("%.*s%s", (int)(lm_path_name(from) - from), from, path);
}

static const lm_builtin_config *nearest_builtin(const char *name) {
    const lm_builtin_config *nearest = NULL;
    for (const lm_builtin_config *config = lm_builtin_configs; config->name; config++)
        if (!nearest ||
            lm_text_distance(config->name, name) < lm_text_distance(nearest->name, name))
            nearest = config;
    return nearest;
}

static lm_status refuse_name(const char *path, const lm_builtin_config *nearest, lm_error *err) {
    lm_error_set(err, "%s: %s, and no built-in config has that name", path,
                 lm_path_is_folder(path) ? "this is a folder" : "there is no such file");
    if (nearest)
        lm_error_append(err, "; the nearest is '%s', of", nearest->name);
    for (const lm_builtin_config *config = lm_builtin_configs; config->name; config++)
        lm_error_append(err, " %s%s", config->name, config[1].name ? "," : "");
    return LM_BAD_USAGE;
}

lm_status lm_config_file_read(const char *name, const lm_config_file *from, lm_config_file *file,
                              lm_error *err) {
    *file = (lm_config_file){lm_config_path(name, from ? from->name : NULL)};
    if (!file->name)
        return LM_FAIL_MEMORY(err);
    bool on_disk =
        !(from && from->builtin) && lm_path_exists(file->name) && !lm_path_is_folder(file->name);
    const lm_builtin_config *nearest = nearest_builtin(lm_path_name(name));
    file->builtin = nearest && lm_text_distance(nearest->name, name) == 0;
    if (!file->builtin)
        return on_disk ? lm_file_read(file->name, LM_YAML_MAX_BYTES, &file->bytes, err)
                       : refuse_name(file->name, nearest, err);
    if (on_disk)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "'%s' is both a built-in config and a file; write ./%s for the file, or "
                       "rename it",
                       name, name);
    free(file->name);
    file->name = strdup(nearest->name);
    file->bytes = (lm_bytes){lm_alloc(strlen(nearest->text), 1), strlen(nearest->text)};
    if (!file->name || !file->bytes.data)
        return LM_FAIL_MEMORY(err);
    memcpy(file->bytes.data, nearest->text, file->bytes.size);
    return LM_OK;
}
