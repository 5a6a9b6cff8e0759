#include "relight/stage/people/scalp.h"

#include "relight/stage/people/shapes.h"

double lm_scalp_depth(const lm_person *person, lm_vec3 p) {
    /* The hairline's height every 10 degrees from the forehead: temple, sideburn, ear and nape. */
    static const double heights[] = {65, 66, 66,  63,  54,  38,  24,  6,   -22, 16,
                                     22, 8,  -28, -50, -62, -68, -70, -70, -70};
    double turn = fabs(atan2(p.x, p.z)) / LM_DEGREE;
    double receded = 14 * lm_square(person->ruggedness) * lm_bump((turn - 33) / 16, 0);
    double ragged = 2.5 * lm_mottle(person->random, p, 9);
    return p.y - lm_curve(heights, LM_COUNT(heights), turn / 10) - receded + ragged;
}

static double density(const lm_person *person, lm_vec3 p) {
    bool beyond_head = p.y < -78 || (fabs(p.x) > 79 && p.y < 25);
    return beyond_head ? 0 : lm_ease(lm_scalp_depth(person, p), -7, 9);
}

/* Walks the scalp and drops a root after every `spacing` of its area. Gives the area. */
static double sow(const lm_person *person, const lm_skull *skull, const lm_model *model,
                  double spacing, int count, lm_vec3 *roots) {
    lm_random random = lm_random_for(person->random, "roots");
    double area = 0;
    int sown = 0;
    for (const lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++)
        for (int i = 0; i < s->triangle_count; i++) {
            lm_vec3 c[3];
            double whole = lm_skull_triangle(skull, s, i, c);
            area +=
                whole * density(person, lm_vec3_mix(lm_vec3_mix(c[0], c[1], 0.5), c[2], 1.0 / 3));
            for (; sown < count && (sown + 0.5) * spacing < area; sown++) {
                lm_vec3 on_edge = lm_vec3_mix(c[0], c[1], lm_random_unit(&random));
                lm_vec3 root = lm_vec3_mix(c[2], on_edge, sqrt(lm_random_unit(&random)));
                int slot = lm_random_below(&random, sown + 1);
                roots[sown] = slot < sown ? roots[slot] : root;
                roots[slot] = root;
            }
        }
    return area;
}

lm_status lm_scalp_roots(const lm_person *person, const lm_skull *skull, const lm_model *model,
                         int count, lm_vec3 *roots, lm_error *err) {
    double area = sow(person, skull, model, 0, 0, roots);
    if (!(area > 0))
        return LM_FAIL(err, LM_BAD_DATA, "the mesh has no scalp to grow hair on; use a whole head");
    sow(person, skull, model, area / count, count, roots);
    return LM_OK;
}

lm_status lm_scalp_darken(const lm_person *person, const lm_skull *skull, lm_vec3 skin,
                          lm_model *model, lm_error *err) {
    const lm_vec3 unchanged = {1, 1, 1};
    lm_vec3 hair = lm_vec3_mix(person->hair_colour, unchanged, 0.25 * person->grey_share);
    lm_vec3 filter = {fmin(0.7 * hair.x / skin.x, 1), fmin(0.7 * hair.y / skin.y, 1),
                      fmin(0.7 * hair.z / skin.z, 1)};
    for (lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        bool painted = s->colours;
        if (!painted && !(s->colours = lm_alloc(s->vertex_count, sizeof *s->colours)))
            return LM_FAIL_MEMORY(err);
        for (int i = 0; i < s->vertex_count; i++) {
            lm_vec3 p = lm_skull_from_model(skull, s->positions[i]);
            double cover = 0.85 * density(person, p) * lm_ease(lm_scalp_depth(person, p), -3, 20);
            lm_vec3 colour = painted ? lm_vec3_load(s->colours[i]) : unchanged;
            lm_vec3_store(lm_vec3_times(colour, lm_vec3_mix(unchanged, filter, cover)),
                          s->colours[i]);
        }
    }
    return LM_OK;
}
