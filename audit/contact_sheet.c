#include "audit/contact_sheet.h"

#include <inttypes.h>
#include <stdio.h>

#include "audit/findings.h"
#include "audit/lettering.h"
#include "audit/thumbnail.h"
#include "audit/tree.h"
#include "core/letters.h"
#include "core/text.h"

enum { MARGIN = 8, GAP = 2, PAPER = 24, LEAST_WIDTH = 25 * LM_LETTER_WIDTH, WIDEST_PICTURE = 8 };
enum { CAPTION = 2 * LM_LINE_HEIGHT + GAP, MOST_PIXELS = 1 << 27 };

typedef struct {
    const lm_contact_request *request;
    const lm_exhibit *exhibit;
    lm_size cell; /* with its margin */
    int columns;
    lm_thumbnail sheet;
    lm_site *sites;
} layout;

static bool is_chosen(const lm_texts *names, const lm_field *field, bool any_main) {
    lm_role role = lm_role_of(field);
    bool chosen = !names->count && (lm_role_is_main(role) || !any_main);
    for (int i = 0; i < names->count; i++)
        chosen |= lm_wildcard_fits_any_case(names->items[i], field->name);
    return chosen && role != LM_ROLE_NUMBERS;
}

/* Gives how many. */
static int choose_fields(const layout *l, const lm_fields *fields, const lm_field **chosen) {
    bool any_main = false;
    int count = 0;
    for (int i = 0; i < fields->count; i++)
        any_main |= lm_role_is_main(lm_role_of(&fields->items[i]));
    for (int i = 0; i < fields->count; i++)
        if (is_chosen(&l->request->fields, &fields->items[i], any_main))
            chosen[count++] = &fields->items[i];
    return count;
}

static lm_size size_of(const layout *l, const lm_field *field) {
    lm_size whole = lm_field_as_pictures(field).size;
    int height = l->request->height;
    int64_t width = (int64_t)whole.width * height / whole.height;
    return (lm_size){(int)LM_CLAMP(width, 1, WIDEST_PICTURE * height), height};
}

static lm_status refuse_fields(const lm_fields *fields, lm_error *err) {
    lm_error_set(err, "--fields: no picture was chosen; the pictures here are:");
    for (int i = 0; i < fields->count; i++)
        if (lm_role_of(&fields->items[i]) != LM_ROLE_NUMBERS)
            lm_error_append(err, " %s", fields->items[i].name);
    return LM_BAD_USAGE;
}

/* The members of a mixture may differ, so a cell is as wide as the widest sample. */
static lm_status widen(layout *l, const lm_fields *fields, lm_error *err) {
    const lm_field *chosen[LM_MAX_FIELDS];
    int count = choose_fields(l, fields, chosen), width = -GAP;
    for (int i = 0; i < count; i++)
        width += size_of(l, chosen[i]).width + GAP;
    l->cell.width = LM_MAX(l->cell.width, LM_MAX(width, LEAST_WIDTH) + MARGIN);
    return count ? LM_OK : refuse_fields(fields, err);
}

static lm_status measure(layout *l, lm_error *err) {
    const lm_corpus *corpus = &l->exhibit->corpus;
    l->cell.height = l->request->height + CAPTION + MARGIN;
    for (size_t i = 0; i < corpus->shard_count; i++)
        if (!i || corpus->shards[i].member != corpus->shards[i - 1].member) {
            LM_AUTO(lm_reader) reader = {0};
            LM_TRY(lm_corpus_open_shard(corpus, &corpus->shards[i], &reader, err));
            LM_TRY(widen(l, &reader.fields, err));
        }
    return corpus->shard_count ? LM_OK : widen(l, l->exhibit->fields, err);
}

static void write_caption(const layout *l, const lm_specimen *s, uint8_t *corner) {
    size_t stride = 3 * (size_t)l->sheet.size.width;
    int letters = (l->cell.width - MARGIN) / LM_LETTER_WIDTH;
    char line[32];
    snprintf(line, sizeof line, lm_exhibit_is_folder(l->exhibit) ? "%s" : "%s %" PRId64,
             lm_split_name(s->split), s->id);
    lm_letter(line, letters, 235, corner, stride);
    lm_letter(lm_path_name(lm_tree_text(json_array_get(l->exhibit->sources, s->source), "path")),
              letters, 160, corner + LM_LINE_HEIGHT * stride, stride);
}

static lm_status draw(void *context, int64_t index, const lm_specimen *s, lm_error *err) {
    layout *l = context;
    if (s->damage)
        return LM_FAIL(err, LM_BAD_DATA, "%s", s->damage);
    l->sites[index] = lm_site_of(s);
    size_t stride = 3 * (size_t)l->sheet.size.width;
    uint8_t *corner = l->sheet.codes + (MARGIN + index / l->columns * l->cell.height) * stride +
                      3 * (MARGIN + index % l->columns * l->cell.width);
    write_caption(l, s, corner + (l->request->height + 2 * GAP) * stride);
    const lm_field *chosen[LM_MAX_FIELDS];
    for (int i = 0, count = choose_fields(l, s->fields, chosen), x = 0; i < count; i++) {
        lm_size size = size_of(l, chosen[i]);
        if (x + size.width > l->cell.width)
            break;
        LM_AUTO(lm_thumbnail) picture = {0};
        LM_TRY(lm_thumbnail_make(s, chosen[i], size, false, &picture, err));
        for (size_t y = 0, row = 3 * (size_t)size.width; y < (size_t)size.height; y++)
            memcpy(corner + y * stride + 3 * x, picture.codes + y * row, row);
        x += size.width + GAP;
    }
    return LM_OK;
}

static lm_status lay_out(layout *l, int64_t count, lm_error *err) {
    LM_TRY(measure(l, err));
    double suited = sqrt(1.6 * (double)count * l->cell.height / l->cell.width);
    l->columns = l->request->columns ? l->request->columns : (int)lround(suited);
    l->columns = (int)LM_CLAMP(l->columns, 1, count);
    int64_t width = MARGIN + (int64_t)l->columns * l->cell.width;
    int64_t height = MARGIN + (count + l->columns - 1) / l->columns * l->cell.height;
    if (LM_MAX(width, height) > LM_IMAGE_MAX_SIDE || width * height > MOST_PIXELS)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the sheet would be %" PRId64 "x%" PRId64 "; lower --count or --height",
                       width, height);
    l->sheet = (lm_thumbnail){{(int)width, (int)height}, lm_alloc(width * height, 3)};
    l->sites = lm_alloc(count, sizeof *l->sites);
    if (!l->sheet.codes || !l->sites)
        return LM_FAIL_MEMORY(err);
    memset(l->sheet.codes, PAPER, 3 * width * height);
    return LM_OK;
}

static void layout_free(layout *l) {
    lm_thumbnail_free(&l->sheet);
    free(l->sites);
}

lm_status lm_contact_sheet(const lm_contact_request *request, json_t **report, lm_error *err) {
    if (!lm_text_ends_with(request->out, ".png"))
        return LM_FAIL(err, LM_BAD_USAGE, "--out: %s: give a name that ends in .png", request->out);
    LM_AUTO(lm_exhibit) exhibit = {0};
    LM_TRY(lm_exhibit_open(&request->exhibit, &exhibit, err));
    LM_AUTO_FREE int64_t *positions = lm_alloc(request->count, sizeof *positions);
    if (!positions)
        return LM_FAIL_MEMORY(err);
    int64_t count = lm_exhibit_pick(&exhibit, request->split, request->count, positions);
    if (!count)
        return LM_FAIL(err, LM_BAD_DATA, "%s: %s is empty; choose another --split",
                       request->exhibit.path, lm_split_name(request->split));
    LM_AUTO(layout) l = {request, &exhibit};
    LM_TRY(lay_out(&l, count, err));
    LM_TRY(lm_exhibit_visit(&exhibit, &(lm_tour){positions, count, "samples", draw, &l}, err));
    LM_TRY(lm_picture_write_codes(request->out, l.sheet.codes, l.sheet.size, 3, 8, err));
    json_t *samples = json_array();
    for (int64_t i = 0; i < count; i++)
        lm_tree_push(&samples, lm_site_json(l.sites[i], &exhibit));
    *report = json_pack("{si si si so}", "width", l.sheet.size.width, "height", l.sheet.size.height,
                        "columns", l.columns, "samples", samples);
    return *report ? LM_OK : LM_FAIL_MEMORY(err);
}
