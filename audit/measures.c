#include "audit/measures.h"

#include <float.h>

#include "audit/skin.h"
#include "audit/tree.h"
#include "core/colour.h"
#include "core/lights.h"
#include "core/percentile.h"
#include "core/sphere.h"

const lm_measure_info lm_measure_infos[LM_MEASURES] = {
    {"exposure", "Exposure", "stops", "log2 of gain; a darker source has more", -45, 45,
     LM_BY_SCENE},
    {"dynamic_range", "Dynamic range", "stops", "the map's brightest texel over its median", 0, 45,
     LM_BY_SCENE},
    {"colour_temperature", "Colour temperature", "K", "of all the light in the map", 1000, 15400,
     LM_BY_SCENE},
    {"light_yaw", "Light's bearing", "degrees", "of the strongest light, in the map frame", -180,
     180, LM_BY_SCENE},
    {"light_pitch", "Light's height", "degrees", "of the strongest light, in the map frame", -90,
     90, LM_BY_SCENE},
    {"yaw", "Pose: yaw", "degrees", "of the main camera, in the panorama", -180, 180, LM_BY_SCENE},
    {"pitch", "Pose: pitch", "degrees", "of the main camera, in the panorama", -90, 90},
    {"roll", "Pose: roll", "degrees", "of the main camera, in the panorama", -180, 180},
    {"mask_coverage", "Mask coverage", "%", "of the sphere that is seen, or the picture's alpha", 0,
     100},
    {"soft_alpha", "Soft alpha", "%", "of the subject's pixels that are neither clear nor opaque",
     0, 100, LM_BY_PERSON},
    {"skin_tone", "Skin tone", "degrees",
     "individual typology angle of the face; lighter is higher", -90, 90, LM_BY_PERSON},
};

/* Krystek's fit of the black bodies' locus. */
static double distance_to_black_body(double u, double v, double t) {
    return hypot(u - (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) /
                         (1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t),
                 v - (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) /
                         (1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t));
}

/* In kelvin, 1,000 to 15,000: that of the nearest black body in CIE 1960. */
static double colour_temperature(const double rgb[3]) {
    lm_vec3 xyz = lm_xyz_of(rgb);
    double sum = xyz.x + 15 * xyz.y + 3 * xyz.z, u = 4 * xyz.x / sum, v = 6 * xyz.y / sum;
    double low = 1000, high = 15000;
    while (high - low > 1) {
        double t = (low + high) / 2;
        *(distance_to_black_body(u, v, t - 0.25) < distance_to_black_body(u, v, t + 0.25) ? &high
                                                                                          : &low) =
            t;
    }
    return sum > 0 ? (low + high) / 2 : NAN;
}

static void measure_light(lm_vec3 direction, double *values) {
    lm_light light = {direction};
    if (lm_vec3_length(direction) > 0) {
        values[LM_MEASURE_LIGHT_YAW] = lm_light_yaw(&light) / LM_DEGREE;
        values[LM_MEASURE_LIGHT_PITCH] = lm_light_pitch(&light) / LM_DEGREE;
    }
}

static lm_status measure_map(const lm_specimen *s, double *values, lm_error *err) {
    lm_size size = lm_field_as_pictures(s->roles.map).size;
    lm_image map = {size.width, size.height, 3, lm_field_in(s->roles.map, s->sample)};
    size_t area = lm_image_area(&map), unsound = 0;
#pragma omp simd reduction(+ : unsound)
    for (size_t i = 0; i < 3 * area; i++)
        unsound += !((map.pixels[i] >= 0) & (map.pixels[i] <= FLT_MAX));
    if (unsound)
        return LM_OK;
    LM_AUTO_FREE float *luminances = lm_alloc(area, sizeof *luminances);
    if (!luminances)
        return LM_FAIL_MEMORY(err);
    lm_colour_luminances(map.pixels, area, luminances);
    float peak = 0;
#pragma omp simd reduction(max : peak)
    for (size_t i = 0; i < area; i++)
        peak = LM_MAX(luminances[i], peak);
    values[LM_MEASURE_RANGE] = log2((double)peak / lm_percentile(luminances, area, 50));
    double flux[3];
    lm_sphere_flux(&map, flux);
    values[LM_MEASURE_TEMPERATURE] = colour_temperature(flux);
    lm_lights lights;
    if (!s->roles.lights) {
        LM_TRY(lm_lights_fit(&map, 1, &lights, err));
        measure_light(lights.items[0].direction, values);
    }
    return LM_OK;
}

static lm_mat3 matrix_in(const lm_specimen *s, const lm_field *field) {
    lm_mat3 matrix = lm_mat3_diagonal(1, 1, 1);
    for (int i = 0; field && i < 9; i++)
        matrix.m[i / 3][i % 3] = ((const float *)lm_field_in(field, s->sample))[i];
    return matrix;
}

static void measure_pose(const lm_specimen *s, double *values) {
    lm_mat3 r = lm_mat3_multiply(matrix_in(s, s->roles.rotation), matrix_in(s, s->roles.camera));
    if (lm_mat3_determinant(r) == 0)
        return;
    values[LM_MEASURE_YAW] = atan2(-r.m[0][2], r.m[2][2]) / LM_DEGREE;
    values[LM_MEASURE_PITCH] = atan2(-r.m[1][2], hypot(r.m[0][2], r.m[2][2])) / LM_DEGREE;
    values[LM_MEASURE_ROLL] = atan2(-r.m[1][0], r.m[1][1]) / LM_DEGREE;
}

static double seen_share(const lm_specimen *s) {
    const lm_field *mask = s->roles.mask;
    lm_size size = lm_field_as_pictures(mask).size;
    const uint8_t *bytes = lm_field_in(mask, s->sample);
    const uint16_t *words = lm_field_in(mask, s->sample);
    double seen = 0;
    for (int y = 0; y < size.height; y++) {
        int count = 0;
        size_t first = (size_t)y * size.width;
#pragma omp simd reduction(+ : count)
        for (size_t i = first; i < first + size.width; i++)
            count += (mask->type == LM_UINT8 ? bytes[i] : words[i]) != 0;
        seen += count * lm_sphere_texel_area(y, size.width, size.height);
    }
    return seen / (4 * LM_PI);
}

static void measure_alpha(const lm_specimen *s, double *values) {
    const lm_field *field = s->roles.alpha;
    const void *codes = lm_field_in(field, s->sample);
    size_t count = lm_field_values(field);
    int64_t sum = 0, covered = 0, soft = 0;
    for (size_t i = 0; i < count; i++) {
        int alpha = lm_alpha_at(field->type, codes, i);
        sum += alpha;
        covered += alpha > LM_ALPHA_CLEAR;
        soft += alpha > LM_ALPHA_CLEAR && alpha < LM_ALPHA_OPAQUE;
    }
    values[LM_MEASURE_COVERAGE] = 100.0 * (double)sum / UINT16_MAX / (double)count;
    values[LM_MEASURE_SOFT_ALPHA] = 100.0 * (double)soft / (double)covered;
    lm_mat3 camera = matrix_in(s, s->roles.camera);
    values[LM_MEASURE_SKIN_TONE] = lm_skin_tone(s, &camera);
}

lm_status lm_measure_specimen(const lm_specimen *s, lm_measured *out, lm_error *err) {
    const lm_roles *roles = &s->roles;
    double *values = out->values;
    for (int i = 0; i < LM_MEASURES; i++)
        values[i] = NAN;
    if (roles->gain && !lm_is_pseudo_label(roles, s->sample))
        values[LM_MEASURE_EXPOSURE] = log2f(*(const float *)lm_field_in(roles->gain, s->sample));
    if (roles->map)
        LM_TRY(measure_map(s, values, err));
    if (roles->lights) {
        const float *first = lm_field_in(roles->lights, s->sample);
        measure_light((lm_vec3){first[0], first[1], first[2]}, values);
    }
    if (roles->rotation)
        measure_pose(s, values);
    if (roles->alpha)
        measure_alpha(s, values);
    if (roles->mask)
        values[LM_MEASURE_COVERAGE] = 100 * seen_share(s);
    for (int i = 0; i < LM_MEASURES; i++)
        if (!isfinite(values[i]))
            values[i] = NAN;
    return LM_OK;
}

json_t *lm_measured_json(const lm_measured *measured) {
    json_t *json = json_object();
    for (int i = 0; i < LM_MEASURES; i++)
        if (!isnan(measured->values[i]))
            lm_tree_put(&json, lm_measure_infos[i].name,
                        json_real(round(measured->values[i] * 100) / 100));
    return json;
}
