/* Reads an exhibit's samples on all threads. */

#include "audit/exhibit.h"
#include "audit/tree.h"
#include "core/lights.h"
#include "core/loop.h"
#include "core/resize.h"
#include "core/tone.h"

/* Long enough to pay for opening a shard. */
enum { LONGEST_STRETCH = 256 };
/* Small fields share their chunks among samples, so they are read for this many at once. */
enum { BLOCK_ROWS = 64 };

typedef struct {
    const lm_exhibit *exhibit;
    const lm_segment *segment;
    lm_status opened;
    lm_error damage;
    lm_reader reader;
    lm_unpacker unpacker;
    uint8_t *sample;
    uint8_t *block; /* field after field */
    size_t block_capacity;
    int64_t block_first; /* its first row, or -1 */
    lm_specimen specimen;
} cursor;

static void cursor_free(cursor *c) {
    lm_reader_free(&c->reader);
    lm_unpacker_free(&c->unpacker);
    free(c->sample);
    free(c->block);
}

static const lm_segment *segment_at(const lm_exhibit *exhibit, int64_t position) {
    size_t low = 0;
    for (size_t high = exhibit->segment_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(exhibit->segments[middle].first <= position ? &low : &high) = middle;
    }
    return &exhibit->segments[low];
}

static lm_status enter(cursor *c, lm_error *err) {
    const lm_exhibit *exhibit = c->exhibit;
    size_t had = c->specimen.fields ? c->specimen.fields->sample_bytes : 0;
    c->block_first = -1;
    c->specimen = (lm_specimen){.split = c->segment->split};
    if (lm_exhibit_is_folder(exhibit)) {
        c->specimen.fields = exhibit->fields;
    } else {
        const lm_corpus_shard *shard = &exhibit->corpus.shards[c->segment - exhibit->segments];
        c->specimen.member = shard->member;
        lm_reader_free(&c->reader);
        LM_TRY(lm_corpus_open_shard(&exhibit->corpus, shard, &c->reader, err));
        c->specimen.fields = &c->reader.fields;
    }
    c->specimen.roles = lm_roles_find(c->specimen.fields);
    if (!c->sample || had != c->specimen.fields->sample_bytes) {
        free(c->sample);
        c->sample = lm_alloc_zeroed(c->specimen.fields->sample_bytes, 1);
    }
    return c->sample ? LM_OK : LM_FAIL_MEMORY(err);
}

static lm_status describe_panorama(cursor *c, int32_t source, lm_error *err) {
    const lm_roles *roles = &c->specimen.roles;
    LM_AUTO(lm_panorama) panorama = {0};
    LM_AUTO(lm_image) map = {0};
    LM_TRY(lm_catalogue_load(&c->exhibit->catalogue, source, &panorama, err));
    LM_TRY(lm_resize_map(&panorama.radiance, lm_field_as_pictures(roles->map).size, &map, err));
    float gain = (float)LM_CLAMP(lm_tone_exposure(&map), 1e-24, 1e14);
    for (size_t i = 0; i < lm_image_values(&map); i++)
        map.pixels[i] *= gain;
    lm_lights lights;
    LM_TRY(lm_lights_fit(&map, roles->lights->shape[0], &lights, err));
    float(*rows)[7] = lm_field_in(roles->lights, c->sample);
    for (int i = 0; i < roles->lights->shape[0]; i++) {
        lm_light l = lights.items[i];
        const float row[] = {l.direction.x, l.direction.y, l.direction.z, l.flux[0],
                             l.flux[1],     l.flux[2],     l.radius};
        memcpy(rows[i], row, sizeof row);
    }
    const lm_field *items = c->specimen.fields->items;
    lm_field_set(&items[LM_FIELD_ID], c->sample, &(int64_t){source});
    lm_field_set(&items[LM_FIELD_SOURCE], c->sample, &source);
    lm_field_set(roles->gain, c->sample, &gain);
    lm_field_set(roles->map, c->sample, map.pixels);
    return LM_OK;
}

static lm_status read_row(cursor *c, int64_t row, lm_error *err) {
    const lm_reader *reader = &c->reader;
    int64_t first = row - row % BLOCK_ROWS, rows = LM_MIN(BLOCK_ROWS, reader->samples - first);
    bool held = c->block_first == first;
    c->block_first = -1;
    size_t at = 0;
    for (int i = 0; i < reader->fields.count; i++) {
        const lm_field *field = &reader->fields.items[i];
        if (!lm_field_is_small(field)) {
            LM_TRY(lm_reader_read(reader, field, row, 1, &c->unpacker,
                                  lm_field_in(field, c->sample), err));
            continue;
        }
        LM_TRY(lm_reserve(&c->block, &c->block_capacity, at + rows * field->bytes, 1, err));
        if (!held)
            LM_TRY(lm_reader_read(reader, field, first, rows, &c->unpacker, c->block + at, err));
        lm_field_set(field, c->sample, c->block + at + (row - first) * field->bytes);
        at += rows * field->bytes;
    }
    c->block_first = first;
    return LM_OK;
}

static int number_of(const cursor *c, const lm_field *field, const char *list) {
    if (!field)
        return -1;
    const int32_t *index = lm_field_in(field, c->sample);
    const json_t *entry = lm_specimen_input(c->exhibit, &c->specimen, list, *index);
    return entry ? (int)lm_tree_integer(entry, "number") : -1;
}

/* Damage is told to the visitor; only a fault of the system is an error. */
static lm_status seek(cursor *c, int64_t position, lm_error *err) {
    if (!c->segment || position - c->segment->first >= c->segment->samples ||
        position < c->segment->first) {
        c->segment = segment_at(c->exhibit, position);
        c->opened = enter(c, &c->damage);
    }
    lm_status status = c->opened;
    if (!status)
        status = lm_exhibit_is_folder(c->exhibit)
                     ? describe_panorama(c, (int32_t)position, &c->damage)
                     : read_row(c, position - c->segment->first, &c->damage);
    if (status && status != LM_BAD_DATA) {
        *err = c->damage;
        return status;
    }
    lm_specimen *s = &c->specimen;
    s->position = position;
    s->damage = status ? c->damage.message : NULL;
    s->sample = status ? NULL : c->sample;
    s->id = status ? -1 : *(int64_t *)lm_field_in(&s->fields->items[LM_FIELD_ID], c->sample);
    s->source = status ? -1 : number_of(c, &s->fields->items[LM_FIELD_SOURCE], "sources");
    s->subject = status ? -1 : number_of(c, s->roles.subject, "subjects");
    return LM_OK;
}

static lm_status visit_one(cursor *c, const lm_tour *tour, int64_t index, lm_error *err) {
    LM_TRY(seek(c, tour->positions ? tour->positions[index] : index, err));
    return tour->visit(tour->context, index, &c->specimen, err);
}

lm_status lm_exhibit_visit(const lm_exhibit *exhibit, const lm_tour *tour, lm_error *err) {
    int threads = lm_cpu_threads(exhibit->request->threads);
    lm_loop loop = {tour->count, err, LM_CLAMP(tour->count / threads / 8, 1, LONGEST_STRETCH),
                    exhibit->request->progress, tour->unit};
#pragma omp parallel num_threads(threads)
    {
        LM_AUTO(cursor) c = {exhibit};
        for (lm_turn turn = {0}; lm_loop_next(&loop, &turn);)
            turn.status = visit_one(&c, tour, turn.index, &turn.err);
    }
    return loop.status;
}
