#include "relight/stage/bust.h"

#include "relight/stage/people/hair.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/scalp.h"
#include "relight/stage/people/shapes.h"

static lm_status add_hair(const lm_person *person, const lm_skull *skull, lm_vec3 skin,
                          lm_model *model, lm_error *err) {
    if (person->hair == LM_HAIR_BALD)
        return LM_OK;
    LM_TRY(lm_scalp_darken(person, skull, skin, model, err));
    return lm_hair_grow(person, skull, model, err);
}

lm_status lm_add_hair(const lm_person *person, lm_vec3 skin, lm_model *model, lm_error *err) {
    LM_AUTO(lm_skull) skull = {0};
    LM_TRY(lm_skull_find(model, &skull, err));
    return add_hair(person, &skull, skin, model, err);
}

lm_status lm_bust_create(const lm_looks *looks, lm_model *model, lm_error *err) {
    lm_person person = lm_person_draw(looks);
    lm_face face = lm_face_draw(&person);
    *model = (lm_model){0};
    LM_TRY(lm_add_skin(&face, model, err));
    LM_TRY(lm_add_eyes(&face, model, err));
    LM_TRY(lm_add_shirt(&face, model, err));
    LM_TRY(lm_add_brows_and_lashes(&face, model, err));
    return lm_add_hair(&person, lm_skin_albedo(person.melanin, person.blood), model, err);
}

static lm_vec3 vertex_albedo(const lm_surface *s, int vertex) {
    const lm_image *texture = &s->material.texture;
    lm_vec3 albedo = lm_vec3_load(s->material.colour);
    if (s->colours)
        albedo = lm_vec3_times(albedo, lm_vec3_load(s->colours[vertex]));
    if (!s->uvs || !texture->pixels)
        return albedo;
    double u = s->uvs[vertex][0], v = -s->uvs[vertex][1];
    int x = (int)fmin((u - floor(u)) * texture->width, texture->width - 1);
    int y = (int)fmin((v - floor(v)) * texture->height, texture->height - 1);
    return lm_vec3_times(albedo, lm_vec3_load(lm_image_at(texture, x, y)));
}

/* Eyes, teeth and lashes, where they are surfaces of their own, are too small to count. */
static bool is_skin(const lm_skull *skull, const lm_surface *s) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < s->vertex_count; i++) {
        double y = lm_skull_from_model(skull, s->positions[i]).y;
        low = fmin(low, y);
        high = fmax(high, y);
    }
    return high > 0 && high - low > 80;
}

/* The mean albedo of the front of the face, and never 0. */
static lm_vec3 measure_skin(const lm_skull *skull, const lm_model *model) {
    lm_vec3 sum = {0.01, 0.01, 0.01};
    double count = 0.02;
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0, end = is_skin(skull, s) ? s->vertex_count : 0; i < end; i++) {
            lm_vec3 p = lm_skull_from_model(skull, s->positions[i]);
            bool on_cheek = p.y < -15 && p.y > -45, on_forehead = p.y > 30 && p.y < 55;
            if (p.z > 40 && (on_cheek || on_forehead)) {
                sum = lm_vec3_add(sum, vertex_albedo(s, i));
                count++;
            }
        }
    return lm_vec3_scale(sum, 1 / count);
}

lm_status lm_head_dress(const lm_looks *looks, lm_model *model, lm_error *err) {
    bool toned = looks->skin_tone.kind != LM_UNSET, flushed = looks->skin_flush.kind != LM_UNSET;
    bool haired = looks->hair || looks->hair_colour || looks->hair_curl.kind != LM_UNSET;
    if (!toned && !flushed && !haired)
        return LM_OK;
    lm_person person = lm_person_draw(looks);
    LM_AUTO(lm_skull) skull = {0};
    LM_TRY(lm_skull_find(model, &skull, err));
    lm_vec3 skin = measure_skin(&skull, model);
    lm_vec3 filter = lm_vec3_over(lm_skin_albedo(person.melanin, flushed ? person.blood : 0.5),
                                  toned ? skin : lm_skin_albedo(person.melanin, 0.5));
    for (lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        if (is_skin(&skull, s))
            lm_vec3_store(lm_vec3_times(lm_vec3_load(s->material.colour), filter),
                          s->material.colour);
    return haired ? add_hair(&person, &skull, lm_vec3_times(skin, filter), model, err) : LM_OK;
}
