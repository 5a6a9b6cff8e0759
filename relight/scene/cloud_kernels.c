/* A search keeps no heap. It gathers the squared distances of whole leaves, and finds the k-th
 * least by counting, a vector at a time. The point before gives it a radius to start from. */
#include "core/vector.h"
#include "relight/scene/cloud.h"

enum { DEEPEST = 32 };

typedef struct {
    float *squares;
    int count, wanted;
    float bound; /* at least `wanted` points lie within this square, found or not */
} search;

LM_INLINE float greatest(lm_vf v) {
    lm_v4 quarters[LM_LANES / 4];
    memcpy(quarters, &v, sizeof v);
    lm_v4 most = quarters[0];
#pragma GCC unroll 4
    for (int i = 1; i < LM_LANES / 4; i++)
        most = lm_v4_max(most, quarters[i]);
    most = lm_v4_max(most, (lm_v4){most[2], most[3], most[0], most[1]});
    return LM_MAX(most[0], most[1]);
}

LM_INLINE int count_within(const search *s, float square) {
    lm_vi counts = {0};
    for (int i = 0; i < s->count; i += LM_LANES)
        counts -= lm_vf_load(s->squares + i) <= square;
    return (int)lm_vf_sum(lm_vi_float(counts));
}

/* The greatest of `sign` x each square that is below `limit`. */
LM_INLINE float greatest_below(const search *s, float sign, float limit) {
    lm_vf most = lm_vf_all(-INFINITY);
    for (int i = 0; i < s->count; i += LM_LANES) {
        lm_vf v = lm_vf_load(s->squares + i) * sign;
        most = lm_vf_max(most, lm_vf_select(v < limit, v, lm_vf_all(-INFINITY)));
    }
    return greatest(most);
}

/* A square with exactly `wanted` within it, or where ties allow none, the tied one. On a surface
 * the count grows in step with the square, so a few guesses from `guess` come close, and the rest
 * of the way is walked. */
static float select_square(const search *s, float guess) {
    float low = 0, high = INFINITY;
    int within = count_within(s, guess);
    for (int round = 0; abs(within - s->wanted) > 1 && guess > 0 && round < 12; round++) {
        *(within < s->wanted ? &low : &high) = guess;
        guess *= (float)s->wanted / (float)LM_MAX(within, 1);
        if (!(guess > low && guess < high && guess < s->bound))
            guess = (low + LM_MIN(high, s->bound)) / 2;
        within = count_within(s, guess);
    }
    while (within > s->wanted) {
        float last = greatest_below(s, 1, nextafterf(guess, INFINITY));
        guess = nextafterf(last, -1);
        within = count_within(s, guess);
        if (within < s->wanted)
            return last;
    }
    while (within < s->wanted) {
        guess = -greatest_below(s, -1, -guess);
        within = count_within(s, guess);
    }
    return guess;
}

/* Keeps only the nearest, to make room and to narrow the search. */
static void narrow(search *s, float guess) {
    s->bound = select_square(s, guess);
    int kept = 0;
    for (int i = 0; i < s->count; i++) {
        float square = s->squares[kept] = s->squares[i];
        kept += square < s->bound;
    }
    for (; kept < s->wanted || kept % LM_LANES; kept++)
        s->squares[kept] = kept < s->wanted ? s->bound : INFINITY;
    s->count = kept;
}

LM_INLINE void add_leaf(search *s, const lm_cloud_leaf *leaf, lm_v4 point) {
#pragma GCC unroll 8
    for (int i = 0; i < LM_CLOUD_LEAF; i += LM_LANES) {
        lm_vf3 gap = {lm_vf_load(leaf->along[0] + i) - point[0],
                      lm_vf_load(leaf->along[1] + i) - point[1],
                      lm_vf_load(leaf->along[2] + i) - point[2]};
        lm_vf_store(s->squares + s->count + i, lm_vf3_dot(gap, gap));
    }
    s->count += LM_CLOUD_LEAF;
}

LM_INLINE float square_to_box(const lm_cloud_fork *fork, int half, lm_v4 point) {
    lm_v4 gap =
        lm_v4_max(lm_v4_load(fork->low[half]) - point, point - lm_v4_load(fork->high[half]));
    gap = lm_v4_max(gap, (lm_v4){0});
    gap *= gap;
    return gap[0] + gap[1] + gap[2];
}

/* Depth first, the nearer half before the farther. */
static void gather(const lm_cloud *cloud, lm_v4 point, float guess, search *s) {
    struct node {
        int first, end;
        float square;
    } waiting[DEEPEST] = {{0, cloud->leaf_count}};
    int room = lm_cloud_work_size(s->wanted) - LM_CLOUD_LEAF;
    for (int count = 1; count;) {
        struct node n = waiting[--count];
        while (n.square < s->bound && n.end - n.first > 1) {
            int middle = (n.first + n.end) / 2;
            struct node lower = {n.first, middle, square_to_box(cloud->forks + middle, 0, point)},
                        upper = {middle, n.end, square_to_box(cloud->forks + middle, 1, point)};
            n = lower.square <= upper.square ? lower : upper;
            waiting[count] = lower.square <= upper.square ? upper : lower;
            count += waiting[count].square < s->bound;
        }
        if (n.square >= s->bound)
            continue;
        add_leaf(s, cloud->leaves + n.first, point);
        if (s->count > room)
            narrow(s, guess);
    }
}

/* Any that tie with the edge make up the number. */
static float mean_distance(const search *s, float edge) {
    lm_vf sum = {0};
    lm_vi counts = {0};
    for (int i = 0; i < s->count; i += LM_LANES) {
        lm_vf square = lm_vf_load(s->squares + i);
        lm_vi inside = square < edge;
        sum += (lm_vf)(inside & (lm_vi)lm_vf_sqrt(square));
        counts -= inside;
    }
    float tied = (float)s->wanted - lm_vf_sum(lm_vi_float(counts));
    return (lm_vf_sum(sum) + tied * sqrtf(edge)) / (float)s->wanted;
}

static void spacing(const lm_cloud *cloud, int first, int end, int neighbours, float *work,
                    float *means) {
    /* Beyond any two points, and short of those that pad a leaf. */
    float edge = 16 * LM_CLOUD_FARTHEST * LM_CLOUD_FARTHEST;
    lm_v4 before = {0};
    for (int i = first; i < end; i++) {
        const float *at = cloud->points[i].at;
        lm_v4 point = {at[0], at[1], at[2], 0}, step = (point - before) * (point - before);
        float radius = (sqrtf(edge) + sqrtf(step[0] + step[1] + step[2])) * 1.0001f;
        search s = {work, 0, neighbours, radius * radius + 1e-36f};
        gather(cloud, point, edge, &s);
        edge = select_square(&s, LM_MIN(edge, s.bound));
        means[i] = mean_distance(&s, edge);
        before = point;
    }
}

LM_DEFINE_KERNELS(lm_cloud_kernels) = {spacing};
