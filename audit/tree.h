/* Reading and growing the report's JSON. A list or an object that cannot grow becomes NULL, which
 * jansson's constructors pass on, so a lack of memory needs one test at the end. */
#ifndef LM_AUDIT_TREE_H
#define LM_AUDIT_TREE_H

#include <jansson.h>

/* Both take over `value`, which may be NULL. */
static inline void lm_tree_push(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value)) {
        json_decref(*array);
        *array = NULL;
    }
}
static inline void lm_tree_put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value)) {
        json_decref(*object);
        *object = NULL;
    }
}

/* 0 and "" if absent. */
static inline json_int_t lm_tree_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}
static inline const char *lm_tree_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
