#include <stdio.h>
#include <string.h>

#include "formats/file.h"
#include "formats/json.h"
#include "relight/face/builtin.h"
#include "relight/face/subject.h"

enum { VERSION = 1 };
#define VERSION_KEY "face_version"
#define MOST_WEIGHT 100.0

/* Its keys and values are those of the command line. */
static json_t *looks_json(const lm_looks *looks) {
    json_auto_t *object = json_object();
    for (const lm_option *option = lm_looks_options; option->name; option++) {
        const void *value = lm_option_value(option, looks);
        const lm_distribution *number = value;
        json_t *item;
        if (option->type == LM_OPTION_LONG) {
            item = json_integer(*(const int64_t *)value);
        } else if (option->type == LM_OPTION_CHOICE) {
            int length;
            const char *name = lm_option_choice(option, *(const int *)value, &length);
            item = json_stringn(name, length);
        } else {
            item = number->kind == LM_UNSET ? json_null() : json_real(number->values[0]);
        }
        if (json_object_set_new(object, option->name, item))
            return NULL;
    }
    return json_incref(object);
}

json_t *lm_face_subject_json(const lm_face_subject *subject, const lm_face_source *source,
                             const char *model_name) {
    const lm_face_model *model = &source->model;
    const lm_face_weights *weights = &subject->weights;
    json_auto_t *expression = json_object();
    for (int k = 0; k < model->expression.count; k++)
        if (weights->expression[k] != 0 &&
            json_object_set_new(expression, model->expression_names[k],
                                json_real(weights->expression[k])))
            return NULL;
    return json_pack("{si ss ss ss so sf sO so so}", VERSION_KEY, VERSION, "person",
                     subject->person, "model", model_name, "model_hash",
                     lm_hash_format(source->hash).text, "looks", looks_json(&subject->looks),
                     "gaze", subject->gaze, "expression", expression, "identity",
                     lm_json_numbers(weights->identity, model->identity.count), "colour",
                     lm_json_numbers(weights->colour, source->builtin ? 0 : model->colour.count));
}

static lm_status read_weight(const json_t *value, const char *key, double *weight, lm_error *err) {
    *weight = json_number_value(value);
    if (!json_is_number(value) || fabs(*weight) > MOST_WEIGHT)
        return LM_FAIL(err, LM_BAD_DATA, "%s: give numbers from %g to %g", key, -MOST_WEIGHT,
                       MOST_WEIGHT);
    return LM_OK;
}

static lm_status read_weights(const json_t *list, const char *key, int most, double *weights,
                              lm_error *err) {
    if (list && (!json_is_array(list) || json_array_size(list) > (size_t)most))
        return LM_FAIL(err, LM_BAD_DATA, "%s: give a list of up to %d weights", key, most);
    for (size_t k = 0; k < json_array_size(list); k++)
        LM_TRY(read_weight(json_array_get(list, k), key, &weights[k], err));
    return LM_OK;
}

static lm_status read_expression(json_t *object, const lm_face_model *model, double *weights,
                                 lm_error *err) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        int k = lm_face_expression_find(model, name);
        if (k >= 0) {
            LM_TRY(read_weight(value, name, &weights[k], err));
            continue;
        }
        lm_error_set(err, "the model has no expression '%s'; it has%s", name,
                     model->expression.count ? "" : " none");
        for (k = 0; k < model->expression.count; k++)
            lm_error_append(err, "%s %s", k ? "," : "", model->expression_names[k]);
        return LM_BAD_DATA;
    }
    return LM_OK;
}

static lm_status read_looks(json_t *object, lm_looks *looks, lm_error *err) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        const lm_option *option = lm_options_find(lm_looks_options, name);
        if (!option)
            return LM_FAIL(err, LM_BAD_DATA, "looks has no key '%s'; the nearest is %s", name,
                           lm_options_nearest(lm_looks_options, name));
        LM_AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY | LM_JSON_STYLE);
        if (!text)
            return LM_FAIL_MEMORY(err);
        if (!json_is_null(value) &&
            lm_option_parse(option, json_is_string(value) ? json_string_value(value) : text, looks,
                            err)) {
            lm_error_prefix(err, "%s", name);
            return LM_BAD_DATA;
        }
    }
    return LM_OK;
}

static lm_status open_model(const char *path, const char *name, const char *hash,
                            lm_face_source *source, lm_error *err) {
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    bool as_named = name[0] == '/' || !strcmp(name, LM_FACE_BUILTIN);
    LM_AUTO_FREE char *file = as_named ? lm_format("%s", name)
                              : folder ? lm_format("%s/%s", folder, name)
                                       : NULL;
    LM_TRY(file ? lm_face_source_open(file, source, err) : LM_FAIL_MEMORY(err));
    if (hash && strcmp(hash, lm_hash_format(source->hash).text) != 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "it was drawn from another model than %s is now; bring that back, or draw "
                       "the face again",
                       file);
    return LM_OK;
}

static lm_status parse(const char *path, json_t *root, lm_face_subject *subject,
                       lm_face_source *source, lm_error *err) {
    if (json_integer_value(json_object_get(root, VERSION_KEY)) != VERSION)
        return LM_FAIL(err, LM_BAD_DATA,
                       "its " VERSION_KEY " is not %d; make it with this lightmill's `face sample`",
                       VERSION);
    const char *person, *model, *hash = NULL;
    json_t *version, *looks = NULL, *gaze = NULL, *expression = NULL, *identity = NULL,
                     *colour = NULL;
    json_error_t fault;
    if (json_unpack_ex(root, &fault, JSON_STRICT, "{so ss ss s?s s?o s?o s?o s?o s?o}", VERSION_KEY,
                       &version, "person", &person, "model", &model, "model_hash", &hash, "looks",
                       &looks, "gaze", &gaze, "expression", &expression, "identity", &identity,
                       "colour", &colour))
        return LM_FAIL(err, LM_BAD_DATA, "%s; keep the keys that `face sample` wrote", fault.text);
    if (!*person || snprintf(subject->person, LM_MAX_NAME, "%s", person) >= LM_MAX_NAME)
        return LM_FAIL(err, LM_BAD_DATA, "person: give a name of 1 to %d bytes", LM_MAX_NAME - 1);
    if (!source)
        return LM_OK;
    if ((looks && !json_is_object(looks)) || (expression && !json_is_object(expression)))
        return LM_FAIL(err, LM_BAD_DATA,
                       "looks and expression are objects, such as {\"jawOpen\": 0.5}");
    LM_TRY(open_model(path, model, hash, source, err));
    lm_face_weights *weights = &subject->weights;
    LM_TRY(gaze ? read_weight(gaze, "gaze", &subject->gaze, err) : LM_OK);
    LM_TRY(
        read_weights(identity, "identity", source->model.identity.count, weights->identity, err));
    LM_TRY(read_weights(colour, "colour", source->model.colour.count, weights->colour, err));
    LM_TRY(read_expression(expression, &source->model, weights->expression, err));
    return read_looks(looks, &subject->looks, err);
}

lm_status lm_face_subject_read(const char *path, lm_face_subject *subject, lm_face_source *source,
                               lm_error *err) {
    *subject = (lm_face_subject){0};
    json_auto_t *root = NULL;
    LM_TRY(lm_json_read(path, &root, err));
    lm_status status = parse(path, root, subject, source, err);
    if (status)
        lm_error_prefix(err, "%s", path);
    return status;
}
