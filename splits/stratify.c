#include "splits/stratify.h"

#include "core/geometry.h"
#include "core/memory.h"

/* They bound the time. Each group meets other partners than the last one did. */
enum { MOST_PASSES = 8, MOST_PARTNERS = 256 };

typedef struct {
    lm_group *groups;
    int count, strata;
    int *starts, *of; /* group g is of the strata of[starts[g]] to before of[starts[g + 1]] */
    /* By stratum: how many groups a split has beyond its due, times `count`. Integers, so that the
     * order of a sum cannot change a split. */
    int64_t (*excess)[LM_SPLITS];
} tally;

static void tally_free(tally *t) {
    free(t->starts);
    free(t->of);
    free(t->excess);
}

static lm_status number_strata(tally *t, lm_error *err) {
    size_t total = 0;
    for (int g = 0; g < t->count; g++)
        total += LM_MAX(json_array_size(t->groups[g].strata), 1);
    json_auto_t *numbers = json_object();
    t->starts = lm_alloc_zeroed(t->count + 1, sizeof(int));
    t->of = lm_alloc_zeroed(total, sizeof(int));
    if (!numbers || !t->starts || !t->of)
        return LM_FAIL_MEMORY(err);
    t->strata = 1; /* 0 is that of the groups without any */
    for (int g = 0; g < t->count; g++) {
        int size = (int)json_array_size(t->groups[g].strata);
        for (int i = 0; i < size; i++) {
            const char *name = json_string_value(json_array_get(t->groups[g].strata, i));
            if (!json_object_get(numbers, name) &&
                json_object_set_new(numbers, name, json_integer(t->strata++)))
                return LM_FAIL_MEMORY(err);
            t->of[t->starts[g] + i] = (int)json_integer_value(json_object_get(numbers, name));
        }
        t->starts[g + 1] = t->starts[g] + LM_MAX(size, 1);
    }
    return LM_OK;
}

static lm_status count_excess(tally *t, lm_error *err) {
    if (!(t->excess = lm_alloc_zeroed(t->strata, sizeof *t->excess)))
        return LM_FAIL_MEMORY(err);
    int sizes[LM_SPLITS] = {0};
    for (int g = 0; g < t->count; g++)
        sizes[t->groups[g].split]++;
    for (int g = 0; g < t->count; g++)
        for (int i = t->starts[g]; i < t->starts[g + 1]; i++)
            for (lm_split split = 0; split < LM_SPLITS; split++)
                t->excess[t->of[i]][split] +=
                    (split == t->groups[g].split) * t->count - sizes[split];
    return LM_OK;
}

/* In proportion to what the move adds to the sum of the squared excesses. */
static int64_t cost_of_move(const tally *t, int g, lm_split to) {
    int64_t cost = 0;
    for (int i = t->starts[g]; i < t->starts[g + 1]; i++)
        cost += t->excess[t->of[i]][to] - t->excess[t->of[i]][t->groups[g].split] + t->count;
    return cost;
}

static void move(tally *t, int g, lm_split to) {
    for (int i = t->starts[g]; i < t->starts[g + 1]; i++) {
        t->excess[t->of[i]][t->groups[g].split] -= t->count;
        t->excess[t->of[i]][to] += t->count;
    }
    t->groups[g].split = to;
}

typedef struct {
    const int *order;
    int count, next;
} partners;

static bool exchange(tally *t, int g, lm_split other, partners *all) {
    lm_split own = t->groups[g].split;
    int64_t least = -cost_of_move(t, g, other);
    move(t, g, other);
    int chosen = g;
    for (int i = 0; i < LM_MIN(all->count, MOST_PARTNERS); i++) {
        int partner = all->order[all->next];
        all->next = (all->next + 1) % all->count;
        int64_t cost = t->groups[partner].split == other ? cost_of_move(t, partner, own) : least;
        if (cost < least)
            least = cost, chosen = partner;
    }
    move(t, chosen, own);
    return chosen != g;
}

lm_status lm_stratify(lm_group *groups, int count, const int *order, int loose, lm_error *err) {
    LM_AUTO(tally) t = {groups, count};
    LM_TRY(number_strata(&t, err));
    LM_TRY(count_excess(&t, err));
    partners all = {order, loose};
    bool improved = t.strata > 1;
    for (int pass = 0; improved && pass < MOST_PASSES; pass++) {
        improved = false;
        for (int i = 0; i < loose; i++)
            for (lm_split other = LM_TRAIN; other < groups[order[i]].split; other++)
                improved |= exchange(&t, order[i], other, &all);
    }
    return LM_OK;
}
