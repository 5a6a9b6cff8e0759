/* Writes down a new plan, or a further round of an old one. */
#include <inttypes.h>
#include <math.h>

#include "core/geometry.h"
#include "core/version.h"
#include "store/plan.h"

lm_status lm_plan_start(const lm_plan_settings *settings, lm_plan *plan, lm_error *err) {
    *plan = (lm_plan){.seed = settings->seed, .shard_samples = settings->shard_samples};
    plan->json = json_pack("{si si ss sI sO ss}", "format", LM_FORMAT_VERSION, "renderer",
                           LM_RENDERER_VERSION, "recipe", settings->recipe, "seed",
                           (json_int_t)settings->seed, "config", settings->config, "recipe_inputs",
                           lm_hash_format(settings->recipe_inputs).text);
    return plan->json ? LM_OK : LM_FAIL_MEMORY(err);
}

static int64_t samples_of(const json_t *source) {
    return json_integer_value(json_object_get(source, "samples"));
}

static double weight_of(const json_t *source) {
    double weight = json_number_value(json_object_get(source, "weight"));
    return weight > 0 ? weight : 1;
}

/* A source's claim to samples. */
typedef struct {
    json_t *source;
    lm_hash hash;
    double weight;
    int64_t held;
} claim;

static claim claim_of(json_t *source) {
    claim made = {source, .weight = weight_of(source), .held = samples_of(source)};
    lm_hash_parse(json_string_value(json_object_get(source, "hash")), &made.hash);
    return made;
}

/* Far more than any plan may have, and far less than would overflow a sum. */
#define MOST_SAMPLES 1e15

static int64_t due(const claim *one, double rate) {
    return LM_MAX(one->held, (int64_t)fmin(rate * one->weight + 0.5, MOST_SAMPLES));
}

static bool fits(const claim *claims, int count, double rate, int64_t samples) {
    for (int i = 0; i < count && samples >= 0; i++)
        samples -= due(&claims[i], rate);
    return samples >= 0;
}

static int by_hash(const void *a, const void *b) {
    return lm_hash_compare(((const claim *)a)->hash, ((const claim *)b)->hash);
}

/* Sainte-Laguë's method: the highest rate whose rounded dues fit. Ties go by hash, since the first
 * names may all be of one place. */
static void apportion(claim *claims, int count, int64_t samples) {
    double low = 0, high = 1;
    while (fits(claims, count, high, samples))
        high *= 2;
    for (double middle = high / 2; middle > low && middle < high; middle = (low + high) / 2)
        *(fits(claims, count, middle, samples) ? &low : &high) = middle;
    qsort(claims, count, sizeof *claims, by_hash);
    for (int i = 0; i < count; i++)
        samples -= claims[i].held = due(&claims[i], low);
    for (int i = 0; i < count; i++) {
        int64_t more = LM_MIN(due(&claims[i], high) - claims[i].held, samples);
        claims[i].held += more;
        samples -= more;
    }
}

/* A source that is asked for by itself gets a sample, however light it is. */
static int64_t due_by_itself(const claim *one, double rate) {
    return LM_MAX(due(one, rate), 1);
}

int64_t lm_plan_samples_at(const lm_plan *plan, int per_source, bool keep) {
    const json_t *sources = json_object_get(plan->json, "sources");
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        claim one = claim_of(json_array_get(sources, i));
        one.held = keep ? one.held : 0;
        sum = LM_MIN(sum + due_by_itself(&one, per_source), INT64_MAX / 2);
    }
    return sum;
}

/* Samples for each unit of weight. */
static double rate_of(const lm_plan *plan) {
    const json_t *sources = json_object_get(plan->json, "sources");
    double weight = 0;
    for (size_t i = 0; i < json_array_size(sources); i++)
        weight += weight_of(json_array_get(sources, i));
    return (double)plan->samples / weight;
}

static lm_status divide(json_t *sources, const lm_plan_contents *contents, int64_t *samples,
                        lm_error *err) {
    int count = (int)json_array_size(sources);
    LM_AUTO_FREE claim *claims = lm_alloc(count, sizeof *claims);
    if (!claims)
        return LM_FAIL_MEMORY(err);
    const lm_plan *model = contents->per_source ? NULL : contents->earlier;
    int settled = model ? model->rounds[model->round_count - 1].sources : 0;
    double rate = model ? rate_of(model) : contents->per_source;
    for (int i = 0; i < count; i++) {
        claims[i] = claim_of(json_array_get(sources, i));
        if (!contents->samples && i >= settled)
            claims[i].held = due_by_itself(&claims[i], rate);
    }
    if (contents->samples)
        apportion(claims, count, (int64_t)fmin((double)contents->samples, MOST_SAMPLES));
    *samples = 0;
    for (int i = 0; i < count; i++) {
        if (json_object_set_new(claims[i].source, "samples", json_integer(claims[i].held)))
            return LM_FAIL_MEMORY(err);
        *samples = LM_MIN(*samples + claims[i].held, INT64_MAX / 2);
    }
    return LM_OK;
}

static json_t *earlier_member(const lm_plan_contents *contents, const char *key) {
    return contents->earlier ? json_object_get(contents->earlier->json, key) : NULL;
}

/* An entry that a shard repeats is never changed, so that the shard can be made again. */
static json_t *sources_json(const lm_plan_contents *contents) {
    const json_t *placed = earlier_member(contents, "sources");
    json_auto_t *sources = json_array();
    for (int i = 0; i < contents->catalogue->count; i++) {
        json_t *old = json_array_get(placed, i);
        if (json_array_append_new(sources, old ? json_copy(old)
                                               : lm_source_json(&contents->catalogue->sources[i])))
            return NULL;
    }
    return json_incref(sources);
}

static json_t *subjects_json(const lm_plan_contents *contents) {
    const json_t *placed = earlier_member(contents, "subjects");
    json_auto_t *subjects = json_array();
    for (size_t i = 0; i < json_array_size(contents->subjects); i++)
        if (json_array_append(
                subjects,
                json_array_get(i < json_array_size(placed) ? placed : contents->subjects, i)))
            return NULL;
    return json_incref(subjects);
}

/* The rounds of the earlier plan, its last included. */
static json_t *rounds_json(const lm_plan_contents *contents) {
    const json_t *sources = earlier_member(contents, "sources");
    json_t *before = earlier_member(contents, "earlier");
    json_auto_t *rounds = before ? json_copy(before) : json_array(), *counts = json_array();
    for (size_t i = 0; i < json_array_size(sources); i++)
        if (json_array_append_new(counts, json_integer(samples_of(json_array_get(sources, i)))))
            return NULL;
    json_t *last = json_pack(
        "{sO sO sO si sO}", "plan", earlier_member(contents, "plan"), "lightmill",
        earlier_member(contents, "lightmill"), "config", earlier_member(contents, "config"),
        "subjects", (int)json_array_size(earlier_member(contents, "subjects")), "samples", counts);
    return json_array_append_new(rounds, last) ? NULL : json_incref(rounds);
}

static json_t *repairs_json(const lm_catalogue *catalogue) {
    json_int_t nan = 0, infinite = 0, negative = 0, hole = 0;
    for (int i = 0; i < catalogue->count; i++) {
        const lm_repairs *repairs = &catalogue->sources[i].repairs;
        nan += repairs->nan;
        infinite += repairs->infinite;
        negative += repairs->negative;
        hole += repairs->hole;
    }
    return json_pack("{sI sI sI sI}", "nan", nan, "infinite", infinite, "negative", negative,
                     "hole", hole);
}

static json_t *skipped_json(const lm_catalogue *catalogue) {
    json_auto_t *list = json_array();
    for (int i = 0; i < catalogue->skipped_count; i++)
        if (json_array_append_new(list, lm_skipped_json(&catalogue->skipped[i])))
            return NULL;
    return json_incref(list);
}

static lm_status check_growth(const lm_plan *earlier, int64_t samples, size_t added,
                              lm_error *err) {
    if (samples < earlier->samples || (samples == earlier->samples && added))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the corpus has %" PRId64
                       " samples already, which leaves none to add; ask for "
                       "more, since --samples and --samples-per-source count the old ones too",
                       earlier->samples);
    if (samples > earlier->samples && earlier->round_count == LM_MAX_ROUNDS)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the corpus has all the %d rounds that it may have; make another, and mix "
                       "them",
                       LM_MAX_ROUNDS);
    return LM_OK;
}

/* Else a sample would be rendered from one source, and credited to another. */
static lm_status check_placed(const lm_plan_contents *contents, lm_error *err) {
    const json_t *placed = earlier_member(contents, "sources");
    const lm_catalogue *catalogue = contents->catalogue;
    for (int i = 0; i < (int)json_array_size(placed); i++)
        if (i == catalogue->count ||
            !lm_hash_equal(claim_of(json_array_get(placed, i)).hash, catalogue->sources[i].hash))
            return LM_FAIL(err, LM_BAD_DATA,
                           "the corpus's source %s is not in its place; restore it",
                           json_string_value(json_object_get(json_array_get(placed, i), "path")));
    return LM_OK;
}

/* Adds to `json` all that the hash covers. */
static lm_status fill(json_t *json, const lm_plan_contents *contents, lm_error *err) {
    LM_TRY(check_placed(contents, err));
    json_auto_t *sources = sources_json(contents), *subjects = subjects_json(contents);
    if (!sources || !subjects)
        return LM_FAIL_MEMORY(err);
    int64_t samples;
    LM_TRY(divide(sources, contents, &samples, err));
    if (contents->earlier) {
        size_t added = json_array_size(sources) + json_array_size(subjects) -
                       json_array_size(earlier_member(contents, "sources")) -
                       json_array_size(earlier_member(contents, "subjects"));
        LM_TRY(check_growth(contents->earlier, contents->samples ? contents->samples : samples,
                            added, err));
    }
    if (json_object_update_new(
            json, json_pack("{sI sO}", "samples", (json_int_t)samples, "sources", sources)) ||
        (json_array_size(subjects) && json_object_set(json, "subjects", subjects)) ||
        (contents->earlier && json_object_set_new(json, "earlier", rounds_json(contents))))
        return LM_FAIL_MEMORY(err);
    return LM_OK;
}

lm_status lm_plan_spread(lm_plan *plan, const lm_plan_contents *contents, lm_error *err) {
    json_auto_t *json = json_incref(plan->json);
    lm_plan_free(plan);
    LM_TRY(fill(json, contents, err));
    if (contents->earlier && samples_of(json) == contents->earlier->samples)
        return lm_plan_parse(contents->earlier->json, plan, err);
    lm_hash hash;
    LM_TRY(lm_plan_hash(json, &hash, err));
    json_t *rest = json_pack("{ss ss so so}", "plan", lm_hash_format(hash).text, "lightmill",
                             LM_VERSION, "repairs", repairs_json(contents->catalogue), "skipped",
                             skipped_json(contents->catalogue));
    if (json_object_update_new(json, rest) ||
        (contents->places && json_object_update(json, contents->places)))
        return LM_FAIL_MEMORY(err);
    return lm_plan_parse(json, plan, err);
}
