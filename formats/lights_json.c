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
