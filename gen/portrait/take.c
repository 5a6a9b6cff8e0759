#include "gen/portrait/take.h"

#include <stdio.h>

#include "core/colour.h"
#include "gen/portrait/relit.h"

/* Exposure is metered on a grid of this many points each way. */
enum { GRID = 40 };
/* The subject's RGB and alpha, then the background's RGB. */
enum { SUBJECT_PLANES = 4, PLANES = 7 };

lm_status lm_take_open(lm_take *t, const lm_take_settings *settings, lm_fields *fields,
                       lm_error *err) {
    t->settings = settings;
    int width = settings->camera.size.width, height = settings->camera.size.height;
    const lm_field_row rows[] = {
        {&t->image,
         {"image",
          LM_UINT8,
          {height, width, 3},
          "the subject over its background, times `gain`, with noise, clipped",
          "none",
          "srgb"}},
        {&t->foreground,
         {"foreground",
          LM_UINT8,
          {height, width, 3},
          "the subject's own colour, not times alpha, with no noise; 0 where alpha is",
          "none",
          "srgb"}},
        {&t->background,
         {"background",
          LM_UINT8,
          {height, width, 3},
          "all that is behind the subject, with no noise",
          "none",
          "srgb",
          .optional = true}},
        {&t->hdr,
         {"hdr_image",
          LM_FLOAT32,
          {height, width, 3},
          "`image` before noise and clipping",
          "source radiance x gain",
          "linear",
          10,
          .optional = true}},
        {&t->rotation,
         {"camera/rotation", LM_FLOAT32, {3, 3}, "camera to map frame", "none", "matrix"}},
        {&t->left_out, lm_left_out_field},
        {&t->noise,
         {"noise", LM_FLOAT32, {0}, "the deviation of the noise at white", "none", "linear"}},
        {0},
    };
    LM_TRY(lm_fields_add_rows(fields, rows, err));
    if ((t->real = lm_sensor_is_on(&settings->sensor))) {
        const char *outer = fields->group;
        char group[LM_MAX_FIELD_NAME];
        snprintf(group, sizeof group, "%s%scamera", outer ? outer : "", outer ? "/" : "");
        fields->group = group;
        lm_status status = lm_sensor_open(&t->sensor, fields, err);
        fields->group = outer;
        LM_TRY(status);
    }
    return lm_labels_open(&t->labels, &settings->map, true, fields, err);
}

static int grid_point(int i, int side) {
    return (2 * i + 1) * side / (2 * GRID);
}

static size_t sample_subject(const lm_zoom *zoom, float *rgb) {
    size_t count = 0;
    for (int i = 0; i < GRID; i++) {
        zoom->job.read(zoom->job.context, grid_point(i, zoom->job.from.height), zoom->old);
        for (int j = 0; j < GRID; j++) {
            int x = grid_point(j, zoom->job.from.width);
            for (int c = 0; c < 3; c++)
                rgb[3 * count + c] = zoom->old[c][x] / fmaxf(zoom->old[3][x], 0.5f);
            count += zoom->old[3][x] >= 0.5f;
        }
    }
    return count;
}

static size_t sample_background(const lm_image *picture, float *rgb) {
    for (int i = 0; i < GRID * GRID; i++, rgb += 3)
        memcpy(rgb,
               lm_image_at(picture, grid_point(i % GRID, picture->width),
                           grid_point(i / GRID, picture->height)),
               3 * sizeof *rgb);
    return (size_t)GRID * GRID;
}

/* As a phone does: for the subject, but half-way towards a background that is brighter. */
static float expose(const lm_exposure_rule *rule, const lm_take_scratch *s, double stops,
                    lm_random random) {
    size_t count = sample_background(&s->background.picture, s->metered);
    double exposure = lm_exposure_meter(rule, LM_SRGB, s->metered, count, s->meter_scratch);
    if ((count = sample_subject(&s->subject, s->metered))) {
        double subject = lm_exposure_meter(rule, LM_SRGB, s->metered, count, s->meter_scratch);
        exposure = fmin(subject, sqrt(subject * exposure));
    }
    return lm_exposure_step(
        exposure, stops + lm_distribution_draw(&rule->stops, lm_random_for(random, "stops")));
}

void lm_take_composite(const lm_take *t, lm_composite_row *row, int y, uint16_t *alpha,
                       uint8_t *sample) {
    size_t at = (size_t)y * row->width;
    row->alpha = alpha + at;
    row->image = (uint8_t *)lm_field_in(t->image, sample) + 3 * at;
    row->foreground = (uint8_t *)lm_field_in(t->foreground, sample) + 3 * at;
    row->behind =
        t->background->stored ? (uint8_t *)lm_field_in(t->background, sample) + 3 * at : NULL;
    row->radiance = t->hdr->stored ? (float *)lm_field_in(t->hdr, sample) + 3 * at : NULL;
    lm_composite(row);
}

static float *layer_row(const lm_take_scratch *s, lm_size size, int plane, int y) {
    return s->layers + ((size_t)plane * size.height + y) * size.width;
}

/* The layers are blurred, and not their mix, so that the matte and the foreground stay true. */
static void blur_layers(const lm_sitting *sitting, lm_take_scratch *s) {
    const lm_camera *camera = &sitting->framing.camera;
    for (int y = 0; y < camera->size.height; y++) {
        float *const *front = lm_zoom_row(&s->subject, y);
        float *const *back = lm_zoom_row(&s->background.zoom, y);
        for (int k = 0; k < PLANES; k++)
            memcpy(layer_row(s, camera->size, k, y),
                   k < SUBJECT_PLANES ? front[k] : back[k - SUBJECT_PLANES],
                   camera->size.width * sizeof(float));
    }
    for (int k = 0; k < PLANES; k++)
        lm_sensor_blur(&sitting->sensor, camera, layer_row(s, camera->size, k, 0), 1, s->work);
}

/* Leaves `image` to the sensor, if it is on. Otherwise only the noise of `sensor` is used. */
static void composite(const lm_take *t, const lm_sitting *sitting, float gain,
                      const lm_sensor *sensor, lm_take_scratch *scratch) {
    lm_size size = t->settings->camera.size;
    uint8_t *sample = sitting->sample;
    lm_composite_row row = {
        .width = size.width,
        .gain = gain,
        .blend_encoded = t->settings->blend == LM_BLEND_ENCODED,
        .noise = sensor->noise[0],
        .noise_key = sensor->grain,
    };
    bool blurred = lm_sensor_blurs(sensor);
    if (blurred)
        blur_layers(sitting, scratch);
    for (int y = 0; y < size.height; y++, row.noise_key += 3 * size.width) {
        float *planes[PLANES];
        for (int k = 0; blurred && k < PLANES; k++)
            planes[k] = layer_row(scratch, size, k, y);
        row.subject = blurred ? planes : lm_zoom_row(&scratch->subject, y);
        row.background =
            blurred ? planes + SUBJECT_PLANES : lm_zoom_row(&scratch->background.zoom, y);
        row.light = t->real ? scratch->light + 3 * (size_t)y * size.width : NULL;
        lm_take_composite(t, &row, y, sitting->alpha, sample);
    }
}

/* The sitting's sensor with this take's own grain, and its `noise` unless the sensor has one. */
static lm_sensor sensor_for(const lm_take_settings *s, const lm_sitting *sitting,
                            lm_random random) {
    lm_sensor sensor = sitting->sensor;
    if (s->sensor.preset == LM_SENSOR_NONE && s->sensor.shot_noise.kind == LM_UNSET)
        sensor.noise[0] = (float)lm_distribution_draw(&s->noise, lm_random_for(random, "noise"));
    lm_random grain = lm_random_for(random, "grain");
    sensor.grain = (uint32_t)lm_random_bits(&grain);
    return sensor;
}

lm_status lm_take_reserve(const lm_take *t, lm_take_scratch *s, lm_error *err) {
    lm_size size = t->settings->camera.size;
    size_t area = (size_t)size.width * size.height;
    if (!t->real)
        return LM_OK;
    if (!s->light)
        s->light = lm_alloc(area, sizeof(float[3]));
    if (!s->layers)
        s->layers = lm_alloc(area, sizeof(float[PLANES]));
    if (!s->work)
        s->work = lm_alloc(lm_sensor_scratch(size), sizeof(float));
    return s->light && s->layers && s->work ? LM_OK : LM_FAIL_MEMORY(err);
}

lm_status lm_take_write(const lm_take *t, const lm_sitting *sitting, const lm_lit *lit,
                        lm_take_scratch *s, lm_error *err) {
    if (!s->metered)
        s->metered = lm_alloc(GRID * GRID + 1, 3 * sizeof(float));
    if (!s->meter_scratch)
        s->meter_scratch = lm_alloc(GRID * GRID + 1, 3 * sizeof(float));
    if (!s->metered || !s->meter_scratch)
        return LM_FAIL_MEMORY(err);
    LM_TRY(lm_take_reserve(t, s, err));
    const lm_framing *framing = &sitting->framing;
    const lm_augmentation *augmentation = &sitting->augmentation;
    lm_mat3 camera = lm_take_rotation(sitting, lit);
    LM_TRY(lm_background_draw(&s->background, &lit->scene->background, framing, &camera,
                              augmentation->white_balance, err));
    lm_relit_image subject = {&sitting->sitter->field->view, sitting->relit, lit->relit_index};
    lm_zoom_job job = lm_relit_framed(&subject, framing);
    LM_TRY(lm_zoom_start(&s->subject, &job, err));
    float gain = expose(&t->settings->exposure, s, augmentation->stops, lit->random);
    lm_sensor sensor = sensor_for(t->settings, sitting, lit->random);
    lm_field_set(t->noise, sitting->sample, sensor.noise);
    composite(t, sitting, gain, &sensor, s);

    /* The map is level, and centred on the camera's heading. */
    lm_mat3 heading = lm_mat3_pose(atan2(-camera.m[0][2], camera.m[2][2]), 0, 0);
    lm_label_view view = {lm_mat3_multiply(heading, lm_mat3_mirror(augmentation->mirrored)), gain,
                          augmentation->white_balance, lit->random};
    lm_mat3 to_map = lm_mat3_multiply(lm_mat3_transpose(view.rotation), camera);
    lm_mat3_store(to_map, lm_field_in(t->rotation, sitting->sample));
    if (t->real) {
        lm_sensor_picture picture = {&framing->camera, s->light, 1, LM_SRGB,
                                     lm_field_in(t->image, sitting->sample)};
        LM_TRY(lm_sensor_develop(&sensor, &picture, s->work, err));
        lm_sensor_write(&t->sensor, &sensor, &framing->camera, &to_map, sitting->sample);
    }
    lm_field_set(t->left_out, sitting->sample, &lit->stance.left_out);
    return lm_labels_write(&t->labels, &lit->scene->labels, &view, sitting->sample, err);
}

void lm_take_scratch_free(lm_take_scratch *s) {
    lm_background_free(&s->background);
    lm_zoom_free(&s->subject);
    free(s->metered);
    free(s->meter_scratch);
    free(s->light);
    free(s->layers);
    free(s->work);
}
