/* The insertion recipe: a view of a panorama with and without an object that stands on its ground.
 */
#include "core/colour.h"
#include "gen/insertion/carpet.h"
#include "gen/insertion/fields.h"
#include "gen/insertion/grain.h"
#include "gen/insertion/shade.h"
#include "gen/insertion/sight.h"
#include "gen/phone/augment.h"
#include "gen/phone/labels.h"
#include "gen/recipe.h"

typedef struct {
    lm_tableau_settings tableau;
    lm_exposure_rule exposure;
    enum { METER_IMAGE, METER_BACKGROUND } metered;
    lm_augment_settings augment;
    lm_label_settings map;
    struct effort {
        int samples, beams, bounces;
        bool denoise;
    } tracing;
    double far;
    int subject_run;
} settings;

#define TRACING(key, ...) LM_OPTION(#key, INT, struct effort, key, __VA_ARGS__)
static const lm_option tracing_options[] = {
    {TRACING(samples, "32", "paths through each pixel of the object"), .min = 2, .max = 65536},
    {TRACING(beams, "256", "directions of light that the ground's shadow is made of"), .min = 2,
     .max = 65536},
    {TRACING(bounces, "0", "the most surfaces that a path meets: 1 is direct light, 0 no limit"),
     .max = 32},
    {LM_OPTION("denoise", FLAG, struct effort, denoise, "true",
               "smooth the object where it differs only by noise")},
    {0},
};

#define OPTION(key, kind, ...) LM_OPTION(key, kind, settings, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("camera", GROUP, tableau.camera, NULL, "its image, lens and height"),
     .children = lm_tableau_camera_options},
    {OPTION("pose", GROUP, tableau.pose, NULL, "how the camera is held"),
     .children = lm_tableau_pose_options},
    {OPTION("object", GROUP, tableau.object, NULL, "where it stands, and what it is made of"),
     .children = lm_tableau_object_options},
    {OPTION("exposure", GROUP, exposure, NULL, "one for both images"),
     .children = lm_exposure_options},
    {OPTION("metered", CHOICE, metered, "image",
            "which of the two; `background` then owes nothing to the object"),
     .choices = "image|background"},
    {OPTION("augment", GROUP, augment, NULL, "changes to training samples"),
     .children = lm_augment_options},
    {OPTION("map", GROUP, map, NULL, "the lighting that is stored"), .children = lm_label_options},
    {OPTION("tracing", GROUP, tracing, NULL, "more is slower, with less noise"),
     .children = tracing_options},
    {OPTION("far", REAL, far, "30",
            "metres of depth beyond which the ground has no depth or normal"),
     .min = 0, .max = 1e6},
    {OPTION("subject_run", INT, subject_run, "4",
            "samples of a panorama in a row that share an object; more suit large meshes"),
     .min = 1, .max = 1024},
    {0},
};

typedef struct {
    const settings *settings;
    lm_insertion_fields own;
    lm_labels labels;
    const lm_field *white_balance;
    lm_footprints footprints;
    const lm_subjects *subjects;
} insertion;

typedef struct {
    lm_pyramid pyramid;
    lm_label_source labels;
    lm_insertion_site site;
} source;

typedef struct {
    lm_props props;
    lm_carpet carpet;
    uint8_t *touched;
    float *metering;
} scratch;

/* What the object adds to a view and takes from it, in the source's units. */
typedef struct {
    lm_layers layers;
    lm_image lost, gained; /* the second is empty under direct light alone */
} effect;

static void effect_free(effect *e) {
    lm_layers_free(&e->layers);
    lm_image_free(&e->lost);
    lm_image_free(&e->gained);
}

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const settings *s = parsed;
    insertion *r = *state = lm_alloc_zeroed(1, sizeof *r);
    if (!r)
        return LM_FAIL_MEMORY(err);
    r->settings = s;
    LM_TRY(lm_tableau_check(&s->tableau, err));
    LM_TRY(lm_insertion_fields_open(&r->own, s->tableau.camera.size, fields, err));
    LM_TRY(lm_labels_open(&r->labels, &s->map, true, fields, err));
    if (r->labels.warped)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "map.recentre: the map would not be the light on the object; leave it 0");
    lm_rig rig = lm_tableau_rig(&s->tableau);
    r->footprints = lm_rig_footprints(&rig);
    int width = LM_MAX(lm_rig_panorama_width(&rig), lm_labels_panorama_width(&r->labels));
    *needs =
        (lm_needs){LM_MAX(width, LM_SITE_WIDTH), .run_length = s->subject_run, .independent = true,
                   .least_run = 1, .focal_length = lm_rig_focal_length(&rig)};
    return lm_fields_add(fields, lm_augment_field(&s->augment), &r->white_balance, err);
}

static lm_status meet(void *state, const lm_subjects *subjects, lm_error *err) {
    (void)err;
    ((insertion *)state)->subjects = subjects;
    return LM_OK;
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared, lm_error *err) {
    const insertion *r = state;
    source *s = *prepared = lm_alloc_zeroed(1, sizeof *s);
    if (!s)
        return LM_FAIL_MEMORY(err);
    const lm_image *radiance = &panorama->radiance;
    LM_TRY(lm_insertion_site_prepare(radiance, r->settings->tracing.beams, &s->site, err));
    LM_TRY(lm_pyramid_build(radiance, panorama->original.width, r->footprints, &s->pyramid, err));
    return lm_labels_prepare(&r->labels, panorama, &s->labels, err);
}

static void release(void *prepared) {
    source *s = prepared;
    if (!s)
        return;
    lm_insertion_site_free(&s->site);
    lm_pyramid_free(&s->pyramid);
    lm_label_source_free(&s->labels);
    free(s);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    scratch *s = *created = lm_alloc_zeroed(1, sizeof *s);
    size_t area = lm_field_values(((const insertion *)state)->own.alpha);
    if (!s || !(s->touched = lm_alloc(area, 1)) ||
        !(s->metering = lm_alloc(3 * area, sizeof(float))))
        return LM_FAIL_MEMORY(err);
    return lm_carpet_create(&s->carpet, err);
}

static void free_scratch(void *created) {
    scratch *s = created;
    if (!s)
        return;
    lm_props_free(&s->props);
    lm_carpet_free(&s->carpet);
    free(s->touched);
    free(s->metering);
    free(s);
}

static lm_status trace(const struct effort *effort, const lm_insertion_site *site,
                       const lm_tableau *tableau, scratch *s, const lm_sight *sight,
                       lm_random random, effect *out, lm_error *err) {
    lm_environment environment = site->environment;
    environment.to_map = tableau->to_panorama;
    environment.from_map = lm_mat3_transpose(tableau->to_panorama);
    lm_carpet_dye(&s->carpet, site, tableau);
    lm_tracing tracing = {.object = &tableau->prop->scene,
                          .surroundings = &s->carpet.scene,
                          .environment = &environment,
                          .viewpoint = tableau->viewpoint,
                          .samples = effort->denoise ? (effort->samples + 1) / 2 : effort->samples,
                          .threads = 1,
                          .bounces = effort->bounces,
                          .seed = lm_random_bits(&random),
                          .wanted = sight->touched};
    LM_TRY(lm_render_layers(&tracing, &out->layers, err));
    if (effort->denoise) {
        LM_AUTO(lm_layers) second = {0};
        tracing.seed = lm_random_bits(&random);
        LM_TRY(lm_render_layers(&tracing, &second, err));
        LM_TRY(lm_grain_remove(&out->layers.object, &second.object, sight->normals, err));
    }
    LM_TRY(lm_ground_shadow(&site->beams, tableau, &out->lost, err));
    if (effort->bounces == 1)
        return LM_OK;
    tracing.bounces -= tracing.bounces > 0;
    tracing.seed = lm_random_bits(&random);
    return lm_ground_bounce(tableau, tracing, &out->gained, err);
}

static uint16_t share_code(float share) {
    return (uint16_t)(LM_MIN(share, 1) * UINT16_MAX + 0.5f);
}

/* The ground is diffuse, so it brightens and darkens as the light on it does. */
static void composite(const lm_insertion_fields *own, const effect *e, const float irradiance[3],
                      const float balance[3], uint8_t *sample) {
    const float *background = lm_field_in(own->hdr_background, sample);
    float *image = lm_field_in(own->hdr_image, sample);
    uint16_t *alpha = lm_field_in(own->alpha, sample), *shadow = lm_field_in(own->shadow, sample);
    float all = lm_luminance(irradiance);
    for (size_t i = 0; i < lm_image_area(&e->lost); i++) {
        const float *object = e->layers.object.pixels + 4 * i, *lost = e->lost.pixels + 3 * i;
        alpha[i] = share_code(object[3]);
        shadow[i] = all > 0 ? share_code(lm_luminance(lost) / all) : 0;
        for (size_t c = 0, at = 3 * i; c < 3; c++, at++) {
            float change = (e->gained.pixels ? e->gained.pixels[at] : 0) - lost[c];
            float lit = irradiance[c] > 0 ? LM_MAX(1 + change / irradiance[c], 0) : 1;
            image[at] = object[c] * balance[c] + (1 - object[3]) * lit * background[at];
        }
    }
}

static lm_status write_sample(const insertion *r, const source *from, scratch *s, lm_prop *prop,
                              const lm_run *run, lm_random random, lm_error *err) {
    const settings *set = r->settings;
    const lm_insertion_fields *own = &r->own;
    uint8_t *sample = run->sample;
    lm_augmentation augmentation = lm_augment_draw(&set->augment, run->augment, random);
    lm_tableau tableau = lm_tableau_draw(&set->tableau, prop, augmentation.mirrored, random);
    lm_insertion_fields_describe(own, &tableau, sample);
    lm_field_set(r->white_balance, sample, augmentation.white_balance);

    float *background = lm_field_in(own->hdr_background, sample);
    float *image = lm_field_in(own->hdr_image, sample);
    size_t values = lm_field_values(own->image);
    lm_mat3 to_panorama = lm_mat3_multiply(tableau.map_to_panorama, tableau.camera_to_map);
    lm_pyramid_view(&from->pyramid, &tableau.viewpoint.camera, &to_panorama,
                    augmentation.white_balance, background);

    lm_sight sight = {lm_field_in(own->depth, sample), lm_field_in(own->normals, sample),
                      s->touched};
    lm_sight_fill(&tableau, set->far, &sight);
    LM_AUTO(effect) e = {0};
    LM_TRY(trace(&set->tracing, &from->site, &tableau, s, &sight, lm_random_for(random, "paths"),
                 &e, err));
    const float *balance = augmentation.white_balance;
    composite(own, &e, from->site.beams.irradiance, balance, sample);

    double stops = lm_distribution_draw(&set->exposure.stops, lm_random_for(random, "exposure"));
    const float *metered = set->metered == METER_IMAGE ? image : background;
    float gain = lm_exposure_step(
        lm_exposure_meter(&set->exposure, LM_SRGB, metered, values / 3, s->metering),
        stops + augmentation.stops);
    for (size_t i = 0; i < values; i++)
        image[i] *= gain, background[i] *= gain;
    lm_colour_codes(image, values, 1, LM_SRGB, lm_field_in(own->image, sample));
    lm_colour_codes(background, values, 1, LM_SRGB, lm_field_in(own->background, sample));
    lm_label_view view = {tableau.map_to_panorama, gain, balance, random};
    return lm_labels_write(&r->labels, &from->labels, &view, sample, err);
}

static lm_status render(const void *state, const void *prepared, void *work, lm_run *run,
                        lm_error *err) {
    const insertion *r = state;
    lm_random random = lm_random_for(
        lm_random_start(run->seed, run->source, run->first / r->settings->subject_run), "subject");
    int32_t subject = lm_subjects_choose(r->subjects, run->subjects, run->split, &random);
    lm_prop *prop;
    LM_TRY(lm_props_get(&((scratch *)work)->props, &r->subjects->items[subject],
                        r->settings->tableau.object.up, &prop, err));
    for (int i = 0; i < run->count; i++) {
        lm_field_set(r->own.subject, run->sample, &subject);
        LM_TRY(write_sample(r, prepared, work, prop, run, lm_run_random(run, i), err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

const lm_recipe lm_insertion_recipe = {
    .name = "insertion",
    .summary = "A view of a panorama with and without an object on its ground, and the shadow.",
    .options = options,
    .settings_size = sizeof(settings),
    .subjects = &lm_object_subjects,
    .open = open_recipe,
    .meet = meet,
    .close = free,
    .prepare = prepare,
    .release = release,
    .create_scratch = create_scratch,
    .free_scratch = free_scratch,
    .render = render,
};
