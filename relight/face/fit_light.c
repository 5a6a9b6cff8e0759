/* The light of a fit: what each lamp makes of each vertex, and the lamps' weights. */
#include <string.h>

#include "core/colour.h"
#include "core/gram.h"
#include "core/linear.h"
#include "core/sphere.h"
#include "relight/face/fit_state.h"

enum { LAMPS = LM_FIT_LAMPS, ROW = LM_FIT_LAMP_ROW };
_Static_assert(ROW % LM_GRAM_STEP == 0, "rows go to lm_gram_add as they are");

/* Where the lamps near the strongest one centre. Their strength is used up. */
static lm_vec3 take_strongest(const lm_face_light *light, double *strengths) {
    const double near = cos(22 * LM_DEGREE);
    int best = 0;
    for (int k = 0; k < LAMPS; k++)
        best = strengths[k] > strengths[best] ? k : best;
    lm_vec3 sum = lm_vec3_scale(light->directions[best], 1e-30);
    for (int k = 0; k < LAMPS; k++)
        if (lm_vec3_dot(light->directions[k], light->directions[best]) > near) {
            sum = lm_vec3_add(sum, lm_vec3_scale(light->directions[k], fmax(strengths[k], 0)));
            strengths[k] = -1;
        }
    return lm_vec3_unit(sum);
}

void lm_fit_place_lamps(lm_face_light *light, double radius) {
    for (int k = light->count; k < LAMPS; k++)
        light->directions[k] = lm_sphere_lattice(k % LM_FIT_EVEN_LAMPS, LM_FIT_EVEN_LAMPS);
    light->count = LAMPS;
    const lm_face_light old = *light;
    double strengths[LAMPS];
    /* Little is seen of a lamp behind the head, so its weight says little. */
    for (int k = 0; k < LAMPS; k++)
        strengths[k] = lm_luminance(old.weights[k]) * pow(0.5 + 0.5 * old.directions[k].z, 2);
    for (int ring = 0; ring < LM_FIT_RINGS; ring++) {
        lm_vec3 centre = take_strongest(&old, strengths), first, second;
        lm_frame_around(centre, &first, &second);
        for (int i = 0; i < LM_FIT_RING; i++) {
            double angle = 2 * LM_PI * i / (LM_FIT_RING - 1), reach = i ? radius : 0;
            lm_vec3 off = lm_vec3_add(lm_vec3_scale(first, reach * cos(angle)),
                                      lm_vec3_scale(second, reach * sin(angle)));
            light->directions[LM_FIT_EVEN_LAMPS + ring * LM_FIT_RING + i] =
                lm_vec3_unit(lm_vec3_add(centre, off));
        }
    }
    /* What the old rings gave goes to the nearest new lamp. */
    memset(light->weights[LM_FIT_EVEN_LAMPS], 0,
           (LAMPS - LM_FIT_EVEN_LAMPS) * sizeof *light->weights);
    for (int k = LM_FIT_EVEN_LAMPS; k < LAMPS; k++) {
        int nearest = 0;
        for (int i = 0; i < LAMPS; i++)
            if (lm_vec3_dot(light->directions[i], old.directions[k]) >
                lm_vec3_dot(light->directions[nearest], old.directions[k]))
                nearest = i;
        for (int c = 0; c < 3; c++)
            light->weights[nearest][c] += old.weights[k][c];
    }
}

static void fill_transfer(lm_fit_state *s, int batch, bool cast) {
    uint16_t *reached = s->reached + (size_t)batch * LAMPS;
    float *transfer = s->transfer + (size_t)batch * LM_BATCH * 3 * ROW;
    lm_batch3 shaded[ROW];
    memset(shaded[LAMPS], 0, sizeof *shaded);
    for (int k = 0; k < LAMPS; k++) {
        lm_vec3 direction = s->fit->light.directions[k];
        if (cast)
            reached[k] = (uint16_t)lm_face_shading_reach(&s->shading, batch, direction);
        lm_face_shade(&s->shading.points[batch], direction, reached[k], shaded[k]);
    }
    for (int i = 0; i < LM_BATCH; i++)
        for (int c = 0; c < 3; c++)
            for (int k = 0; k < ROW; k++)
                *transfer++ = shaded[k][c][i];
}

lm_status lm_fit_pose(lm_fit_state *s, bool cast, lm_error *err) {
    LM_TRY(lm_face_shading_pose(&s->shading, s->model, s->fit, cast, s->threads, err));
    lm_camera camera = lm_face_window_camera(&s->window, s->fit->camera);
    LM_TRY(lm_face_shading_draw(&s->shading, &camera, &s->raster, err));
    int batches = s->shading.batches;
    LM_AUTO_FREE bool *known = lm_alloc_zeroed(batches, sizeof *known);
    if (!known)
        return LM_FAIL_MEMORY(err);
    if (cast)
        memset(s->drawn, 0, batches * sizeof *s->drawn);
    memcpy(known, s->drawn, batches * sizeof *known);
    for (size_t i = 0; i < lm_image_area(&s->window.light); i++)
        if (lm_fragment_is_outside(&s->raster, &s->shading.mesh, &s->raster.fragments[i]))
            for (int k = 0; k < 3; k++)
                s->drawn[s->model->triangles[s->raster.fragments[i].triangle][k] / LM_BATCH] = true;
                /* Rays are cast at the shape that the scene was made of, or not at all. */
#pragma omp parallel for schedule(dynamic, 8) num_threads(s->threads)
    for (int batch = 0; batch < batches; batch++) {
        if (s->drawn[batch] && !known[batch] && !cast)
            s->drawn[batch] = false;
        if (s->drawn[batch])
            fill_transfer(s, batch, cast);
    }
    return LM_OK;
}

/* Of `points`, which are a batch's or differ a little from them. */
static void shade_batch(const lm_fit_state *s, int batch, const lm_points *points, lm_batch3 sum) {
    const lm_face_light *light = &s->fit->light;
    memset(sum, 0, sizeof(lm_batch3));
    for (int k = 0; k < LAMPS; k++) {
        const float *weight = light->weights[k];
        unsigned reached = s->reached[(size_t)batch * LAMPS + k];
        if (!reached || (weight[0] == 0 && weight[1] == 0 && weight[2] == 0))
            continue;
        lm_batch3 shaded;
        lm_face_shade(points, light->directions[k], reached, shaded);
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < LM_BATCH; i++)
                sum[c][i] += weight[c] * shaded[c][i];
    }
}

static void differentiate(lm_fit_state *s, int batch) {
    const double step = 0.05;
    lm_fit_vertex *vertices = s->vertices + (size_t)batch * LM_BATCH;
    lm_points changed[3] = {s->shading.points[batch], s->shading.points[batch],
                            s->shading.points[batch]};
    lm_vec3 tangents[LM_BATCH][2];
    for (int i = 0; i < LM_BATCH; i++) {
        lm_vec3 normal = lm_batch3_get(changed[2].normal, i);
        lm_frame_around(normal, &tangents[i][0], &tangents[i][1]);
        for (int t = 0; t < 2; t++) {
            lm_vec3 turned = lm_vec3_unit(lm_vec3_add(normal, lm_vec3_scale(tangents[i][t], step)));
            lm_batch3_set(changed[t].normal, i, turned);
            lm_batch3_set(changed[t].smooth, i, turned);
        }
    }
    memset(changed[2].diffuse, 0, sizeof changed[2].diffuse);
    lm_batch3 sums[3];
    for (int t = 0; t < 3; t++)
        shade_batch(s, batch, &changed[t], sums[t]);
    for (int i = 0; i < LM_BATCH; i++)
        for (int c = 0; c < 3; c++) {
            lm_fit_vertex *v = &vertices[i];
            lm_vec3 slope =
                lm_vec3_add(lm_vec3_scale(tangents[i][0], (sums[0][c][i] - v->colour[c]) / step),
                            lm_vec3_scale(tangents[i][1], (sums[1][c][i] - v->colour[c]) / step));
            lm_vec3_store(slope, v->turning[c]);
            v->gloss[c] = sums[2][c][i];
        }
}

static float dot(const float *a, const float *b) {
    float sums[8] = {0};
    for (int k = 0; k < ROW; k += 8)
        for (int i = 0; i < 8; i++)
            sums[i] += a[k + i] * b[k + i];
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

static void weights_by_channel(const lm_face_light *light, float weights[3][ROW]) {
    for (int k = 0; k < ROW; k++)
        for (int c = 0; c < 3; c++)
            weights[c][k] = k < LAMPS ? light->weights[k][c] : 0;
}

void lm_fit_light_vertices(lm_fit_state *s, bool fully) {
    float weights[3][ROW];
    weights_by_channel(&s->fit->light, weights);
#pragma omp parallel for schedule(dynamic, 8) num_threads(s->threads)
    for (int batch = 0; batch < s->shading.batches; batch++) {
        if (!s->drawn[batch])
            continue;
        for (size_t v = (size_t)batch * LM_BATCH; v < (size_t)(batch + 1) * LM_BATCH; v++)
            for (int c = 0; c < 3; c++)
                s->vertices[v].colour[c] = dot(s->transfer + (3 * v + c) * ROW, weights[c]);
        if (fully)
            differentiate(s, batch);
    }
}

/* A channel's normal equations, in full. Row LAMPS is the right-hand side. */
static void gather(const lm_fit_state *s, int c, double (*sums)[ROW]) {
    float rows[LM_GRAM_BATCH][ROW];
    int filled = 0;
    for (int i = 0; i < s->sample_count; i++) {
        const lm_fit_sample *sample = &s->samples[i];
        if (sample->vertex >= 0) {
            const float *transfer = s->transfer + (3 * (size_t)sample->vertex + c) * ROW;
            for (int k = 0; k < ROW; k++)
                rows[filled][k] = transfer[k] * sample->trust[c];
            rows[filled++][LAMPS] =
                (sample->miss[c] + s->vertices[sample->vertex].colour[c]) * sample->trust[c];
        }
        if (filled == LM_GRAM_BATCH || i == s->sample_count - 1)
            lm_gram_add(*rows, filled, ROW, *sums), filled = 0;
    }
    for (int i = 0; i < ROW; i++)
        for (int j = 0; j < i; j++)
            sums[j][i] = sums[i][j];
}

static double mean_diagonal(double (*sums)[ROW]) {
    double mean = 0;
    for (int k = 0; k < LAMPS; k++)
        mean += sums[k][k] / LAMPS;
    return mean;
}

static void solve_harmonics(double (*sums)[ROW], lm_face_light *light, int c) {
    double basis[LM_FIT_EVEN_LAMPS][9], a[9][9] = {0}, b[9] = {0};
    for (int k = 0; k < LM_FIT_EVEN_LAMPS; k++)
        lm_harmonics_basis(light->directions[k], basis[k]);
    for (int k = 0; k < LM_FIT_EVEN_LAMPS; k++) {
        double mixed[9] = {0};
        for (int l = 0; l < LM_FIT_EVEN_LAMPS; l++)
            for (int j = 0; j < 9; j++)
                mixed[j] += sums[k][l] * basis[l][j];
        for (int i = 0; i < 9; i++) {
            b[i] += basis[k][i] * sums[LAMPS][k];
            for (int j = 0; j < 9; j++)
                a[i][j] += basis[k][i] * mixed[j];
        }
    }
    for (int i = 1; i < 9; i++)
        a[i][i] += 1e-4 * a[0][0];
    if (!lm_cholesky_factor(9, *a))
        return;
    lm_cholesky_solve(9, *a, b);
    for (int k = 0; k < LAMPS; k++) {
        double weight = 0;
        for (int i = 0; i < 9 && k < LM_FIT_EVEN_LAMPS; i++)
            weight += b[i] * basis[k][i];
        light->weights[k][c] = (float)weight;
    }
}

/* Lamps of one colour come first, and each channel then keeps near them. On their own, the channels
 * would pick different lamps among those that the face cannot tell apart. They keep nearer still in
 * a camera's picture, whose curve makes shadows more colourful than any lamp did. */
static lm_status solve_lamps(double (*sums)[ROW][ROW], bool developed, lm_face_light *light,
                             lm_error *err) {
    LM_AUTO_FREE double *a = lm_alloc_zeroed((size_t)LAMPS * LAMPS, sizeof *a);
    if (!a)
        return LM_FAIL_MEMORY(err);
    double tint[3], b[LAMPS] = {0}, grey[LAMPS], ridge = 0;
    for (int c = 0; c < 3; c++) {
        double along = 0, square = 1e-300;
        for (int k = 0; k < LAMPS; k++) {
            along += sums[c][LAMPS][k] * light->weights[k][1];
            for (int l = 0; l < LAMPS; l++)
                square += sums[c][k][l] * light->weights[k][1] * light->weights[l][1];
        }
        tint[c] = fmax(along / square, 0);
        ridge += 3e-3 * mean_diagonal(sums[c]) * tint[c] * tint[c];
        for (int k = 0; k < LAMPS; k++) {
            b[k] += tint[c] * sums[c][LAMPS][k];
            for (int l = 0; l < LAMPS; l++)
                a[k * LAMPS + l] += tint[c] * tint[c] * sums[c][k][l];
        }
    }
    for (int k = 0; k < LAMPS; k++)
        a[k * LAMPS + k] += ridge;
    LM_TRY(lm_solve_non_negative(LAMPS, a, b, grey, err));
    for (int c = 0; c < 3; c++) {
        double pull = (developed ? 3 : 3e-2) * mean_diagonal(sums[c]), weights[LAMPS];
        for (int k = 0; k < LAMPS; k++) {
            memcpy(a + k * LAMPS, sums[c][k], LAMPS * sizeof *a);
            a[k * LAMPS + k] += pull;
            b[k] = sums[c][LAMPS][k] + pull * tint[c] * grey[k];
        }
        LM_TRY(lm_solve_non_negative(LAMPS, a, b, weights, err));
        for (int k = 0; k < LAMPS; k++)
            light->weights[k][c] = (float)weights[k];
    }
    return LM_OK;
}

lm_status lm_fit_solve_light(lm_fit_state *s, bool harmonic, lm_error *err) {
    LM_AUTO_FREE double(*sums)[ROW][ROW] = lm_alloc_zeroed(3, sizeof *sums);
    if (!sums)
        return LM_FAIL_MEMORY(err);
#pragma omp parallel for num_threads(LM_MIN(s->threads, 3))
    for (int c = 0; c < 3; c++) {
        gather(s, c, sums[c]);
        if (harmonic)
            solve_harmonics(sums[c], &s->fit->light, c);
    }
    return harmonic ? LM_OK : solve_lamps(sums, s->options->developed, &s->fit->light, err);
}
