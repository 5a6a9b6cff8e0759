#include "relight/face/builtin.h"

#include <string.h>

#include "relight/face/fields.h"
#include "relight/face/pca.h"
#include "relight/face/regions.h"
#include "relight/stage/people/shapes.h"

static lm_status tabulate(const lm_template *mesh, lm_fields *fields, int count,
                          lm_face_basis *basis, lm_error *err) {
    LM_TRY(lm_face_basis_create(basis, count, mesh->vertex_count, err));
    lm_face face = lm_template_face();
    for (int i = 0; i < mesh->vertex_count; i++) {
        lm_vec3 values[LM_IDENTITY_FIELDS];
        fields(&face, &mesh->vertices[i], values);
        for (int k = 0; k < count; k++)
            lm_vec3_store(values[k], basis->vectors[(size_t)k * mesh->vertex_count + i]);
    }
    for (int k = 0; k < count; k++)
        basis->deviations[k] = 1;
    return LM_OK;
}

static lm_status analyse(const lm_template *mesh, lm_fields *fields, int count,
                         lm_face_basis *basis, lm_error *err) {
    LM_AUTO(lm_face_basis) traits = {0};
    LM_TRY(tabulate(mesh, fields, count, &traits, err));
    lm_pca pca = {count,         mesh->vertex_count, traits.vectors,
                  .most = count, .share = 1,         .threads = 1};
    return lm_pca_solve(&pca, basis, NULL, err);
}

static uint32_t nearest_skin(const lm_template *mesh, lm_vec3 target) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < mesh->vertex_count; i++) {
        /* Height tells one lip from the other, and a lid's edge from its margin. */
        lm_vec3 gap =
            lm_vec3_times(lm_vec3_sub(mesh->vertices[i].position, target), (lm_vec3){1, 2, 1});
        if (mesh->vertices[i].part == LM_PART_SKIN && lm_vec3_dot(gap, gap) < least)
            least = lm_vec3_dot(gap, gap), nearest = (uint32_t)i;
    }
    return nearest;
}

static lm_status copy_mesh(lm_template *mesh, lm_face_model *model, lm_error *err) {
    *model = (lm_face_model){mesh->vertex_count,
                             mesh->triangle_count,
                             mesh->triangles,
                             lm_alloc(mesh->vertex_count, sizeof *model->mean),
                             lm_alloc(mesh->vertex_count, sizeof *model->mean_colour),
                             .expression_names = lm_alloc(LM_EXPRESSION_FIELDS, LM_FACE_NAME),
                             .landmark_count = LM_FACE_LANDMARKS,
                             .landmarks = lm_alloc(LM_FACE_LANDMARKS, sizeof *model->landmarks),
                             .face = lm_alloc(mesh->vertex_count, sizeof *model->face),
                             .spread = 1,
                             .unit = LM_MILLIMETRE};
    mesh->triangles = NULL;
    if (!model->mean || !model->mean_colour || !model->expression_names || !model->landmarks ||
        !model->face)
        return LM_FAIL_MEMORY(err);
    memcpy(model->expression_names, lm_expression_field_names, sizeof lm_expression_field_names);
    for (int i = 0; i < mesh->vertex_count; i++) {
        const lm_template_vertex *v = &mesh->vertices[i];
        lm_vec3_store(v->position, model->mean[i]);
        lm_vec3_store(v->colour, model->mean_colour[i]);
        if (v->part == LM_PART_SKIN && lm_face_includes(v->position))
            model->face[model->face_count++] = (uint32_t)i;
    }
    for (int k = 0; k < LM_FACE_LANDMARKS; k++)
        model->landmarks[k] = nearest_skin(mesh, lm_template_landmark(k));
    return LM_OK;
}

lm_status lm_face_model_builtin(lm_face_model *model, lm_error *err) {
    LM_AUTO(lm_template) mesh = {0};
    LM_TRY(lm_template_create(&mesh, err));
    LM_TRY(copy_mesh(&mesh, model, err));
    LM_TRY(analyse(&mesh, lm_identity_fields, LM_IDENTITY_FIELDS, &model->identity, err));
    LM_TRY(analyse(&mesh, lm_colour_fields, LM_COLOUR_FIELDS, &model->colour, err));
    return tabulate(&mesh, lm_expression_fields, LM_EXPRESSION_FIELDS, &model->expression, err);
}
