#include "audit/gallery.h"

#include <stdio.h>

#include "audit/measures.h"
#include "audit/thumbnail.h"
#include "audit/tree.h"
#include "core/lights.h"
#include "core/resize.h"
#include "core/sphere.h"

enum { CASES_SHOWN = 6, FAIR_TILES = 180, MOST_TILES = LM_FAULTS * CASES_SHOWN + FAIR_TILES };
enum { MOST_PICTURES = 24, LONGEST_SIDE = 192, QUALITY = 75 };

typedef struct {
    const lm_exhibit *exhibit;
    int count;
    int64_t positions[MOST_TILES];
    json_t *tiles[MOST_TILES];
} gallery;

static json_t *data_url(const char *type, const lm_bytes *file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    LM_AUTO_FREE char *url = lm_alloc(file->size / 3 * 4 + 64, 1);
    if (!url)
        return NULL;
    char *end = url + sprintf(url, "data:image/%s;base64,", type);
    for (size_t i = 0; i < file->size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++)
            bits = bits << 8 | (k < file->size ? file->data[k] : 0);
        for (size_t k = 0; k < 4; k++)
            *end++ = i + k <= file->size ? digits[bits >> (18 - 6 * k) & 63] : '=';
    }
    return json_stringn_nocheck(url, end - url);
}

static lm_status add_picture(const lm_specimen *s, const lm_field *field, json_t **pictures,
                             lm_error *err) {
    lm_role role = lm_role_of(field);
    lm_size whole = lm_field_as_pictures(field).size, size = lm_size_within(whole, LONGEST_SIDE);
    LM_AUTO(lm_thumbnail) thumbnail = {0};
    LM_AUTO(lm_bytes) file = {0};
    LM_TRY(lm_thumbnail_make(s, field, size, true, &thumbnail, err));
    bool lossy = role == LM_ROLE_VIEW || role == LM_ROLE_PICTURE;
    LM_TRY(lossy ? lm_jpeg_encode(thumbnail.codes, size, 3, QUALITY, &file, err)
                 : lm_png_encode(thumbnail.codes, size, 3, 8, &file, err));
    lm_tree_push(pictures,
                 json_pack("{ss ss sb s[ii] so}", "field", field->name, "role", lm_role_name(role),
                           "main", lm_role_is_main(role), "size", whole.width, whole.height, "url",
                           data_url(lossy ? "jpeg" : "png", &file)));
    return LM_OK;
}

/* Each is [u, v, angular radius, luminous flux]. */
static json_t *lights_json(const lm_specimen *s) {
    json_t *list = json_array();
    for (int i = 0; s->roles.lights && i < LM_MIN(s->roles.lights->shape[0], LM_MAX_LIGHTS); i++) {
        const float *row = (const float *)lm_field_in(s->roles.lights, s->sample) + 7 * i;
        double u, v, flux = lm_luminance(row + 3);
        lm_sphere_locate((lm_vec3){row[0], row[1], row[2]}, &u, &v);
        if (flux > 0 && isfinite(u + v + flux + row[6]))
            lm_tree_push(&list, json_pack("[ffff]", u, v, row[6], flux));
    }
    return list;
}

static lm_status visit(void *context, int64_t index, const lm_specimen *s, lm_error *err) {
    gallery *g = context;
    if (s->damage)
        return LM_OK;
    json_auto_t *pictures = json_array();
    for (int i = 0; i < s->fields->count && json_array_size(pictures) < MOST_PICTURES; i++)
        if (lm_role_of(&s->fields->items[i]) != LM_ROLE_NUMBERS)
            LM_TRY(add_picture(s, &s->fields->items[i], &pictures, err));
    lm_measured measured;
    LM_TRY(lm_measure_specimen(s, &measured, err));
    json_t **tile = &g->tiles[index];
    *tile = lm_site_json(lm_site_of(s), g->exhibit);
    const json_t *source = json_array_get(g->exhibit->sources, s->source);
    const json_t *subject = json_array_get(g->exhibit->subjects, s->subject);
    lm_tree_put(tile, "labels",
                json_pack("[O*O*O*]", json_object_get(source, "faults"),
                          json_object_get(source, "tags"), json_object_get(subject, "tags")));
    lm_tree_put(tile, "measures", lm_measured_json(&measured));
    lm_tree_put(tile, "lights", lights_json(s));
    lm_tree_put(tile, "pictures", json_incref(pictures));
    return *tile ? LM_OK : LM_FAIL_MEMORY(err);
}

static void choose(gallery *g, int64_t position) {
    for (int i = 0; i < g->count; i++)
        if (g->positions[i] == position)
            return;
    if (position >= 0)
        g->positions[g->count++] = position;
}

static int by_rank(const void *first, const void *second) {
    uint64_t a = lm_rank_of(*(const int64_t *)first), b = lm_rank_of(*(const int64_t *)second);
    return (a > b) - (a < b);
}

/* Val and test are small, so they get more than their share. */
static void choose_fairly(gallery *g) {
    int64_t positions[FAIR_TILES], count = 0;
    for (int split = LM_TEST; split >= LM_TRAIN; split--)
        count += lm_exhibit_pick(g->exhibit, split, split ? FAIR_TILES / 5 : FAIR_TILES - count,
                                 positions + count);
    qsort(positions, count, sizeof *positions, by_rank);
    for (int i = 0; i < count; i++)
        choose(g, positions[i]);
}

lm_status lm_gallery_make(const lm_exhibit *exhibit, const lm_findings *findings, json_t **tiles,
                          lm_error *err) {
    gallery g = {exhibit};
    for (int i = 0; i < CASES_SHOWN; i++)
        for (lm_fault fault = 0; fault < LM_FAULTS; fault++)
            if (i < findings->items[fault].kept)
                choose(&g, findings->items[fault].cases[i].site.position);
    choose_fairly(&g);
    lm_tour tour = {g.positions, g.count, "thumbnails", visit, &g};
    lm_status status = lm_exhibit_visit(exhibit, &tour, err);
    *tiles = json_array();
    for (int i = 0; i < g.count; i++)
        if (g.tiles[i])
            lm_tree_push(tiles, g.tiles[i]);
    return status || *tiles ? status : LM_FAIL_MEMORY(err);
}
