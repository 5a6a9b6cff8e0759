#include "audit/score_lights.h"

#include "core/lights.h"

enum { ROUNDS = 15, COMPARED = 5 };
#define OF_PEAK 0.3f
#define ENERGY_LEFT 0.2
/* A region whose mean direction is shorter than this goes all round, and has no centre. */
#define SHORTEST_MEAN 0.01

/* Claimed texels of one row, whose neighbours are yet to be seen. It may run over the seam. */
typedef struct {
    int y, first, count;
} span;

typedef struct {
    int width, height;
    float *energy; /* luminance x sine; 0 once claimed */
    float *peaks;  /* of each row; negative once it must be found again */
    float *sines, *cosines;
    span *pending;
    size_t pending_count, capacity;
    /* Of the region being claimed: */
    float floor;
    double claimed;
    lm_vec3 moment;
} search;

static void search_free(search *s) {
    free(s->energy);
    free(s->peaks);
    free(s->pending);
}

static float *row_of(const search *s, int y) {
    return s->energy + (size_t)y * s->width;
}

static double polar_angle(const search *s, int y) {
    return (y + 0.5) * LM_PI / s->height;
}

static lm_status start(search *s, lm_score_rows *map, double *total, lm_error *err) {
    lm_size size = map->size;
    *s =
        (search){size.width, size.height, lm_alloc((size_t)size.width * size.height, sizeof(float)),
                 lm_alloc(size.height + 2 * size.width, sizeof(float))};
    if (!s->energy || !s->peaks)
        return LM_FAIL_MEMORY(err);
    s->sines = s->peaks + s->height;
    s->cosines = s->sines + s->width;
    for (int x = 0; x < s->width; x++) {
        double azimuth = ((x + 0.5) / s->width - 0.5) * 2 * LM_PI;
        s->sines[x] = (float)sin(azimuth);
        s->cosines[x] = (float)cos(azimuth);
    }
    const lm_score_kernels *kernels = lm_score_kernels_get();
    *total = 0;
    for (int y = 0; y < s->height; y++) {
        float *row = row_of(s, y);
        LM_TRY(lm_score_read_row(map, y, err));
        lm_colour_luminances(map->row, s->width, row);
        s->peaks[y] = kernels->highest(row, s->width, (float)sin(polar_angle(s, y)));
        *total += kernels->rectify(row, s->width, row);
    }
    return LM_OK;
}

/* Claims the bright texels of a row that join the one at `x`. */
static lm_status claim_span(search *s, int x, int y, lm_error *err) {
    float *row = row_of(s, y);
    for (int steps = 1; steps < s->width && row[(x ? x : s->width) - 1] > s->floor; steps++)
        x = (x ? x : s->width) - 1;
    span claimed = {y, x, 0};
    double sum = 0, sine = 0, cosine = 0;
    for (; row[x] > s->floor; x = x + 1 < s->width ? x + 1 : 0, claimed.count++) {
        sum += row[x];
        sine += row[x] * s->sines[x];
        cosine += row[x] * s->cosines[x];
        row[x] = 0;
    }
    double radius = sin(polar_angle(s, y)), height = cos(polar_angle(s, y));
    s->moment = lm_vec3_add(s->moment, (lm_vec3){radius * sine, height * sum, -radius * cosine});
    s->claimed += sum;
    s->peaks[y] = -1;
    LM_TRY(lm_reserve(&s->pending, &s->capacity, s->pending_count + 1, sizeof claimed, err));
    s->pending[s->pending_count++] = claimed;
    return LM_OK;
}

static lm_status claim_region(search *s, int seed, int seed_row, lm_error *err) {
    LM_TRY(claim_span(s, seed, seed_row, err));
    while (s->pending_count) {
        span from = s->pending[--s->pending_count];
        for (int y = from.y - 1; y <= from.y + 1; y += 2) {
            if (y < 0 || y == s->height)
                continue;
            const float *row = row_of(s, y);
            for (int i = 0, x = lm_wrap(from.first - 1, s->width); i < from.count + 2; i++) {
                if (row[x] > s->floor)
                    LM_TRY(claim_span(s, x, y, err));
                x = x + 1 < s->width ? x + 1 : 0;
            }
        }
    }
    return LM_OK;
}

static int highest_row(search *s) {
    int best = 0;
    for (int y = 0; y < s->height; y++) {
        if (s->peaks[y] < 0)
            s->peaks[y] = lm_score_kernels_get()->highest(row_of(s, y), s->width, 1);
        best = s->peaks[y] > s->peaks[best] ? y : best;
    }
    return best;
}

static lm_status find_lights(lm_score_rows *map, lm_lights *lights, lm_error *err) {
    LM_AUTO(search) s = {0};
    double total;
    LM_TRY(start(&s, map, &total, err));
    double left = total;
    for (int round = 0; round < ROUNDS && left >= ENERGY_LEFT * total; round++) {
        int y = highest_row(&s), x = 0;
        s.floor = OF_PEAK * s.peaks[y];
        if (s.peaks[y] <= s.floor)
            break;
        while (row_of(&s, y)[x] != s.peaks[y])
            x++;
        s.claimed = 0;
        s.moment = (lm_vec3){0};
        LM_TRY(claim_region(&s, x, y, err));
        left -= s.claimed;
        if (lm_vec3_length(s.moment) >= SHORTEST_MEAN * s.claimed)
            lm_lights_insert(lights,
                             (lm_light){lm_vec3_unit(s.moment), {s.claimed, s.claimed, s.claimed}},
                             COMPARED);
    }
    return LM_OK;
}

static double nearest_angles(const lm_lights *from, const lm_lights *to, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double nearest = LM_PI;
        for (int k = 0; k < count; k++)
            nearest =
                fmin(nearest, lm_vec3_angle(from->items[i].direction, to->items[k].direction));
        sum += nearest;
    }
    return sum;
}

lm_status lm_score_angular_error(lm_score_rows *predicted, lm_score_rows *truth, double *degrees,
                                 lm_error *err) {
    lm_lights guessed = {0}, real = {0};
    LM_TRY(find_lights(predicted, &guessed, err));
    LM_TRY(find_lights(truth, &real, err));
    int k = LM_MIN(guessed.count, real.count);
    double sum = nearest_angles(&guessed, &real, k) + nearest_angles(&real, &guessed, k);
    *degrees = k ? sum / (2 * k) / LM_DEGREE : real.count ? 90 : NAN;
    return LM_OK;
}
