#include "gen/paired/simulate_actor.h"

#include <string.h>

#include "relight/stage/people/scalp.h"
#include "relight/stage/people/shapes.h"

enum { RINGS = 28, AROUND = 48, CHIN = 8 };

/* The point in the neck about which the head turns. */
static const lm_vec3 PIVOT = {0, -0.075, -0.01};

void lm_actor_free(lm_actor *actor) {
    free(actor->rest.positions);
    free(actor->rest.triangles);
    free(actor->albedo);
    free(actor->held);
    free(actor->open);
    free(actor->lit);
    *actor = (lm_actor){0};
}

/* A face of the model's, with a skin tone and shorn hair. */
static lm_status make_head(const lm_face_model *model, lm_random person, lm_model *head,
                           lm_error *err) {
    lm_face_weights weights = {0};
    lm_random shape = lm_random_for(person, "identity"), looks = lm_random_for(person, "looks");
    for (int k = 0; k < model->identity.count; k++)
        weights.identity[k] = 0.8 * lm_random_normal(&shape);
    head->surface_count = 1;
    LM_TRY(lm_face_surface(model, &weights, head->surfaces, err));
    double tone = lm_random_unit(&looks);
    lm_looks drawn = {(int64_t)(lm_random_bits(&looks) >> 16), {LM_FIXED, 1, {tone}, tone, tone}};
    LM_TRY(lm_head_dress(&drawn, head, err));
    lm_person shorn = lm_person_draw(&drawn);
    LM_AUTO(lm_skull) skull = {0};
    LM_TRY(lm_skull_find(head, &skull, err));
    return lm_scalp_darken(&shorn, &skull, lm_skin_albedo(shorn.melanin, 0.5), head, err);
}

/* Rings from inside the neck down to the waist. */
static void add_torso(lm_actor *actor, lm_random person, double chin) {
    /* In millimetres below the chin, to each side, and to the front and back. */
    static const double drops[] = {5, 5, 25, 42, 62, 105, 200, 420};
    static const double widths[] = {30, 66, 88, 150, 200, 225, 230, 215};
    static const double depths[] = {30, 66, 78, 88, 98, 110, 120, 115};
    enum { KNOTS = LM_COUNT(drops) };
    lm_raster_mesh *mesh = &actor->rest;
    lm_random random = lm_random_for(person, "shirt");
    lm_vec3 cloth = lm_vec3_add((lm_vec3){0.16, 0.18, 0.22}, lm_vec3_jitter(&random, 0.15));
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (int ring = 0; ring < RINGS; ring++)
        for (int i = 0; i < AROUND; i++) {
            double at = ring * (KNOTS - 1.0) / (RINGS - 1), turn = 2 * LM_PI * i / AROUND;
            double neckline = 28 * cos(turn) * lm_ease(at, 6, 1);
            lm_vec3 p = {lm_curve(widths, KNOTS, at) * sin(turn),
                         chin / LM_MILLIMETRE - lm_curve(drops, KNOTS, at) - neckline - 8,
                         lm_curve(depths, KNOTS, at) * cos(turn) - 12};
            int v = mesh->vertex_count++;
            lm_vec3_store(lm_vec3_scale(p, LM_MILLIMETRE), mesh->positions[v]);
            lm_vec3_store(lm_vec3_scale(cloth, 1 + 0.2 * lm_mottle(random, p, 40)),
                          actor->albedo[v]);
            actor->held[v] = 1;
            if (ring == 0)
                continue;
            uint32_t a = first + ring * AROUND + i, b = first + ring * AROUND + (i + 1) % AROUND;
            memcpy(mesh->triangles + mesh->triangle_count,
                   (uint32_t[]){a, b, b - AROUND, a, b - AROUND, a - AROUND}, sizeof(uint32_t[6]));
            mesh->triangle_count += 2;
        }
}

static bool faces(const lm_raster_mesh *mesh, int triangle, lm_vec3 eye) {
    const uint32_t *corners = mesh->triangles[triangle];
    lm_vec3 a = lm_vec3_load(mesh->positions[corners[0]]);
    lm_vec3 normal = lm_vec3_cross(lm_vec3_sub(lm_vec3_load(mesh->positions[corners[1]]), a),
                                   lm_vec3_sub(lm_vec3_load(mesh->positions[corners[2]]), a));
    return lm_vec3_dot(normal, lm_vec3_sub(eye, a)) > 0;
}

/* Looks into the open mouth. A few backs always show, where the skin folds. */
static lm_status find_hollows(lm_actor *actor, lm_error *err) {
    enum { SIDE = 128, FEW = SIDE * SIDE / 500 };
    const lm_vec3 eye = {0, -0.03, 0.5};
    lm_raster_mesh mesh = actor->rest;
    LM_AUTO_FREE float(*positions)[3] = lm_alloc(mesh.vertex_count, sizeof *positions);
    if (!positions)
        return LM_FAIL_MEMORY(err);
    lm_head_pose view = {lm_mat3_diagonal(1, 1, 1), lm_vec3_scale(eye, -1)};
    lm_actor_move(actor, &(lm_acting){{[LM_ACT_JAW] = 0.75}, view.rotation}, positions);
    mesh.positions = positions;
    lm_camera camera = lm_camera_pinhole((lm_size){SIDE, SIDE}, 22 * LM_DEGREE, LM_LONG_SIDE);
    LM_AUTO(lm_raster) raster = {0};
    LM_TRY(lm_raster_draw(&raster, &mesh, &view, &camera, err));
    int backs = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        backs +=
            raster.fragments[i].triangle >= 0 && !faces(&mesh, raster.fragments[i].triangle, eye);
    actor->hollow = backs > FEW;
    return LM_OK;
}

int lm_actor_cull(const lm_actor *actor, lm_vec3 eye, lm_raster_mesh *moved, uint32_t (*kept)[3]) {
    int fronts = 0, backs = moved->triangle_count;
    for (int i = 0; i < moved->triangle_count; i++)
        memcpy(kept[faces(moved, i, eye) ? fronts++ : --backs], moved->triangles[i], sizeof *kept);
    moved->triangles = kept;
    if (!actor->hollow)
        moved->triangle_count = fronts;
    return fronts;
}

lm_status lm_actor_create(const lm_face_model *model, lm_random person, lm_actor *actor,
                          lm_error *err) {
    size_t vertices = (size_t)model->vertex_count + (size_t)RINGS * AROUND;
    size_t triangles = (size_t)model->triangle_count + (size_t)2 * RINGS * AROUND;
    *actor = (lm_actor){model,
                        .rest = {model->vertex_count, model->triangle_count,
                                 lm_alloc(vertices, sizeof *actor->rest.positions),
                                 lm_alloc(triangles, sizeof *actor->rest.triangles)},
                        .albedo = lm_alloc(vertices, sizeof *actor->albedo),
                        .held = lm_alloc(vertices, sizeof *actor->held)};
    if (!actor->rest.positions || !actor->rest.triangles || !actor->albedo || !actor->held)
        return LM_FAIL_MEMORY(err);
    for (int act = 0; act < LM_ACTS; act++)
        actor->expressions[act] = lm_face_expression_find(model, lm_act_names[act]);
    LM_AUTO(lm_model) head = {0};
    LM_TRY(make_head(model, person, &head, err));
    const lm_surface *skin = head.surfaces;
    memcpy(actor->rest.triangles, skin->triangles, skin->triangle_count * sizeof *skin->triangles);
    memcpy(actor->rest.positions, skin->positions, skin->vertex_count * sizeof *skin->positions);
    lm_vec3 chin = lm_vec3_load(skin->positions[model->landmarks[CHIN]]);
    for (int i = 0; i < skin->vertex_count; i++) {
        lm_vec3 p = lm_vec3_load(skin->positions[i]);
        lm_vec3_store(
            lm_vec3_times(lm_vec3_load(skin->colours[i]), lm_vec3_load(skin->material.colour)),
            actor->albedo[i]);
        /* The neck twists below a plane that rises from the chin to the nape. */
        actor->held[i] = (float)lm_ease(p.y - chin.y - 0.3 * (chin.z - p.z), -0.01, -0.065);
    }
    for (int i = 0; i < model->landmark_count; i++)
        actor->held[model->landmarks[i]] = 0;
    add_torso(actor, person, chin.y);
    LM_TRY(find_hollows(actor, err));
    return lm_actor_find_shadows(actor, err);
}

lm_head_pose lm_actor_pose(const lm_acting *acting, lm_vec3 seat) {
    lm_vec3 swung = lm_vec3_sub(PIVOT, lm_mat3_apply(&acting->turn, PIVOT));
    return (lm_head_pose){acting->turn, lm_vec3_add(lm_vec3_add(seat, acting->sway), swung)};
}

lm_vec3 lm_actor_landmark(const lm_actor *actor, const lm_acting *acting, int landmark) {
    const lm_face_model *model = actor->model;
    uint32_t vertex = model->landmarks[landmark];
    lm_vec3 p = lm_vec3_load(actor->rest.positions[vertex]);
    for (int act = 0; act < LM_ACTS; act++) {
        ptrdiff_t k = actor->expressions[act];
        if (k >= 0)
            p = lm_vec3_step(
                p, lm_vec3_load(model->expression.vectors[k * model->vertex_count + vertex]),
                acting->weights[act]);
    }
    return p;
}

void lm_actor_move(const lm_actor *actor, const lm_acting *acting, float (*positions)[3]) {
    double weights[LM_FACE_MAX_COMPONENTS] = {0};
    for (int act = 0; act < LM_ACTS; act++)
        if (actor->expressions[act] >= 0)
            weights[actor->expressions[act]] = acting->weights[act];
    memcpy(positions, actor->rest.positions, actor->rest.vertex_count * sizeof *positions);
    lm_face_basis_add(&actor->model->expression, weights, actor->model->vertex_count, positions);
    lm_mat3 back = lm_mat3_transpose(acting->turn);
    for (int i = 0; i < actor->rest.vertex_count; i++)
        if (actor->held[i] > 0) {
            lm_vec3 p = lm_vec3_load(positions[i]);
            lm_vec3 kept = lm_vec3_add(lm_mat3_apply(&back, lm_vec3_sub(p, PIVOT)), PIVOT);
            lm_vec3_store(lm_vec3_mix(p, kept, actor->held[i]), positions[i]);
        }
}
