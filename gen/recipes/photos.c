/* The photos recipe: accepted photographs and their estimated mattes, in the portrait recipe's
 * fields. */
#include "core/colour.h"
#include "gen/photos/accepted.h"
#include "gen/photos/print.h"
#include "gen/portrait/mattes.h"
#include "gen/portrait/origin.h"
#include "gen/portrait/take.h"
#include "gen/recipe.h"

typedef struct {
    lm_cropping camera;
    lm_take_settings take; /* only its map, blend and sensor are set */
    lm_guide_settings guides;
    double mirror;
} settings;

static const lm_option augment_options[] = {
    {"mirror", LM_OPTION_REAL, .fallback = "0", .help = "the share of samples that are mirrored",
     .max = 1},
    {0},
};

#define OPTION(key, kind, ...) LM_OPTION(key, kind, settings, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("camera", GROUP, camera, NULL, "how a photograph is cropped"),
     .children = lm_cropping_options},
    {OPTION("blend", CHOICE, take.blend, "linear",
            "find the foreground that mixes as light, or as sRGB values"),
     .choices = "linear|encoded"},
    {OPTION("sensor", GROUP, take.sensor, NULL,
            "more flaws for the image; a photograph keeps its own lens and motion blur"),
     .children = lm_sensor_options},
    {OPTION("augment", GROUP, mirror, NULL, "changes to training samples"),
     .children = augment_options},
    {OPTION("guides", GROUP, guides, NULL, "what is made from the matte"),
     .children = lm_guide_options},
    {OPTION("map", GROUP, take.map, NULL, "the shape of the lighting fields, which stay empty"),
     .children = lm_label_options},
    {0},
};

typedef struct {
    settings settings;
    lm_origin_fields origin;
    lm_take take;
    lm_matte_fields mattes;
} photos;

typedef struct {
    lm_zoom zoom;
    void *guides;
    lm_take_scratch take;
} scratch;

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    photos *p = *state = lm_alloc_zeroed(1, sizeof *p);
    if (!p)
        return LM_FAIL_MEMORY(err);
    p->settings = *(const settings *)parsed;
    settings *s = &p->settings;
    lm_size size = s->take.camera.size = s->camera.size;
    LM_TRY(lm_origin_open(&p->origin, fields, err));
    LM_TRY(lm_take_open(&p->take, &s->take, fields, err));
    if (p->take.hdr->stored)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a photograph is clipped, so it has no hdr_image; leave that field out");
    const lm_sensor_settings *sensor = &s->take.sensor;
    const lm_distribution *unknown[] = {&sensor->distortion, &sensor->moustache, &sensor->shake,
                                        &sensor->pose_error};
    for (size_t i = 0; i < LM_COUNT(unknown); i++)
        if (unknown[i]->low != 0 || unknown[i]->high != 0)
            return LM_FAIL(err, LM_BAD_USAGE,
                           "sensor: a photograph's camera is not known; leave out distortion, "
                           "moustache, shake and pose_error");
    needs->panorama_width = (int)ceil(LM_MAX(size.width, size.height) * s->camera.zoom.high);
    needs->run_length = 16;
    needs->least_run = 4;
    needs->independent = true;
    return lm_mattes_open(&p->mattes, &s->guides, size, fields, err);
}

static lm_status prepare(const void *state, lm_panorama *photograph, void **prepared,
                         lm_error *err) {
    const photos *p = state;
    if (!(*prepared = lm_alloc_zeroed(1, sizeof(lm_print))))
        return LM_FAIL_MEMORY(err);
    return lm_print_create(&photograph->radiance, p->settings.take.blend == LM_BLEND_ENCODED,
                           *prepared, err);
}

static void release(void *prepared) {
    if (prepared)
        lm_image_free(&((lm_print *)prepared)->rows);
    free(prepared);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    const photos *p = state;
    scratch *s = *created = lm_alloc_zeroed(1, sizeof *s);
    if (s)
        s->guides = lm_alloc(lm_mattes_scratch_bytes(&p->mattes), 1);
    return s && s->guides ? lm_take_reserve(&p->take, &s->take, err) : LM_FAIL_MEMORY(err);
}

static void free_scratch(void *created) {
    scratch *s = created;
    if (s) {
        lm_zoom_free(&s->zoom);
        free(s->guides);
        lm_take_scratch_free(&s->take);
    }
    free(s);
}

/* Zeros, and not NaN, which would spoil even a loss that gives them no weight. */
static void write_unknowns(const photos *p, uint8_t *sample) {
    const lm_origin_fields *origin = &p->origin;
    const lm_labels *light = &p->take.labels;
    const lm_field *const unknown[] = {origin->view,     origin->intrinsics, origin->defocus,
                                       p->take.rotation, p->take.noise,      light->rotation,
                                       light->envmap,    light->valid,       light->sh,
                                       light->ambient,   light->lights,      light->recentre};
    for (size_t i = 0; i < LM_COUNT(unknown); i++)
        memset(lm_field_in(unknown[i], sample), 0, unknown[i]->bytes);
    lm_field_set(origin->pseudo_label, sample, &(uint8_t){1});
    lm_field_set(origin->subject, sample, &(int32_t){-1});
    lm_field_set(light->gain, sample, &(float){1});
    lm_field_set(p->take.left_out, sample, &(float){1});
}

static void write_pictures(const photos *p, scratch *s, uint8_t *sample) {
    lm_size size = p->mattes.size;
    lm_composite_row row = {size.width, .gain = 1,
                            .blend_encoded = p->settings.take.blend == LM_BLEND_ENCODED};
    for (int y = 0; y < size.height; y++) {
        row.subject = lm_zoom_row(&s->zoom, y);
        row.light = p->take.real ? s->take.light + 3 * (size_t)y * size.width : NULL;
        row.background = row.subject + LM_PRINT_BEHIND;
        lm_print_reveal(row.subject, size.width);
        lm_take_composite(&p->take, &row, y, lm_field_in(p->mattes.alpha, sample), sample);
    }
}

static lm_status sense(const photos *p, lm_random random, lm_take_scratch *s, uint8_t *sample,
                       lm_error *err) {
    const lm_take *t = &p->take;
    /* Any lens gives the same vignetting, and no rotation leaves no spin and no reported pose. */
    lm_camera camera = lm_camera_pinhole(p->mattes.size, 1, LM_LONG_SIDE);
    lm_mat3 unknown = {0};
    lm_sensor sensor = lm_sensor_draw(&t->settings->sensor, &unknown,
                                      (lm_sensor_chance){"camera", random, random});
    lm_sensor_picture picture = {&camera, s->light, 1, LM_SRGB, lm_field_in(t->image, sample)};
    LM_TRY(lm_sensor_develop(&sensor, &picture, s->work, err));
    lm_sensor_write(&t->sensor, &sensor, &camera, &unknown, sample);
    lm_field_set(t->noise, sample, sensor.noise);
    return LM_OK;
}

static lm_status render(const void *state, const void *prepared, void *work, lm_run *run,
                        lm_error *err) {
    const photos *p = state;
    scratch *s = work;
    for (int i = 0; i < run->count; i++) {
        lm_random random = lm_run_random(run, i), coin = lm_random_for(random, "mirror");
        bool varied = run->first + i > 0;
        bool mirrored = varied && run->augment && lm_random_unit(&coin) < p->settings.mirror;
        lm_zoom_job job =
            lm_print_crop(prepared, &p->settings.camera, varied ? &random : NULL, mirrored);
        LM_TRY(lm_zoom_start(&s->zoom, &job, err));
        write_pictures(p, s, run->sample);
        lm_mattes_write(&p->mattes, random, s->guides, run->sample);
        write_unknowns(p, run->sample);
        if (p->take.real)
            LM_TRY(sense(p, random, &s->take, run->sample, err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

const lm_recipe lm_photos_recipe = {
    .name = "photos",
    .summary = "Photographs whose estimated mattes were accepted, in the portrait recipe's fields.",
    .options = options,
    .settings_size = sizeof(settings),
    .medium = &lm_accepted_photographs,
    .samples_per_source = 1,
    .open = open_recipe,
    .close = free,
    .prepare = prepare,
    .release = release,
    .create_scratch = create_scratch,
    .free_scratch = free_scratch,
    .render = render,
};
