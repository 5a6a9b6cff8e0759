#include "matting/ensemble_run.h"

#include <string.h>

#include "matting/ensemble_outside.h"
#include "matting/ensemble_photos.h"
#include "matting/ensemble_writer.h"
#include "splits/source.h"

/* A batch also ends once its views hold this many values, which is at most so many bytes. */
#define BATCH_VALUES 4e9

typedef struct {
    const char *name;
    lm_layer own; /* LM_LAYER_IMAGE for an outside one */
    unsigned layers;
    lm_outside outside;
    lm_answers answers;
    json_int_t answered, lost; /* views */
} matter;

typedef struct {
    size_t index;
    lm_photo_identity identity;
    int had; /* members, in the folder's matte of it */
} pending;

typedef struct {
    const lm_ensemble_request *request;
    lm_ensemble_photos photos;
    lm_ensemble_writer writer;
    matter matters[LM_MAX_TEXTS];
    int matter_count, views;
    unsigned own_layers, outside_layers;
    lm_view_batch batch;
    pending *pending;
    json_t *lost, *failed;
    json_int_t labelled, kept;
} run;

static void run_free(run *r) {
    lm_view_batch_free(&r->batch);
    for (int m = 0; m < r->matter_count; m++) {
        lm_outside_free(&r->matters[m].outside);
        lm_answers_free(&r->matters[m].answers);
    }
    lm_ensemble_writer_free(&r->writer);
    lm_ensemble_photos_free(&r->photos);
    free(r->pending);
    json_decref(r->lost);
    json_decref(r->failed);
}

static json_t *text_json(const char *text) {
    LM_AUTO_FREE char *valid = lm_source_text(text);
    return json_string(valid);
}

static lm_status add_matter(run *r, const char *name, lm_error *err) {
    matter *m = &r->matters[r->matter_count++];
    *m = (matter){name, lm_own_matter(name)};
    if (!m->own)
        LM_TRY(lm_outside_parse(name, &m->outside, err));
    m->layers = m->own ? 1U << m->own : m->outside.layers;
    *(m->own ? &r->own_layers : &r->outside_layers) |= m->layers;
    for (int layer = 0; layer < LM_LAYERS; layer++)
        if (m->layers >> layer & 1 && !r->request->places[layer])
            return LM_FAIL(err, LM_BAD_USAGE, "the matter '%s' needs --%s", name,
                           lm_layer_folders[layer]);
    return LM_OK;
}

static lm_status add_matters(run *r, lm_error *err) {
    const lm_ensemble_request *request = r->request;
    for (int i = 0; i < request->matters.count; i++)
        LM_TRY(add_matter(r, request->matters.items[i], err));
    for (int layer = LM_LAYER_MASK; layer < LM_LAYERS; layer++) {
        if (request->places[layer] && !request->matters.count)
            LM_TRY(add_matter(r, lm_layer_names[layer], err));
        if (request->places[layer] && !((r->own_layers | r->outside_layers) >> layer & 1))
            return LM_FAIL(err, LM_BAD_USAGE,
                           "no matter uses --%s; add --matter %s, or put {%s} in a command",
                           lm_layer_folders[layer], lm_layer_names[layer], lm_layer_folders[layer]);
    }
    if (!r->matter_count)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "there is no matter; give --matter COMMAND, --masks, --trimaps or --plates");
    return lm_ensemble_check(&request->views, r->matter_count, err);
}

static json_t *settings_json(const run *r) {
    const lm_ensemble_views *views = &r->request->views;
    json_auto_t *names = json_array();
    for (int m = 0; m < r->matter_count; m++)
        if (json_array_append_new(names, text_json(r->matters[m].name)))
            return NULL;
    return json_pack("{sO so so sb sf}", "matters", names, "scales",
                     lm_json_numbers(views->scales.items, views->scales.count), "rotations",
                     lm_json_numbers(views->rotations.items, views->rotations.count), "mirrors",
                     views->mirror, "trim", r->request->trim);
}

static lm_status pass_over(run *r, const pending *p, const char *reason, lm_error *err) {
    json_t *entry =
        json_pack("{so so}", "name", text_json(p->identity.path), "reason", text_json(reason));
    return json_array_append_new(r->failed, entry) ? LM_FAIL_MEMORY(err) : LM_OK;
}

/* Adds a photograph to the batch, unless it is done already or cannot be read. */
static lm_status admit(run *r, size_t index, int *count, double *values, lm_error *err) {
    const lm_ensemble_request *request = r->request;
    pending *p = &r->pending[*count];
    *p = (pending){index, {r->photos.layers->entries[index].input->path}};
    lm_error fault;
    if (lm_ensemble_photos_hash(&r->photos, index, &p->identity.image, &p->identity.guides,
                                &fault) ||
        lm_ensemble_writer_look(&r->writer, &p->identity, &p->had, &fault))
        return pass_over(r, p, fault.message, err);
    if (p->had == r->writer.members) {
        r->kept++;
        return LM_OK;
    }
    LM_AUTO(lm_ensemble_photo) photo = {{&request->views}};
    if (r->outside_layers) {
        if (lm_ensemble_photo_load(&r->photos, index, r->outside_layers, request->threads, &photo,
                                   &fault))
            return pass_over(r, p, fault.message, err);
        LM_TRY(lm_ensemble_shot_scale(&photo.shot, request->threads, err));
        LM_TRY(lm_view_batch_add(&r->batch, p->identity.path, &photo.shot, r->outside_layers,
                                 request->threads, err));
    }
    for (int i = 0; i < r->views * LM_LAYERS; i++) {
        const double scale = lm_ensemble_view_scale(&request->views, i / LM_LAYERS);
        *values += scale * scale * (double)lm_image_values(&photo.shot.layers[i % LM_LAYERS]);
    }
    ++*count;
    return LM_OK;
}

static lm_status add_member(const run *r, int item, const lm_ensemble_photo *photo, int member,
                            lm_ensemble *ensemble, lm_error *err) {
    const matter *m = &r->matters[member / r->views];
    for (int layer = 0; layer < LM_LAYERS; layer++)
        if (m->layers >> layer & 1 && !photo->shot.layers[layer].pixels)
            return LM_FAIL(err, LM_BAD_DATA, "%s", photo->faults[layer].message);
    LM_AUTO(lm_image) answer = {0};
    if (m->own)
        LM_TRY(lm_own_matter_answer(m->own, photo, member % r->views, &answer, err));
    else
        LM_TRY(lm_answers_read(&m->answers, item, member % r->views, &answer, err));
    return lm_ensemble_add(ensemble, member, &answer, err);
}

/* Of each matter's reasons, the report has that of its first view. */
static lm_status add_members(run *r, int item, const lm_ensemble_photo *photo,
                             lm_ensemble *ensemble, lm_error *err) {
    const int total = r->writer.members;
    LM_AUTO_FREE lm_error *reasons = lm_alloc(total, sizeof *reasons);
    if (!reasons)
        return LM_FAIL_MEMORY(err);
    int faults[LM_MOST_MEMBERS];
#pragma omp parallel for num_threads(r->request->threads) schedule(dynamic)
    for (int i = 0; i < total; i++)
        faults[i] = add_member(r, item, photo, i, ensemble, &reasons[i]);
    for (int m = 0; m < r->matter_count; m++) {
        int lost = 0, first = 0;
        for (int i = (m + 1) * r->views - 1; i >= m * r->views; i--)
            if (faults[i])
                lost++, first = i;
        r->matters[m].answered += r->views - lost;
        r->matters[m].lost += lost;
        if (lost &&
            json_array_append_new(r->lost, json_pack("{so si si so}", "name",
                                                     text_json(r->pending[item].identity.path),
                                                     "matter", m + 1, "views", lost, "reason",
                                                     text_json(reasons[first].message))))
            return LM_FAIL_MEMORY(err);
    }
    return LM_OK;
}

static lm_status label(run *r, int item, lm_error *err) {
    const lm_ensemble_request *request = r->request;
    const pending *p = &r->pending[item];
    LM_AUTO(lm_ensemble_photo) photo = {{&request->views}};
    lm_error fault;
    if (lm_ensemble_photo_load(&r->photos, p->index, r->own_layers | r->outside_layers,
                               request->threads, &photo, &fault))
        return pass_over(r, p, fault.message, err);
    if (!lm_hash_equal(lm_hash_bytes(photo.file.data, photo.file.size), p->identity.image))
        return pass_over(r, p, "it changed meanwhile; run again with --resume", err);
    if (r->own_layers)
        LM_TRY(lm_ensemble_shot_scale(&photo.shot, request->threads, err));
    const lm_image *image = photo.shot.layers;
    LM_AUTO(lm_ensemble) ensemble = {&request->views, {image->width, image->height}};
    LM_TRY(add_members(r, item, &photo, &ensemble, err));
    lm_ensemble_shot_free(&photo.shot);
    const int members = lm_ensemble_count(&ensemble);
    if (members <= p->had) {
        r->kept += p->had > 0;
        return p->had ? LM_OK : pass_over(r, p, "no matter answered", err);
    }
    LM_AUTO(lm_image) alpha = {0}, disagreement = {0};
    LM_TRY(lm_ensemble_aggregate(&ensemble, request->trim, request->threads, &alpha, &disagreement,
                                 err));
    r->labelled++;
    const lm_photo_result result = {&photo.file, &alpha, &disagreement, members};
    return lm_ensemble_writer_put(&r->writer, &p->identity, &result, request->threads, err);
}

static lm_status ask(run *r, int index, lm_error *err) {
    LM_AUTO_FREE char *log = lm_format("%s/matter-%d.log", r->request->out, index + 1);
    matter *m = &r->matters[index];
    const lm_outside_watch watch = {log, r->request->timeout, r->request->progress};
    lm_answers_free(&m->answers);
    return log ? lm_outside_ask(&m->outside, &r->batch, &watch, &m->answers, err)
               : LM_FAIL_MEMORY(err);
}

static lm_status step(const run *r, const char *unit, size_t done) {
    if (lm_progress_step(r->request->progress, unit, (int64_t)done,
                         (int64_t)r->photos.layers->files.count))
        return LM_OK;
    return LM_STOPPED;
}

static lm_status run_batch(run *r, size_t *next, lm_error *err) {
    const size_t total = r->photos.layers->files.count;
    int count = 0;
    for (double values = 0; *next < total && count < r->request->batch && values < BATCH_VALUES;) {
        LM_TRY(step(r, "photographs read", *next));
        LM_TRY(admit(r, (*next)++, &count, &values, err));
    }
    for (int m = 0; count && m < r->matter_count; m++)
        if (!r->matters[m].own)
            LM_TRY(ask(r, m, err));
    for (int item = 0; item < count; item++) {
        LM_TRY(step(r, "photographs", r->pending[item].index));
        LM_TRY(label(r, item, err));
    }
    lm_view_batch_free(&r->batch);
    return LM_OK;
}

static json_t *report_json(const run *r) {
    json_auto_t *matters = json_array();
    for (const matter *m = r->matters; m < r->matters + r->matter_count; m++)
        if (json_array_append_new(matters, json_pack("{so si sI sI}", "matter", text_json(m->name),
                                                     "starts", m->outside.starts, "answered",
                                                     m->answered, "lost", m->lost)))
            return NULL;
    return json_pack("{sI sI si si sO sO sO}", "labelled", r->labelled, "kept", r->kept, "views",
                     r->views, "members", r->writer.members, "matters", matters, "lost", r->lost,
                     "failed", r->failed);
}

lm_status lm_ensemble_run(const lm_ensemble_request *request, json_t **report, lm_error *err) {
    LM_AUTO(run)
    r = {request, .views = lm_ensemble_view_count(&request->views),
         .pending = lm_alloc(request->batch, sizeof(pending)), .lost = json_array(),
         .failed = json_array()};
    if (!r.pending || !r.lost || !r.failed)
        return LM_FAIL_MEMORY(err);
    LM_TRY(add_matters(&r, err));
    LM_TRY(lm_ensemble_writer_open(request->out, settings_json(&r), r.matter_count * r.views,
                                   request->resume, &r.writer, err));
    LM_TRY(lm_ensemble_photos_open(request->places, request->out, &r.photos, err));
    LM_TRY(lm_ensemble_writer_save(&r.writer, err));
    const size_t total = r.photos.layers->files.count;
    for (size_t next = 0; next < total;) {
        const lm_status status = run_batch(&r, &next, err);
        LM_TRY(lm_ensemble_writer_save(&r.writer, err));
        if (status == LM_STOPPED)
            lm_error_set(err, "stopped; add --resume to go on");
        LM_TRY(status);
    }
    step(&r, "photographs", total);
    return (*report = report_json(&r)) ? LM_OK : LM_FAIL_MEMORY(err);
}
