#include "splits/likeness.h"

#include "core/geometry.h"

enum { ROWS = LM_FINGERPRINT_ROWS, WAVES = LM_FINGERPRINT_WAVES, STEPS = 8 * WAVES };

/* With d independent rows, the chance of a similarity s goes as (1 - s^2)^d. A copy must bring its
 * logarithm down to this, which asks 0.88 of three rows and 0.94 of two. */
#define EVIDENCE 4.4
/* With fewer rows, as under one sun, shape proves nothing and the tones must agree as well. */
#define FEWEST_ROWS 1.5
#define PLAIN_COPY 0.95

/* The correlation as a Fourier series in the angle of the turn. */
typedef struct {
    int cosines[WAVES], sines[WAVES];
} series;

static series correlate(const lm_fingerprint *a, const lm_fingerprint *b, int hand) {
    series s = {0};
    for (int y = 0; y < ROWS; y++)
        for (int k = 0; k < WAVES; k++) {
            const int8_t(*p)[WAVES] = a->waves[y], (*q)[WAVES] = b->waves[y];
            s.cosines[k] += p[0][k] * q[0][k] + hand * (p[1][k] * q[1][k]);
            s.sines[k] += p[1][k] * q[0][k] - hand * (p[0][k] * q[1][k]);
        }
    return s;
}

/* By Clenshaw's recurrence. */
static double evaluate(const series *s, double cosine, double sine) {
    double even[2] = {0}, odd[2] = {0};
    for (int k = WAVES - 1; k >= 0; k--) {
        double e = s->cosines[k] - even[1] + 2 * cosine * even[0];
        double o = s->sines[k] - odd[1] + 2 * cosine * odd[0];
        even[1] = even[0], even[0] = e;
        odd[1] = odd[0], odd[0] = o;
    }
    return even[0] * cosine - even[1] + odd[0] * sine;
}

/* Samples the turn, and fits a parabola to each summit. */
static double peak(const series *s) {
    double values[STEPS + 2], best = 0, cosine = 1, sine = 0;
    const double step[] = {cos(2 * LM_PI / STEPS), sin(2 * LM_PI / STEPS)};
    for (int i = 0; i < STEPS + 2; i++) {
        values[i] = evaluate(s, cosine, sine);
        double next = cosine * step[0] - sine * step[1];
        sine = sine * step[0] + cosine * step[1];
        cosine = next;
    }
    for (int i = 1; i <= STEPS; i++) {
        double rise = values[i] - values[i - 1], fall = values[i] - values[i + 1];
        bool summit = rise > 0 && fall > 0;
        double gain = summit ? (rise - fall) * (rise - fall) / (8 * (rise + fall)) : 0;
        best = LM_MAX(best, values[i] + gain);
    }
    return best;
}

static double energy(const lm_fingerprint *print) {
    const int8_t *values = (const int8_t *)print->waves;
    int sum = 0;
    for (size_t i = 0; i < sizeof print->waves; i++)
        sum += values[i] * values[i];
    return sum;
}

double lm_similarity(const lm_fingerprint *a, const lm_fingerprint *b) {
    double norm = sqrt(energy(a) * energy(b));
    series turned = correlate(a, b, 1), mirrored = correlate(a, b, -1);
    return norm > 0 ? fmin(fmax(peak(&turned), peak(&mirrored)) / norm, 1) : 0;
}

/* To within their rounding. */
static bool tones_agree(const lm_fingerprint *a, const lm_fingerprint *b) {
    int apart = 0;
    for (int c = 0; c < 3; c++) {
        if (abs(a->flux[c] - b->flux[c]) > 1)
            return false;
        for (int y = 0; y < ROWS; y++)
            apart += abs(a->tones[y][c] - b->tones[y][c]);
    }
    return apart <= 3 * ROWS;
}

double lm_copy_similarity(const lm_fingerprint *a, const lm_fingerprint *b) {
    double rows = (a->detail + b->detail) / (2.0 * LM_DETAIL_STEPS);
    double least = rows < FEWEST_ROWS ? INFINITY : sqrt(1 - exp(-EVIDENCE / rows));
    if (least > PLAIN_COPY && tones_agree(a, b))
        least = PLAIN_COPY;
    return fmax(least, LM_LEAST_COPY);
}

void lm_probe_turns_fill(lm_probe_turns *turns) {
    for (int k = 0; k < WAVES; k++)
        for (int i = 0; i < LM_PROBE_TURNS; i++) {
            double angle = (k + 1) * (i + 0.5) * LM_PI / LM_PROBE_TURNS;
            turns->at[k][0][i] = (float)cos(angle);
            turns->at[k][1][i] = (float)sin(angle);
        }
}
