/* A Gauss-Newton step of pose, focal length, shape and colour. */
#include <string.h>

#include "core/linear.h"
#include "core/percentile.h"
#include "relight/face/fit_equations.h"

static void equations_free(equations *e) {
    free(e->a);
}

static const lm_face_basis *basis_of(const lm_fit_state *s, int shape) {
    return shape < s->identities ? &s->model->identity : &s->model->expression;
}

lm_status lm_fit_linearise(lm_fit_state *s, lm_error *err) {
    const float step = 0.05f;
    const int count = s->model->vertex_count;
    LM_AUTO_FREE float(*room)[3] = lm_alloc(4 * (size_t)count, sizeof *room);
    if (!room)
        return LM_FAIL_MEMORY(err);
    float(*positions)[3] = room, (*normals)[3] = room + count, (*moved)[3] = normals + count,
    (*turned)[3] = moved + count;
    lm_raster_mesh mesh = {count, s->model->triangle_count, positions, s->model->triangles};
    lm_face_positions(s->model, &s->fit->weights, positions);
    lm_raster_normals(&mesh, normals);
    mesh.positions = moved;
    for (int k = 0; k < s->shapes; k++) {
        float(*vector)[3] = basis_of(s, k)->vectors + (size_t)s->components[k] * count;
        float deviation = basis_of(s, k)->deviations[s->components[k]];
        for (int v = 0; v < count; v++)
            for (int i = 0; i < 3; i++)
                moved[v][i] = positions[v][i] + step * deviation * vector[v][i];
        lm_raster_normals(&mesh, turned);
        for (int v = 0; v < count; v++)
            for (int i = 0; i < 3; i++) {
                float *moves = s->moves + 6 * (size_t)v * s->shapes + k;
                moves[(size_t)i * s->shapes] = deviation * vector[v][i];
                moves[(size_t)(3 + i) * s->shapes] = (turned[v][i] - normals[v][i]) / step;
            }
    }
    return LM_OK;
}

/* Where a point is seen, and how its x and y change with it. */
typedef struct {
    double at[2], off_centre[2];
    lm_vec3 point, slopes[2];
} sight;

static sight look(const lm_camera *camera, lm_vec3 point) {
    sight s = {.point = point};
    (void)lm_camera_project(camera, point, &s.at[0], &s.at[1]);
    s.off_centre[0] = s.at[0] - camera->cx, s.off_centre[1] = s.at[1] - camera->cy;
    s.slopes[0] = lm_vec3_scale((lm_vec3){camera->fx, 0, s.off_centre[0]}, -1 / point.z);
    s.slopes[1] = lm_vec3_scale((lm_vec3){0, -camera->fy, s.off_centre[1]}, -1 / point.z);
    return s;
}

/* Adds how `along` . the position (`part` 0) or normal (1) of a vertex changes with each shape. */
static void add_shapes(const lm_fit_state *s, int vertex, int part, lm_vec3 along, float *row) {
    lm_mat3 back = lm_mat3_transpose(s->fit->pose.rotation);
    float v[3];
    lm_vec3_store(lm_mat3_apply(&back, along), v);
    const float *x = s->moves + (6 * (size_t)vertex + 3 * (size_t)part) * s->shapes,
                *y = x + s->shapes, *z = y + s->shapes;
#pragma omp simd
    for (int k = 0; k < s->shapes; k++)
        row[SHAPES + k] += v[0] * x[k] + v[1] * y[k] + v[2] * z[k];
}

static void add_vector(lm_vec3 v, float *to) {
    to[0] += (float)v.x, to[1] += (float)v.y, to[2] += (float)v.z;
}

/* Adds how `across` x + `down` y of a vertex's image changes. A longer lens also steps back, so
 * that the face keeps its size and only the perspective changes. */
static void add_motion(const lm_fit_state *s, const equations *e, int vertex, const sight *seen,
                       double across, double down, float *row) {
    lm_vec3 along =
        lm_vec3_add(lm_vec3_scale(seen->slopes[0], across), lm_vec3_scale(seen->slopes[1], down));
    add_vector(lm_vec3_cross(lm_vec3_sub(seen->point, e->centre), along), row + TURN);
    add_vector(along, row + SHIFT);
    row[FOCAL] +=
        (float)(across * seen->off_centre[0] + down * seen->off_centre[1] + along.z * e->centre.z);
    add_shapes(s, vertex, 0, along, row);
}

static lm_status add_landmarks(lm_fit_state *s, equations *e, lm_error *err) {
    const lm_face_model *model = s->model;
    LM_AUTO_FREE float(*positions)[3] = lm_alloc(model->vertex_count, sizeof *positions);
    LM_AUTO_FREE float *misses = lm_alloc(LM_FACE_LANDMARKS, sizeof *misses);
    if (!positions || !misses)
        return LM_FAIL_MEMORY(err);
    lm_face_positions(model, &s->fit->weights, positions);
    const double size = s->fit->camera.fx / -e->centre.z; /* pixels a metre */
    size_t count = 0;
    for (int i = 0; i < model->landmark_count; i++) {
        lm_landmark given = s->options->landmarks[i];
        if (!lm_landmark_is_found(given))
            continue;
        int vertex = (int)model->landmarks[i];
        sight seen = look(&s->fit->camera,
                          lm_head_pose_apply(&s->fit->pose, lm_vec3_load(positions[vertex])));
        const double miss[2] = {given.x - seen.at[0], given.y - seen.at[1]};
        double distance = hypot(miss[0], miss[1]), deviation = s->landmark_noise * size;
        misses[count++] = (float)distance;
        /* Detectors put the jaw's points on the outline, which on the far side is elsewhere. */
        if (i < 17) {
            lm_vec3 out = lm_vec3_sub(lm_vec3_load(positions[vertex]), s->pivot);
            out = lm_mat3_apply(&s->fit->pose.rotation, (lm_vec3){out.x, 0, 0});
            deviation =
                hypot(2 * deviation, size * fmax(lm_vec3_dot(out, lm_vec3_unit(e->centre)), 0));
        }
        deviation = hypot(deviation, distance / 2.5);
        for (int k = 0; k < 2; k++) {
            float row[MOST] = {0};
            add_motion(s, e, vertex, &seen, k == 0, k == 1, row);
            add_equation(e, row, miss[k], deviation);
        }
    }
    s->fit->landmark_miss = lm_percentile(misses, count, 50);
    /* Their errors are more than what is left of them, and go together. */
    s->landmark_noise = fmax(1.5 * s->fit->landmark_miss / size, 0.0001);
    return LM_OK;
}

/* A skin that is darker, under a light that is as much brighter, differs only by its highlights. */
static void fill_row(const lm_fit_state *s, const equations *e, const lm_camera *camera,
                     const lm_fit_sample *sample, int c, float *row) {
    const lm_surface *surface = &s->shading.body.surfaces[0];
    sight seen = look(camera, lm_vec3_load(surface->positions[sample->mover]));
    add_motion(s, e, sample->mover, &seen, -sample->slope[c][0], -sample->slope[c][1], row);
    if (sample->vertex < 0)
        return;
    const lm_fit_vertex *v = &s->vertices[sample->vertex];
    lm_vec3 turning = lm_vec3_load(v->turning[c]);
    add_vector(lm_vec3_cross(lm_vec3_load(surface->normals[sample->vertex]), turning), row + TURN);
    add_shapes(s, sample->vertex, 1, turning, row);
    row[TONE + c] = -v->gloss[c];
    const lm_face_basis *colour = &s->model->colour;
    float lit = (v->colour[c] - v->gloss[c]) * (float)s->fit->tone[c] /
                LM_MAX(surface->colours[sample->vertex][c], 0.01f);
    for (int k = 0; k < e->colours; k++)
        row[SHAPES + s->shapes + k] =
            lit * colour->deviations[k] *
            colour->vectors[(size_t)k * s->model->vertex_count + sample->vertex][c];
}

/* The ways in which a channel's light is free to change: the lamps that are on, or harmonics. */
typedef struct {
    int count, lamps[LM_FIT_LAMPS];
    bool harmonic;
    float basis[9][LM_FIT_EVEN_LAMPS];
} freedom;

static void find_freedom(const lm_face_light *light, int c, bool harmonic, freedom *f) {
    f->harmonic = harmonic, f->count = harmonic ? 9 : 0;
    for (int k = 0; k < LM_FIT_LAMPS && !harmonic; k++)
        if (light->weights[k][c] > 0)
            f->lamps[f->count++] = k;
    for (int k = 0; k < LM_FIT_EVEN_LAMPS; k++) {
        double basis[9];
        lm_harmonics_basis(light->directions[k], basis);
        for (int i = 0; i < 9; i++)
            f->basis[i][k] = (float)basis[i];
    }
}

static void fill_freedom(const freedom *f, const float *transfer, float *row) {
    for (int i = 0; i < f->count; i++) {
        float sum = f->harmonic ? 0 : transfer[f->lamps[i]];
        for (int k = 0; k < LM_FIT_EVEN_LAMPS && f->harmonic; k++)
            sum += f->basis[i][k] * transfer[k];
        row[i] = sum;
    }
}

/* A channel's equations, with its light solved for and taken out, so that shape is not held back by
 * a light that would follow it. The lamps' columns come first, and the misses last. */
static double *gather_channel(const lm_fit_state *s, const equations *e, int c, const freedom *f) {
    const int length = lm_gram_length(f->count + e->count + 1), last = f->count + e->count;
    LM_AUTO_FREE float *rows = lm_alloc(LM_GRAM_BATCH, length * sizeof *rows);
    double *sums = rows ? lm_alloc_zeroed(length, length * sizeof *sums) : NULL;
    if (!sums)
        return NULL;
    lm_camera camera = lm_face_window_camera(&s->window, s->fit->camera);
    for (int i = 0; i < s->sample_count; i++) {
        const lm_fit_sample *sample = &s->samples[i];
        float *row = rows + (size_t)(i % LM_GRAM_BATCH) * length;
        memset(row, 0, length * sizeof *row);
        if (sample->vertex >= 0)
            fill_freedom(f, s->transfer + (3 * (size_t)sample->vertex + c) * LM_FIT_LAMP_ROW, row);
        fill_row(s, e, &camera, sample, c, row + f->count);
        row[last] = sample->miss[c];
#pragma omp simd
        for (int k = 0; k < length; k++)
            row[k] *= sample->trust[c];
        if ((i + 1) % LM_GRAM_BATCH == 0 || i + 1 == s->sample_count)
            lm_gram_add(rows, i % LM_GRAM_BATCH + 1, length, sums);
    }
    double ridge = 1e-300;
    for (int k = 0; k < f->count; k++)
        ridge += (f->harmonic ? 1e-4 : 3e-3) * sums[k * length + k] / f->count;
    for (int k = 0; k < f->count; k++)
        for (int i = k + 1; i <= last; i++) {
            double factor = sums[i * length + k] / (sums[k * length + k] + ridge);
            for (int j = k + 1; j <= i; j++)
                sums[i * length + j] -= factor * sums[j * length + k];
        }
    return sums;
}

static lm_status add_samples(const lm_fit_state *s, bool harmonic, equations *e, lm_error *err) {
    freedom f[3];
    double *sums[3];
#pragma omp parallel for num_threads(LM_MIN(s->threads, 3))
    for (int c = 0; c < 3; c++) {
        find_freedom(&s->fit->light, c, harmonic, &f[c]);
        sums[c] = gather_channel(s, e, c, &f[c]);
    }
    bool whole = sums[0] && sums[1] && sums[2];
    for (int c = 0; c < 3; c++) {
        const int skip = f[c].count, length = lm_gram_length(skip + e->count + 1);
        for (int i = 0; i < e->count && whole; i++) {
            e->b[i] += sums[c][(skip + e->count) * length + skip + i];
            for (int j = 0; j <= i; j++)
                e->a[i * e->count + j] += sums[c][(skip + i) * length + skip + j];
        }
        free(sums[c]);
    }
    return whole ? LM_OK : LM_FAIL_MEMORY(err);
}

/* Expressions that would leave 0..1 are pinned at the bound, until none does. */
static lm_status solve(const lm_fit_state *s, equations *e, double *x, lm_error *err) {
    LM_AUTO_FREE double *factor = lm_alloc(e->count, e->count * sizeof *factor);
    if (!factor)
        return LM_FAIL_MEMORY(err);
    for (int round = 0; round <= s->shapes; round++) {
        memcpy(factor, e->a, e->count * (e->count * sizeof *factor));
        memcpy(x, e->b, e->count * sizeof *x);
        if (!lm_cholesky_factor(e->count, factor))
            return LM_FAIL(err, LM_BAD_DATA, "the fit has no solution; check the landmarks");
        lm_cholesky_solve(e->count, factor, x);
        int worst = -1;
        double most = 1e-4;
        for (int k = s->identities; k < s->shapes; k++) {
            double next = *weight_of(s, k) + x[SHAPES + k], beyond = fmax(-next, next - 1);
            if (beyond > most)
                most = beyond, worst = k;
        }
        if (worst < 0)
            break;
        add_prior(e, SHAPES + worst, (x[SHAPES + worst] > 0) - *weight_of(s, worst), 1e-5);
    }
    return LM_OK;
}

static void apply(lm_fit_state *s, const equations *e, const double *x) {
    lm_face_fit *fit = s->fit;
    double zoom = exp(LM_CLAMP(x[FOCAL], -0.5, 0.5));
    lm_vec3 centre = {e->centre.x + x[SHIFT], e->centre.y + x[SHIFT + 1],
                      e->centre.z * zoom * exp(x[SHIFT + 2] / e->centre.z)};
    if (s->options->fov == 0)
        fit->camera.fx = fit->camera.fy = fit->camera.fx * zoom;
    fit->pose.rotation = lm_mat3_multiply(
        lm_mat3_about((lm_vec3){x[TURN], x[TURN + 1], x[TURN + 2]}), fit->pose.rotation);
    fit->pose.translation = lm_vec3_sub(centre, lm_mat3_apply(&fit->pose.rotation, s->pivot));
    for (int k = 0; k < s->shapes; k++) {
        double next = *weight_of(s, k) + x[SHAPES + k];
        *weight_of(s, k) = k < s->identities ? LM_CLAMP(next, -5, 5) : LM_CLAMP(next, 0, 1);
    }
    for (int k = 0; k < e->colours; k++)
        fit->weights.colour[k] += x[SHAPES + s->shapes + k];
    for (int c = 0; c < 3; c++) {
        double gain = exp(LM_CLAMP(x[TONE + c], -0.5, 0.5));
        fit->tone[c] *= gain;
        for (int k = 0; k < fit->light.count; k++)
            fit->light.weights[k][c] /= (float)gain;
    }
}

lm_status lm_fit_step(lm_fit_state *s, bool harmonic, lm_error *err) {
    LM_AUTO(equations)
    e = {.colours = LM_MIN(s->model->colour.count, LM_FIT_MOST_COLOURS),
         .centre = lm_head_pose_apply(&s->fit->pose, s->pivot)};
    e.count = SHAPES + s->shapes + e.colours;
    if (!(e.a = lm_alloc_zeroed(e.count, e.count * sizeof *e.a)))
        return LM_FAIL_MEMORY(err);
    if (s->options->landmarks)
        LM_TRY(add_landmarks(s, &e, err));
    if (s->sample_count)
        LM_TRY(add_samples(s, harmonic, &e, err));
    lm_fit_add_priors(s, &e);
    double x[MOST] = {0};
    LM_TRY(solve(s, &e, x, err));
    apply(s, &e, x);
    return LM_OK;
}
