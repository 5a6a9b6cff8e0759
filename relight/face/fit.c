#include "relight/face/fit.h"

#include <string.h>

#include "core/colour.h"
#include "core/percentile.h"
#include "relight/face/fit_state.h"
#include "relight/stage/people/person.h"

enum { USUAL_COMPONENTS = 80, CLASSIC_COMPONENTS = 5, MOST_EXPRESSIONS = 64, LANDMARK_STEPS = 8 };
/* Landmarks that miss the best pose by more than this share of their spread are no face's. */
#define WORST_MISS 0.3
/* Pixels across the face that are fitted. */
#define WIDEST 144
/* What a vertex that may be hidden counts for at first. */
#define UNPROVEN 0.02f

static void lm_fit_state_free(lm_fit_state *s) {
    lm_face_window_free(&s->window);
    lm_face_shading_free(&s->shading);
    lm_raster_free(&s->raster);
    free(s->moves);
    free(s->importance);
    free(s->reached);
    free(s->transfer);
    free(s->drawn);
    free(s->vertices);
    free(s->samples);
}

/* The largest components, whichever regions they belong to. */
static void choose_components(lm_fit_state *s) {
    const lm_face_basis *identity = &s->model->identity;
    int usual = s->options->method == LM_FIT_CLASSIC ? CLASSIC_COMPONENTS : USUAL_COMPONENTS;
    int wanted = s->options->components ? s->options->components : usual;
    s->identities = LM_MIN(LM_MIN(wanted, identity->count), LM_FIT_MOST_SHAPES - MOST_EXPRESSIONS);
    bool taken[LM_FACE_MAX_COMPONENTS] = {0};
    for (s->shapes = 0; s->shapes < s->identities; s->shapes++) {
        int best = -1;
        for (int k = 0; k < identity->count; k++)
            if (!taken[k] && (best < 0 || identity->deviations[k] > identity->deviations[best]))
                best = k;
        taken[s->components[s->shapes] = best] = true;
    }
    for (int k = 0; k < LM_MIN(s->model->expression.count, MOST_EXPRESSIONS); k++)
        s->components[s->shapes++] = k;
}

/* Moves the head, as it is turned, until the box of its face has this centre and height. */
static void place_in_box(const lm_fit_state *s, const double box[4]) {
    const lm_face_model *model = s->model;
    lm_face_fit *fit = s->fit;
    double x = box[0] + box[2] / 2, y = box[1] + box[3] / 2, b[4];
    double distance = fmax(0.14 * fit->camera.fy / box[3], 0.2);
    for (int round = 0; round < 8; round++) {
        fit->pose.translation =
            lm_vec3_sub(lm_vec3_scale(lm_camera_ray(&fit->camera, x, y), distance),
                        lm_mat3_apply(&fit->pose.rotation, s->pivot));
        if (!lm_face_bounds(fit, model->mean,
                            model->landmark_count ? model->landmarks : model->face,
                            model->landmark_count ? model->landmark_count : model->face_count, b))
            return;
        x += box[0] + box[2] / 2 - (b[0] + b[2]) / 2;
        y += box[1] + box[3] / 2 - (b[1] + b[3]) / 2;
        distance *= (b[3] - b[1]) / box[3];
    }
}

static lm_status pose_from_landmarks(lm_fit_state *s, lm_error *err) {
    const lm_face_model *model = s->model;
    lm_vec3 points[LM_FACE_LANDMARKS];
    double weights[LM_FACE_LANDMARKS], miss;
    if (!model->landmark_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the model has no landmarks; build it with them, or give a box instead");
    for (int i = 0; i < model->landmark_count; i++) {
        points[i] = lm_vec3_load(model->mean[model->landmarks[i]]);
        weights[i] = lm_pose_weight68(i);
    }
    lm_pose_problem problem = {model->landmark_count, points, s->options->landmarks, weights};
    if (!lm_pose_fit(&problem, &s->fit->camera, &s->fit->pose, &miss))
        return LM_FAIL(err, LM_BAD_DATA, "a pose needs %d landmarks that are not in a line",
                       LM_POSE_LEAST_LANDMARKS);
    lm_vec3 ahead = lm_mat3_apply(&s->fit->pose.rotation, (lm_vec3){0, 0, 1});
    if (miss > WORST_MISS || lm_vec3_dot(ahead, lm_vec3_unit(s->fit->pose.translation)) > 0.3)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no face that is turned to the camera has these landmarks; give Multi-PIE's "
                       "68 in order, from the picture's left, as x then y with y downwards");
    s->fit->landmark_miss = 0;
    return LM_OK;
}

static lm_status find_pose(lm_fit_state *s, lm_error *err) {
    const lm_fit_options *options = s->options;
    for (int i = 0; i < s->model->face_count; i++)
        s->pivot =
            lm_vec3_add(s->pivot, lm_vec3_scale(lm_vec3_load(s->model->mean[s->model->face[i]]),
                                                1.0 / s->model->face_count));
    double box[4];
    memcpy(box, options->box, sizeof box);
    if (options->landmarks) {
        LM_TRY(pose_from_landmarks(s, err));
        if (!options->posed ||
            !lm_face_bounds(s->fit, s->model->mean, s->model->landmarks, LM_FACE_LANDMARKS, box))
            return LM_OK;
        box[2] -= box[0], box[3] -= box[1];
    }
    if (!(box[2] > 0 && box[3] > 0) || (options->method == LM_FIT_LANDMARKS && !options->landmarks))
        return LM_FAIL(err, LM_BAD_USAGE, "say where the face is: give its landmarks%s",
                       options->method == LM_FIT_LANDMARKS ? "" : ", or a box with a size");
    s->fit->pose.rotation =
        lm_pose_rotation(options->angles[0], options->angles[1], options->angles[2]);
    place_in_box(s, box);
    return LM_OK;
}

/* The forehead and the rest of the head are often under hair, a hat or a collar, and count for
 * `rest`. */
static void weigh_vertices(lm_fit_state *s, float rest) {
    enum { LEFT_BROW = 19, RIGHT_BROW = 24 };
    const lm_face_model *model = s->model;
    const float brows = model->landmark_count ? fmaxf(model->mean[model->landmarks[LEFT_BROW]][1],
                                                      model->mean[model->landmarks[RIGHT_BROW]][1])
                                              : INFINITY;
    for (int v = 0; v < model->vertex_count; v++)
        s->importance[v] = rest;
    for (int i = 0; i < model->face_count; i++)
        if (model->mean[model->face[i]][1] <= brows)
            s->importance[model->face[i]] = 1;
}

/* Where white is 1, the lit side of a face shows about its albedo. */
static lm_status choose_skin(lm_fit_state *s, lm_error *err) {
    const lm_face_model *model = s->model;
    const lm_image *light = &s->window.light;
    double tone = s->options->skin_tone;
    if (tone == LM_FIT_TONE_AS_SEEN) {
        LM_AUTO_FREE float *seen = lm_alloc(model->face_count, sizeof *seen);
        if (!seen)
            return LM_FAIL_MEMORY(err);
        lm_camera camera = lm_face_window_camera(&s->window, s->fit->camera);
        for (int i = 0; i < model->face_count; i++) {
            double x = 0, y = 0;
            lm_vec3 point = lm_vec3_load(model->mean[model->face[i]]);
            (void)lm_camera_project(&camera, lm_head_pose_apply(&s->fit->pose, point), &x, &y);
            seen[i] = lm_luminance(lm_image_at(light, (int)LM_CLAMP(x, 0, light->width - 1),
                                               (int)LM_CLAMP(y, 0, light->height - 1)));
        }
        const double lit = lm_percentile(seen, model->face_count, 80);
        for (tone = 0; tone < 1 && lm_skin_albedo(tone, 0.5).y > 0.9 * lit;)
            tone += 1.0 / 32;
    }
    s->skin = lm_skin_albedo(tone, 0.5);
    return LM_OK;
}

static lm_status prepare(lm_fit_state *s, const lm_image *photo, lm_error *err) {
    LM_TRY(lm_face_window_cut(s->model, s->fit, photo, 0.3, WIDEST, &s->window, err));
    size_t batches = ((size_t)s->model->vertex_count + LM_BATCH - 1) / LM_BATCH;
    s->importance = lm_alloc(s->model->vertex_count, sizeof *s->importance);
    s->reached = lm_alloc(batches, LM_FIT_LAMPS * sizeof *s->reached);
    s->transfer = lm_alloc(batches, sizeof(float[LM_BATCH][3][LM_FIT_LAMP_ROW]));
    s->drawn = lm_alloc(batches, sizeof *s->drawn);
    s->vertices = lm_alloc_zeroed(batches, LM_BATCH * sizeof *s->vertices);
    s->samples = lm_alloc(lm_image_area(&s->window.light), sizeof *s->samples);
    if (!s->importance || !s->reached || !s->transfer || !s->drawn || !s->vertices || !s->samples)
        return LM_FAIL_MEMORY(err);
    weigh_vertices(s, UNPROVEN);
    lm_fit_place_lamps(&s->fit->light, 0.2);
    return choose_skin(s, err);
}

/* Solves for the light at the present shape. */
static lm_status light_up(lm_fit_state *s, double blur, bool harmonic, bool first, lm_error *err) {
    lm_fit_light_vertices(s, false);
    LM_TRY(lm_fit_compare(s, blur, first, err));
    return lm_fit_solve_light(s, harmonic, err);
}

/* From coarse to fine. Shadows are cast once a stage. */
static lm_status fit_pixels(lm_fit_state *s, lm_error *err) {
    static const struct {
        double blur, ring;
        int steps;
        float rest; /* more once the light is known well enough to tell skin from what hides it */
    } stages[] = {{3, 0, 2, UNPROVEN},  {2.5, 0.16, 2, UNPROVEN}, {2, 0.12, 3, 0.3f},
                  {1.4, 0.09, 3, 0.3f}, {1, 0.06, 3, 0.3f},       {1, 0.05, 2, 0.3f}};
    for (size_t i = 0; i < LM_COUNT(stages); i++) {
        bool harmonic = stages[i].ring == 0 || s->options->method == LM_FIT_HARMONIC;
        double blur = fmax(stages[i].blur * s->window.face_width / WIDEST, 0.8);
        if (!harmonic)
            lm_fit_place_lamps(&s->fit->light, stages[i].ring);
        weigh_vertices(s, stages[i].rest);
        if (i % 2)
            LM_TRY(lm_fit_linearise(s, err));
        for (int step = 0; step < stages[i].steps; step++) {
            LM_TRY(lm_fit_pose(s, step == 0, err));
            if (i == 0 && step == 0)
                LM_TRY(light_up(s, blur, true, true, err));
            LM_TRY(light_up(s, blur, harmonic, false, err));
            lm_fit_light_vertices(s, true);
            LM_TRY(lm_fit_compare(s, blur, false, err));
            LM_TRY(lm_fit_step(s, harmonic, err));
        }
    }
    return LM_OK;
}

lm_status lm_face_fit_photo(const lm_face_model *model, const lm_image *photo,
                            const lm_fit_options *options, lm_face_fit *fit, lm_error *err) {
    *fit = (lm_face_fit){lm_camera_pinhole((lm_size){photo->width, photo->height},
                                           options->fov > 0 ? options->fov : 35 * LM_DEGREE,
                                           LM_LONG_SIDE),
                         .tone = {1, 1, 1}, .shoulder = options->shoulder};
    LM_AUTO(lm_fit_state)
    s = {model, options, fit, lm_cpu_threads(options->threads), .landmark_noise = 0.004};
    choose_components(&s);
    LM_TRY(find_pose(&s, err));
    bool classic = options->method == LM_FIT_CLASSIC;
    if (!classic) {
        if (!(s.moves = lm_alloc(model->vertex_count, 6 * (size_t)s.shapes * sizeof *s.moves)))
            return LM_FAIL_MEMORY(err);
        LM_TRY(lm_fit_linearise(&s, err));
    }
    for (int step = 0; step < LANDMARK_STEPS && options->landmarks && !classic; step++)
        LM_TRY(lm_fit_step(&s, false, err));
    LM_TRY(prepare(&s, photo, err));
    bool searched = classic || options->method == LM_FIT_LANDMARKS;
    if (classic)
        LM_TRY(lm_fit_classic(&s, err));
    if (!searched)
        LM_TRY(fit_pixels(&s, err));
    LM_TRY(lm_fit_pose(&s, true, err));
    if (searched)
        LM_TRY(light_up(&s, 1, true, true, err));
    return light_up(&s, 1, options->method != LM_FIT_PIXELS, false, err);
}
