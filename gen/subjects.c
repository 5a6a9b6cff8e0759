#include "gen/subjects.h"

#include <string.h>

#include "gen/subjects_split.h"
#include "splits/roll.h"
#include "splits/source.h"

typedef struct {
    lm_subject subject; /* zeroed once it is left out */
    const lm_input *input;
} candidate;

typedef struct {
    lm_catalogue *catalogue;
    lm_folder_options options;
    candidate *candidates;
    int count;
    int done, total; /* of the present pass */
    lm_roll bad;
    const char *same_as;
} audition;

void lm_subject_free(lm_subject *subject) {
    lm_pack_free(&subject->pack);
    free(subject->path);
    free(subject->file);
    *subject = (lm_subject){0};
}

static void audition_free(audition *all) {
    for (int i = 0; i < all->count; i++)
        lm_subject_free(&all->candidates[i].subject);
    free(all->candidates);
}

/* Whatever a packer counts, the user is shown subjects. */
static bool relay_step(void *context, const char *unit, int64_t done, int64_t total) {
    (void)unit, (void)done, (void)total;
    const audition *all = context;
    return lm_progress_step(all->catalogue->request.progress, "subjects", all->done, all->total);
}

static void relay_note(void *context, const char *text) {
    lm_progress_note(((const audition *)context)->catalogue->request.progress, "%s", text);
}

static lm_status report(audition *all, lm_error *err) {
    return relay_step(all, NULL, 0, 0)
               ? LM_OK
               : LM_FAIL(err, LM_STOPPED, "stopped while reading the subjects");
}

/* `err` says why. */
static lm_status set_aside(audition *all, candidate *bad, lm_error *err) {
    LM_AUTO_FREE char *reason = lm_source_reason(bad->input->file, err);
    if (!reason)
        return LM_FAIL_MEMORY(err);
    lm_subject_free(&bad->subject);
    lm_roll_add(&all->bad, bad->input->file, reason, "");
    return lm_catalogue_skip(all->catalogue, bad->input->path, reason, err);
}

static bool lacks_pack(const candidate *one) {
    return one->subject.path && !lm_subject_is_open(&one->subject);
}

static lm_status judge(const audition *all, lm_error *err) {
    const lm_roll *bad = &all->bad;
    if (bad->count && !all->catalogue->request.skip_bad)
        return LM_FAIL(
            err, LM_BAD_DATA, "%d of %d subjects cannot be used%s:%s", bad->count, all->count,
            bad->count < all->count ? "; --skip-bad goes on without them" : "", bad->text);
    return LM_OK;
}

/* Takes each subject that has no pack one stage further. */
static lm_status pass(audition *all, lm_subject_step *stage, lm_error *err) {
    all->done = all->total = 0;
    for (int i = 0; i < all->count; i++)
        all->total += lacks_pack(&all->candidates[i]);
    for (candidate *one = all->candidates; one < all->candidates + all->count; one++) {
        if (!lacks_pack(one))
            continue;
        LM_TRY(report(all, err));
        lm_status status =
            stage(one->input->file, &all->options, all->catalogue->cache, &one->subject, err);
        /* The latter is a mistake in a capture's own settings. */
        bool bad = status == LM_BAD_DATA || status == LM_BAD_USAGE;
        LM_TRY(bad ? set_aside(all, one, err) : status);
        all->done++;
    }
    LM_TRY(all->total ? report(all, err) : LM_OK);
    return judge(all, err);
}

static int by_path(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = strcmp(a->input->path, b->input->path);
    order = order ? order : lm_hash_compare(a->subject.hash, b->subject.hash);
    return order ? order : strcmp(a->input->file, b->input->file);
}

static int by_hash(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    int order = lm_hash_compare(a->subject.hash, b->subject.hash);
    return order ? order : by_path(a, b);
}

static lm_status drop_copies(audition *all, lm_rules *rules, lm_error *err) {
    qsort(all->candidates, all->count, sizeof(candidate), by_hash);
    lm_roll copies = {0};
    const candidate *kept = NULL;
    for (candidate *one = all->candidates; one < all->candidates + all->count; one++) {
        if (!one->subject.path)
            continue;
        if (kept && lm_hash_equal(one->subject.hash, kept->subject.hash)) {
            lm_roll_add(&copies, one->input->path, all->same_as, kept->input->path);
            LM_TRY(lm_rules_merge(rules, kept->subject.input, one->subject.input, err));
            lm_subject_free(&one->subject);
        } else {
            kept = one;
        }
    }
    qsort(all->candidates, all->count, sizeof(candidate), by_path);
    if (copies.count)
        lm_progress_note(all->options.progress, "left out %d identical subject%s:%s", copies.count,
                         lm_plural(copies.count), copies.text);
    return LM_OK;
}

static lm_status enter(audition *all, const lm_inputs *found, lm_error *err) {
    if (!(all->candidates = lm_alloc(found->count, sizeof(candidate))))
        return LM_FAIL_MEMORY(err);
    for (const lm_input *input = found->items; input < found->items + found->count; input++) {
        char *path = lm_source_text(input->path);
        if (!path)
            return LM_FAIL_MEMORY(err);
        all->candidates[all->count++] =
            (candidate){{path, .input = (int)(input - found->items)}, input};
    }
    return LM_OK;
}

static lm_status admit(audition *all, lm_subjects *subjects, lm_error *err) {
    if (!(subjects->items = lm_alloc(all->count, sizeof(lm_subject))))
        return LM_FAIL_MEMORY(err);
    for (candidate *one = all->candidates; one < all->candidates + all->count; one++) {
        if (one->subject.path)
            subjects->items[subjects->count++] = one->subject;
        one->subject = (lm_subject){0};
    }
    if (!subjects->count)
        return LM_FAIL(err, LM_BAD_DATA, "no subject can be used, so --skip-bad cannot help:%s",
                       all->bad.text);
    if (all->bad.count)
        lm_progress_note(all->options.progress, "skipped %d of %d subjects:%s", all->bad.count,
                         all->count, all->bad.text);
    return LM_OK;
}

lm_status lm_subjects_open(const lm_subject_kind *kind, const lm_inputs *found,
                           const lm_folder_options *captures, lm_catalogue *catalogue,
                           lm_subjects *subjects, lm_error *err) {
    LM_AUTO(audition) all = {catalogue, *captures};
    lm_progress relay = {relay_step, relay_note, &all};
    all.options.threads = catalogue->request.threads;
    all.options.progress = &relay;
    all.options.surface = true;
    all.same_as = kind->pack ? "the same capture as " : "the same mesh as ";
    const lm_catalogue_request *request = &catalogue->request;
    lm_rule_scope scope = {&request->splits, request->collections, true, request->progress};
    LM_TRY(lm_rules_read(scope, found, &subjects->rules, err));
    LM_TRY(enter(&all, found, err));
    /* All come before any is packed, so that known packs are in use before a new one needs room. */
    LM_TRY(pass(&all, kind->identify, err));
    LM_TRY(drop_copies(&all, &subjects->rules, err));
    LM_TRY(kind->pack ? pass(&all, kind->pack, err) : LM_OK);
    lm_cache_report(catalogue->cache, &relay);
    LM_TRY(admit(&all, subjects, err));
    return lm_subjects_split(subjects, catalogue, err);
}

void lm_subjects_free(lm_subjects *subjects) {
    for (int i = 0; i < subjects->count; i++)
        lm_subject_free(&subjects->items[i]);
    free(subjects->items);
    lm_rules_free(&subjects->rules);
    *subjects = (lm_subjects){0};
}

int lm_subjects_choose(const lm_subjects *subjects, int count, lm_split split, lm_random *random) {
    const lm_random urn = *random;
    int chosen = 0;
    uint64_t highest = 0;
    for (int i = 0; i < count; i++) {
        lm_random lot = lm_random_at(urn, subjects->items[i].hash.low);
        uint64_t ticket = lm_random_bits(&lot);
        if (subjects->items[i].split == split && ticket >= highest) {
            highest = ticket;
            chosen = i;
            *random = lot;
        }
    }
    return chosen;
}

json_t *lm_subjects_json(const lm_subjects *subjects) {
    json_auto_t *list = json_array();
    for (int i = 0; i < subjects->count; i++) {
        const lm_subject *subject = &subjects->items[i];
        const char *person = lm_subject_name(subject);
        LM_AUTO_FREE char *name = person ? lm_source_text(person) : NULL;
        if (json_array_append_new(list,
                                  json_pack("{ss ss si ss ss* ss* sO* sO*}", "path", subject->path,
                                            "hash", lm_hash_format(subject->hash).text, "person",
                                            subject->person, "split", lm_split_name(subject->split),
                                            "name", name, "collection", subject->collection,
                                            "groups", subject->groups, "tags", subject->tags)))
            return NULL;
    }
    return json_incref(list);
}
