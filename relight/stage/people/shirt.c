#include "relight/stage/people/mesher.h"
#include "relight/stage/people/parts.h"
#include "relight/stage/people/shapes.h"

typedef struct {
    const lm_face *face;
    lm_random random;
    lm_vec3 colour;
    double scoop;   /* how far the neckline dips at the front */
    double stripes; /* their contrast */
} shirt;

/* How far the cloth at `p` is from the edge of the neck hole; negative in the hole. */
static double past_neckline(const shirt *s, lm_vec3 p) {
    double front = lm_ease(p.z, -45, 45), radius = s->face->neck_radius;
    lm_vec3 centre = {0, -102 - s->scoop * front, -20};
    return lm_shape_ball((lm_vec3){p.x, LM_MIN(p.y, centre.y), p.z}, centre, radius + 29);
}

static double distance(const void *subject, lm_vec3 p) {
    const shirt *s = subject;
    double cloth = lm_body_distance(s->face, p) - 6, edge = past_neckline(s, p);
    if (fabs(cloth) < 14) {
        /* Folds hang from the shoulders towards the breastbone. */
        lm_vec3 hanging = {p.x - 0.003 * p.x * (p.y + 200), p.y / 5, p.z / 2};
        double folds = 3.5 * lm_mottle(s->random, hanging, 24) + lm_mottle(s->random, hanging, 11);
        cloth -= (folds + 1) * lm_ease(edge, 10, 70) + 2.2 * lm_ease(edge, 16, 12);
    }
    return lm_shape_carve(cloth, edge, 3);
}

static lm_vec3 paint(const void *subject, lm_vec3 p) {
    const shirt *s = subject;
    double edge = past_neckline(s, p), stripe = lm_ease(sin(p.y / 4.5), 0, 0.7);
    double seams = lm_bump((edge - 15) / 2, 0) + lm_bump((fabs(p.x) - 152) / 2, 0);
    lm_vec3 colour = lm_vec3_mix(s->colour, (lm_vec3){0.6, 0.59, 0.56},
                                 s->stripes * stripe * lm_ease(edge, 14, 17));
    return lm_vec3_scale(colour, 1 + 0.13 * lm_mottle(s->random, p, 1.5) - 0.25 * seams);
}

lm_status lm_add_shirt(const lm_face *face, lm_model *model, lm_error *err) {
    static const lm_vec3 dyes[] = {{0.02, 0.035, 0.09}, {0.15, 0.022, 0.03},   {0.04, 0.11, 0.07},
                                   {0.55, 0.54, 0.5},   {0.025, 0.025, 0.028}, {0.5, 0.3, 0.05},
                                   {0.2, 0.32, 0.48},   {0.2, 0.2, 0.21},      {0.04, 0.1, 0.15}};
    lm_random random = lm_random_for(face->person->random, "shirt");
    shirt s = {face, random, dyes[lm_random_below(&random, LM_COUNT(dyes))]};
    s.scoop = lm_random_uniform(&random, 18, 42);
    s.stripes = lm_random_unit(&random) < 0.2 ? 0.7 : 0;
    lm_sculpt cloth = {
        distance,
        paint,
        &s,
        {{-260, -80, 80, 260, 3}, {-380, -215, -120, -100, 2.6}, {-145, -50, 60, 105, 3}},
        {{1, 1, 1}, .specular = 0.008f, .roughness = 0.85f}};
    return lm_sculpt_mesh(&cloth, model, err);
}
