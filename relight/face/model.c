#include "relight/face/model.h"

#include <string.h>

#include "core/letters.h"
#include "relight/face/builtin.h"
#include "relight/face/model_file.h"
#include "relight/face/raster.h"
#include "relight/stage/people/person.h"
#include "relight/stage/people/shapes.h"

static void bring_to_metres(lm_face_model *model) {
    for (int i = 0; i < model->vertex_count; i++) {
        lm_vec3 p = lm_vec3_sub(lm_vec3_load(model->mean[i]), model->origin);
        lm_vec3_store(lm_vec3_scale(p, model->unit), model->mean[i]);
    }
    for (int k = 0; k < model->identity.count; k++)
        model->identity.deviations[k] *= (float)(model->unit * model->spread);
    for (size_t i = 0; i < (size_t)model->expression.count * model->vertex_count; i++)
        for (int c = 0; c < 3; c++)
            model->expression.vectors[i][c] *= (float)model->unit;
    model->unit = model->spread = 1;
    model->origin = (lm_vec3){0};
}

lm_status lm_face_model_open(const char *path, lm_face_model *model, lm_error *err) {
    *model = (lm_face_model){0};
    LM_TRY(!path || !strcmp(path, LM_FACE_BUILTIN) ? lm_face_model_builtin(model, err)
                                                   : lm_face_model_read(path, model, err));
    bring_to_metres(model);
    if (model->mean_colour)
        return LM_OK;
    if (!(model->mean_colour = lm_alloc(model->vertex_count, sizeof *model->mean_colour)))
        return LM_FAIL_MEMORY(err);
    lm_vec3 skin = lm_skin_albedo(0.35, 0.5);
    for (int i = 0; i < model->vertex_count; i++)
        lm_vec3_store(skin, model->mean_colour[i]);
    return LM_OK;
}

void lm_face_model_free(lm_face_model *model) {
    free(model->triangles);
    free(model->mean);
    free(model->mean_colour);
    lm_face_basis_free(&model->identity);
    lm_face_basis_free(&model->expression);
    lm_face_basis_free(&model->colour);
    free(model->expression_names);
    free(model->landmarks);
    free(model->face);
    *model = (lm_face_model){0};
}

lm_hash lm_face_model_hash(const lm_face_model *model) {
    size_t row = model->vertex_count * sizeof *model->mean;
    lm_hash hash = lm_hash_join(
        lm_hash_bytes(model->mean, row),
        lm_hash_bytes(model->triangles, model->triangle_count * sizeof *model->triangles));
    hash = lm_hash_join(hash, lm_hash_bytes(model->mean_colour, model->mean_colour ? row : 0));
    const lm_face_basis *bases[] = {&model->identity, &model->expression, &model->colour};
    for (size_t i = 0; i < LM_COUNT(bases); i++) {
        size_t count = (size_t)bases[i]->count;
        hash = lm_hash_join(hash, lm_hash_bytes(bases[i]->vectors, count * row));
        hash = lm_hash_join(hash, lm_hash_bytes(bases[i]->deviations, count * sizeof(float)));
    }
    return hash;
}

bool lm_face_model_is_plain(const lm_face_model *model) {
    /* Each vertex has the colour of the next. */
    return !model->colour.count && !memcmp(model->mean_colour, model->mean_colour + 1,
                                           (model->vertex_count - 1) * sizeof *model->mean_colour);
}

int lm_face_expression_find(const lm_face_model *model, const char *name) {
    for (int k = 0; k < model->expression.count; k++)
        if (!lm_case_order(model->expression_names[k], name))
            return k;
    return -1;
}

lm_status lm_face_basis_create(lm_face_basis *basis, int count, int vertex_count, lm_error *err) {
    *basis = (lm_face_basis){count,
                             lm_alloc_zeroed((size_t)count * vertex_count, sizeof *basis->vectors),
                             lm_alloc_zeroed(count, sizeof(float)), lm_alloc_zeroed(count, 1)};
    return basis->vectors && basis->deviations && basis->regions ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_face_basis_free(lm_face_basis *basis) {
    free(basis->vectors);
    free(basis->deviations);
    free(basis->regions);
    *basis = (lm_face_basis){0};
}

void lm_face_basis_add(const lm_face_basis *basis, const double *weights, int vertex_count,
                       float (*values)[3]) {
    float *sum = (float *)values;
    for (int k = 0; k < basis->count; k++) {
        const float *vector = (const float *)(basis->vectors + (size_t)k * vertex_count);
        float scale = (float)(weights[k] * basis->deviations[k]);
        if (scale == 0)
            continue;
#pragma omp simd
        for (int i = 0; i < 3 * vertex_count; i++)
            sum[i] += scale * vector[i];
    }
}

void lm_face_positions(const lm_face_model *model, const lm_face_weights *weights,
                       float (*positions)[3]) {
    memcpy(positions, model->mean, model->vertex_count * sizeof *positions);
    lm_face_basis_add(&model->identity, weights->identity, model->vertex_count, positions);
    lm_face_basis_add(&model->expression, weights->expression, model->vertex_count, positions);
}

void lm_face_albedo(const lm_face_model *model, const lm_face_weights *weights,
                    float (*albedo)[3]) {
    memcpy(albedo, model->mean_colour, model->vertex_count * sizeof *albedo);
    lm_face_basis_add(&model->colour, weights->colour, model->vertex_count, albedo);
    for (int i = 0; i < model->vertex_count; i++)
        for (int c = 0; c < 3; c++)
            albedo[i][c] = LM_CLAMP(albedo[i][c], 0, 1);
}

lm_status lm_face_surface(const lm_face_model *model, const lm_face_weights *weights,
                          lm_surface *surface, lm_error *err) {
    size_t count = (size_t)model->vertex_count;
    *surface = (lm_surface){
        model->vertex_count,
        model->triangle_count,
        .positions = lm_alloc(count, sizeof *surface->positions),
        .normals = lm_alloc(count, sizeof *surface->normals),
        .colours = lm_alloc(count, sizeof *surface->colours),
        .triangles = lm_alloc(model->triangle_count, sizeof *surface->triangles),
        .material = {{1, 1, 1}, .specular = 0.028f, .roughness = 0.48f, .softness = 1}};
    if (!surface->positions || !surface->normals || !surface->colours || !surface->triangles)
        return LM_FAIL_MEMORY(err);
    memcpy(surface->triangles, model->triangles, model->triangle_count * sizeof *model->triangles);
    lm_face_positions(model, weights, surface->positions);
    lm_raster_normals(&(lm_raster_mesh){model->vertex_count, model->triangle_count,
                                        surface->positions, model->triangles},
                      surface->normals);
    lm_face_albedo(model, weights, surface->colours);
    return LM_OK;
}
