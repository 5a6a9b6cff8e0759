#include "formats/lights_json.h"

static json_t *light_json(const lm_light *light) {
    lm_vec3 d = light->direction;
    return json_pack("{s[fff] so sf sf sf sf}", "direction", d.x, d.y, d.z, "flux",
                     lm_json_numbers(light->flux, 3), "radius", light->radius, "yaw_degrees",
                     lm_light_yaw(light) / LM_DEGREE, "pitch_degrees",
                     lm_light_pitch(light) / LM_DEGREE, "radius_degrees",
                     light->radius / LM_DEGREE);
}

json_t *lm_lights_json(const lm_lights *lights) {
    json_auto_t *array = json_array();
    for (int i = 0; i < lights->count; i++)
        if (json_array_append_new(array, light_json(&lights->items[i])) != 0)
            return NULL;
    return json_incref(array);
}

json_t *lm_lighting_json(const double flux[3], const lm_lights *lights,
                         const lm_harmonics *harmonics) {
    json_auto_t *rows = json_array();
    for (int k = 0; k < 9; k++)
        if (json_array_append_new(rows, lm_json_numbers(harmonics->rgb[k], 3)) != 0)
            return NULL;
    return json_pack("{so so so sO}", "flux", lm_json_numbers(flux, 3), "ambient",
                     lm_json_numbers(lights->ambient, 3), "lights", lm_lights_json(lights), "sh",
                     rows);
}

lm_status lm_light_accept(lm_light *light, lm_error *err) {
    double length = lm_vec3_length(light->direction);
    bool sound = length > 0 && isfinite(length) && light->radius >= 0 && light->radius <= LM_PI;
    for (int c = 0; c < 3; c++)
        sound &= light->flux[c] >= 0 && light->flux[c] < 1e20;
    if (!sound)
        return LM_FAIL(err, LM_BAD_DATA,
                       "a light needs a direction that is not zero, a flux of 0 to 1e20, and a "
                       "radius of 0 to pi radians");
    light->direction = lm_vec3_unit(light->direction);
    return LM_OK;
}

static lm_status take_light(json_t *item, lm_light *light, lm_error *err) {
    lm_vec3 *d = &light->direction;
    json_error_t failure;
    if (json_unpack_ex(item, &failure, 0, "{s[FFF!] s[FFF!] sF}", "direction", &d->x, &d->y, &d->z,
                       "flux", &light->flux[0], &light->flux[1], &light->flux[2], "radius",
                       &light->radius) != 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s; give direction, flux and radius as `lightmill lights --json` does",
                       failure.text);
    return lm_light_accept(light, err);
}

lm_status lm_lights_read(const char *path, lm_lights *lights, lm_error *err) {
    json_auto_t *root = NULL;
    LM_TRY(lm_json_read(path, &root, err));
    json_t *list = json_is_object(root) ? json_object_get(root, "lights") : root;
    if (!json_is_array(list) || json_array_size(list) > LM_MAX_LIGHTS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: give a list of up to %d lights, as `lightmill lights --json` does",
                       path, LM_MAX_LIGHTS);
    *lights = (lm_lights){.count = (int)json_array_size(list)};
    for (int i = 0; i < lights->count; i++)
        if (take_light(json_array_get(list, i), &lights->items[i], err) != LM_OK) {
            lm_error_prefix(err, "%s: light %d", path, i + 1);
            return LM_BAD_DATA;
        }
    return LM_OK;
}
