#include "audit/roles.h"

#include <stdio.h>

#include "formats/file.h"

const char *lm_field_leaf(const lm_field *field) {
    return lm_path_name(field->name);
}

lm_role lm_role_of(const lm_field *field) {
    lm_field_pictures form = lm_field_as_pictures(field);
    if (!form.count)
        return LM_ROLE_NUMBERS;
    if (field->type == LM_FLOAT32) {
        if (form.channels != 3 || strcmp(field->encoding, "linear") != 0)
            return LM_ROLE_PICTURE;
        return strncmp(field->meaning, "lat-long", 8) == 0 ? LM_ROLE_MAP : LM_ROLE_HDR;
    }
    const char *leaf = lm_field_leaf(field);
    if (form.channels != 1)
        return form.channels == 3 && strcmp(leaf, "image") == 0 ? LM_ROLE_VIEW : LM_ROLE_PICTURE;
    if (strcmp(field->encoding, "bits") == 0)
        return LM_ROLE_MASK;
    if (strcmp(field->encoding, "flag") == 0)
        return LM_ROLE_VALID;
    return strcmp(leaf, "alpha") == 0 ? LM_ROLE_ALPHA : LM_ROLE_PICTURE;
}

const char *lm_role_name(lm_role role) {
    static const char *const names[] = {"numbers", "view",  "map",   "hdr",
                                        "mask",    "valid", "alpha", "picture"};
    return names[role];
}

static const lm_field *find(const lm_fields *fields, const char *name, lm_type type,
                            size_t values) {
    const lm_field *field = lm_fields_find(fields, name);
    return field && field->type == type && lm_field_values(field) == values ? field : NULL;
}

const lm_field *lm_field_beside(const lm_fields *fields, const lm_field *field, const char *leaf,
                                lm_type type, size_t values) {
    char name[2 * LM_MAX_FIELD_NAME];
    snprintf(name, sizeof name, "%.*s%s", (int)(lm_field_leaf(field) - field->name), field->name,
             leaf);
    return find(fields, name, type, values);
}

lm_roles lm_roles_find(const lm_fields *fields) {
    /* The phone's frame is its back camera's. */
    lm_roles roles = {.pseudo_label = find(fields, "pseudo_label", LM_UINT8, 1),
                      .gain = find(fields, "gain", LM_FLOAT32, 1),
                      .sh = find(fields, "sh", LM_FLOAT32, 27),
                      .subject = find(fields, "subject", LM_INT32, 1),
                      .rotation = find(fields, "rotation", LM_FLOAT32, 9),
                      .camera = find(fields, "back/rotation", LM_FLOAT32, 9)};
    for (const lm_field *field = fields->items; field < fields->items + fields->count; field++) {
        lm_role role = lm_role_of(field);
        const lm_field **first = role == LM_ROLE_MAP     ? &roles.map
                                 : role == LM_ROLE_MASK  ? &roles.mask
                                 : role == LM_ROLE_ALPHA ? &roles.alpha
                                                         : NULL;
        if (first && !*first)
            *first = field;
        if (!roles.camera && strchr(field->name, '/'))
            roles.camera = lm_field_beside(fields, field, "rotation", LM_FLOAT32, 9);
        if (strcmp(field->name, "lights") == 0 && field->type == LM_FLOAT32 && field->shape[1] == 7)
            roles.lights = field;
    }
    if (roles.alpha) {
        size_t values = 3 * lm_field_values(roles.alpha);
        roles.foreground = lm_field_beside(fields, roles.alpha, "foreground", LM_UINT8, values);
        roles.albedo = lm_field_beside(fields, roles.alpha, "albedo", LM_UINT8, values);
    }
    return roles;
}
