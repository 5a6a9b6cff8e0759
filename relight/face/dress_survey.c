#include <string.h>

#include "relight/face/chart.h"
#include "relight/face/dress.h"
#include "relight/face/template.h"
#include "relight/stage/people/shapes.h"
#include "relight/stage/people/skull.h"

static lm_status survey_builtin(lm_dresser *dresser, lm_error *err) {
    LM_AUTO(lm_template) mesh = {0};
    LM_TRY(lm_template_create(&mesh, err));
    if (!(dresser->chart = lm_alloc(mesh.vertex_count, sizeof *dresser->chart)))
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < mesh.vertex_count; i++) {
        lm_face_part part = mesh.vertices[i].part;
        dresser->chart[i] = mesh.vertices[i].position;
        dresser->kinds[i] = part == LM_PART_EYE                           ? LM_VERTEX_REPLACED
                            : part == LM_PART_SKIN || part == LM_PART_EAR ? LM_VERTEX_SKIN
                                                                          : LM_VERTEX_INNER;
    }
    dresser->plain = dresser->needs_eyes = dresser->has_scalp = true;
    return LM_OK;
}

static uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* Of the pieces that are not joined to the face, those about the eyes are replaced: eyeballs, and
 * the shells and cards that want transparent pictures. Those in the mouth are teeth and gums. */
static lm_status find_pieces(lm_dresser *dresser, lm_error *err) {
    const lm_face_model *model = &dresser->source->model;
    LM_AUTO_FREE uint32_t *parents = lm_alloc(model->vertex_count, sizeof *parents);
    LM_AUTO_FREE uint8_t *strays = lm_alloc_zeroed(model->vertex_count, 1);
    if (!parents || !strays)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < model->vertex_count; i++)
        parents[i] = (uint32_t)i;
    for (int t = 0; t < model->triangle_count; t++)
        for (int c = 1; c < 3; c++) {
            uint32_t root = root_of(parents, model->triangles[t][0]);
            parents[root_of(parents, model->triangles[t][c])] = root;
        }
    enum { FROM_EYES = 1, FROM_MOUTH = 2 };
    lm_face face = lm_template_face();
    for (int i = 0; i < model->vertex_count; i++) {
        lm_vec3 p = {fabs(dresser->chart[i].x), dresser->chart[i].y, dresser->chart[i].z};
        strays[root_of(parents, i)] |=
            FROM_EYES * (lm_shape_ball(p, face.eye, 32) > 0) |
            FROM_MOUTH * (lm_shape_ball(p, (lm_vec3){0, face.mouth_height, 55}, 60) > 0);
    }
    for (int i = 0; i < model->vertex_count; i++) {
        uint8_t stray = strays[root_of(parents, i)];
        dresser->kinds[i] = !(stray & FROM_EYES)    ? LM_VERTEX_REPLACED
                            : !(stray & FROM_MOUTH) ? LM_VERTEX_INNER
                                                    : LM_VERTEX_SKIN;
    }
    return LM_OK;
}

static bool has_vertex_near(const lm_dresser *dresser, lm_vec3 centre, lm_vec3 radii) {
    for (int i = 0; i < dresser->source->model.vertex_count; i++)
        if (dresser->kinds[i] != LM_VERTEX_REPLACED &&
            lm_shape_egg(dresser->chart[i], centre, radii) < 0)
            return true;
    return false;
}

lm_status lm_dresser_create(const lm_face_source *source, lm_dresser *dresser, lm_error *err) {
    const lm_face_model *model = &source->model;
    *dresser =
        (lm_dresser){source, .kinds = lm_alloc_zeroed(model->vertex_count, sizeof *dresser->kinds)};
    if (!dresser->kinds)
        return LM_FAIL_MEMORY(err);
    if (source->builtin)
        return survey_builtin(dresser, err);
    LM_TRY(lm_face_chart(model, &dresser->chart, err));
    dresser->plain = lm_face_model_is_plain(model);
    const lm_model mesh = {1, .surfaces = {{model->vertex_count, model->triangle_count, model->mean,
                                            .triangles = model->triangles}}};
    LM_AUTO(lm_skull) skull = {0};
    lm_error ignored;
    dresser->has_scalp = !lm_skull_find(&mesh, &skull, &ignored) &&
                         has_vertex_near(dresser, (lm_vec3){0, 20, -100}, (lm_vec3){50, 50, 40});
    if (!model->landmark_count)
        return LM_OK;
    LM_TRY(find_pieces(dresser, err));
    lm_face face = lm_template_face();
    dresser->needs_eyes =
        !has_vertex_near(dresser, (lm_vec3){face.eye.x, -0.6, face.eye.z + 17}, (lm_vec3){5, 2, 6});
    dresser->needs_teeth =
        !has_vertex_near(dresser, (lm_vec3){0, face.mouth_height, 55}, (lm_vec3){20, 14, 18});
    return LM_OK;
}

void lm_dresser_free(lm_dresser *dresser) {
    free(dresser->chart);
    free(dresser->kinds);
    *dresser = (lm_dresser){0};
}
