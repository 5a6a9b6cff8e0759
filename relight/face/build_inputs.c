#include "relight/face/build_inputs.h"

#include <stdio.h>

#include "core/cpu.h"
#include "core/loop.h"
#include "relight/face/model_file.h"
#include "splits/roll.h"

void lm_face_inputs_free(lm_face_inputs *inputs) {
    for (int i = 0; i < inputs->count; i++)
        lm_ordered_mesh_free(&inputs->items[i].mesh);
    free(inputs->items);
    free(inputs->landmarks);
    lm_inputs_free(&inputs->files);
    *inputs = (lm_face_inputs){0};
}

static lm_status read_one(const lm_face_build_options *options, const lm_face_inputs *inputs,
                          lm_face_input *one, lm_error *err) {
    lm_surface *s = &one->mesh.surface;
    if (one->role == LM_MESH_UNUSED)
        return LM_OK;
    LM_TRY(lm_ordered_mesh_read(one->file, !options->no_colour && one->role == LM_MESH_IDENTITY,
                                &one->mesh, err));
    if (one != inputs->items + inputs->first) {
        free(s->triangles);
        s->triangles = NULL;
    }
    if ((size_t)3 * s->vertex_count * inputs->count > LM_FACE_MAX_VALUES)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: %d meshes of %d vertices are more than %zu in all; use fewer or coarser meshes",
            one->file, inputs->count, s->vertex_count, LM_FACE_MAX_VALUES / 3);
    return LM_OK;
}

static lm_status read_all(const lm_face_build_options *options, lm_face_inputs *inputs,
                          lm_error *err) {
    lm_loop loop = {inputs->count, err, .progress = options->progress, .unit = "meshes"};
#pragma omp parallel num_threads(lm_cpu_threads(options->threads))
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = read_one(options, inputs, &inputs->items[turn.index], &turn.err);
    return loop.status;
}

static bool correspond(const lm_face_input *a, const lm_face_input *b) {
    return a->role != LM_MESH_UNUSED && b->role != LM_MESH_UNUSED &&
           a->mesh.topology == b->mesh.topology &&
           a->mesh.surface.vertex_count == b->mesh.surface.vertex_count;
}

/* The identity that most meshes agree with, so that the odd one is blamed even if it comes first.
 */
static int most_usual(const lm_face_inputs *inputs) {
    int best = 0, most = 0;
    for (int i = 0; i < inputs->count && 2 * most <= inputs->count; i++) {
        int votes = 0;
        for (int j = 0; inputs->items[i].role == LM_MESH_IDENTITY && j < inputs->count; j++)
            votes += correspond(&inputs->items[i], &inputs->items[j]);
        if (votes > most)
            best = i, most = votes;
    }
    return best;
}

/* A folder may hold a whole neutral head beside the cut-down one that the others match. */
static bool is_spare_neutral(const lm_face_inputs *inputs, const lm_face_input *one) {
    const lm_face_input *end = inputs->items + inputs->count,
                        *usual = inputs->items + inputs->first;
    int neighbours = 0;
    bool replaced = false;
    for (const lm_face_input *other = inputs->items; other < end; other++) {
        bool sibling = lm_face_inputs_are_siblings(one, other) && other->role != LM_MESH_UNUSED;
        neighbours += sibling;
        replaced |= sibling && other->neutral && correspond(other, usual);
    }
    return one->neutral && !one->named && replaced && neighbours == 2;
}

static lm_status check_topologies(lm_face_inputs *inputs, const lm_progress *progress,
                                  lm_error *err) {
    const lm_face_input *usual = &inputs->items[inputs->first];
    lm_roll odd = {0};
    for (lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++) {
        if (one->role == LM_MESH_UNUSED || correspond(one, usual))
            continue;
        const lm_ordered_mesh *mesh = &one->mesh;
        char counts[64];
        snprintf(counts, sizeof counts, "%d vertices and %d polygons", mesh->surface.vertex_count,
                 mesh->polygon_count);
        if (is_spare_neutral(inputs, one)) {
            one->role = LM_MESH_UNUSED;
            lm_progress_note(
                progress,
                "left out %s: it has %s, and the neutral beside it matches the other meshes",
                one->file, counts);
            continue;
        }
        bool alike = mesh->surface.vertex_count == usual->mesh.surface.vertex_count &&
                     mesh->polygon_count == usual->mesh.polygon_count;
        lm_roll_add(&odd, one->file, counts, alike ? ", joined differently" : "");
    }
    if (odd.count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%d mesh%s another topology than %s, with its %d vertices and %d polygons; "
                       "register %s to that mesh, or leave %s out:%s",
                       odd.count, odd.count > 1 ? "es have" : " has", usual->file,
                       usual->mesh.surface.vertex_count, usual->mesh.polygon_count,
                       odd.count > 1 ? "them" : "it", odd.count > 1 ? "them" : "it", odd.text);
    return LM_OK;
}

static lm_status check_identities(const lm_face_inputs *inputs, lm_error *err) {
    const lm_face_input *kinds[2] = {0};
    int count = 0;
    for (const lm_face_input *one = inputs->items; one < inputs->items + inputs->count; one++)
        if (one->role == LM_MESH_IDENTITY)
            kinds[one->mesh.surface.colours != NULL] = one, count++;
    if (count < 2)
        return LM_FAIL(
            err, LM_BAD_DATA,
            "%s: a model needs the neutral faces of two people or more, and there %s; add meshes",
            inputs->items[inputs->first].file, count ? "is one" : "are none");
    if (kinds[0] && kinds[1])
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s has no colour, and %s has; export it with colour, or use --no-colour",
                       kinds[0]->file, kinds[1]->file);
    return LM_OK;
}

lm_status lm_face_inputs_read(const lm_face_build_options *options, lm_face_inputs *inputs,
                              lm_error *err) {
    LM_TRY(lm_face_inputs_find(options, inputs, err));
    LM_TRY(read_all(options, inputs, err));
    lm_face_input *usual = &inputs->items[inputs->first = most_usual(inputs)];
    LM_TRY(check_topologies(inputs, options->progress, err));
    LM_TRY(check_identities(inputs, err));
    if (!usual->mesh.surface.triangles) {
        LM_AUTO(lm_ordered_mesh) again = {0};
        LM_TRY(lm_ordered_mesh_read(usual->file, false, &again, err));
        if (again.topology != usual->mesh.topology)
            return LM_FAIL(err, LM_BAD_DATA, "%s: it changed while it was read; start again",
                           usual->file);
        usual->mesh.surface.triangles = again.surface.triangles;
        again.surface.triangles = NULL;
    }
    return lm_face_inputs_pair(inputs, err);
}
