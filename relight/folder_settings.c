#include "relight/folder_settings.h"

#include <string.h>

#include "core/options.h"
#include "core/text.h"
#include "formats/light_table.h"
#include "relight/capture.h"

#define KEY(key, kind, member) LM_OPTION(key, kind, lm_capture_settings, member, NULL, NULL)

enum { AXES, PERSON, LIGHTS, ROTATION };

static const lm_option KEYS[] = {
    [AXES] = {KEY("axes", TEXT, axes)},
    [PERSON] = {KEY("person", TEXT, person)},
    [LIGHTS] = {KEY("lights", TEXT, lights)},
    [ROTATION] = {KEY("rotation", FLAG, has_rotation)},
    {KEY("reference", TEXT, reference)},
    {KEY("transfer", CHOICE, transfer), .choices = LM_TRANSFERS},
    {KEY("fov", REAL, fov), .max = 179},
    {0},
};

static bool is_settings(const char *path) {
    return lm_text_ends_with(path, "/capture.yaml") || lm_text_ends_with(path, "/capture.yml") ||
           lm_text_ends_with(path, "/capture.json");
}

const char *lm_capture_settings_path(const lm_listing *listing) {
    for (int i = 0; i < listing->count; i++)
        if (is_settings(listing->paths[i]))
            return listing->paths[i];
    return NULL;
}

/* The scalars of a value and of the lists within it, with commas between; or NULL. */
static const char *joined(lm_yaml *yaml, const lm_yaml_node *node) {
    if (node->kind != LM_YAML_LIST)
        return node->kind == LM_YAML_SCALAR ? node->text : "";
    const char *text = "";
    for (const lm_yaml_node *item = node->first; item && text && strlen(text) < LM_YAML_MAX_SCALAR;
         item = item->next) {
        const char *part = joined(yaml, item);
        text = part ? lm_yaml_format(yaml, "%s%s%s", text, *text ? "," : "", part) : NULL;
    }
    return text;
}

static lm_status parse_rotation(const char *text, lm_capture_settings *settings, lm_error *err) {
    lm_mat3 *rotation = &settings->rotation;
    bool right = true;
    for (int i = 0; i < 9 && right; i++)
        right = (i == 0 || *text++ == ',') && lm_text_number(&text, &rotation->m[i / 3][i % 3]);
    lm_mat3 square = lm_mat3_multiply(*rotation, lm_mat3_transpose(*rotation));
    for (int i = 0; i < 9; i++)
        right &= fabs(square.m[i / 3][i % 3] - (i % 4 == 0)) < 0.02;
    settings->has_rotation = true;
    if (!right || *text || lm_mat3_determinant(*rotation) < 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "expected the 3 rows of a rotation from camera to stage, "
                       "as [[1, 0, 0], [0, 1, 0], [0, 0, 1]]");
    return LM_OK;
}

static lm_status parse_value(const lm_option *key, const char *text, lm_capture_settings *settings,
                             lm_error *err) {
    lm_mat3 axes;
    if (!text)
        return LM_FAIL_MEMORY(err);
    if (key == &KEYS[ROTATION])
        return parse_rotation(text, settings, err);
    if (key == &KEYS[AXES])
        LM_TRY(lm_axes_parse(text, &axes, err));
    if (key == &KEYS[PERSON] && strlen(text) >= LM_MAX_NAME)
        return LM_FAIL(err, LM_BAD_USAGE, "expected fewer than %d bytes", LM_MAX_NAME);
    return lm_option_parse(key, text, settings, err);
}

static lm_status read_file(const char *path, lm_yaml *yaml, lm_capture_settings *settings,
                           lm_error *err) {
    LM_AUTO(lm_bytes) bytes = {0};
    LM_TRY(lm_file_read(path, LM_YAML_MAX_BYTES, &bytes, err));
    lm_yaml_node *root;
    LM_TRY(lm_yaml_parse(yaml, bytes.data, bytes.size, path, &root, err));
    if (root->kind != LM_YAML_MAP && root->kind != LM_YAML_NULL)
        return LM_FAIL_AT(root, err, "expected keys and values, as 'axes: x,-y,z'");
    for (const lm_yaml_node *node = root->first; node; node = node->next) {
        const lm_option *key = lm_options_find(KEYS, node->key);
        if (!key)
            return LM_FAIL_AT(node, err, "unknown key '%s'; did you mean '%s'?", node->key,
                              lm_options_nearest(KEYS, node->key));
        if (node->kind == LM_YAML_NULL)
            continue;
        const char *text = joined(yaml, node);
        if (text && key == &KEYS[LIGHTS] && *text != '/')
            text = lm_yaml_format(yaml, "%.*s%s", (int)(lm_path_name(path) - path), path, text);
        lm_status status = parse_value(key, text, settings, err);
        if (status != LM_OK) {
            lm_error_prefix(err, "%s:%d: %s", path, node->line, key->name);
            return status;
        }
    }
    return LM_OK;
}

lm_status lm_capture_settings_read(const lm_listing *listing, lm_yaml *yaml,
                                   lm_capture_settings *settings, lm_error *err) {
    /* A person's capture.yaml comes after a program's capture.json, and so overrules it. */
    for (int i = 0; i < listing->count; i++)
        if (is_settings(listing->paths[i]))
            LM_TRY(read_file(listing->paths[i], yaml, settings, err));
    return LM_OK;
}
