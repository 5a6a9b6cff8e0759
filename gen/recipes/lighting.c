#include "gen/recipes/lighting.h"

#include "core/colour.h"
#include "gen/phone/masks.h"

typedef struct {
    const lm_lighting_settings *settings;
    lm_labels labels;
    lm_encodings encodings;
    lm_masks masks;
    lm_shot shots[LM_MAX_CAMERAS];
    lm_selfie selfie; /* with no alpha in the lighting recipe */
    const lm_field *partial, *mask, *mask_index, *white_balance;
} lighting;

typedef struct {
    lm_label_source labels;
    lm_pyramid pyramid;
    lm_turntable subject_light;
} source;

typedef struct {
    float *view, *work;
    lm_selfie_session selfie;
} scratch;

/* One sample as it is made. */
typedef struct {
    uint8_t *fields;
    lm_random random;
    lm_augmentation augmentation;
    lm_placement placement;
    int slot; /* in its batch of subjects */
    float gain;
} sample;

static lm_status open_recipe(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const lm_lighting_settings *settings = parsed;
    const lm_rig *rig = &settings->rig;
    lighting *l = *state = lm_alloc_zeroed(1, sizeof *l);
    if (!l)
        return LM_FAIL_MEMORY(err);
    l->settings = settings;
    LM_TRY(lm_rig_check(rig, err));
    LM_TRY(lm_labels_open(&l->labels, &settings->map, rig->frame != LM_FRAME_DEVICE, fields, err));
    lm_size map = settings->map.size;
    const lm_field_row rows[] = {
        {&l->partial,
         {"partial",
          LM_UINT8,
          {map.height, map.width, 3},
          "the cameras' images at `gain`, stitched onto the map; 0 where unseen",
          "none",
          "srgb"}},
        {&l->mask,
         {"mask",
          LM_UINT8,
          {map.height, map.width},
          "bit k is set where camera k sees the texel's centre",
          "none",
          "bits"}},
        {&l->white_balance, lm_augment_field(&settings->augment)},
        {0},
    };
    LM_TRY(lm_fields_add_rows(fields, rows, err));
    for (int k = 0; k < lm_rig_count(rig) && settings->masks; k++)
        if (lm_sensor_is_on(&rig->cameras[k].sensor))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "masks: these take the cameras' place, so %s has no picture for its "
                           "sensor; set one of them to null",
                           rig->cameras[k].name);
    if (settings->masks) {
        LM_TRY(lm_masks_read(settings->masks, map, &l->masks, err));
        lm_field index = {"mask_index", LM_INT32, {0}, "the mask's place in its folder, by name",
                          "none",       "index"};
        LM_TRY(lm_fields_add(fields, index, &l->mask_index, err));
        l->shots[0].settings = &rig->cameras[0];
    }
    for (int k = 0; k < lm_rig_count(rig) && !settings->masks; k++)
        LM_TRY(lm_shot_open(&l->shots[k], &rig->cameras[k], fields, err));
    int width = LM_MAX(lm_rig_panorama_width(rig), lm_labels_panorama_width(&l->labels));
    *needs = (lm_needs){width, .run_length = 4, .independent = true, .least_run = 1,
                        .inputs = l->masks.hash};
    needs->focal_length = settings->masks ? 0 : lm_rig_focal_length(rig);
    return lm_encodings_open(&l->encodings, &settings->encodings, map, fields, err);
}

static lm_status open_selfie(const void *parsed, lm_fields *fields, lm_needs *needs, void **state,
                             lm_error *err) {
    const lm_lighting_settings *settings = parsed;
    if (settings->masks)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "masks: these leave no camera to show the subject; set it to null");
    LM_TRY(open_recipe(parsed, fields, needs, state, err));
    lighting *l = *state;
    if (l->labels.warped)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "map.recentre: the map would not be the light on the face; leave it 0");
    needs->run_length = settings->subject.run;
    needs->least_run = 16;
    return lm_selfie_open(&l->selfie, &settings->subject, &settings->rig, fields, err);
}

static lm_status meet(void *state, const lm_subjects *subjects, lm_error *err) {
    return lm_cast_create(subjects, &((lighting *)state)->selfie.cast, err);
}

static void close_recipe(void *state) {
    lighting *l = state;
    if (l) {
        lm_masks_free(&l->masks);
        lm_cast_free(&l->selfie.cast);
    }
    free(l);
}

static lm_status prepare(const void *state, lm_panorama *panorama, void **prepared, lm_error *err) {
    const lighting *l = state;
    source *s = *prepared = lm_alloc_zeroed(1, sizeof *s);
    if (!s)
        return LM_FAIL_MEMORY(err);
    if (!l->masks.count)
        LM_TRY(lm_pyramid_build(&panorama->radiance, panorama->original.width,
                                lm_rig_footprints(&l->settings->rig), &s->pyramid, err));
    LM_AUTO(lm_image) small = {0};
    if (l->selfie.alpha)
        LM_TRY(lm_sitter_light(&panorama->radiance, &small, &s->subject_light, err));
    return lm_labels_prepare(&l->labels, panorama, &s->labels, err);
}

static void release(void *prepared) {
    source *s = prepared;
    if (s) {
        lm_label_source_free(&s->labels);
        lm_pyramid_free(&s->pyramid);
        lm_turntable_free(&s->subject_light);
    }
    free(s);
}

static lm_status create_scratch(const void *state, void **created, lm_error *err) {
    const lighting *l = state;
    const lm_rig *rig = &l->settings->rig;
    size_t floats = l->masks.count ? l->partial->bytes : 0;
    for (int k = 0; k < lm_rig_count(rig); k++)
        floats = LM_MAX(floats, LM_MAX(lm_stitch_scratch(rig->cameras[k].size),
                                       lm_sensor_scratch(rig->cameras[k].size)));
    scratch *s = *created = lm_alloc_zeroed(1, sizeof *s);
    if (!s || !(s->view = lm_alloc(floats, sizeof(float))) ||
        !(s->work = lm_alloc(floats, sizeof(float))))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

static void free_scratch(void *created) {
    scratch *s = created;
    if (s) {
        free(s->view);
        free(s->work);
        lm_selfie_session_free(&s->selfie);
    }
    free(s);
}

/* Takes each camera's picture and stitches it. */
static lm_status observe(const lighting *l, const source *from, scratch *s, sample *out,
                         lm_error *err) {
    lm_canvas canvas = {l->settings->map.size, lm_field_in(l->mask, out->fields), NULL, s->view};
    memset(canvas.mask, 0, l->mask->bytes);
    if (l->partial->stored || l->encodings.input->stored)
        canvas.partial = memset(lm_field_in(l->partial, out->fields), 0, l->partial->bytes);
    for (int k = 0; k < out->placement.count; k++) {
        const lm_placed_camera *placed = &out->placement.cameras[k];
        const lm_shot *shot = &l->shots[k];
        lm_snap snap = {placed, lm_shot_sensor(shot, placed, out->random, out->random), s->view,
                        s->work};
        bool has_subject = l->selfie.alpha && k == l->selfie.camera;
        lm_mat3 to_panorama = lm_mat3_multiply(out->placement.rotation, placed->rotation);
        if (placed->present)
            lm_pyramid_view(&from->pyramid, &placed->camera, &to_panorama,
                            out->augmentation.white_balance, s->view);
        if (has_subject)
            LM_TRY(lm_selfie_show(&s->selfie, out->slot, &snap, out->fields, err));
        if (!placed->present) {
            LM_TRY(lm_shot_write(shot, &snap, out->fields, err));
            continue;
        }
        snap.exposure = lm_shot_expose(shot, s->view, shot->image->bytes / 3, s->work,
                                       out->augmentation.stops, out->gain, out->random);
        out->gain = k == 0 ? snap.exposure : out->gain;
        LM_TRY(lm_shot_write(shot, &snap, out->fields, err));
        lm_photo photo = {lm_field_in(shot->image, out->fields), shot->settings->gamma,
                          fminf(out->gain / snap.exposure, 1e30f)};
        lm_placed_camera reported = lm_snap_reported(&snap);
        lm_stitch(&canvas, &reported, k, &photo);
        if (has_subject)
            lm_selfie_hide(&l->selfie, &canvas, &reported, out->fields);
    }
    return LM_OK;
}

/* The same with a mask from the folder: the map's own texels under it are the picture. Returns the
 * gain. */
static float observe_masked(const lighting *l, const source *from, const scratch *s,
                            const sample *out) {
    uint8_t *mask = lm_field_in(l->mask, out->fields),
            *partial = lm_field_in(l->partial, out->fields);
    lm_random choice = lm_random_for(out->random, "mask");
    int32_t index = lm_random_below(&choice, l->masks.count);
    lm_field_set(l->mask_index, out->fields, &index);
    lm_masks_get(&l->masks, index, mask);

    float *map = lm_field_in(l->labels.envmap, out->fields);
    lm_turntable_draw(&from->labels.radiance, &out->placement.rotation, 0,
                      out->augmentation.white_balance, map);
    size_t seen = 0;
    for (size_t i = 0; i < l->mask->bytes; i++)
        if (mask[i])
            memcpy(s->view + 3 * seen++, map + 3 * i, 3 * sizeof *map);
        else
            memset(map + 3 * i, 0, 3 * sizeof *map);
    float gain = lm_shot_expose(&l->shots[0], s->view, seen, s->work, out->augmentation.stops, 1,
                                out->random);
    lm_colour_codes(map, l->partial->bytes, gain, LM_SRGB, partial);
    return gain;
}

static sample draw_sample(const lighting *l, const lm_run *run, int index) {
    sample out = {run->sample, lm_run_random(run, index)};
    out.augmentation = lm_augment_draw(&l->settings->augment, run->augment, out.random);
    out.placement = lm_rig_place(&l->settings->rig, out.random, out.augmentation.mirrored);
    return out;
}

/* Samples `first` to `first` + `count` of the run. */
static lm_status render_some(const lighting *l, const source *from, scratch *s, int first,
                             int count, lm_run *run, lm_error *err) {
    for (int i = 0; i < count; i++) {
        sample out = draw_sample(l, run, first + i);
        out.slot = i;
        if (l->masks.count)
            out.gain = observe_masked(l, from, s, &out);
        else
            LM_TRY(observe(l, from, s, &out, err));
        lm_field_set(l->white_balance, out.fields, out.augmentation.white_balance);

        lm_label_view view = {out.placement.rotation, out.gain, out.augmentation.white_balance,
                              out.random};
        LM_TRY(lm_labels_write(&l->labels, &from->labels, &view, out.fields, err));
        lm_image envmap = lm_labels_envmap(&l->labels, out.fields);
        LM_TRY(lm_encodings_write(&l->encodings, &envmap, lm_field_in(l->partial, out.fields),
                                  lm_field_in(l->mask, out.fields), out.random, out.fields, err));
        LM_TRY(run->emit(run, err));
    }
    return LM_OK;
}

static lm_status render(const void *state, const void *prepared, void *work, lm_run *run,
                        lm_error *err) {
    return render_some(state, prepared, work, 0, run->count, run, err);
}

static lm_status render_selfies(const void *state, const void *prepared, void *work, lm_run *run,
                                lm_error *err) {
    const lighting *l = state;
    const source *from = prepared;
    lm_selfie_session *session = &((scratch *)work)->selfie;
    LM_TRY(lm_selfie_begin(session, &l->selfie, &from->subject_light, run, err));
    for (int first = 0; first < run->count; first += session->batch) {
        int count = LM_MIN(session->batch, run->count - first);
        for (int i = 0; i < count; i++) {
            sample drawn = draw_sample(l, run, first + i);
            lm_selfie_pose(session, i, &drawn.placement, &drawn.augmentation, drawn.random);
        }
        LM_TRY(lm_selfie_relight(session, count, err));
        LM_TRY(render_some(l, from, work, first, count, run, err));
    }
    return LM_OK;
}

#define SHARED                                                                                     \
    .settings_size = sizeof(lm_lighting_settings), .close = close_recipe, .prepare = prepare,      \
    .release = release, .create_scratch = create_scratch, .free_scratch = free_scratch

const lm_recipe lm_lighting_recipe = {
    .name = "lighting",
    .summary = "Phone-camera views of a panorama, with all the light around the phone.",
    .options = lm_lighting_options + 1,
    .open = open_recipe,
    .render = render,
    SHARED,
};

const lm_recipe lm_selfie_recipe = {
    .name = "selfie",
    .summary = "The lighting recipe, with a relit subject in the front camera.",
    .options = lm_lighting_options,
    .open = open_selfie,
    .meet = meet,
    .render = render_selfies,
    SHARED,
};
