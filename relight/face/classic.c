/* The classic fit. The pose is given. Each component in turn tries evenly spaced values in its
 * interval, and keeps the one whose shading, under the harmonic light that suits it best, is
 * nearest the photograph. After each round the intervals shrink by two thirds about those values.
 */
#include <string.h>

#include "core/colour.h"
#include "core/linear.h"
#include "relight/face/fit_state.h"

enum { USUAL_ROUNDS = 6, TRIES_EACH_WAY = 3 };
#define FIRST_REACH 3.0 /* standard deviations each way */

typedef struct {
    lm_fit_state *state;
    float (*positions)[3], (*normals)[3], (*albedo)[3];
    bool *counted; /* the pixels that the mean face covers; the same for every try */
} search;

static void search_free(search *s) {
    free(s->positions);
    free(s->counted);
}

static lm_status draw(search *t, lm_raster_mesh *mesh, lm_error *err) {
    lm_fit_state *s = t->state;
    *mesh = (lm_raster_mesh){s->model->vertex_count, s->model->triangle_count, t->positions,
                             s->model->triangles};
    lm_face_positions(s->model, &s->fit->weights, t->positions);
    lm_raster_normals(mesh, t->normals);
    lm_camera camera = lm_face_window_camera(&s->window, s->fit->camera);
    return lm_raster_draw(&s->raster, mesh, &s->fit->pose, &camera, err);
}

/* The mean squared difference in luminance that the best light leaves. */
static lm_status score(search *t, double *error, lm_error *err) {
    const lm_fit_state *s = t->state;
    lm_raster_mesh mesh;
    LM_TRY(draw(t, &mesh, err));
    double a[9][9] = {0}, b[9] = {0}, square = 0, count = 0;
    for (size_t i = 0; i < lm_image_area(&s->window.light); i++) {
        const lm_fragment *f = &s->raster.fragments[i];
        if (!t->counted[i] || !lm_fragment_is_outside(&s->raster, &mesh, f))
            continue;
        float normal[3], albedo[3];
        lm_fragment_blend(f, &mesh, *t->normals, 3, normal);
        lm_fragment_blend(f, &mesh, *t->albedo, 3, albedo);
        double basis[9], seen = lm_luminance(s->window.light.pixels + 3 * i);
        double grey = lm_luminance(albedo);
        lm_harmonics_basis(lm_vec3_load(normal), basis);
        for (int m = 0; m < 9; m++) {
            b[m] += grey * basis[m] * seen;
            for (int n = 0; n <= m; n++)
                a[m][n] += grey * grey * basis[m] * basis[n];
        }
        square += seen * seen, count++;
    }
    double light[9];
    memcpy(light, b, sizeof light);
    *error = INFINITY;
    if (!lm_cholesky_factor(9, *a))
        return LM_OK;
    lm_cholesky_solve(9, *a, light);
    for (int m = 0; m < 9; m++)
        square -= light[m] * b[m];
    *error = square / count;
    return LM_OK;
}

/* `error` is that of the present weights, before and after. */
static lm_status search_interval(search *t, double *weight, double reach, double *error,
                                 lm_error *err) {
    double middle = *weight, best = middle;
    for (int i = -TRIES_EACH_WAY; i <= TRIES_EACH_WAY; i++) {
        double tried = INFINITY;
        *weight = middle + reach * i / TRIES_EACH_WAY;
        if (i != 0 && fabs(*weight) <= FIRST_REACH)
            LM_TRY(score(t, &tried, err));
        if (tried < *error)
            *error = tried, best = *weight;
    }
    *weight = best;
    return LM_OK;
}

lm_status lm_fit_classic(lm_fit_state *s, lm_error *err) {
    size_t count = s->model->vertex_count, area = lm_image_area(&s->window.light);
    LM_AUTO(search)
    t = {s, lm_alloc(3 * count, sizeof *t.positions), .counted = lm_alloc(area, sizeof *t.counted)};
    if (!t.positions || !t.counted)
        return LM_FAIL_MEMORY(err);
    t.normals = t.positions + count, t.albedo = t.normals + count;
    lm_face_albedo(s->model, &s->fit->weights, t.albedo);
    lm_raster_mesh mesh;
    LM_TRY(draw(&t, &mesh, err));
    for (size_t i = 0; i < area; i++) {
        int triangle = s->raster.fragments[i].triangle;
        t.counted[i] = triangle >= 0 && s->importance[mesh.triangles[triangle][0]] == 1;
    }
    double error, reach = FIRST_REACH;
    LM_TRY(score(&t, &error, err));
    for (int round = 0; round < (s->options->rounds ? s->options->rounds : USUAL_ROUNDS); round++) {
        for (int k = 0; k < s->identities; k++)
            LM_TRY(search_interval(&t, &s->fit->weights.identity[s->components[k]], reach, &error,
                                   err));
        reach /= 3;
    }
    return LM_OK;
}
