/* A fit's numbers, to and from JSON. */
#include "relight/face/fit_file.h"

#define FORMAT "lightmill face fit 1"

static void append(json_t **list, json_t *item) {
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static json_t *rows_json(const double *values, int count, int width) {
    json_t *rows = json_array();
    for (int i = 0; i < count; i++)
        append(&rows, lm_json_numbers(values + (size_t)i * width, width));
    return rows;
}

static json_t *lamps_json(const lm_face_light *light) {
    json_t *lamps = json_array();
    for (int k = 0; k < light->count; k++) {
        const float *w = light->weights[k];
        lm_vec3 d = light->directions[k];
        if (w[0] != 0 || w[1] != 0 || w[2] != 0)
            append(&lamps, lm_json_numbers((double[]){d.x, d.y, d.z, w[0], w[1], w[2]}, 6));
    }
    return lamps;
}

static json_t *landmarks_json(const lm_face_fit *fit, const lm_face_model *model) {
    LM_AUTO_FREE float(*positions)[3] = lm_alloc(model->vertex_count, sizeof *positions);
    if (!positions)
        return NULL;
    lm_face_positions(model, &fit->weights, positions);
    json_t *points = json_array();
    for (int i = 0; i < model->landmark_count; i++) {
        double at[2] = {0};
        lm_vec3 point = lm_vec3_load(positions[model->landmarks[i]]);
        (void)lm_camera_project(&fit->camera, lm_head_pose_apply(&fit->pose, point), at, at + 1);
        append(&points, lm_json_numbers(at, 2));
    }
    return points;
}

json_t *lm_face_fit_json(const lm_face_fit *fit, const lm_face_model *model) {
    double angles[3], side = LM_MAX(fit->camera.size.width, fit->camera.size.height);
    lm_pose_angles(&fit->pose.rotation, angles);
    lm_vec3 t = fit->pose.translation;
    lm_harmonics harmonics = lm_face_light_harmonics(&fit->light);
    return json_pack("{ss s[ii] sf sf sf sf so sb sf sf so so so so so so so}", "format", FORMAT,
                     "size", fit->camera.size.width, fit->camera.size.height, "fov",
                     2 * atan(side / 2 / fit->camera.fx) / LM_DEGREE, "yaw", angles[0] / LM_DEGREE,
                     "pitch", angles[1] / LM_DEGREE, "roll", angles[2] / LM_DEGREE, "translation",
                     lm_json_numbers((double[]){t.x, t.y, t.z}, 3), "shoulder", fit->shoulder,
                     "landmark_miss", fit->landmark_miss, "pixel_miss", fit->pixel_miss, "identity",
                     lm_json_numbers(fit->weights.identity, model->identity.count), "expression",
                     lm_json_numbers(fit->weights.expression, model->expression.count), "colour",
                     lm_json_numbers(fit->weights.colour, model->colour.count), "tone",
                     lm_json_numbers(fit->tone, 3), "sh", rows_json(*harmonics.rgb, 9, 3), "lamps",
                     lamps_json(&fit->light), "landmarks", landmarks_json(fit, model));
}

static bool read_numbers(json_t *list, int count, double limit, double *values) {
    bool sound = json_is_array(list) && json_array_size(list) == (size_t)count;
    for (int i = 0; i < count && sound; i++) {
        values[i] = json_number_value(json_array_get(list, i));
        sound = json_is_number(json_array_get(list, i)) && fabs(values[i]) <= limit;
    }
    return sound;
}

lm_status lm_face_light_parse(json_t *json, lm_face_light *light, lm_error *err) {
    json_t *lamps = json_object_get(json, "lamps");
    bool sound = json_is_array(lamps) && json_array_size(lamps) <= LM_FACE_MAX_LAMPS;
    light->count = sound ? (int)json_array_size(lamps) : 0;
    for (int k = 0; k < light->count && sound; k++) {
        double v[6] = {0};
        sound = read_numbers(json_array_get(lamps, k), 6, 1e25, v) &&
                lm_vec3_length((lm_vec3){v[0], v[1], v[2]}) > 1e-9;
        light->directions[k] = lm_vec3_unit((lm_vec3){v[0], v[1], v[2]});
        for (int c = 0; c < 3 && sound; c++)
            light->weights[k][c] = (float)v[3 + c];
    }
    if (!sound)
        return LM_FAIL(err, LM_BAD_DATA,
                       "lamps: give up to %d, each as [x, y, z, red, green, blue]",
                       LM_FACE_MAX_LAMPS);
    return LM_OK;
}

lm_status lm_face_fit_parse(json_t *json, const lm_face_model *model, lm_size photo,
                            lm_face_fit *fit, lm_error *err) {
    json_auto_t *format = json_string(FORMAT);
    if (!json_equal(json_object_get(json, "format"), format))
        return LM_FAIL(err, LM_BAD_DATA, "not a face's fit; make one with 'lightmill face fit'");
    *fit = (lm_face_fit){0};
    double fov, angles[3], t[3], size[2];
    int shoulder;
    json_error_t fault;
    if (json_unpack_ex(json, &fault, 0, "{sF sF sF sF sb sF sF}", "fov", &fov, "yaw", angles,
                       "pitch", angles + 1, "roll", angles + 2, "shoulder", &shoulder,
                       "landmark_miss", &fit->landmark_miss, "pixel_miss", &fit->pixel_miss) != 0)
        return LM_FAIL(err, LM_BAD_DATA, "%s; fit the face again", fault.text);
    if (!(fov >= 0.01 && fov < 179.9))
        return LM_FAIL(err, LM_BAD_DATA, "fov: give degrees between 0.01 and 179.9");
    const struct {
        const char *name;
        int count;
        double limit, *values;
    } lists[] = {{"size", 2, LM_IMAGE_MAX_SIDE, size},
                 {"translation", 3, 1e4, t},
                 {"tone", 3, 1e3, fit->tone},
                 {"identity", model->identity.count, 100, fit->weights.identity},
                 {"expression", model->expression.count, 100, fit->weights.expression},
                 {"colour", model->colour.count, 100, fit->weights.colour}};
    for (size_t i = 0; i < LM_COUNT(lists); i++)
        if (!read_numbers(json_object_get(json, lists[i].name), lists[i].count, lists[i].limit,
                          lists[i].values))
            return LM_FAIL(err, LM_BAD_DATA, "%s: give %d numbers within %g of 0, or fit again",
                           lists[i].name, lists[i].count, lists[i].limit);
    if (size[0] != photo.width || size[1] != photo.height)
        return LM_FAIL(err, LM_BAD_DATA, "it is of a %gx%g photograph, not %dx%d; fit this one",
                       size[0], size[1], photo.width, photo.height);
    fit->camera = lm_camera_pinhole(photo, fov * LM_DEGREE, LM_LONG_SIDE);
    fit->pose = (lm_head_pose){
        lm_pose_rotation(angles[0] * LM_DEGREE, angles[1] * LM_DEGREE, angles[2] * LM_DEGREE),
        {t[0], t[1], t[2]}};
    fit->shoulder = shoulder;
    return lm_face_light_parse(json, &fit->light, err);
}
