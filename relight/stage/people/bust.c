#include "relight/stage/bust.h"

#include "relight/stage/people/mesher.h"
#include "relight/stage/people/person.h"
#include "relight/stage/people/shapes.h"

static double figure(const void *subject, lm_vec3 p) {
    (void)subject;
    double head = lm_shape_egg(p, (lm_vec3){0, 0, 0}, (lm_vec3){75, 115, 95});
    double neck = lm_shape_rod(p, (lm_vec3){0, 0, -15}, 50, (lm_vec3){0, -200, -25}, 55);
    double chest = lm_shape_egg(p, (lm_vec3){0, -320, -25}, (lm_vec3){220, 150, 110});
    return lm_shape_join(lm_shape_join(head, neck, 10), chest, 30);
}

static lm_vec3 paint(const void *subject, lm_vec3 p) {
    const lm_person *person = subject;
    return lm_skin_albedo(person->melanin, person->blood + 0.1 * lm_noise(person->random, p, 10));
}

lm_status lm_bust_create(const lm_looks *looks, lm_model *model, lm_error *err) {
    lm_person person = lm_person_draw(looks);
    lm_sculpt skin = {
        figure,  paint,
        &person, {{-240, -90, 90, 240, 3}, {-380, -90, 90, 130, 3}, {-150, 0, 90, 130, 3}},
        0.028f,  0.45f};
    *model = (lm_model){0};
    return lm_sculpt_mesh(&skin, model, err);
}

lm_status lm_head_dress(const lm_looks *looks, lm_model *model, lm_error *err) {
    (void)model;
    if (looks->hair > LM_HAIR_BALD || looks->skin_tone.kind != LM_UNSET)
        return LM_FAIL(err, LM_BAD_USAGE, "only a bust takes hair or a skin tone");
    return LM_OK;
}
