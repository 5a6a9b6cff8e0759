#include "relight/face/dress.h"

#include <string.h>

#include "relight/face/chart.h"
#include "relight/face/raster.h"
#include "relight/face/template.h"
#include "relight/stage/people/mesher.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

/* The average face, to which the chart refers, with this person's brows and colouring. */
static lm_face sculpt_of(const lm_person *person) {
    lm_face sculpt = lm_template_face(), own = lm_face_draw(person);
    sculpt.person = person;
    sculpt.brow_height = own.brow_height;
    sculpt.brow_fullness = own.brow_fullness;
    return sculpt;
}

/* The mean albedo of the face, and never 0. */
static lm_vec3 skin_of(const lm_face_model *model, const lm_surface *surface) {
    lm_vec3 sum = {1e-4, 1e-4, 1e-4};
    for (int i = 0; i < model->face_count; i++)
        sum = lm_vec3_step(sum, lm_vec3_load(surface->colours[model->face[i]]),
                           1.0 / model->face_count);
    return sum;
}

static void colour_skin(const lm_dresser *dresser, const lm_face *sculpt,
                        const lm_surface *surface) {
    const lm_face_source *source = dresser->source;
    lm_vec3 tone = lm_skin_albedo(sculpt->person->melanin, sculpt->person->blood);
    lm_vec3 filter = lm_vec3_over(tone, skin_of(&source->model, surface));
    for (int i = 0; i < surface->vertex_count; i++) {
        lm_vec3 colour = lm_vec3_load(surface->colours[i]);
        if (dresser->kinds[i] == LM_VERTEX_SKIN)
            colour = !dresser->plain                ? lm_vec3_times(colour, filter)
                     : source->model.landmark_count ? lm_skin_paint(sculpt, dresser->chart[i])
                                                    : tone;
        else if (dresser->plain && !source->builtin)
            colour = (lm_vec3){0.55, 0.5, 0.44};
        lm_vec3_store((lm_vec3){fmin(colour.x, 1), fmin(colour.y, 1), fmin(colour.z, 1)},
                      surface->colours[i]);
    }
}

lm_status lm_dress_model(lm_face_source *source, lm_error *err) {
    lm_face_model *model = &source->model;
    if (!model->landmark_count || !lm_face_model_is_plain(model))
        return LM_OK;
    LM_AUTO_FREE lm_vec3 *chart = NULL;
    LM_TRY(lm_face_chart(model, &chart, err));
    lm_face average = lm_template_face();
    for (int i = 0; i < model->vertex_count; i++)
        lm_vec3_store(lm_template_colour(&average, chart[i]), model->mean_colour[i]);
    return LM_OK;
}

lm_status lm_dress_bare(const lm_dresser *dresser, const lm_face_subject *subject,
                        lm_surface *surface, lm_error *err) {
    LM_TRY(lm_face_surface(&dresser->source->model, &subject->weights, surface, err));
    lm_person person = lm_person_draw(&subject->looks);
    lm_face sculpt = sculpt_of(&person);
    if (dresser->plain || subject->looks.skin_tone.kind != LM_UNSET)
        colour_skin(dresser, &sculpt, surface);
    return LM_OK;
}

static void drop_replaced(const lm_dresser *dresser, lm_surface *s) {
    int kept = 0;
    for (int t = 0; t < s->triangle_count; t++)
        if (dresser->kinds[s->triangles[t][0]] != LM_VERTEX_REPLACED)
            memmove(s->triangles[kept++], s->triangles[t], sizeof *s->triangles);
    s->triangle_count = kept;
}

/* Eases the foot of the neck onto the body that the shirt is cut for. */
static void seat(const lm_dresser *dresser, const lm_face *sculpt, float (*positions)[3]) {
    for (int i = 0; i < dresser->source->model.vertex_count; i++) {
        lm_vec3 start = lm_vec3_scale(lm_vec3_load(positions[i]), 1 / LM_MILLIMETRE), p = start;
        double share =
            lm_ease(dresser->chart[i].y + 0.45 * fmax(dresser->chart[i].z + 20, 0), -85, -135);
        for (int step = 0; share > 0 && step < 3; step++) {
            double d = lm_body_distance(sculpt, p);
            lm_vec3 slope = {lm_body_distance(sculpt, (lm_vec3){p.x + 0.1, p.y, p.z}) - d,
                             lm_body_distance(sculpt, (lm_vec3){p.x, p.y + 0.1, p.z}) - d,
                             lm_body_distance(sculpt, (lm_vec3){p.x, p.y, p.z + 0.1}) - d};
            p = lm_vec3_step(p, slope, -d / (lm_vec3_length(slope) + 1e-9));
        }
        if (share > 0)
            lm_vec3_store(lm_vec3_scale(lm_vec3_mix(start, p, share), LM_MILLIMETRE), positions[i]);
    }
}

typedef struct {
    const lm_face *sculpt;
    lm_vec3 colour;
} chest;

/* It lies just under the model's skin, and shows only where that ends above the neckline. */
static double chest_distance(const void *subject, lm_vec3 p) {
    return lm_body_distance(((const chest *)subject)->sculpt, p) + 0.7 +
           22 * lm_ease(p.y + 0.45 * fmax(p.z + 20, 0), -135, -95);
}

static lm_vec3 chest_colour(const void *subject, lm_vec3 p) {
    (void)p;
    return ((const chest *)subject)->colour;
}

static lm_status add_body(const lm_dresser *dresser, const lm_face *sculpt, lm_vec3 skin,
                          lm_model *bust, lm_error *err) {
    lm_sculpt under = {
        chest_distance,
        chest_colour,
        &(chest){sculpt, skin},
        {{-105, -105, 105, 105, 4}, {-225, -225, -100, -100, 4}, {-110, -110, 90, 90, 4}},
        bust->surfaces[0].material};
    LM_TRY(dresser->source->builtin ? LM_OK : lm_sculpt_mesh(&under, bust, err));
    return lm_add_shirt(sculpt, bust, err);
}

lm_status lm_dress(const lm_dresser *dresser, const lm_face_subject *subject, lm_model *bust,
                   lm_error *err) {
    const lm_face_model *model = &dresser->source->model;
    *bust = (lm_model){.surface_count = 1};
    lm_surface *skin = &bust->surfaces[0];
    LM_TRY(lm_dress_bare(dresser, subject, skin, err));
    drop_replaced(dresser, skin);
    lm_person person = lm_person_draw(&subject->looks);
    lm_face sculpt = sculpt_of(&person);
    LM_AUTO_FREE float(*rest)[3] = lm_alloc(model->vertex_count, sizeof *rest);
    if (!rest)
        return LM_FAIL_MEMORY(err);
    memcpy(rest, model->mean, model->vertex_count * sizeof *rest);
    lm_face_basis_add(&model->identity, subject->weights.identity, model->vertex_count, rest);

    if (dresser->has_scalp) {
        if (!dresser->source->builtin) {
            seat(dresser, &sculpt, rest);
            seat(dresser, &sculpt, skin->positions);
            lm_raster_normals(&(lm_raster_mesh){skin->vertex_count, skin->triangle_count,
                                                skin->positions, skin->triangles},
                              skin->normals);
        }
        lm_vec3 tone = skin_of(model, skin);
        LM_TRY(add_body(dresser, &sculpt,
                        dresser->plain ? lm_skin_albedo(person.melanin, person.blood) : tone, bust,
                        err));
        /* Hair grows on the face at rest, so that it is the same in every expression. */
        float(*posed)[3] = skin->positions;
        skin->positions = rest;
        lm_status status = lm_add_hair(&person, tone, bust, err);
        skin->positions = posed;
        LM_TRY(status);
    }
    return model->landmark_count
               ? lm_dress_features(dresser, &sculpt, subject->gaze, rest, bust, err)
               : LM_OK;
}
