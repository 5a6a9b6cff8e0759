#include "relight/face/fit_equations.h"

/* Skins lie near a line through the logarithms of their colours, and light is near white. How far
 * along the line is all but fixed: left free, a dark and glossy skin explains any freckle.
 * A camera makes its light white and its colours richer, so there a tint is more likely the skin's.
 */
static void add_tone_priors(const lm_fit_state *s, equations *e) {
    const double usual[3] = {s->skin.x, s->skin.y, s->skin.z};
    static const struct {
        bool skin; /* or else the light */
        float along[3];
        double deviation[2]; /* as the light fell, and developed */
    } priors[] = {{true, {1 / 3.f, 1 / 3.f, 1 / 3.f}, {0.04, 0.04}},
                  {true, {1.25f, 0, -1}, {0.15, 0.4}},
                  {true, {-0.55f, 1, -0.5f}, {0.06, 0.12}},
                  {false, {1, 0, -1}, {0.35, 0.2}},
                  {false, {-0.5f, 1, -0.5f}, {0.08, 0.06}}};
    const lm_surface *surface = &s->shading.body.surfaces[0];
    const lm_face_basis *colour = &s->model->colour;
    double albedo[3] = {0}, light[3] = {0}, changes[LM_FIT_MOST_COLOURS][3] = {0};
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < s->model->face_count; i++) {
            uint32_t v = s->model->face[i];
            albedo[c] += surface->colours[v][c] / (double)s->model->face_count;
            for (int k = 0; k < e->colours; k++)
                changes[k][c] += colour->vectors[(size_t)k * s->model->vertex_count + v][c] *
                                 colour->deviations[k] / (double)s->model->face_count;
        }
        for (int k = 0; k < LM_FIT_LAMPS; k++)
            light[c] += s->fit->light.weights[k][c] * pow(1 + s->fit->light.directions[k].z, 2);
    }
    for (size_t i = 0; i < LM_COUNT(priors); i++) {
        bool skin = priors[i].skin;
        const float *along = priors[i].along;
        float row[MOST] = {0};
        double miss = 0;
        for (int c = 0; c < 3; c++) {
            row[TONE + c] = along[c];
            miss += along[c] * (skin ? log(usual[c] / fmax(albedo[c], 1e-4))
                                     : log(fmax(light[c], 0) + 0.01 * fabs(light[1]) + 1e-30));
            for (int k = 0; k < e->colours && skin; k++)
                row[SHAPES + s->shapes + k] +=
                    (float)(along[c] * s->fit->tone[c] * changes[k][c] / fmax(albedo[c], 1e-4));
        }
        add_equation(e, row, miss, priors[i].deviation[s->options->developed]);
    }
}

void lm_fit_add_priors(const lm_fit_state *s, equations *e) {
    const double fixed = 1e-6;
    lm_camera usual = lm_camera_pinhole(s->fit->camera.size, 35 * LM_DEGREE, LM_LONG_SIDE);
    if (s->options->fov > 0)
        add_prior(e, FOCAL, 0, fixed);
    else
        add_prior(e, FOCAL, log(usual.fx / s->fit->camera.fx), 0.5);
    for (int k = 0; k < s->shapes; k++)
        add_prior(e, SHAPES + k, -*weight_of(s, k), k < s->identities ? 1 : 0.25);
    for (int k = 0; k < e->colours; k++)
        add_prior(e, SHAPES + s->shapes + k, -s->fit->weights.colour[k], 1);
    if (s->sample_count)
        add_tone_priors(s, e);
    /* No step goes far beyond where the equations hold. */
    for (int k = 0; k < 3; k++) {
        add_prior(e, TURN + k, 0, 0.2);
        add_prior(e, SHIFT + k, 0, 0.2 * e->centre.z);
        add_prior(e, TONE + k, 0, 0.3);
    }
    add_prior(e, FOCAL, 0, 0.5);
}
