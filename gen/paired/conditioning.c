#include "gen/paired/conditioning.h"

#include <string.h>

#include "core/colour.h"

/* The share of the light that comes from all round. */
#define AMBIENT 0.08f

/* Keeps the triangles whose corners all have a new number. */
static void take_triangles(const lm_face_model *model, const int *numbers, lm_raster_mesh *mesh) {
    for (int i = 0; i < model->triangle_count; i++) {
        bool whole = true;
        for (int k = 0; k < 3; k++) {
            int number = numbers[model->triangles[i][k]];
            mesh->triangles[mesh->triangle_count][k] = number - 1;
            whole &= number > 0;
        }
        mesh->triangle_count += whole;
    }
}

/* A model's face leaves out the eyeballs, which would leave the sockets to be seen. */
static bool is_at_an_eye(const lm_neutral_face *face, lm_vec3 point) {
    static const int corners[][2] = {{36, 39}, {42, 45}};
    for (size_t i = 0; i < LM_COUNT(corners); i++) {
        lm_vec3 a = face->points[corners[i][0]], b = face->points[corners[i][1]];
        lm_vec3 middle = lm_vec3_scale(lm_vec3_add(a, b), 0.5);
        if (lm_vec3_length(lm_vec3_sub(point, middle)) < 0.6 * lm_vec3_length(lm_vec3_sub(a, b)))
            return true;
    }
    return false;
}

/* Numbers the vertices that are drawn, from 1, and counts them. */
static int choose_vertices(const lm_face_model *model, bool whole_head, const lm_neutral_face *face,
                           int *numbers) {
    for (int i = 0; i < model->face_count; i++)
        numbers[model->face[i]] = 1;
    int count = 0;
    for (int i = 0; i < model->vertex_count; i++)
        if (numbers[i] || whole_head || !model->face_count ||
            is_at_an_eye(face, lm_vec3_of(model->mean[i])))
            numbers[i] = ++count;
    return count;
}

lm_status lm_neutral_face_create(const lm_face_model *model, bool whole_head, lm_neutral_face *face,
                                 lm_error *err) {
    if (model->landmark_count != LM_FACE_LANDMARKS)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "conditioning.model: it has no landmarks, so it cannot be posed; build it "
                       "with them");
    for (int i = 0; i < LM_FACE_LANDMARKS; i++) {
        face->points[i] = lm_vec3_of(model->mean[model->landmarks[i]]);
        face->weights[i] = lm_pose_weight68(i);
    }
    LM_AUTO_FREE int *numbers = lm_alloc_zeroed(model->vertex_count, sizeof *numbers);
    if (!numbers)
        return LM_FAIL_MEMORY(err);
    int count = choose_vertices(model, whole_head, face, numbers);
    lm_raster_mesh *mesh = &face->mesh;
    *mesh = (lm_raster_mesh){count, 0, lm_alloc(count, sizeof(float[3])),
                             lm_alloc(model->triangle_count, sizeof(uint32_t[3]))};
    face->normals = lm_alloc(count, sizeof(float[3]));
    face->colours = lm_alloc(count, sizeof(float[3]));
    if (!mesh->positions || !mesh->triangles || !face->normals || !face->colours)
        return LM_FAIL_MEMORY(err);
    for (int vertex = 0; vertex < model->vertex_count; vertex++) {
        int i = numbers[vertex] - 1;
        for (int c = 0; i >= 0 && c < 3; c++) {
            double albedo = LM_CLAMP(model->mean_colour[vertex][c], 0, 1);
            mesh->positions[i][c] = model->mean[vertex][c];
            face->colours[i][c] = (float)(255 * lm_colour_encode(albedo, LM_SRGB));
        }
    }
    take_triangles(model, numbers, mesh);
    lm_raster_normals(mesh, face->normals);
    return LM_OK;
}

void lm_neutral_face_free(lm_neutral_face *face) {
    free(face->mesh.positions);
    free(face->mesh.triangles);
    free(face->normals);
    free(face->colours);
}

bool lm_neutral_face_pose(const lm_neutral_face *face, const lm_landmark *landmarks,
                          const lm_camera *camera, lm_head_pose *pose) {
    lm_pose_problem problem = {LM_FACE_LANDMARKS, face->points, landmarks, face->weights};
    return lm_pose_fit(&problem, camera, pose, NULL);
}

lm_status lm_neutral_face_draw(const lm_neutral_face *face, const lm_head_pose *pose,
                               const lm_camera *camera, lm_face_drawing *drawing, uint8_t *pixels,
                               lm_error *err) {
    const lm_raster_mesh *mesh = &face->mesh;
    if (!drawing->shades && !(drawing->shades = lm_alloc(mesh->vertex_count, sizeof(float[3]))))
        return LM_FAIL_MEMORY(err);
    const double *towards = pose->rotation.m[2];
    for (int i = 0; i < mesh->vertex_count; i++) {
        const float *n = face->normals[i];
        float facing = (float)(n[0] * towards[0] + n[1] * towards[1] + n[2] * towards[2]);
        /* Codes go nearly as the root of light. */
        float shade = sqrtf(AMBIENT + (1 - AMBIENT) * LM_CLAMP(facing, 0, 1));
        for (int c = 0; c < 3; c++)
            drawing->shades[i][c] = face->colours[i][c] * shade;
    }
    LM_TRY(lm_raster_draw(&drawing->raster, mesh, pose, camera, err));
    size_t area = (size_t)camera->size.width * camera->size.height;
    memset(pixels, 0, 3 * area);
    for (size_t i = 0; i < area; i++) {
        const lm_fragment *fragment = &drawing->raster.fragments[i];
        if (fragment->triangle < 0)
            continue;
        float colour[3];
        lm_fragment_blend(fragment, mesh, *drawing->shades, 3, colour);
        for (int c = 0; c < 3; c++)
            pixels[3 * i + c] = (uint8_t)(colour[c] + 0.5f);
    }
    return LM_OK;
}

void lm_face_drawing_free(lm_face_drawing *drawing) {
    lm_raster_free(&drawing->raster);
    free(drawing->shades);
}
