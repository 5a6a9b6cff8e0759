#include "relight/stage/people/strands.h"

#include "relight/stage/people/shapes.h"

lm_status lm_strands_create(lm_model *model, int capacity, int length, lm_hair **hair,
                            lm_error *err) {
    if (model->hair_count == LM_MAX_HAIRS)
        return LM_FAIL(err, LM_BAD_DATA, "the model has no room for more hair");
    lm_hair *added = *hair = &model->hairs[model->hair_count++];
    *added = (lm_hair){.points_each = length + 2,
                       .points = lm_alloc((size_t)capacity * (length + 2), sizeof *added->points),
                       .colours = lm_alloc(capacity, sizeof *added->colours)};
    return added->points && added->colours ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_strands_add(lm_hair *hair, const lm_vec3 *path, double radius, lm_vec3 colour) {
    int last = hair->points_each - 3;
    float(*points)[4] = hair->points + (size_t)hair->strand_count * hair->points_each;
    for (int i = -1; i <= last + 1; i++) {
        /* A B-spline reaches an end point only if the next one is mirrored beyond it. */
        lm_vec3 p = i < 0      ? lm_vec3_mix(path[0], path[1], -1)
                    : i > last ? lm_vec3_mix(path[last], path[last - 1], -1)
                               : path[i];
        lm_vec3_store(p, points[i + 1]);
        points[i + 1][3] = (float)(radius * (1 - 0.6 * lm_ease(i, 0.5 * last, last + 1)));
    }
    lm_vec3_store(colour, hair->colours[hair->strand_count++]);
}

lm_vec3 lm_strand_colour(const lm_person *person, lm_random *random) {
    const lm_vec3 white = {0.48, 0.46, 0.43};
    lm_vec3 colour = lm_random_unit(random) < person->grey_share ? white : person->hair_colour;
    return lm_vec3_scale(colour, lm_random_uniform(random, 0.75, 1.25));
}
