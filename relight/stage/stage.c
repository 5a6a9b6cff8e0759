#include "relight/stage/stage.h"

#include <stdio.h>
#include <string.h>

#include "core/sphere.h"
#include "relight/pack.h"
#include "relight/stage/flash.h"

typedef struct {
    const lm_scene *scene;
    lm_sightings sightings;
    lm_patches patches;
    double lamp_radius;
} shoot;

static void shoot_free(void *state) {
    shoot *s = state;
    lm_sightings_free(&s->sightings);
    lm_patches_free(&s->patches);
    free(s);
}

static lm_status read_lamp(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const shoot *s = capture->state;
    const lm_view *view = &capture->view;
    LM_TRY(lm_image_create(image, view->size.width, view->size.height, 3, err));
    memset(image->pixels, 0, lm_image_values(image) * sizeof *image->pixels);
    return lm_flash(s->scene, &s->sightings, &s->patches,
                    lm_mat3_apply(&view->rotation, view->lamps[lamp]), s->lamp_radius, image, err);
}

/* Lamps just large enough to touch, so that a sharp highlight neither falls between them nor shows
 * them one by one. A few sparse lamps stay small, since they could never cover the sphere. */
static double lamp_radius(const lm_view *view) {
    const double widest_gap = 25 * LM_DEGREE, same = 0.999999;
    double gaps = 0;
    for (int i = 0; i < view->lamp_count; i++) {
        double nearest = cos(widest_gap);
        for (int j = 0; j < view->lamp_count; j++) {
            double cosine = lm_vec3_dot(view->lamps[i], view->lamps[j]);
            nearest = cosine < same ? LM_MAX(nearest, cosine) : nearest;
        }
        gaps += acos(nearest);
    }
    return 0.6 * gaps / view->lamp_count;
}

lm_status lm_stage_view(void *context, int index, lm_capture *capture, lm_error *err) {
    const lm_stage *stage = context;
    lm_view *view = &capture->view;
    shoot *s = lm_alloc_zeroed(1, sizeof *s);
    if (!s)
        return LM_FAIL_MEMORY(err);
    *capture = (lm_capture){{.fov = stage->fov,
                             .rotation = stage->rotations[index],
                             .lamp_count = stage->lamp_count,
                             .lamps = lm_alloc(stage->lamp_count, sizeof *view->lamps)},
                            .read = read_lamp,
                            .state = s,
                            .free_state = shoot_free};
    if (!view->lamps)
        return LM_FAIL_MEMORY(err);
    if (stage->camera_count > 1)
        snprintf(view->name, sizeof view->name, "cam%d", index);
    snprintf(view->person, sizeof view->person, "%s", stage->person);
    lm_mat3 to_camera = lm_mat3_transpose(view->rotation);
    for (int i = 0; i < stage->lamp_count; i++)
        view->lamps[i] = lm_mat3_apply(
            &to_camera, stage->lamps ? stage->lamps[i] : lm_sphere_lattice(i, stage->lamp_count));
    s->lamp_radius = lamp_radius(view);
    s->scene = &stage->figure->scene;
    lm_viewpoint viewpoint =
        lm_figure_viewpoint(stage->figure, stage->size, stage->fov, view->rotation);
    LM_TRY(lm_sightings_trace(s->scene, &viewpoint, stage->samples, stage->threads, &s->sightings,
                              view, err));
    return lm_patches_build(s->scene, &s->sightings, stage->threads, &s->patches, err);
}

/* Tells one rendering from another, as a hash of its files does for a folder. */
static lm_hash origin(const lm_stage *stage) {
    const double settings[] = {stage->lamp_count, stage->size.width, stage->size.height,
                               stage->fov,        stage->samples,    stage->figure->height};
    const lm_hash parts[] = {
        lm_model_hash(&stage->figure->model), lm_hash_bytes(settings, sizeof settings),
        lm_hash_bytes(stage->person, strlen(stage->person)),
        lm_hash_bytes(stage->rotations, stage->camera_count * sizeof *stage->rotations),
        lm_hash_bytes(stage->lamps, stage->lamps ? stage->lamp_count * sizeof *stage->lamps : 0)};
    return lm_hash_bytes(parts, sizeof parts);
}

lm_status lm_stage_pack(lm_stage *stage, const char *path, const lm_progress *progress,
                        lm_error *err) {
    return lm_pack_write(path, origin(stage), stage->camera_count, lm_stage_view, stage,
                         stage->threads, progress, err);
}
