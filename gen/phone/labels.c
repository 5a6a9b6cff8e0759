#include "gen/phone/labels.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_label_settings, key, __VA_ARGS__)
const lm_option lm_label_options[] = {
    {OPTION(size, SIZE, "256x128", "width x height of `envmap`"), .min = 2, .max = 8192},
    {OPTION(recentre, DISTRIBUTION, "0",
            "Gardner's warp: draw the map from this far along its -Z, in a scene of radius 1"),
     .min = -0.95, .max = 0.95},
    {OPTION(lights, INT, "5", "rows of `lights`"), .min = 1, .max = LM_MAX_LIGHTS},
    {0},
};

lm_status lm_labels_open(lm_labels *l, const lm_label_settings *settings, bool level,
                         lm_fields *fields, lm_error *err) {
    bool warped = settings->recentre.low != 0 || settings->recentre.high != 0;
    *l = (lm_labels){settings, level && !warped, warped};
    int width = settings->size.width, height = settings->size.height;
    if (width < height)
        return LM_FAIL(err, LM_BAD_USAGE, "map.size: the width comes first; write %dx%d", height,
                       width);
    const char *radiance = "source radiance x gain";
    const lm_field_row rows[] = {
        {&l->gain,
         {"gain",
          LM_FLOAT32,
          {0},
          "the first camera's exposure, which all radiance is stored times",
          "1 / source radiance",
          "linear"}},
        {&l->rotation,
         {"rotation",
          LM_FLOAT32,
          {3, 3},
          "map frame to panorama; the determinant is -1 if mirrored",
          "none",
          "matrix"}},
        {&l->envmap,
         {"envmap",
          LM_FLOAT32,
          {height, width, 3},
          "lat-long map of all the light, in the map frame",
          radiance,
          "linear",
          10}},
        {&l->valid,
         {"valid",
          LM_UINT8,
          {height, width},
          "0 where the source was filled in or had no finite value, else 1",
          "none",
          "flag"}},
        {&l->sh,
         {"sh",
          LM_FLOAT32,
          {9, 3},
          "radiance harmonics in the map frame: 1, y, z, x, xy, yz, 3z^2 - 1, xz, x^2 - y^2",
          radiance,
          "linear"}},
        {&l->ambient,
         {"ambient",
          LM_FLOAT32,
          {3},
          "the even radiance that `lights` add to",
          radiance,
          "linear"}},
        {&l->lights,
         {"lights",
          LM_FLOAT32,
          {settings->lights, 7},
          "strongest first: direction in the map frame, RGB flux, angular radius; unused rows 0",
          "unit vector; source radiance x gain x steradians; radians",
          "linear"}},
        {&l->recentre,
         {"recentre",
          LM_FLOAT32,
          {0},
          "how far along the map's -Z the lighting was drawn from",
          "scene radii",
          "linear",
          .optional = !warped}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

int lm_labels_panorama_width(const lm_labels *labels) {
    return 4 * labels->settings->size.width;
}

lm_status lm_labels_describe(const lm_labels *l, const lm_image *map, lm_harmonics *harmonics,
                             lm_lights *lights, lm_error *err) {
    if (l->sh->stored)
        LM_TRY(lm_harmonics_project(map, harmonics, err));
    if (l->lights->stored || l->ambient->stored)
        LM_TRY(lm_lights_fit(map, l->settings->lights, lights, err));
    return LM_OK;
}

lm_status lm_labels_prepare(const lm_labels *l, const lm_panorama *panorama,
                            lm_label_source *source, lm_error *err) {
    const lm_image *radiance = &panorama->radiance;
    LM_TRY(lm_turntable_build(radiance, l->settings->size, l->level, &source->radiance, err));
    if (!l->warped)
        LM_TRY(lm_labels_describe(l, radiance, &source->harmonics, &source->lights, err));
    if (!panorama->valid || !l->valid->stored)
        return LM_OK;
    /* Invalid texels are drawn as if they were light, so they reach all that they could affect. */
    LM_AUTO(lm_image) invalid = {0};
    LM_TRY(lm_image_create(&invalid, radiance->width, radiance->height, 3, err));
    for (size_t i = 0; i < lm_image_area(&invalid); i++)
        for (int c = 0; c < 3; c++)
            invalid.pixels[3 * i + c] = !panorama->valid[i];
    return lm_turntable_build(&invalid, l->settings->size, l->level, &source->invalid, err);
}

void lm_label_source_free(lm_label_source *source) {
    lm_turntable_free(&source->radiance);
    lm_turntable_free(&source->invalid);
}

/* Uses `envmap` as scratch. */
static void write_valid(const lm_labels *l, const lm_label_source *source, const lm_mat3 *rotation,
                        double forward, uint8_t *sample) {
    uint8_t *valid = lm_field_in(l->valid, sample);
    float *invalid = lm_field_in(l->envmap, sample);
    if (source->invalid.size.width == 0) {
        memset(valid, 1, l->valid->bytes);
        return;
    }
    lm_turntable_draw(&source->invalid, rotation, forward, (float[]){1, 1, 1}, invalid);
    for (size_t i = 0, count = l->valid->bytes; i < count; i++)
        valid[i] = invalid[3 * i] <= 0;
}

static void write_description(const lm_labels *l, const lm_harmonics *harmonics,
                              const lm_lights *lights, const lm_mat3 *rotation,
                              const float scale[3], uint8_t *sample) {
    lm_harmonics turned = lm_harmonics_turn(harmonics, rotation);
    float *sh = lm_field_in(l->sh, sample), *ambient = lm_field_in(l->ambient, sample);
    for (int c = 0; c < 3; c++) {
        for (int k = 0; k < 9; k++)
            sh[3 * k + c] = (float)(turned.rgb[k][c] * scale[c]);
        ambient[c] = (float)(lights->ambient[c] * scale[c]);
    }
    /* White balance can change which light is the stronger. */
    lm_lights sorted = {0};
    lm_mat3 to_map = lm_mat3_transpose(*rotation);
    for (int i = 0; i < lights->count; i++) {
        lm_light light = lights->items[i];
        light.direction = lm_mat3_apply(&to_map, light.direction);
        for (int c = 0; c < 3; c++)
            light.flux[c] *= scale[c];
        lm_lights_insert(&sorted, light, lights->count);
    }
    float *row = lm_field_in(l->lights, sample);
    for (const lm_light *at = sorted.items; at < sorted.items + l->settings->lights; at++, row += 7)
        memcpy(row,
               (float[]){at->direction.x, at->direction.y, at->direction.z, at->flux[0],
                         at->flux[1], at->flux[2], at->radius},
               7 * sizeof *row);
}

lm_status lm_labels_write(const lm_labels *l, const lm_label_source *source,
                          const lm_label_view *view, uint8_t *sample, lm_error *err) {
    float scale[3];
    for (int c = 0; c < 3; c++)
        scale[c] = view->gain * view->white_balance[c];
    float forward =
        lm_distribution_draw(&l->settings->recentre, lm_random_for(view->random, "recentre"));
    lm_field_set(l->gain, sample, &view->gain);
    lm_field_set(l->recentre, sample, &forward);
    lm_mat3_store(view->rotation, lm_field_in(l->rotation, sample));
    write_valid(l, source, &view->rotation, forward, sample);
    lm_image map = lm_labels_envmap(l, sample);
    lm_turntable_draw(&source->radiance, &view->rotation, forward, scale, map.pixels);
    if (!l->warped) {
        write_description(l, &source->harmonics, &source->lights, &view->rotation, scale, sample);
        return LM_OK;
    }
    /* A warp is no rotation, so the warped map is described afresh. */
    lm_harmonics harmonics = {0};
    lm_lights lights = {0};
    lm_mat3 same = lm_mat3_diagonal(1, 1, 1);
    LM_TRY(lm_labels_describe(l, &map, &harmonics, &lights, err));
    write_description(l, &harmonics, &lights, &same, (float[]){1, 1, 1}, sample);
    return LM_OK;
}
