/* The portrait recipe: a light-stage subject, relit by a panorama and laid over the view behind it.
 */
#include "gen/portrait/mattes.h"
#include "gen/portrait/origin.h"
#include "gen/portrait/relit.h"
#include "gen/portrait/surface.h"
#include "gen/recipe.h"

enum { BATCH = LM_RELIGHT_BATCH };

typedef struct {
    lm_take_settings take;
    lm_stage_settings stage;
    lm_augment_settings augment;
    lm_guide_settings guides;
    int subject_run;
    bool pair;
} settings;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, settings, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("camera", GROUP, take.camera, NULL, "lens and framing"),
     .children = lm_framing_options},
    {OPTION("pose", GROUP, stage, NULL, "how the stage, with its camera and subject, is turned"),
     .children = lm_stage_options},
    {OPTION("exposure", GROUP, take.exposure, NULL,
            "metered on the subject, and eased towards a brighter background"),
     .children = lm_exposure_options},
    {OPTION("noise", DISTRIBUTION, take.noise, "[0.004, 0.025]",
            "deviation at white of the noise that is added last, unless `sensor` has shot noise"),
     .max = 1},
    {OPTION("sensor", GROUP, take.sensor, NULL, "the flaws of a real camera"),
     .children = lm_sensor_options},
    {OPTION("blend", CHOICE, take.blend, "linear",
            "mix subject and background as light, or as sRGB values"),
     .choices = "linear|encoded"},
    {OPTION("augment", GROUP, augment, NULL, "changes to training samples"),
     .children = lm_augment_options},
    {OPTION("guides", GROUP, guides, NULL, "what is made from the matte"),
     .children = lm_guide_options},
    {OPTION("map", GROUP, take.map, NULL, "the lighting that is stored"),
     .children = lm_label_options},
    {OPTION("pair", FLAG, pair, "false",
            "store the same view under a second panorama too, as pair/...")},
    {OPTION("subject_run", INT, subject_run, "64",
            "samples of a panorama in a row that share a subject; fewer are slower"),
     .min = 1, .max = BATCH},
    {0},
};

typedef struct {
    const settings *settings;
    int take_count;
    lm_take takes[2];
    lm_light_fields light[2];
    lm_matte_fields mattes;
    lm_surface_fields surface;
    lm_origin_fields origin;
    const lm_field *white_balance, *pair_source;
    lm_cast cast;
} portrait;

typedef struct {
    lm_take_scratch take;
    lm_relit relit;
    float *map, *weights;
    size_t weight_capacity;
    void *guides;
} scratch;

/* What the samples of a run share. */
typedef struct {
    const lm_sitter *sitter;
    const lm_portrait_scene *scenes[2];
    int32_t pair_source;
} setup;

static lm_status open_take(portrait *p, lm_fields *fields, lm_error *err) {
    const lm_take_settings *take = &p->settings->take;
    int t = p->take_count++;
    LM_TRY(lm_take_open(&p->takes[t], take, fields, err));
    if (p->takes[t].labels.warped)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "map.recentre: the labels would not match the subject's light; leave it 0");
    return lm_light_fields_open(&p->light[t], take->camera.size, fields, err);
}

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const settings *s = parsed;
    const lm_framing_settings *camera = &s->take.camera;
    portrait *p = *state = lm_alloc_zeroed(1, sizeof *p);
    if (!p)
        return LM_FAIL_MEMORY(err);
    p->settings = s;
    LM_TRY(lm_origin_open(&p->origin, fields, err));
    LM_TRY(lm_fields_add(fields, lm_augment_field(&s->augment), &p->white_balance, err));
    LM_TRY(open_take(p, fields, err));
    LM_TRY(lm_mattes_open(&p->mattes, &s->guides, camera->size, fields, err));
    LM_TRY(lm_surface_open(&p->surface, camera->size, fields, err));
    int width =
        LM_MAX(lm_framing_most_width(camera), lm_labels_panorama_width(&p->takes[0].labels));
    *needs = (lm_needs){width, lm_framing_least_width(camera), s->subject_run, .independent = true,
                        .least_run = 16};
    if (!s->pair)
        return LM_OK;
    fields->group = "pair";
    lm_field source = {"source", LM_INT32, {0}, "index into the corpus's sources", "none", "index"};
    LM_TRY(lm_fields_add(fields, source, &p->pair_source, err));
    return open_take(p, fields, err);
}

static lm_status meet(void *state, const lm_subjects *subjects, lm_error *err) {
    return lm_cast_create(subjects, &((portrait *)state)->cast, err);
}

static void close_recipe(void *state) {
    if (state)
        lm_cast_free(&((portrait *)state)->cast);
    free(state);
}

static lm_status prepare_take(const portrait *p, int t, const lm_panorama *panorama,
                              lm_portrait_scene *scene, lm_error *err) {
    return lm_portrait_scene_prepare(panorama, &p->settings->take.camera, &p->takes[t].labels,
                                     lm_light_fields_stored(&p->light[t]), scene, err);
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared, lm_error *err) {
    if (!(*prepared = lm_alloc_zeroed(1, sizeof(lm_portrait_scene))))
        return LM_FAIL_MEMORY(err);
    return prepare_take(state, 0, panorama, *prepared, err);
}

static void release(void *prepared) {
    if (prepared)
        lm_portrait_scene_free(prepared);
    free(prepared);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    const portrait *p = state;
    scratch *s = *created = lm_alloc_zeroed(1, sizeof *s);
    if (!s || !(s->guides = lm_alloc(lm_mattes_scratch_bytes(&p->mattes), 1)) ||
        !(s->map = lm_alloc((size_t)LM_WEIGHT_MAP.width * LM_WEIGHT_MAP.height, 3 * sizeof(float))))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

static void free_scratch(void *created) {
    scratch *s = created;
    if (!s)
        return;
    lm_take_scratch_free(&s->take);
    lm_relit_free(&s->relit);
    free(s->map);
    free(s->weights);
    free(s->guides);
    free(s);
}

static lm_status write_sample(const portrait *p, const setup *set, lm_sitting *sitting,
                              const lm_lit *lit, lm_random random, scratch *s, lm_error *err) {
    uint8_t *sample = sitting->sample;
    const lm_sitter *sitter = sitting->sitter;
    int width = LM_MIN(set->scenes[0]->width, set->scenes[p->take_count - 1]->width);
    sitting->framing = lm_framing_draw(&p->settings->take.camera, sitter->field->view.size,
                                       sitter->cuts, width, sitting->augmentation.mirrored, random);
    /* A pair shares its matte, and so its lens and its blur. */
    const lm_sensor_settings *sensor = &p->settings->take.sensor;
    lm_mat3 same = lm_mat3_diagonal(1, 1, 1);
    sitting->framing.camera = lm_sensor_lens(sensor, sitting->framing.camera, random);
    sitting->sensor = lm_sensor_draw(sensor, &same, (lm_sensor_chance){"camera", random, random});
    sitting->alpha = lm_field_in(p->mattes.alpha, sample);
    const lm_camera *k = &sitting->framing.camera;
    lm_field_set(p->origin.subject, sample, &sitter->subject);
    lm_field_set(p->origin.view, sample, &sitter->view);
    lm_field_set(p->origin.intrinsics, sample, (float[]){k->fx, k->fy, k->cx, k->cy});
    lm_field_set(p->origin.defocus, sample, &(float){sitting->framing.defocus});
    lm_field_set(p->origin.pseudo_label, sample, &(uint8_t){0});
    lm_field_set(p->white_balance, sample, sitting->augmentation.white_balance);
    if (p->pair_source)
        lm_field_set(p->pair_source, sample, &set->pair_source);

    bool surface = p->surface.albedo->stored || p->surface.normals->stored;
    for (int t = 0; t < p->take_count; t++) {
        LM_TRY(lm_take_write(&p->takes[t], sitting, &lit[t], &s->take, err));
        surface |= lm_light_fields_stored(&p->light[t]);
    }
    lm_mattes_write(&p->mattes, random, s->guides, sample);
    if (surface)
        LM_TRY(lm_surface_write(&p->surface, sitting, &s->take.subject, err));
    for (int t = 0; t < p->take_count; t++)
        lm_light_fields_write(&p->light[t], &p->surface, sitting, &lit[t],
                              *(float *)lm_field_in(p->takes[t].labels.gain, sample));
    return LM_OK;
}

/* Samples `first` to `first` + `count` of the run, relit together. */
static lm_status render_batch(const portrait *p, const setup *set, int first, int count, scratch *s,
                              lm_run *run, lm_error *err) {
    const lm_reflectance *field = set->sitter->field;
    size_t each = 3 * (size_t)field->view.lamp_count;
    int images = count * p->take_count;
    LM_TRY(
        lm_reserve(&s->weights, &s->weight_capacity, images * each + LM_SLACK, sizeof(float), err));
    lm_augmentation augmentations[BATCH];
    lm_lit lit[BATCH];
    for (int k = 0; k < images; k++) {
        int i = k / p->take_count, t = k % p->take_count;
        lm_random random = lm_run_random(run, first + i);
        augmentations[i] = lm_augment_draw(&p->settings->augment, run->augment, random);
        random = lm_random_at(lm_random_for(random, "takes"), t);
        lm_stance stance = lm_stance_draw(
            &p->settings->stage, set->scenes[t], set->sitter, augmentations[i].white_balance,
            lm_random_for(random, "pose"), s->map, s->weights + k * each);
        lit[k] = (lm_lit){set->scenes[t], stance, k, random};
    }
    LM_TRY(lm_relight(field, s->weights, images, &s->relit, err));
    for (int k = 0; k < images; k += p->take_count) {
        int i = k / p->take_count;
        lm_sitting sitting = {set->sitter, augmentations[i], .relit = &s->relit,
                              .sample = run->sample};
        LM_TRY(write_sample(p, set, &sitting, &lit[k], lm_run_random(run, first + i), s, err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

static lm_status render(const void *state, const void *prepared, void *work, lm_run *run,
                        lm_error *err) {
    const portrait *p = state;
    lm_random random =
        lm_random_start(run->seed, run->source, run->first / p->settings->subject_run);
    setup set = {
        lm_cast_choose(&p->cast, run->subjects, run->split, lm_random_for(random, "subject")),
        {prepared}};
    LM_AUTO(lm_portrait_scene) second = {0};
    if (p->settings->pair) {
        LM_AUTO(lm_panorama) panorama = {0};
        set.pair_source =
            lm_scene_partner(run->catalogue, run->source_index, lm_random_for(random, "pair"));
        LM_TRY(lm_catalogue_load(run->catalogue, set.pair_source, &panorama, err));
        LM_TRY(prepare_take(p, 1, &panorama, &second, err));
        set.scenes[1] = &second;
    }
    int batch = LM_MAX(lm_sitter_batch(set.sitter) / p->take_count, 1);
    for (int first = 0; first < run->count; first += batch)
        LM_TRY(render_batch(p, &set, first, LM_MIN(batch, run->count - first), work, run, err));
    return LM_OK;
}

const lm_recipe lm_portrait_recipe = {
    .name = "portrait",
    .summary = "Light-stage subjects, relit by a panorama and laid over it, with their mattes.",
    .options = options,
    .settings_size = sizeof(settings),
    .open = open_recipe,
    .meet = meet,
    .close = close_recipe,
    .prepare = prepare,
    .release = release,
    .create_scratch = create_scratch,
    .free_scratch = free_scratch,
    .render = render,
};
