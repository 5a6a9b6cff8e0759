#include "gen/portrait/take.h"

#include "core/colour.h"

/* Exposure is metered on a grid of this many points each way. */
enum { GRID = 40 };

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
        {&t->left_out,
         {"left_out",
          LM_FLOAT32,
          {0},
          "the share of the light that the capture has no lamps for",
          "none",
          "linear"}},
        {&t->noise,
         {"noise", LM_FLOAT32, {0}, "the deviation of the noise at white", "none", "linear"}},
        {0},
    };
    LM_TRY(lm_fields_add_rows(fields, rows, err));
    return lm_labels_open(&t->labels, &settings->map, true, fields, err);
}

typedef struct {
    const lm_view *view;
    const lm_relit *relit;
    int index;
} relit_subject;

static void read_subject(const void *context, int y, float *const *planes) {
    const relit_subject *subject = context;
    const lm_view *view = subject->view;
    lm_relit_row(subject->relit, subject->index, y, planes);
    if (view->alpha.pixels)
        memcpy(planes[3], lm_image_row(&view->alpha, y), view->size.width * sizeof(float));
    else
        for (int x = 0; x < view->size.width; x++)
            planes[3][x] = 1;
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

static void composite(const lm_take *t, const lm_sitting *sitting, float gain, lm_random random,
                      lm_take_scratch *scratch) {
    lm_size size = t->settings->camera.size;
    uint8_t *sample = sitting->sample;
    lm_composite_row row = {
        .width = size.width,
        .gain = gain,
        .blend_encoded = t->settings->blend == LM_BLEND_ENCODED,
        .noise = (float)lm_distribution_draw(&t->settings->noise, lm_random_for(random, "noise")),
    };
    lm_field_set(t->noise, sample, &row.noise);
    lm_random grain = lm_random_for(random, "grain");
    row.noise_key = (uint32_t)lm_random_bits(&grain);
    for (int y = 0; y < size.height; y++, row.noise_key += 3 * size.width) {
        row.subject = lm_zoom_row(&scratch->subject, y);
        row.background = lm_zoom_row(&scratch->background.zoom, y);
        lm_take_composite(t, &row, y, sitting->alpha, sample);
    }
}

lm_status lm_take_write(const lm_take *t, const lm_sitting *sitting, const lm_lit *lit,
                        lm_take_scratch *s, lm_error *err) {
    if (!s->metered)
        s->metered = lm_alloc(GRID * GRID + 1, 3 * sizeof(float));
    if (!s->meter_scratch)
        s->meter_scratch = lm_alloc(GRID * GRID + 1, 3 * sizeof(float));
    if (!s->metered || !s->meter_scratch)
        return LM_FAIL_MEMORY(err);
    const lm_framing *framing = &sitting->framing;
    const lm_augmentation *augmentation = &sitting->augmentation;
    lm_mat3 camera = lm_take_rotation(sitting, lit);
    LM_TRY(lm_background_draw(&s->background, &lit->scene->background, framing, &camera,
                              augmentation->white_balance, err));
    relit_subject subject = {&sitting->sitter->field->view, sitting->relit, lit->relit_index};
    lm_zoom_job job = {subject.view->size,
                       framing->camera.size,
                       framing->across,
                       framing->down,
                       4,
                       read_subject,
                       &subject};
    LM_TRY(lm_zoom_start(&s->subject, &job, err));
    float gain = expose(&t->settings->exposure, s, augmentation->stops, lit->random);
    composite(t, sitting, gain, lit->random, s);

    /* The map is level, and centred on the camera's heading. */
    lm_mat3 heading = lm_mat3_pose(atan2(-camera.m[0][2], camera.m[2][2]), 0, 0);
    lm_label_view view = {lm_mat3_multiply(heading, lm_mat3_mirror(augmentation->mirrored)), gain,
                          augmentation->white_balance, lit->random};
    lm_mat3_store(lm_mat3_multiply(lm_mat3_transpose(view.rotation), camera),
                  lm_field_in(t->rotation, sitting->sample));
    lm_field_set(t->left_out, sitting->sample, &lit->stance.left_out);
    return lm_labels_write(&t->labels, &lit->scene->labels, &view, sitting->sample, err);
}

void lm_take_scratch_free(lm_take_scratch *s) {
    lm_background_free(&s->background);
    lm_zoom_free(&s->subject);
    free(s->metered);
    free(s->meter_scratch);
}
