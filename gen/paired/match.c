/* Both cameras' brightness is averaged over the same period, as if both ran at the slower rate. Its
 * change from period to period, in logarithms, is free of each camera's gain and of the slow work
 * of automatic exposure. Those changes are correlated at every lag, in fractions of a period. */
#include "gen/paired/match.h"

#include "core/geometry.h"

enum { PHASES = 8, LEAST_PERIODS = 4, COARSEST = 9 };

/* Added to brightness, so that noise in the dark is no great change. */
#define BLACK 0.002
/* Greater changes all count about alike, so that a lens cap does not outweigh a flash. */
#define LARGE_CHANGE 0.4
/* Below this root sum of squares, changes are the rounding of codes. */
#define LEAST_CHANGE 0.01
#define LEAST_AGREEMENT 0.45
/* In standard errors. Of 100,000 lags between unrelated noise, the best reaches about 4.5; between
 * the changes of such noise, which alternate, 5.5. */
#define LEAST_SIGNIFICANCE 6.7
/* Of the best lag's score. Two flashes that both cameras saw leave a rival of one half. */
#define MOST_RIVAL 0.75
/* The offset's standard error, in frames. */
#define MOST_ERROR 0.15

typedef struct {
    int count;
    double start; /* the time of the first change */
    double *changes, energy;
} series;

static void series_free(series *s) {
    free(s->changes);
}

/* A frame's brightness holds until halfway to the next. `*frame` only moves on. */
static double mean_over(const lm_brightness *b, double from, double to, int *frame) {
    double sum = 0;
    for (double at = from;; ++*frame) {
        const double *time = b->times + *frame;
        double end = *frame + 1 < b->count ? fmin((time[0] + time[1]) / 2, to) : to;
        sum += fmax(end - at, 0) * b->levels[*frame];
        at = fmax(at, end);
        if (end >= to)
            return sum / (to - from);
    }
}

static lm_status take_changes(const lm_brightness *b, double shift, double period, series *s,
                              lm_error *err) {
    int count = (int)((b->times[b->count - 1] - b->times[0]) / period + 0.5), frame = 0;
    double from = b->times[0] + shift - period / 2, before = 0;
    *s = (series){count, from + period, lm_alloc(count + 1, sizeof(double))};
    if (!s->changes)
        return LM_FAIL_MEMORY(err);
    for (int i = -1; i < count; i++) {
        double at = from + (i + 1) * period;
        double level = log(mean_over(b, at, at + period, &frame) + BLACK);
        if (i >= 0) {
            s->changes[i] = tanh((level - before) / LARGE_CHANGE) * LARGE_CHANGE;
            s->energy += s->changes[i] * s->changes[i];
        }
        before = level;
    }
    return LM_OK;
}

/* The first's change i meets the second's i + lag, for i from `from` up to `to`. */
typedef struct {
    int from, to;
} overlap;

static overlap overlap_at(const series *a, const series *b, int lag) {
    return (overlap){LM_MAX(-lag, 0), LM_MIN(a->count, b->count - lag)};
}

static double correlate(const series *a, const series *b, int lag) {
    overlap o = overlap_at(a, b, lag);
    double sums[4] = {0};
    int i = o.from;
    for (; i + 4 <= o.to; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += a->changes[i + k] * b->changes[i + k + lag];
    for (; i < o.to; i++)
        sums[0] += a->changes[i] * b->changes[i + lag];
    /* Against all their changes: else a short overlap of two stray ones would be a perfect match.
     */
    return (sums[0] + sums[1] + sums[2] + sums[3]) / sqrt(a->energy * b->energy + 1e-30);
}

typedef struct {
    series first, seconds[PHASES];
    double period;
    int count; /* of scores: lag after lag, and within each phase after phase */
    double *scores;
} comparison;

static void comparison_free(comparison *c) {
    series_free(&c->first);
    for (int i = 0; i < PHASES; i++)
        series_free(&c->seconds[i]);
    free(c->scores);
}

static int lag_of(const comparison *c, int score) {
    return score / PHASES - (c->first.count - 1);
}

static double offset_of(const comparison *c, double score) {
    return c->seconds[0].start - c->first.start + (score / PHASES + lag_of(c, 0)) * c->period;
}

/* Sets the agreement and the moment, and gives the periods that overlap. */
static int weigh(const comparison *c, int best, lm_match *match) {
    const series *a = &c->first, *b = &c->seconds[best % PHASES];
    int lag = lag_of(c, best);
    overlap o = overlap_at(a, b, lag);
    double both = 0, first = 0, second = 0, place = 0, mass = 1e-30;
    for (int i = o.from; i < o.to; i++) {
        double x = a->changes[i], y = b->changes[i + lag];
        both += x * y, first += x * x, second += y * y;
        place += i * fabs(x * y), mass += fabs(x * y);
    }
    match->agreement = both / sqrt(first * second + 1e-30);
    match->moment = a->start + place / mass * c->period;
    return o.to - o.from;
}

static lm_match judge(const comparison *c, double frame) {
    const double *scores = c->scores;
    int best = 0;
    for (int i = 0; i < c->count; i++)
        best = scores[i] > scores[best] ? i : best;
    double half = scores[best] / 2, mass = 1e-30, middle = 0;
    int low = best, high = best, rival = -1;
    while (low > 0 && scores[low - 1] > half)
        low--;
    while (high < c->count - 1 && scores[high + 1] > half)
        high++;
    for (int i = 0; i < c->count; i++)
        if (i >= low && i <= high) {
            double weight = fmax(scores[i] - 1.5 * half, 0);
            mass += weight, middle += weight * i;
        } else if (rival < 0 || scores[i] > scores[rival]) {
            rival = i;
        }
    lm_match match = {LM_MATCH_FOUND, offset_of(c, middle / mass), offset_of(c, rival)};
    /* Changes that are nearer together than the peak is wide are not separate evidence. */
    double width = fmax((double)(high - low + 1) / PHASES, 1);
    double evidence = weigh(c, best, &match) / width, r = LM_CLAMP(match.agreement, 1e-9, 0.9999);
    double error = 0.4 * width * c->period * sqrt((1 - r * r) / fmax(evidence, 1)) / r;
    if (r < LEAST_AGREEMENT || atanh(r) * sqrt(fmax(evidence - 3, 0)) < LEAST_SIGNIFICANCE)
        match.verdict = LM_MATCH_WEAK;
    else if (rival >= 0 && scores[rival] > MOST_RIVAL * scores[best])
        match.verdict = LM_MATCH_RIVAL;
    else if (error > MOST_ERROR * frame)
        match.verdict = LM_MATCH_VAGUE;
    return match;
}

static lm_status compare(const lm_brightness *first, const lm_brightness *second, double period,
                         double frame, lm_match *match, lm_error *err) {
    LM_AUTO(comparison) c = {.period = period};
    LM_TRY(take_changes(first, 0, period, &c.first, err));
    for (int i = 0; i < PHASES; i++)
        LM_TRY(take_changes(second, period * i / PHASES, period, &c.seconds[i], err));
    *match = (lm_match){LM_MATCH_FLAT};
    if (LM_MIN(c.first.count, c.seconds[0].count) < LEAST_PERIODS ||
        fmin(c.first.energy, c.seconds[0].energy) < LEAST_CHANGE * LEAST_CHANGE)
        return LM_OK;
    c.count = (c.first.count + c.seconds[0].count - 1) * PHASES;
    if (!(c.scores = lm_alloc(c.count, sizeof *c.scores)))
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < c.count; i++)
        c.scores[i] = correlate(&c.first, &c.seconds[i % PHASES], lag_of(&c, i));
    *match = judge(&c, frame);
    return LM_OK;
}

lm_status lm_match_find(const lm_brightness *first, const lm_brightness *second, double period,
                        lm_match *match, lm_error *err) {
    *match = (lm_match){LM_MATCH_FLAT};
    /* Slow changes stand out from noise only over longer periods. */
    for (int frames = 1; frames <= COARSEST && match->verdict < LM_MATCH_RIVAL; frames *= 3) {
        lm_match next;
        LM_TRY(compare(first, second, frames * period, period, &next, err));
        if (next.verdict > match->verdict)
            *match = next;
    }
    return LM_OK;
}
