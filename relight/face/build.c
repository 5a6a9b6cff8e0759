#include "relight/face/build.h"

#include <string.h>

#include "core/linear.h"
#include "relight/face/build_inputs.h"
#include "relight/face/chart.h"
#include "relight/face/model_file.h"
#include "relight/face/pca.h"
#include "relight/face/regions.h"
#include "relight/stage/people/shapes.h"

/* Metres RMS over the face. People differ from their mean by about 4 mm. */
#define TOO_ALIKE 0.002
#define TOO_UNLIKE 0.015

static lm_vec3 centre_of(const float (*points)[3], int count) {
    lm_vec3 sum = {0};
    for (int i = 0; i < count; i++)
        sum = lm_vec3_add(sum, lm_vec3_load(points[i]));
    return lm_vec3_scale(sum, 1.0 / count);
}

/* Turns and shifts `points` onto `target`, by Horn's quaternion. */
static lm_status align(float (*points)[3], const float (*target)[3], int count, lm_error *err) {
    lm_vec3 from = centre_of(points, count), to = centre_of(target, count), x = {0}, y = {0},
            z = {0};
    for (int i = 0; i < count; i++) {
        lm_vec3 a = lm_vec3_sub(lm_vec3_load(points[i]), from),
                b = lm_vec3_sub(lm_vec3_load(target[i]), to);
        x = lm_vec3_step(x, b, a.x), y = lm_vec3_step(y, b, a.y), z = lm_vec3_step(z, b, a.z);
    }
    double values[4], q[4][4] = {{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                 {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                 {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                                 {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
    LM_TRY(lm_symmetric_eigen(4, (double *)q, values, err));
    lm_vec3 axis = {q[0][1], q[0][2], q[0][3]};
    for (int i = 0; i < count; i++) {
        lm_vec3 a = lm_vec3_sub(lm_vec3_load(points[i]), from);
        lm_vec3 swing = lm_vec3_cross(axis, lm_vec3_step(lm_vec3_cross(axis, a), a, q[0][0]));
        lm_vec3_store(lm_vec3_add(to, lm_vec3_step(a, swing, 2)), points[i]);
    }
    return LM_OK;
}

/* Identities go onto the first, and then expressions onto their neutrals. */
static lm_status align_all(const lm_face_inputs *inputs, lm_error *err) {
    for (unsigned role = LM_MESH_IDENTITY; role <= LM_MESH_EXPRESSION; role++)
        for (int i = 0; i < inputs->count; i++) {
            const lm_face_input *one = &inputs->items[i];
            const lm_surface *target =
                &inputs->items[role ? one->base : inputs->first].mesh.surface;
            if (one->role == role && i != inputs->first)
                LM_TRY(align(one->mesh.surface.positions, target->positions, target->vertex_count,
                             err));
        }
    return LM_OK;
}

/* Meshes of one name, from several people, give their mean. */
static lm_status add_expressions(const lm_face_inputs *inputs, lm_face_model *model,
                                 lm_error *err) {
    const lm_face_input *end = inputs->items + inputs->count;
    lm_face_basis *basis = &model->expression;
    int meshes[LM_FACE_MAX_COMPONENTS] = {0};
    if (!(model->expression_names = lm_alloc_zeroed(LM_FACE_MAX_COMPONENTS, LM_FACE_NAME)))
        return LM_FAIL_MEMORY(err);
    for (const lm_face_input *one = inputs->items; one < end; one++) {
        if (one->role != LM_MESH_EXPRESSION)
            continue;
        int k = lm_face_expression_find(model, one->name);
        if (k < 0 && basis->count == LM_FACE_MAX_COMPONENTS)
            return LM_FAIL(err, LM_BAD_DATA, "%s: more than %d expressions; name fewer", one->file,
                           LM_FACE_MAX_COMPONENTS);
        if (k < 0)
            memcpy(model->expression_names[k = basis->count++], one->name, LM_FACE_NAME);
        meshes[k]++;
    }
    LM_TRY(lm_face_basis_create(basis, basis->count, model->vertex_count, err));
    for (const lm_face_input *one = inputs->items; one < end; one++) {
        if (one->role != LM_MESH_EXPRESSION)
            continue;
        int k = lm_face_expression_find(model, one->name);
        float *vector = (float *)(basis->vectors + (size_t)k * model->vertex_count);
        const float *mime = (float *)one->mesh.surface.positions,
                    *neutral = (float *)inputs->items[one->base].mesh.surface.positions;
        for (int i = 0; i < 3 * model->vertex_count; i++)
            vector[i] += (mime[i] - neutral[i]) / (float)meshes[k];
        basis->deviations[k] = 1;
    }
    return LM_OK;
}

/* Takes the identities' positions or colours out of their meshes, as offsets from their mean. */
static lm_status gather(const lm_face_inputs *inputs, bool colour, int count, float (**mean)[3],
                        float (**offsets)[3], lm_error *err) {
    size_t vertices = (size_t)inputs->items[inputs->first].mesh.surface.vertex_count,
           length = 3 * vertices;
    LM_AUTO_FREE double *sums = lm_alloc_zeroed(length, sizeof *sums);
    if (!sums || !(*mean = lm_alloc(vertices, sizeof **mean)) ||
        !(*offsets = lm_alloc(count * vertices, sizeof **offsets)))
        return LM_FAIL_MEMORY(err);
    float *row = (float *)*offsets, *middle = (float *)*mean;
    for (lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++) {
        float(**values)[3] = colour ? &one->mesh.surface.colours : &one->mesh.surface.positions;
        if (one->role != LM_MESH_IDENTITY)
            continue;
        memcpy(row, *values, length * sizeof *row);
        free(*values);
        *values = NULL;
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            sums[i] += row[i];
        row += length;
    }
    for (size_t i = 0; i < length; i++)
        middle[i] = (float)(sums[i] / count);
    for (row = (float *)*offsets; count--; row += length)
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            row[i] -= middle[i];
    return LM_OK;
}

typedef struct {
    lm_face_basis of[LM_FACE_REGIONS];
} regional;

static void regional_free(regional *bases) {
    for (int r = 0; r < LM_FACE_REGIONS; r++)
        lm_face_basis_free(&bases->of[r]);
}

/* By falling deviation, whatever the region. */
static lm_status merge(const regional *bases, int vertex_count, lm_face_basis *basis,
                       lm_error *err) {
    int taken[LM_FACE_REGIONS] = {0}, count = 0;
    for (int r = 0; r < LM_FACE_REGIONS; r++)
        count += bases->of[r].count;
    LM_TRY(lm_face_basis_create(basis, count, vertex_count, err));
    for (int k = 0; k < count; k++) {
        int best = 0;
        for (int r = 0; r < LM_FACE_REGIONS; r++)
            if (taken[r] < bases->of[r].count &&
                bases->of[r].deviations[taken[r]] > basis->deviations[k])
                best = r, basis->deviations[k] = bases->of[r].deviations[taken[r]];
        memcpy(basis->vectors + (size_t)k * vertex_count,
               bases->of[best].vectors + (size_t)taken[best]++ * vertex_count,
               vertex_count * sizeof *basis->vectors);
        basis->regions[k] = (uint8_t)best;
    }
    return LM_OK;
}

/* Each region's components are those of the offsets times its share of each vertex. The shares add
 * up to 1, so the regions together still span every mesh. */
static lm_status analyse(lm_pca pca, const float *shares, lm_face_basis *basis, double *explained,
                         lm_error *err) {
    double whole = 0, kept = 0;
    if (shares) {
        LM_AUTO(regional) bases = {0};
        for (int r = 0; r < LM_FACE_REGIONS; r++) {
            double variance;
            pca.mask = shares + (size_t)r * pca.vertex_count;
            LM_TRY(lm_pca_solve(&pca, &bases.of[r], &variance, err));
            whole += variance;
        }
        LM_TRY(merge(&bases, pca.vertex_count, basis, err));
    } else {
        LM_TRY(lm_pca_solve(&pca, basis, &whole, err));
    }
    for (int k = 0; k < basis->count; k++)
        kept += lm_square(basis->deviations[k]);
    *explained = whole > 0 ? fmin(round(kept / whole * 1e6) / 1e6, 1) : 1;
    return LM_OK;
}

/* The face's vertices and, if they are wanted, each region's share of every vertex. */
static lm_status divide(lm_face_model *model, bool is_head, float **shares, lm_error *err) {
    size_t count = (size_t)model->vertex_count;
    LM_AUTO_FREE lm_vec3 *chart = NULL;
    LM_TRY(lm_face_chart(model, &chart, err));
    if (!(model->face = lm_alloc(count, sizeof *model->face)) ||
        (shares && !(*shares = lm_alloc(LM_FACE_REGIONS * count, sizeof **shares))))
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++) {
        if (!is_head || lm_face_includes(chart[i]))
            model->face[model->face_count++] = (uint32_t)i;
        if (!shares)
            continue;
        double own[LM_FACE_REGIONS];
        lm_face_region_shares(chart[i], own);
        for (int r = 0; r < LM_FACE_REGIONS; r++)
            (*shares)[r * count + i] = (float)own[r];
    }
    return LM_OK;
}

double lm_face_variation(const lm_face_model *model) {
    double sum = 0;
    for (int k = 0; k < model->identity.count; k++)
        for (int i = 0; i < model->face_count; i++) {
            lm_vec3 v = lm_vec3_load(
                model->identity.vectors[(size_t)k * model->vertex_count + model->face[i]]);
            sum += lm_vec3_dot(v, v) * lm_square(model->identity.deviations[k]);
        }
    return model->unit * model->spread * sqrt(sum / model->face_count);
}

/* ICT FaceKit's identities are not people, but the neutral plus one principal component each. A
 * person has all of those at once. */
static void choose_spread(const lm_face_build_options *options, const lm_face_inputs *inputs,
                          lm_face_model *model) {
    int numbered = 0, others = 0;
    for (const lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++)
        if (one->role == LM_MESH_IDENTITY)
            numbered += lm_face_input_is_numbered(one),
                others += !lm_face_input_is_numbered(one) && !one->neutral;
    model->spread = options->spread ? options->spread : 1;
    if (!options->spread && numbered > 1 && !others && lm_face_variation(model) < TOO_ALIKE)
        model->spread = sqrt(numbered);
}

lm_status lm_face_build(const lm_face_build_options *options, lm_face_model *model,
                        lm_face_build_report *report, lm_error *err) {
    LM_AUTO(lm_face_inputs) inputs = {0};
    LM_TRY(lm_face_inputs_read(options, &inputs, err));
    LM_TRY(options->align ? align_all(&inputs, err) : LM_OK);
    lm_surface *first = &inputs.items[inputs.first].mesh.surface;
    *model = (lm_face_model){first->vertex_count, first->triangle_count, first->triangles};
    first->triangles = NULL;
    *report = (lm_face_build_report){0};
    for (int i = 0; i < inputs.count; i++) {
        report->identities += inputs.items[i].role == LM_MESH_IDENTITY;
        report->expressions += inputs.items[i].role == LM_MESH_EXPRESSION;
    }
    LM_TRY(add_expressions(&inputs, model, err));
    LM_AUTO_FREE float(*offsets)[3] = NULL;
    LM_TRY(gather(&inputs, false, report->identities, &model->mean, &offsets, err));
    bool is_head;
    LM_TRY(lm_face_place(model, inputs.landmarks, options->progress, &is_head, err));
    if (options->regions && !is_head)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: no eyes, nose or mouth can be found for --regions; give --landmarks",
                       inputs.items[inputs.first].file);
    LM_AUTO_FREE float *shares = NULL;
    LM_TRY(divide(model, is_head, options->regions ? &shares : NULL, err));

    int room = LM_FACE_MAX_COMPONENTS / (shares ? LM_FACE_REGIONS : 1);
    room = (int)LM_MIN((size_t)room, LM_FACE_MAX_VALUES / 3 / model->vertex_count /
                                         (shares ? LM_FACE_REGIONS : 1));
    lm_pca pca = {report->identities,
                  model->vertex_count,
                  offsets,
                  .centred = true,
                  .most = options->components ? LM_MIN(options->components, room) : room,
                  .share = options->variance,
                  .threads = options->threads};
    LM_TRY(analyse(pca, shares, &model->identity, &report->shape_share, err));
    if (first->colours) {
        free(offsets);
        offsets = NULL;
        LM_TRY(gather(&inputs, true, report->identities, &model->mean_colour, &offsets, err));
        pca.offsets = offsets;
        LM_TRY(analyse(pca, shares, &model->colour, &report->colour_share, err));
    }
    if (!model->identity.count && !model->colour.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: all the identities are the same as this one; add other people",
                       inputs.items[inputs.first].file);
    choose_spread(options, &inputs, model);
    report->variation = lm_face_variation(model);
    if (is_head && !options->align && report->variation > TOO_UNLIKE * model->spread)
        lm_progress_note(options->progress,
                         "the faces differ by %.0f mm, more than people do; if they stand in "
                         "different places, use --align",
                         report->variation / LM_MILLIMETRE);
    return LM_OK;
}
