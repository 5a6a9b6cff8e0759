#include "audit/checks.h"

#include <float.h>
#include <stdio.h>

#include "audit/tree.h"
#include "core/letters.h"

/* A view is blank if this share of its values is within these codes of black or white. */
#define BLANK_SHARE 0.98
enum { BLACK_CODE = 4, WHITE_CODE = 250 };

typedef struct {
    const lm_exhibit *exhibit;
    const lm_specimen *specimen;
    lm_findings *findings;
    bool found[LM_FAULTS];
} check;

static void report(check *c, lm_fault fault, const lm_field *field, const char *detail) {
    if (!c->found[fault])
        lm_findings_add(c->findings, fault, lm_rank_of(c->specimen->position),
                        lm_site_of(c->specimen), "%s: %s", field->name, detail);
    c->found[fault] = true;
}

static void check_finite(check *c, const lm_field *field, const float *values) {
    int count = (int)lm_field_values(field), bad = 0;
#pragma omp simd reduction(+ : bad)
    for (int i = 0; i < count; i++)
        bad += !(fabsf(values[i]) <= FLT_MAX);
    if (!bad)
        return;
    char detail[64];
    snprintf(detail, sizeof detail, "%d NaN or infinite of %d values", bad, count);
    report(c, LM_FAULT_NON_FINITE, field, detail);
}

/* A view under another camera's exposure may well face the sun or a shadow. */
static bool shares_exposure(const lm_specimen *s, const lm_field *view) {
    const lm_field *own = lm_field_beside(s->fields, view, "exposure", LM_FLOAT32, 1);
    for (const lm_field *earlier = s->fields->items; own && earlier < own; earlier++)
        if (strcmp(lm_field_leaf(earlier), "exposure") == 0 && earlier->bytes == own->bytes &&
            memcmp(lm_field_in(earlier, s->sample), lm_field_in(own, s->sample), own->bytes) == 0)
            return true;
    return false;
}

static void report_blank(check *c, lm_fault fault, const lm_field *field, const char *detail) {
    report(c, fault, field, detail);
    if (!shares_exposure(c->specimen, field))
        lm_findings_raise(c->findings, fault, LM_SEVERITY_SERIOUS);
}

static void check_view(check *c, const lm_field *field, const uint8_t *bytes) {
    int count = (int)lm_field_values(field), black = 0, white = 0;
    if (field->type == LM_UINT8) {
#pragma omp simd reduction(+ : black, white)
        for (int i = 0; i < count; i++)
            black += bytes[i] <= BLACK_CODE, white += bytes[i] >= WHITE_CODE;
    } else {
        for (int i = 0; i < count; i++) {
            int64_t code = lm_integer_at(field->type, bytes, i) >> 8;
            black += code <= BLACK_CODE, white += code >= WHITE_CODE;
        }
    }
    if (LM_MAX(black, white) < BLANK_SHARE * count)
        return;
    LM_C_LOCALE;
    char detail[64];
    snprintf(detail, sizeof detail, "%.1f%% %s", 100.0 * LM_MAX(black, white) / count,
             black > white ? "black" : "white");
    report_blank(c, black > white ? LM_FAULT_BLACK : LM_FAULT_BLOWN, field, detail);
}

static bool is_zero(const uint8_t *bytes, size_t size) {
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void check_input(check *c, const lm_field *field, const char *list, int32_t index) {
    const json_t *entry = lm_specimen_input(c->exhibit, c->specimen, list, index);
    char detail[400];
    if (!entry) {
        /* A lone shard lists only the sources that it was cut from, and no second ones. */
        if (json_object_get(c->exhibit->corpus.members[0].manifest, "split") &&
            strchr(field->name, '/'))
            return;
        snprintf(detail, sizeof detail, "%d is not in the list of %s", index, list);
        report(c, LM_FAULT_UNREADABLE, field, detail);
    } else if (strcmp(lm_tree_text(entry, "split"), lm_split_name(c->specimen->split)) != 0) {
        snprintf(detail, sizeof detail, "%.300s belongs to %.8s", lm_tree_text(entry, "path"),
                 lm_tree_text(entry, "split"));
        report(c, LM_FAULT_WRONG_SPLIT, field, detail);
    }
}

static void check_field(check *c, const lm_field *field, lm_role role) {
    const void *values = lm_field_in(field, c->specimen->sample);
    const char *leaf = lm_field_leaf(field);
    if (field->type == LM_FLOAT32)
        check_finite(c, field, values);
    if (role == LM_ROLE_VIEW)
        check_view(c, field, values);
    if (role == LM_ROLE_MAP && is_zero(values, field->bytes))
        report_blank(c, LM_FAULT_BLACK, field, "all 0");
    if ((role == LM_ROLE_MASK || role == LM_ROLE_VALID || role == LM_ROLE_ALPHA) &&
        is_zero(values, field->bytes))
        report(c, LM_FAULT_EMPTY_MASK, field, "all 0");
    if (field->type == LM_INT32 && !lm_field_rank(field) && strcmp(leaf, "source") == 0)
        check_input(c, field, "sources", *(const int32_t *)values);
    if (field == c->specimen->roles.subject)
        check_input(c, field, "subjects", *(const int32_t *)values);
}

/* Without views, all that it has beside its names. */
static uint64_t hash_content(const lm_specimen *s) {
    lm_hash hash = {0};
    for (int pass = 0; pass < 2 && !hash.low; pass++)
        for (int i = LM_FIELD_SOURCE + 1; i < s->fields->count; i++) {
            const lm_field *field = &s->fields->items[i];
            if (pass || lm_role_of(field) == LM_ROLE_VIEW)
                hash =
                    lm_hash_join(hash, lm_hash_bytes(lm_field_in(field, s->sample), field->bytes));
        }
    return hash.low;
}

lm_checked lm_check_specimen(const lm_exhibit *exhibit, const lm_specimen *s,
                             lm_findings *findings) {
    check c = {exhibit, s, findings};
    lm_checked checked = {.focal_length = exhibit->focal_length};
    bool has_pictures = false;
    for (const lm_field *field = s->fields->items; field < s->fields->items + s->fields->count;
         field++) {
        lm_role role = lm_role_of(field);
        const lm_field *present =
            role == LM_ROLE_VIEW ? lm_field_beside(s->fields, field, "present", LM_UINT8, 1) : NULL;
        if (present && !*(const uint8_t *)lm_field_in(present, s->sample))
            continue;
        if (lm_is_pseudo_label(&s->roles, s->sample) &&
            (role == LM_ROLE_MAP || role == LM_ROLE_VALID || field == s->roles.subject))
            continue;
        check_field(&c, field, role);
        has_pictures |= role == LM_ROLE_VIEW || role == LM_ROLE_MAP || role == LM_ROLE_PICTURE;
        if (field->type == LM_FLOAT32 && strcmp(lm_field_leaf(field), "intrinsics") == 0)
            checked.focal_length =
                fmax(checked.focal_length, *(const float *)lm_field_in(field, s->sample));
    }
    /* Fingerprints find the copies among panoramas. */
    if (has_pictures && !lm_exhibit_is_folder(exhibit) && !c.found[LM_FAULT_BLACK] &&
        !c.found[LM_FAULT_BLOWN])
        checked.content = hash_content(s);
    return checked;
}
