#include "gen/phone/selfie.h"

/* An alpha under 2% hides nothing, so that a matte's noise does not blind the camera. */
enum { FAINT = UINT16_MAX / 50 };

#define OPTION(key, ...) LM_OPTION(#key, DISTRIBUTION, lm_selfie_settings, framing.key, __VA_ARGS__)
const lm_option lm_selfie_options[] = {
    {OPTION(zoom, "[0.9, 1.4]", "its size; at 1 the capture just fits the front image"),
     .min = 0.05, .max = 20},
    {OPTION(shift_x, "[-0.1, 0.1]", "its place: widths to the right"), .min = -1, .max = 1},
    {OPTION(shift_y, "[0, 0.1]", "its place: heights down"), .min = -1, .max = 1},
    {LM_OPTION("run", INT, lm_selfie_settings, run, "64",
               "samples of a panorama in a row that share a subject; fewer are slower"),
     .min = 1, .max = LM_RELIGHT_BATCH},
    {0},
};

lm_status lm_selfie_open(lm_selfie *s, const lm_selfie_settings *settings, const lm_rig *rig,
                         lm_fields *fields, lm_error *err) {
    int fronts = 0;
    for (int k = 0; k < lm_rig_count(rig); k++)
        if (lm_rig_camera_is_front(&rig->cameras[k])) {
            s->camera = k;
            fronts++;
        }
    if (fronts != 1)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "cameras: %d have a name that starts with 'front'; give such a name to the "
                       "one that shows the subject, and to no other",
                       fronts);
    s->settings = *settings;
    lm_size size = s->settings.framing.size = rig->cameras[s->camera].size;
    const lm_field_row rows[] = {
        {&s->subject,
         {"subject", LM_INT32, {0}, "index into the corpus's subjects", "none", "index"}},
        {&s->view, {"view", LM_INT32, {0}, "which of the subject's cameras", "none", "index"}},
        {&s->rotation,
         {"subject_rotation",
          LM_FLOAT32,
          {3, 3},
          "that camera to map frame; the determinant is -1 if mirrored",
          "none",
          "matrix"}},
        {&s->left_out, lm_left_out_field},
        {0},
    };
    LM_TRY(lm_fields_add_rows(fields, rows, err));
    fields->group = rig->cameras[s->camera].name;
    lm_field alpha = {"alpha",
                      LM_UINT16,
                      {size.height, size.width},
                      "how much of each pixel the subject covers, 0 to 65535",
                      "none",
                      "linear"};
    lm_status status = lm_fields_add(fields, alpha, &s->alpha, err);
    fields->group = NULL;
    return status;
}

static size_t weight_count(const lm_selfie_session *s) {
    return 3 * (size_t)s->sitter->field->view.lamp_count;
}

lm_status lm_selfie_begin(lm_selfie_session *s, const lm_selfie *selfie, const lm_turntable *light,
                          const lm_run *run, lm_error *err) {
    lm_random random = lm_random_start(run->seed, run->source, run->first / selfie->settings.run);
    s->selfie = selfie;
    s->light = light;
    s->sitter =
        lm_cast_choose(&selfie->cast, run->subjects, run->split, lm_random_for(random, "subject"));
    s->batch = lm_sitter_batch(s->sitter);
    if (!s->map)
        s->map = lm_alloc((size_t)LM_WEIGHT_MAP.width * LM_WEIGHT_MAP.height, sizeof(float[3]));
    if (!s->alpha)
        s->alpha = lm_alloc(lm_field_values(selfie->alpha), sizeof(float));
    if (!s->map || !s->alpha)
        return LM_FAIL_MEMORY(err);
    return lm_reserve(&s->weights, &s->weight_capacity, s->batch * weight_count(s) + LM_SLACK,
                      sizeof(float), err);
}

/* A subject off the camera's axis is seen from the side, so the capture's own axis is turned, the
 * shortest way, onto the ray through its middle. */
static lm_mat3 aim(const lm_camera *camera, const lm_framing *f, lm_size capture) {
    double x = f->across.offset + f->across.scale * capture.width / 2;
    double y = f->down.offset + f->down.scale * capture.height / 2;
    lm_vec3 axis = {0, 0, -1}, ray = lm_camera_ray(camera, LM_CLAMP(x, 0, camera->size.width),
                                                   LM_CLAMP(y, 0, camera->size.height));
    lm_vec3 pivot = lm_vec3_cross(axis, ray);
    return lm_mat3_about(
        lm_vec3_scale(pivot, lm_vec3_angle(axis, ray) / fmax(lm_vec3_length(pivot), 1e-12)));
}

void lm_selfie_pose(lm_selfie_session *s, int slot, const lm_placement *placement,
                    const lm_augmentation *augmentation, lm_random random) {
    const lm_placed_camera *front = &placement->cameras[s->selfie->camera];
    lm_size capture = s->sitter->field->view.size;
    lm_selfie_stance *stance = &s->stances[slot];
    stance->framing = lm_framing_place(&s->selfie->settings.framing, capture, s->sitter->cuts,
                                       augmentation->mirrored, random);
    stance->rotation = lm_mat3_multiply(
        lm_mat3_multiply(front->rotation, aim(&front->camera, &stance->framing, capture)),
        lm_mat3_mirror(augmentation->mirrored));
    lm_mat3 to_panorama = lm_mat3_multiply(placement->rotation, stance->rotation);
    lm_turntable_draw(s->light, &to_panorama, 0, augmentation->white_balance, s->map);
    stance->left_out =
        (float)lm_cells_weigh(s->sitter->cells, s->map, s->weights + slot * weight_count(s));
}

lm_status lm_selfie_relight(lm_selfie_session *s, int count, lm_error *err) {
    return lm_relight(s->sitter->field, s->weights, count, &s->relit, err);
}

lm_status lm_selfie_show(lm_selfie_session *s, int slot, const lm_snap *snap, uint8_t *sample,
                         lm_error *err) {
    const lm_selfie *fields = s->selfie;
    const lm_selfie_stance *stance = &s->stances[slot];
    lm_field_set(fields->subject, sample, &s->sitter->subject);
    lm_field_set(fields->view, sample, &s->sitter->view);
    lm_field_set(fields->left_out, sample, &stance->left_out);
    lm_mat3_store(stance->rotation, lm_field_in(fields->rotation, sample));
    uint16_t *codes = lm_field_in(fields->alpha, sample);
    if (!snap->placed->present) {
        memset(codes, 0, fields->alpha->bytes);
        return LM_OK;
    }

    lm_relit_image subject = {&s->sitter->field->view, &s->relit, slot};
    lm_zoom_job job = lm_relit_framed(&subject, &stance->framing);
    LM_TRY(lm_zoom_start(&s->zoom, &job, err));
    float *rgb = snap->rgb, *alpha = s->alpha;
    for (int y = 0; y < job.to.height; y++) {
        float *const *planes = lm_zoom_row(&s->zoom, y);
        for (int x = 0; x < job.to.width; x++, rgb += 3) {
            float covered = *alpha++ = LM_CLAMP(planes[3][x], 0, 1);
            for (int c = 0; c < 3 && covered > 0; c++)
                rgb[c] = planes[c][x] + (1 - covered) * rgb[c];
        }
    }
    /* The matte must be that of the picture as the sensor will smear it. */
    lm_sensor_blur(&snap->sensor, &snap->placed->camera, s->alpha, 1, snap->scratch);
    size_t count = lm_field_values(fields->alpha);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint16_t)(s->alpha[i] * UINT16_MAX + 0.5f);
    return LM_OK;
}

void lm_selfie_session_free(lm_selfie_session *s) {
    lm_relit_free(&s->relit);
    lm_zoom_free(&s->zoom);
    free(s->map);
    free(s->alpha);
    free(s->weights);
}

/* Whether the subject is in any of the four squares that stitching blends at (x, y). */
static bool shows(const uint16_t *alpha, lm_size size, int side, double x, double y) {
    /* Stitching works in single precision, so at a square's middle it may take either neighbour. */
    const double doubt = 1e-3;
    int left = LM_MAX(side * (int)floor(x / side - 0.5 - doubt), 0);
    int top = LM_MAX(side * (int)floor(y / side - 0.5 - doubt), 0);
    int right = LM_MIN(side * (int)(x / side + 1.5 + doubt), size.width);
    int bottom = LM_MIN(side * (int)(y / side + 1.5 + doubt), size.height);
    for (int row = top; row < bottom; row++)
        for (int column = left; column < right; column++)
            if (alpha[(size_t)row * size.width + column] > FAINT)
                return true;
    return false;
}

void lm_selfie_hide(const lm_selfie *selfie, const lm_canvas *canvas,
                    const lm_placed_camera *placed, const uint8_t *sample) {
    const lm_camera *camera = &placed->camera;
    const uint16_t *alpha = lm_field_in(selfie->alpha, sample);
    lm_camera map = lm_camera_latlong(canvas->size, 0);
    lm_mat3 to_camera = lm_mat3_transpose(placed->rotation);
    int side = lm_stitch_reduction(camera, canvas->size), bit = 1 << selfie->camera;
    size_t at = 0;
    for (int row = 0; row < map.size.height; row++)
        for (int column = 0; column < map.size.width; column++, at++) {
            if (!(canvas->mask[at] & bit))
                continue;
            lm_vec3 ray = lm_mat3_apply(&to_camera, lm_camera_ray(&map, column + 0.5, row + 0.5));
            double x, y;
            if (lm_camera_project(camera, ray, &x, &y) && !shows(alpha, camera->size, side, x, y))
                continue;
            canvas->mask[at] &= (uint8_t)~bit;
            if (canvas->partial && !canvas->mask[at])
                memset(canvas->partial + 3 * at, 0, 3);
        }
}
