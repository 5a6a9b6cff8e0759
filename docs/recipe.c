/* A whole recipe: level views at any yaw, each with the harmonics of the light around it. Copy it
 * to gen/recipes/, and a config that says `recipe: glance` uses it. */
#include "gen/recipe.h"

#include "core/crop.h"
#include "core/harmonics.h"

typedef struct {
    lm_size size;
    double fov;
} settings;

static const lm_option options[] = {
    {LM_OPTION("size", SIZE, settings, size, "64x48", "width x height")},
    {LM_OPTION("fov", REAL, settings, fov, "60", "degrees along the long side"), .min = 1,
     .max = 170},
    {0},
};

typedef struct {
    lm_camera camera;
    const lm_field *view, *sh;
} glance;

typedef struct {
    lm_image radiance;
    lm_harmonics harmonics;
} source;

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const settings *s = parsed;
    glance *g = *state = malloc(sizeof *g);
    if (!g)
        return LM_FAIL_MEMORY(err);
    g->camera = lm_camera_pinhole(s->size, s->fov * LM_DEGREE, LM_LONG_SIDE);
    needs->panorama_width = 1024;
    const lm_field_row rows[] = {
        {&g->view,
         {"view",
          LM_FLOAT32,
          {s->size.height, s->size.width, 3},
          "what the camera sees",
          "source radiance",
          "linear"}},
        {&g->sh,
         {"sh",
          LM_FLOAT32,
          {9, 3},
          "harmonics in the camera's frame",
          "source radiance",
          "linear"}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared, lm_error *err) {
    (void)state;
    source *s = *prepared = malloc(sizeof *s);
    if (!s)
        return LM_FAIL_MEMORY(err);
    s->radiance = lm_image_take(&panorama->radiance);
    return lm_harmonics_project(&s->radiance, &s->harmonics, err);
}

static void release(void *prepared) {
    if (prepared)
        lm_image_free(&((source *)prepared)->radiance);
    free(prepared);
}

static lm_status render(const void *state, const void *prepared, void *scratch, lm_run *run,
                        lm_error *err) {
    (void)scratch;
    const glance *g = state;
    const source *s = prepared;
    const lm_array radiance = lm_array_of(&s->radiance);
    for (int i = 0; i < run->count; i++) {
        lm_random yaw = lm_random_for(lm_run_random(run, i), "yaw");
        lm_framing framing = {g->camera,
                              lm_mat3_pose(lm_random_uniform(&yaw, -LM_PI, LM_PI), 0, 0)};
        LM_AUTO(lm_image) view = {0};
        LM_TRY(lm_crop(&radiance, &framing, &view, err));
        lm_field_set(g->view, run->sample, view.pixels);
        lm_harmonics turned = lm_harmonics_turn(&s->harmonics, &framing.rotation);
        float *sh = lm_field_in(g->sh, run->sample);
        for (int k = 0; k < 9 * 3; k++)
            sh[k] = (float)turned.rgb[k / 3][k % 3];
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

const lm_recipe lm_glance_recipe = {
    .name = "glance",
    .summary = "Level views, with the harmonics of the light around them.",
    .options = options,
    .settings_size = sizeof(settings),
    .open = open_recipe,
    .close = free,
    .prepare = prepare,
    .release = release,
    .render = render,
};
