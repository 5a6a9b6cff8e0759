#include "relight/face/sample.h"

#include <stdio.h>

#include "core/cpu.h"
#include "core/loop.h"
#include "formats/json.h"
#include "formats/mesh_write.h"
#include "formats/picture.h"
#include "relight/face/builtin.h"
#include "relight/face/figure.h"
#include "relight/face/model_file.h"
#include "relight/face/sample_sheet.h"
#include "relight/pack.h"
#include "relight/stage/stage.h"

/* Of a bust's pack, for each pixel and lamp. */
#define PACK_BYTES 3.3

typedef struct {
    const lm_face_sampling *asked;
    lm_face_source source;
    lm_dresser dresser;
    char model_name[32];
    int count;
    lm_image sheet;
} batch;

static void batch_free(batch *b) {
    lm_dresser_free(&b->dresser);
    lm_face_source_free(&b->source);
    lm_image_free(&b->sheet);
}

typedef struct {
    lm_face_subject subject;
    json_t *json;
    char *description, *mesh, *pack; /* paths; NULL where the file is not wanted */
} entry;

static void entry_free(entry *e) {
    json_decref(e->json);
    free(e->description);
    free(e->mesh);
    free(e->pack);
}

static lm_status entry_create(const batch *b, int index, entry *e, lm_error *err) {
    const lm_face_sampling *asked = b->asked;
    int identity = index / asked->expressions, expression = index % asked->expressions;
    lm_face_subject_draw(&b->source, &asked->draws, identity, expression, &e->subject);
    LM_AUTO_FREE char *stem = lm_format("%s/face-%lld-%04d-%d", asked->folder,
                                        (long long)asked->draws.looks.seed, identity, expression);
    if (!stem || !(e->json = lm_face_subject_json(&e->subject, &b->source, b->model_name)) ||
        !(e->description = lm_format("%s" LM_FACE_SUBJECT_EXTENSION, stem)) ||
        (asked->mesh &&
         !(e->mesh = lm_format("%s.%s", stem, asked->mesh == LM_FACE_OBJ ? "obj" : "ply"))) ||
        (!asked->no_stage && !(e->pack = lm_format("%s" LM_PACK_EXTENSION, stem))))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

static bool is_missing(const char *path) {
    return path && !lm_path_exists(path);
}

/* A description is written before the files that follow from it, and vouches for them. */
static lm_status check_kept(const lm_face_sampling *asked, const entry *e, lm_error *err) {
    const char *other = NULL;
    if (lm_path_exists(e->description)) {
        json_auto_t *kept = NULL;
        LM_TRY(lm_json_read(e->description, &kept, err));
        other = json_equal(kept, e->json) ? NULL : e->description;
    } else {
        other = e->mesh && lm_path_exists(e->mesh)   ? e->mesh
                : e->pack && lm_path_exists(e->pack) ? e->pack
                                                     : NULL;
    }
    if (!other && e->pack && lm_path_exists(e->pack)) {
        LM_AUTO(lm_pack) pack = {0};
        LM_TRY(lm_pack_open(e->pack, &pack, err));
        const lm_view *view = &pack.views[0].view;
        bool same = view->size.width == asked->size.width &&
                    view->size.height == asked->size.height && view->lamp_count == asked->lamps &&
                    view->alpha.pixels;
        other = same ? NULL : e->pack;
    }
    if (other)
        return LM_FAIL(
            err, LM_BAD_USAGE,
            "%s is there already, made with other settings; choose another folder or --seed",
            other);
    return LM_OK;
}

static json_t *entry_json(const entry *e) {
    return json_pack(
        "{sO ss ss* ss* sO sO}", "person", json_object_get(e->json, "person"), "description",
        lm_path_name(e->description), "pack", e->pack ? lm_path_name(e->pack) : NULL, "mesh",
        e->mesh ? lm_path_name(e->mesh) : NULL, "looks", json_object_get(e->json, "looks"),
        "expression", json_object_get(e->json, "expression"));
}

static lm_status plan(const batch *b, json_t *subjects, int *kept, lm_error *err) {
    const lm_face_sampling *asked = b->asked;
    double bytes = 0, room = lm_folder_free_bytes(asked->folder);
    for (int index = 0; index < b->count; index++) {
        LM_AUTO(entry) e = {0};
        LM_TRY(entry_create(b, index, &e, err));
        LM_TRY(check_kept(asked, &e, err));
        if (json_array_append_new(subjects, entry_json(&e)))
            return LM_FAIL_MEMORY(err);
        *kept += !is_missing(e.description) && !is_missing(e.mesh) && !is_missing(e.pack);
        bytes +=
            is_missing(e.pack) * PACK_BYTES * asked->size.width * asked->size.height * asked->lamps;
    }
    if (room >= 0 && bytes > room)
        return LM_FAIL(err, LM_SYSTEM,
                       "%s: the packs need about %.1f GB, and %.1f GB are free; lower --count, "
                       "--size or --lights",
                       asked->folder, bytes / 1e9, room / 1e9);
    return LM_OK;
}

static lm_status make(const batch *b, int index, int threads, lm_error *err) {
    const lm_face_sampling *asked = b->asked;
    LM_AUTO(entry) e = {0};
    LM_TRY(entry_create(b, index, &e, err));
    LM_TRY(is_missing(e.description) ? lm_json_write(e.description, e.json, err) : LM_OK);
    if (is_missing(e.mesh)) {
        LM_AUTO(lm_surface) bare = {0};
        LM_TRY(lm_dress_bare(&b->dresser, &e.subject, &bare, err));
        LM_TRY(lm_mesh_write(e.mesh, &bare, err));
    }
    if (is_missing(e.pack)) {
        LM_AUTO(lm_figure) figure = {0};
        LM_TRY(lm_face_figure(&b->dresser, &e.subject, &(lm_figure_options){0}, &figure, err));
        lm_stage stage = {&figure,
                          e.subject.person,
                          asked->lamps,
                          .camera_count = 1,
                          .rotations = {lm_mat3_pose(0, 0, 0)},
                          .size = asked->size,
                          .fov = LM_STAGE_FOV * LM_DEGREE,
                          .samples = LM_STAGE_SAMPLES,
                          .threads = threads};
        LM_TRY(lm_stage_pack(&stage, e.pack, NULL, err));
    }
    return e.pack && index < LM_SHEET_FACES ? lm_face_sheet_draw(&b->sheet, index, e.pack, err)
                                            : LM_OK;
}

/* Each thread takes whole subjects, unless there are too few to go round. */
static lm_status make_all(const batch *b, lm_error *err) {
    int threads = lm_cpu_threads(b->asked->threads), outer = 2 * b->count > threads ? threads : 1;
    lm_loop loop = {b->count, err, .progress = b->asked->progress, .unit = "subjects"};
#pragma omp parallel num_threads(outer)
    for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
        turn.status = make(b, (int)turn.index, threads / outer, &turn.err);
    return loop.status;
}

/* With its model, a folder can be moved, and outlives a model that is built again. */
static lm_status copy_model(const batch *b, lm_error *err) {
    LM_AUTO_FREE char *path = lm_format("%s/%s", b->asked->folder, b->model_name);
    if (!path)
        return LM_FAIL_MEMORY(err);
    if (b->source.builtin || lm_path_exists(path))
        return LM_OK;
    LM_AUTO(lm_face_model) stored = {0};
    LM_TRY(lm_face_model_read(b->asked->model, &stored, err));
    return lm_face_model_write(&stored, path, err);
}

static void note_gaps(const batch *b) {
    const lm_face_sampling *asked = b->asked;
    if (!b->source.model.landmark_count)
        lm_progress_note(asked->progress, "the model has no landmarks, so subjects get no eyes, "
                                          "teeth or brows; build it with --landmarks");
    if (!b->dresser.has_scalp)
        lm_progress_note(asked->progress,
                         "the model is not a whole head, so subjects get no hair or shirt");
    if (asked->expressions > 1 && !b->source.model.expression.count)
        lm_progress_note(
            asked->progress,
            "the model has no expressions, so a person's subjects differ only in gaze");
}

lm_status lm_face_sample(const lm_face_sampling *sampling, json_t **report, lm_error *err) {
    if ((int64_t)sampling->identities * sampling->expressions > LM_FACE_MAX_SUBJECTS)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "--count times --expressions is more than %d; use several seeds",
                       LM_FACE_MAX_SUBJECTS);
    LM_AUTO(batch)
    b = {sampling, .model_name = LM_FACE_BUILTIN, sampling->identities * sampling->expressions};
    LM_TRY(lm_face_source_open(sampling->model, &b.source, err));
    if (!b.source.builtin)
        snprintf(b.model_name, sizeof b.model_name, "model-%.12s.h5",
                 lm_hash_format(b.source.hash).text);
    LM_TRY(lm_dresser_create(&b.source, &b.dresser, err));
    json_auto_t *subjects = json_array();
    int kept = 0;
    LM_TRY(plan(&b, subjects, &kept, err));
    note_gaps(&b);
    LM_TRY(lm_folder_create(sampling->folder, err));
    LM_TRY(copy_model(&b, err));
    LM_AUTO_FREE char *sheet =
        lm_format("%s/sheet-%lld.jpg", sampling->folder, (long long)sampling->draws.looks.seed);
    if (!sheet)
        return LM_FAIL_MEMORY(err);
    if (!sampling->no_stage)
        LM_TRY(lm_face_sheet_create(LM_MIN(b.count, LM_SHEET_FACES), sampling->expressions,
                                    &b.sheet, err));
    LM_TRY(make_all(&b, err));
    LM_TRY(b.sheet.pixels ? lm_picture_write(sheet, &b.sheet, NULL, err) : LM_OK);
    *report = json_pack("{si si ss* sO}", "people", sampling->identities, "kept", kept, "sheet",
                        b.sheet.pixels ? lm_path_name(sheet) : NULL, "subjects", subjects);
    return *report ? LM_OK : LM_FAIL_MEMORY(err);
}
