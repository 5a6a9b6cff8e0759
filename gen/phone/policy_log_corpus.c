#include <stdio.h>

#include "core/colour.h"
#include "core/text.h"
#include "gen/phone/policy_log.h"

/* A field that a log may have. An axis of -1 may have any length. */
typedef struct {
    const char *name;
    lm_type type;
    int shape[3];
    bool optional;
} wanted;

static lm_status find(const lm_reader *reader, wanted want, const lm_field **found, lm_error *err) {
    const lm_field *field = *found = lm_fields_find(&reader->fields, want.name);
    bool fits = field && field->type == want.type && !field->shape[3];
    for (int i = 0; fits && i < 3; i++)
        fits = want.shape[i] < 0 ? field->shape[i] > 0 : field->shape[i] == want.shape[i];
    if (fits || (!field && want.optional))
        return LM_OK;
    return LM_FAIL(
        err, LM_BAD_DATA,
        "%s: it has no field '%s' as a sequence has; make the corpus with 'lightmill gen "
        "sequence', and keep that field",
        reader->path, want.name);
}

/* One row of the cursor's shard. After a failure, further fetches give NULL. */
typedef struct {
    lm_log_cursor *cursor;
    int64_t row;
    lm_error *err;
    lm_status status;
    const lm_field *field; /* the last one fetched */
} fetching;

static const void *fetch(fetching *f, const char *group, wanted want) {
    lm_log_cursor *c = f->cursor;
    char name[LM_MAX_FIELD_NAME];
    snprintf(name, sizeof name, "%s%s", group, want.name);
    want.name = name;
    if (f->status || (f->status = find(&c->reader, want, &f->field, f->err)) || !f->field)
        return NULL;
    void *values = lm_field_in(f->field, c->sample);
    f->status = lm_reader_read(&c->reader, f->field, f->row, 1, &c->unpacker, values, f->err);
    return f->status ? NULL : values;
}

static void fetch_camera(fetching *f, const char *group, lm_placed_camera *placed) {
    const float *k = fetch(f, group, (wanted){"intrinsics", LM_FLOAT32, {4}});
    const float *bend = fetch(f, group, (wanted){"distortion", LM_FLOAT32, {2}, true});
    const float *r = fetch(f, group, (wanted){"reported_rotation", LM_FLOAT32, {3, 3}, true});
    r = r ? r : fetch(f, group, (wanted){"rotation", LM_FLOAT32, {3, 3}});
    if (!k || !r)
        return;
    placed->camera = (lm_camera){LM_PINHOLE, placed->camera.size, k[0], k[1], k[2], k[3]};
    if (bend && (bend[0] != 0 || bend[1] != 0))
        placed->camera.model = LM_RADIAL, placed->camera.k1 = bend[0], placed->camera.k2 = bend[1];
    for (int i = 0; i < 9; i++)
        placed->rotation.m[i / 3][i % 3] = r[i];
}

static void fetch_frame(fetching *f, const char *group, bool whole, lm_taken *frame) {
    const float *exposure = fetch(f, group, (wanted){"exposure", LM_FLOAT32});
    const uint8_t *codes = fetch(f, group, (wanted){"image", LM_UINT8, {-1, -1, 3}});
    if (!codes || !exposure)
        return;
    *frame = (lm_taken){codes, .gamma = LM_SRGB, .exposure = *exposure};
    frame->placed.camera.size = (lm_size){f->field->shape[1], f->field->shape[0]};
    const char *power = strchr(f->field->encoding, ' ');
    double gamma;
    if (power && lm_text_number(&power, &gamma))
        frame->gamma = (float)gamma;
    if (whole)
        fetch_camera(f, group, &frame->placed);
}

static lm_status enter(const lm_corpus *corpus, const lm_corpus_shard *shard, lm_log_cursor *c,
                       lm_error *err) {
    if (c->shard == shard)
        return LM_OK;
    lm_log_cursor_free(c);
    *c = (lm_log_cursor){0};
    LM_TRY(lm_corpus_open_shard(corpus, shard, &c->reader, err));
    if (!(c->sample = lm_alloc_zeroed(c->reader.fields.sample_bytes, 1)))
        return LM_FAIL_MEMORY(err);
    c->shard = shard;
    return LM_OK;
}

static lm_status seek(const lm_policy_log *log, const lm_log_sequence *sequence, int index,
                      bool whole, lm_log_cursor *c, lm_error *err) {
    lm_corpus_row place =
        lm_corpus_stored(&log->corpus, 0, sequence->split, sequence->first + index);
    LM_TRY(enter(&log->corpus, place.shard, c, err));
    fetching f = {c, place.row, err};
    const float *time = fetch(&f, "", (wanted){"time", LM_FLOAT32});
    c->gyroscope = fetch(&f, "imu/", (wanted){"gyroscope", LM_FLOAT32, {-1, 3}});
    if (!time || !c->gyroscope)
        return f.status;
    c->time = *time;
    c->readings = f.field->shape[0];
    fetch_frame(&f, "front/", whole, &c->frames[LM_FRONT]);
    fetch_frame(&f, "back/", whole, &c->frames[LM_BACK]);
    if (whole) {
        int width = log->map.width, height = log->map.height;

        c->envmap = fetch(&f, "", (wanted){"envmap", LM_FLOAT32, {height, width, 3}});
        c->valid = fetch(&f, "", (wanted){"valid", LM_UINT8, {height, width}, true});
    }
    LM_TRY(f.status);
    if (!(c->frames[LM_BACK].exposure > 0))
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: the back camera was off at some steps, and a policy may ask for any; "
                       "make the corpus with policy.kind=always",
                       c->reader.path);
    return LM_OK;
}

/* `next` is the step and the source that would go on with the last sequence. */
static lm_status list_shard(lm_policy_log *log, const lm_corpus_shard *shard, int32_t *next,
                            lm_error *err) {
    LM_AUTO(lm_log_cursor) c = {0};
    const lm_field *step, *envmap, *source;
    LM_TRY(enter(&log->corpus, shard, &c, err));
    LM_TRY(find(&c.reader, (wanted){"step", LM_INT32}, &step, err));
    LM_TRY(find(&c.reader, (wanted){"source", LM_INT32}, &source, err));
    LM_TRY(find(&c.reader, (wanted){"envmap", LM_FLOAT32, {-1, -1, 3}}, &envmap, err));
    log->map = (lm_size){envmap->shape[1], envmap->shape[0]};
    LM_AUTO_FREE int32_t *steps = lm_alloc(shard->samples, sizeof(int32_t[2]));
    if (!steps)
        return LM_FAIL_MEMORY(err);
    int32_t *sources = steps + shard->samples;
    LM_TRY(lm_reader_read(&c.reader, step, 0, shard->samples, &c.unpacker, steps, err));
    LM_TRY(lm_reader_read(&c.reader, source, 0, shard->samples, &c.unpacker, sources, err));
    for (int64_t row = 0; row < shard->samples; row++, log->moments++) {
        if (!log->count || steps[row] != next[0] || sources[row] != next[1])
            LM_TRY(lm_policy_log_begin(log, shard->split, shard->first + row, err));
        log->sequences[log->count - 1].count++;
        next[0] = steps[row] + 1, next[1] = sources[row];
    }
    return LM_OK;
}

lm_status lm_policy_log_corpus(const char *path, lm_split split, lm_policy_log *log,
                               lm_error *err) {
    *log =
        (lm_policy_log){.has_frames = true, .has_truth = true, .has_gyroscope = true, .seek = seek};
    LM_TRY(lm_corpus_open(path, &log->corpus, err));
    if (log->corpus.mixture)
        return LM_FAIL(err, LM_BAD_USAGE, "%s is a mixture; name one of its corpora", path);
    int32_t next[2] = {0};
    for (size_t i = 0; i < log->corpus.shard_count; i++)
        if (split == LM_SPLITS || split == log->corpus.shards[i].split)
            LM_TRY(list_shard(log, &log->corpus.shards[i], next, err));
    if (!log->count)
        return LM_FAIL(err, LM_BAD_DATA, "%s: that split is empty; choose another", path);
    return LM_OK;
}
