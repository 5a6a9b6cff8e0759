#include "relight/scene/insert.h"

#include "core/colour.h"
#include "core/letters.h"
#include "core/resize.h"
#include "core/sphere.h"
#include "relight/scene/insert_match.h"
#include "relight/scene/inverse_lighting.h"

static const double WHITEST = 0.8;
/* A camera's tone curve is steeper than the sRGB that its files are decoded by. */
static const double CAMERA_CONTRAST = 1.3;

typedef struct {
    lm_setting setting;
    lm_model real, added;
    lm_scene surroundings, object;
    lm_image map;
    lm_environment environment;
} work;

static void work_free(work *w) {
    lm_environment_free(&w->environment);
    lm_image_free(&w->map);
    lm_scene_free(&w->object);
    lm_scene_free(&w->surroundings);
    lm_model_free(&w->added);
    lm_model_free(&w->real);
    lm_setting_free(&w->setting);
}

void lm_inserted_free(lm_inserted *result) {
    lm_effect_free(&result->effect);
}

/* Gives the middle of the pixel. */
static lm_status parse_pixel(const char *text, const lm_image *photo, double at[2], lm_error *err) {
    LM_C_LOCALE;
    char *comma, *end;
    at[0] = strtod(text, &comma);
    at[1] = strtod(comma + (*comma == ','), &end);
    if (comma == text || *comma != ',' || end == comma + 1 || *end)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "at: '%s' is no pixel; give its column and row, as 320,400", text);
    if (!(at[0] >= 0 && at[0] < photo->width && at[1] >= 0 && at[1] < photo->height))
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "at: %s is outside the photograph; give a column under %d and a row under %d", text,
            photo->width, photo->height);
    for (int k = 0; k < 2; k++)
        at[k] = floor(at[k]) + 0.5;
    return LM_OK;
}

/* Textures are painted up to pure white, which no real thing is: it would fill its own shadow.
 * Beside a true albedo the colours are taken at their word. */
static lm_status load_object(const lm_insert_inputs *inputs, const lm_insert_options *options,
                             lm_model *model, lm_error *err) {
    lm_object_options loading = options->object;
    loading.size = 1;
    LM_TRY(lm_object_load(inputs->object, &loading, model, err));
    lm_model_coat(model, options->material);
    for (int i = 0; i < model->surface_count; i++)
        for (int c = 0; c < 3; c++)
            model->surfaces[i].material.colour[c] *=
                (float)(options->colour[c] * (inputs->albedo ? 1 : WHITEST));
    return LM_OK;
}

static lm_status stand(work *w, const lm_image *photo, const lm_insert_options *options,
                       lm_inserted *result, lm_error *err) {
    const lm_size size = w->setting.depth.camera.size;
    const double across = (double)size.width / photo->width,
                 down = (double)size.height / photo->height;
    double x = result->at[0] * across, y = result->at[1] * down;
    if (!options->at)
        lm_footing_choose(&w->setting, options->size / 2, &x, &y);
    result->at[0] = floor(x / across + 1e-6);
    result->at[1] = floor(y / down + 1e-6);
    result->size = options->size > 0 ? options->size : lm_footing_default_size(&w->setting, x, y);
    lm_footing *footing = &result->footing;
    *footing = lm_footing_find(&w->setting, x, y, result->size / 2);
    double away = lm_vec3_length(footing->point);
    if (result->size > 2 * away || result->size < 0.1 * away / w->setting.depth.camera.fx * across)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "size: an object of %.3g m cannot be seen at a point %.3g m away; sizes are in "
            "metres, so check that and the depth's scale",
            result->size, away);
    lm_mat3 turn = lm_mat3_pose(options->turn * LM_DEGREE, 0, 0);
    lm_object_move(&w->added, lm_mat3_multiply(lm_level_frame(footing->normal), turn), result->size,
                   footing->point);
    lm_footing_flatten(footing, result->size, &w->setting);
    return LM_OK;
}

/* A real point is inside the object if the object lies on every side of it. */
static bool is_enclosed(const lm_scene *object, lm_vec3 point, lm_vec3 up) {
    lm_point met;
    for (int i = 0; i < 12; i++) {
        lm_vec3 way = lm_sphere_lattice(i, 12);
        if (lm_vec3_dot(way, up) > -0.5 && !lm_scene_hit(object, point, way, &met))
            return false;
    }
    return true;
}

static void inspect(const work *w, const lm_progress *progress, lm_inserted *result) {
    const lm_depth *depth = &w->setting.depth;
    const lm_footing *footing = &result->footing;
    lm_window window = lm_effect_outline(&w->added, &depth->camera);
    int covered = 0, hidden = 0, pierced = 0;
    for (int y = window.top; y < window.bottom; y++)
        for (int x = window.left; x < window.right; x++) {
            lm_vec3 real = lm_depth_point(depth, x, y);
            lm_point met;
            if (!lm_scene_hit(&w->object, (lm_vec3){0}, lm_vec3_unit(real), &met))
                continue;
            covered++;
            hidden += real.z > met.position.z;
            pierced += lm_footing_height(footing, real) > 2 * footing->tolerance &&
                       is_enclosed(&w->object, real, footing->normal);
        }
    result->hidden = (double)hidden / LM_MAX(covered, 1);
    result->pierced = (double)pierced / LM_MAX(covered, 1);
    double slope = lm_vec3_angle(footing->normal, w->setting.up) / LM_DEGREE;
    if (slope > 30)
        lm_progress_note(
            progress,
            "the surface at %.0f,%.0f slopes by %.0f degrees, and the object leans with "
            "it; to stand it upright, name a pixel of a floor or a table",
            result->at[0], result->at[1], slope);
    if (result->pierced > 0.03)
        lm_progress_note(progress,
                         "the object cuts into something real; move it, or make it smaller");
    if (result->hidden > 0.9)
        lm_progress_note(progress, "the object is %.0f%% hidden; move it", 100 * result->hidden);
}

static double irradiance(const lm_image *map, lm_vec3 normal) {
    double sum = 0;
    for (int y = 0; y < map->height; y++) {
        double area = lm_sphere_texel_area(y, map->width, map->height);
        for (int x = 0; x < map->width; x++) {
            lm_vec3 way = lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height);
            sum +=
                area * lm_luminance(lm_image_at(map, x, y)) * LM_MAX(lm_vec3_dot(way, normal), 0);
        }
    }
    return sum;
}

/* A panorama is exposed to light the floor as strongly as the estimate does. */
static lm_status light(work *w, const lm_insert_inputs *inputs, const lm_insert_options *options,
                       lm_error *err) {
    LM_AUTO(lm_photo_lighting) estimate = {0};
    if (!inputs->lighting)
        LM_TRY(lm_photo_lighting_estimate(&w->setting, &w->surroundings, &options->setting,
                                          &estimate, err));
    const lm_image *given = inputs->lighting ? inputs->lighting : inputs->panorama;
    if (!given && options->material != LM_COATING_DIFFUSE) {
        /* The cells' borders would show in a reflection. */
        LM_AUTO(lm_image) small = {0};
        LM_TRY(lm_resize_map(&estimate.map, (lm_size){24, 12}, &small, err));
        LM_TRY(lm_resize_map(&small, (lm_size){256, 128}, &w->map, err));
    } else {
        LM_TRY(lm_image_copy(given ? given : &estimate.map, &w->map, err));
    }
    double gain = exp2(options->exposure);
    lm_mat3 to_map = lm_mat3_diagonal(1, 1, 1);
    if (inputs->panorama) {
        double own = irradiance(given, (lm_vec3){0, 1, 0});
        if (!(own > 0))
            return LM_FAIL(err, LM_BAD_DATA,
                           "the panorama is black above its horizon; give another");
        gain *= irradiance(&estimate.map, w->setting.up) / own;
        to_map = lm_mat3_multiply(lm_mat3_pose(options->yaw * LM_DEGREE, 0, 0),
                                  lm_mat3_transpose(lm_level_frame(w->setting.up)));
    }
    for (size_t i = 0; i < lm_image_values(&w->map); i++)
        w->map.pixels[i] *= (float)gain;
    return lm_environment_create(&w->map, to_map, &w->environment, err);
}

static lm_status check(const lm_insert_inputs *inputs, const lm_insert_options *options,
                       lm_error *err) {
    if (inputs->lighting && inputs->panorama)
        return LM_FAIL(err, LM_BAD_USAGE, "give a lighting map or a panorama, not both");
    if (options->yaw != 0 && !inputs->panorama)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "yaw turns the camera in a panorama, and none is given; turn turns the object");
    if (lm_image_area(inputs->photo) > LM_INSERT_MOST_PIXELS)
        return LM_FAIL(err, LM_BAD_DATA, "the photograph has over %d pixels; reduce it",
                       LM_INSERT_MOST_PIXELS);
    return LM_OK;
}

lm_status lm_insert(const lm_insert_inputs *inputs, const lm_insert_options *options,
                    lm_inserted *result, lm_error *err) {
    const lm_image *photo = inputs->photo;
    LM_TRY(check(inputs, options, err));
    if (options->at)
        LM_TRY(parse_pixel(options->at, photo, result->at, err));
    LM_AUTO(work) w = {0};
    LM_TRY(load_object(inputs, options, &w.added, err));
    LM_TRY(lm_setting_create(photo, inputs->depth, inputs->albedo, &options->setting, &w.setting,
                             err));
    LM_TRY(stand(&w, photo, options, result, err));
    LM_TRY(lm_setting_mesh(&w.setting, &w.real, err));
    LM_TRY(lm_footing_add_hidden(&result->footing, result->size, &w.setting, &w.real, err));
    LM_TRY(lm_scene_create(&w.real, &w.surroundings, err));
    LM_TRY(lm_scene_create(&w.added, &w.object, err));
    inspect(&w, inputs->progress, result);
    LM_TRY(light(&w, inputs, options, err));
    lm_tracing tracing = {&w.object,
                          &w.surroundings,
                          &w.environment,
                          lm_setting_viewpoint(&w.setting, (lm_size){photo->width, photo->height}),
                          options->samples,
                          options->setting.threads,
                          .progress = inputs->progress};
    LM_TRY(lm_effect_render(&w.setting, tracing, options->blur, &result->effect, err));
    lm_effect_add_grain(&result->effect, photo, options->grain);
    const double usual = inputs->albedo ? 1 : CAMERA_CONTRAST;
    lm_effect_grade_shadow(&result->effect, options->contrast > 0 ? options->contrast : usual,
                           inputs->albedo ? 0 : lm_shadow_warmth(&w.setting, &result->footing));
    return LM_OK;
}
