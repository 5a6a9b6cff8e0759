/* The map's distinct sources become lights that stay exactly where they are. Fill lights, which are
 * free to move, take the places left over. Flux is then shared out among the ambient term and the
 * lights so that a diffuse sphere looks most as it does under the map. */
#include "core/lights.h"

#include <stdbool.h>

#include "core/lights_survey.h"
#include "core/sphere.h"

enum { NORMALS = 128, AMBIENT = 0, MAX_TERMS = 1 + LM_MAX_LIGHTS, POLISH_ROUNDS = 20 };

/* A fill light stands for a broad glow. Up to this radius a disc still shades as a point does, so
 * the fit holds for renderers of either kind. */
static const double FILL_RADIUS = 15 * LM_DEGREE;
/* In relative RMS error of irradiance: what a fill light must gain, and the error above which a
 * source may have to give its place to one. */
static const double LEAST_GAIN = 0.002, ACCEPTABLE = 0.03;
/* It does so for a gain of this much times its share of the map's flux. */
static const double SOURCE_WORTH = 0.4;
/* A source may take on some of the glow around it, but a dim sun must not become a bright one. */
static const double SOURCE_GROWTH = 1.5;

/* Fill lights move one at a time, and settle sooner if each goes past its own best place. */
static const double OVERSTEP = 1.6;

/* Irradiance at the normals. */
typedef double shading[NORMALS];

typedef struct {
    lm_vec3 normals[NORMALS];
    shading irradiance[3];
    double energy; /* the sum of its squares */
} target;

typedef struct {
    lm_light light;
    double least_flux[3], most_flux[3];
    shading unit; /* under a flux of 1 */
} term;

/* The terms are the ambient light, then `sources` fixed lights, then fill lights. */
typedef struct {
    int count, sources;
    term terms[MAX_TERMS];
    shading residual[3]; /* the target less the terms */
} model;

static double inner(const shading a, const shading b) {
    double sums[4] = {0};
    for (int n = 0; n < NORMALS; n += 4)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sums[i] += a[n + i] * b[n + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void add_scaled(double *restrict sum, const double *restrict part, double scale) {
    for (int n = 0; n < NORMALS; n++)
        sum[n] += scale * part[n];
}

static void shade_point(const target *goal, lm_vec3 direction, double *restrict out) {
    for (int n = 0; n < NORMALS; n++) {
        double cosine = lm_vec3_dot(goal->normals[n], direction);
        out[n] = (cosine + fabs(cosine)) / 2;
    }
}

/* An even disc has a shorter mean direction than a point, and sets gradually. A parabola of this
 * width joins the lit side to the dark one and keeps the mean irradiance exact. */
static void shade_disc(const target *goal, const lm_light *disc, double *out) {
    double length = (1 + cos(disc->radius)) / 2, width = sqrt(3) * tan(disc->radius / 2);
    for (int n = 0; n < NORMALS; n++) {
        double cosine = lm_vec3_dot(goal->normals[n], disc->direction);
        double risen = fmax(cosine + width, 0);
        out[n] = length * (cosine >= width ? cosine : risen * risen / (4 * width));
    }
}

static void measure_target(const lm_survey *survey, target *goal) {
    *goal = (target){0};
    for (int n = 0; n < NORMALS; n++)
        goal->normals[n] = lm_sphere_lattice(n, NORMALS);
    for (size_t i = 0; i < LM_COUNT(survey->blocks); i++) {
        const lm_patch *block = &survey->blocks[i];
        double luminous = lm_lights_luminance(block->flux);
        if (luminous <= 0)
            continue;
        shading unit;
        shade_point(goal, lm_vec3_scale(block->moment, 1 / luminous), unit);
        for (int c = 0; c < 3; c++)
            add_scaled(goal->irradiance[c], unit, block->flux[c]);
    }
    for (int c = 0; c < 3; c++)
        goal->energy += inner(goal->irradiance[c], goal->irradiance[c]);
}

static double relative_error(const model *m, const target *goal) {
    double sum = 0;
    for (int c = 0; c < 3; c++)
        sum += inner(m->residual[c], m->residual[c]);
    return sqrt(sum / goal->energy);
}

static void add_flux(model *m, term *t, int channel, double flux) {
    t->light.flux[channel] = fmax(t->light.flux[channel] + flux, 0);
    add_scaled(m->residual[channel], t->unit, -flux);
}

/* Least squares in one channel, by moving flux from the term that wants it least to the one that
 * wants it most. So the total never changes, and every term stays within its bounds. */
static void share_channel(model *m, double overlap[][MAX_TERMS], int channel) {
    double want[MAX_TERMS], spare[MAX_TERMS], room[MAX_TERMS], moved[MAX_TERMS] = {0};
    for (int i = 0; i < m->count; i++) {
        want[i] = inner(m->terms[i].unit, m->residual[channel]);
        spare[i] = m->terms[i].light.flux[channel] - m->terms[i].least_flux[channel];
        room[i] = m->terms[i].most_flux[channel] - m->terms[i].light.flux[channel];
    }
    for (int step = 0; step < 2 * m->count; step++) {
        int from = -1, to = AMBIENT;
        for (int i = 0; i < m->count; i++) {
            if (room[i] > moved[i] && want[i] > want[to])
                to = i;
            if (spare[i] + moved[i] > 0 && (from < 0 || want[i] < want[from]))
                from = i;
        }
        if (from < 0 || want[from] >= want[to])
            break;
        double distance = overlap[to][to] + overlap[from][from] - 2 * overlap[to][from];
        double flux = fmin((want[to] - want[from]) / fabs(distance),
                           fmin(spare[from] + moved[from], room[to] - moved[to]));
        moved[to] += flux;
        moved[from] -= flux;
        for (int i = 0; i < m->count; i++)
            want[i] -= flux * (overlap[to][i] - overlap[from][i]);
    }
    for (int i = 0; i < m->count; i++)
        add_flux(m, &m->terms[i], channel, moved[i]);
}

static void share_flux(model *m) {
    double overlap[MAX_TERMS][MAX_TERMS];
    for (int i = 0; i < m->count; i++)
        for (int j = 0; j <= i; j++)
            overlap[i][j] = overlap[j][i] = inner(m->terms[i].unit, m->terms[j].unit);
    for (int c = 0; c < 3; c++)
        share_channel(m, overlap, c);
}

/* One Gauss-Newton step. Over the sphere, a tangent's squared cosine on the lit side is 1/6. */
static void steer(model *m, const target *goal, term *fill) {
    const double *flux = fill->light.flux;
    double weight = (flux[0] * flux[0] + flux[1] * flux[1] + flux[2] * flux[2]) * NORMALS / 6;
    if (weight <= 0)
        return;
    lm_vec3 pull = {0}, direction = fill->light.direction;
    for (int n = 0; n < NORMALS; n++) {
        double lack =
            flux[0] * m->residual[0][n] + flux[1] * m->residual[1][n] + flux[2] * m->residual[2][n];
        pull = lm_vec3_add(pull, lm_vec3_scale(goal->normals[n], fill->unit[n] > 0 ? lack : 0));
    }
    pull = lm_vec3_sub(pull, lm_vec3_scale(direction, lm_vec3_dot(pull, direction)));
    fill->light.direction =
        lm_vec3_unit(lm_vec3_add(direction, lm_vec3_scale(pull, OVERSTEP / weight)));
    for (int c = 0; c < 3; c++)
        add_scaled(m->residual[c], fill->unit, flux[c]);
    shade_point(goal, fill->light.direction, fill->unit);
    for (int c = 0; c < 3; c++)
        add_scaled(m->residual[c], fill->unit, -flux[c]);
}

static void polish(model *m, const target *goal) {
    for (int round = 0; round < POLISH_ROUNDS; round++) {
        for (int i = 1 + m->sources; i < m->count; i++)
            steer(m, goal, &m->terms[i]);
        share_flux(m);
    }
}

/* A source takes its measured flux from the ambient term; a fill light starts with none. */
static void add_light(model *m, const target *goal, lm_light light) {
    bool source = m->count <= m->sources;
    term *added = &m->terms[m->count++];
    *added = (term){.light = {.direction = light.direction, .radius = light.radius}};
    if (source)
        shade_disc(goal, &light, added->unit);
    else
        shade_point(goal, light.direction, added->unit);
    for (int c = 0; c < 3; c++) {
        added->least_flux[c] = light.flux[c];
        added->most_flux[c] = source ? SOURCE_GROWTH * light.flux[c] : INFINITY;
        add_flux(m, added, c, light.flux[c]);
        add_flux(m, &m->terms[AMBIENT], c, -light.flux[c]);
    }
}

/* The normal that lacks most light. */
static lm_vec3 darkest_side(const model *m, const target *goal) {
    shading lack = {0};
    for (int c = 0; c < 3; c++)
        add_scaled(lack, m->residual[c], 1);
    int best = 0;
    for (int n = 1; n < NORMALS; n++)
        if (lack[n] > lack[best])
            best = n;
    return goal->normals[best];
}

/* The model with the first `sources` of the survey's, and as many fill lights as are of use. */
static model fit(const lm_survey *survey, const target *goal, int sources, int most) {
    model m = {.count = 1, .sources = sources};
    for (int n = 0; n < NORMALS; n++)
        m.terms[AMBIENT].unit[n] = 0.25;
    for (int c = 0; c < 3; c++) {
        add_scaled(m.residual[c], goal->irradiance[c], 1);
        m.terms[AMBIENT].most_flux[c] = INFINITY;
        add_flux(&m, &m.terms[AMBIENT], c, survey->whole.flux[c]);
    }
    for (int i = 0; i < sources; i++)
        add_light(&m, goal, survey->sources.items[i]);
    polish(&m, goal);
    model best = m;
    while (m.count <= most && relative_error(&best, goal) > LEAST_GAIN) {
        add_light(&m, goal, (lm_light){darkest_side(&m, goal), .radius = FILL_RADIUS});
        polish(&m, goal);
        if (relative_error(&m, goal) <= relative_error(&best, goal) - LEAST_GAIN)
            best = m;
    }
    return best;
}

/* Gives up the weakest sources while that costs less than it gains. The strongest stays, unless it
 * would leave no place for a fill light. */
static model best_fit(const lm_survey *survey, const target *goal, int most) {
    model best = fit(survey, goal, survey->sources.count, most);
    double total = lm_lights_luminance(survey->whole.flux), cost = 0;
    int kept = most > 1 ? 1 : 0;
    for (int sources = best.sources - 1; sources >= kept; sources--) {
        double error = relative_error(&best, goal);
        cost += SOURCE_WORTH * lm_lights_luminance(survey->sources.items[sources].flux) / total;
        if (error <= ACCEPTABLE || error <= cost)
            break;
        model fewer = fit(survey, goal, sources, most);
        if (relative_error(&fewer, goal) + cost < error) {
            best = fewer;
            cost = 0;
        }
    }
    return best;
}

lm_status lm_lights_fit(const lm_image *map, int most, lm_lights *out, lm_error *err) {
    if (most < 0 || most > LM_MAX_LIGHTS)
        return LM_FAIL(err, LM_BAD_USAGE, "cannot fit %d lights; ask for 0 to %d", most,
                       LM_MAX_LIGHTS);
    lm_survey survey;
    LM_TRY(lm_survey_map(map, most, &survey, err));
    *out = (lm_lights){0};
    target goal;
    measure_target(&survey, &goal);
    if (goal.energy <= 0)
        return LM_OK;
    model best = best_fit(&survey, &goal, most);
    for (int c = 0; c < 3; c++)
        out->ambient[c] = best.terms[AMBIENT].light.flux[c] / (4 * LM_PI);
    for (int i = 1; i < best.count; i++)
        if (lm_lights_luminance(best.terms[i].light.flux) > 0)
            lm_lights_insert(out, best.terms[i].light, most);
    return LM_OK;
}
