#include "relight/face/subject.h"

#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "relight/face/builtin.h"
#include "relight/stage/people/person.h"
#include "relight/stage/people/shapes.h"

/* Deviations. A linear model makes no face far out. */
#define FARTHEST 3.0

lm_status lm_face_source_open(const char *path, lm_face_source *source, lm_error *err) {
    LM_TRY(lm_face_model_open(path, &source->model, err));
    source->builtin = !path || !strcmp(path, LM_FACE_BUILTIN);
    /* The last bits of the built-in model follow the C library's sines. */
    source->hash = source->builtin ? (lm_hash){0, LM_FACE_BUILTIN_VERSION}
                                   : lm_face_model_hash(&source->model);
    return LM_OK;
}

void lm_face_source_free(lm_face_source *source) {
    lm_face_model_free(&source->model);
}

/* So that a description, which is text, gives back every bit. */
static double rounded(double value) {
    return round(value * 1e4) / 1e4 + 0.0;
}

static void draw_normal(lm_random random, int count, double scale, double *weights) {
    const lm_distribution normal = {LM_NORMAL, 2, {0, 1}, -FARTHEST, FARTHEST};
    for (int k = 0; k < count; k++)
        weights[k] = rounded(scale * lm_distribution_draw(&normal, lm_random_at(random, k)));
}

/* The length of a name without its side: smile_L, smileRight. */
static size_t stem_length(const char *name) {
    static const char *const sides[] = {"_L", "_R", "Left", "Right", "_left", "_right"};
    size_t length = strlen(name);
    for (size_t i = 0; i < LM_COUNT(sides); i++)
        if (length > strlen(sides[i]) && !strcmp(name + length - strlen(sides[i]), sides[i]))
            return length - strlen(sides[i]);
    return length;
}

/* How often an expression is made, and how strongly at most. People in portraits mostly smile. */
typedef struct {
    const char *word;
    double odds, most;
} habit;

static habit habit_of(const char *name) {
    LM_C_LOCALE;
    static const habit habits[] = {{"smile", 3.5, 1},  {"jawopen", 2, 0.55}, {"blink", 0.6, 1},
                                   {"puff", 0.4, 0.8}, {"pucker", 0.6, 0.8}, {"funnel", 0.6, 0.7}};
    for (size_t i = 0; i < LM_COUNT(habits); i++)
        if (strcasestr(name, habits[i].word))
            return habits[i];
    return (habit){NULL, 1, 1};
}

/* About two at once, with left and right nearly alike. */
static void draw_expression(const lm_face_model *model, lm_random random, double strength,
                            double *weights) {
    double odds = 0, sum = 0;
    int count = model->expression.count;
    for (int k = 0; k < count; k++) {
        const char *name = model->expression_names[k];
        odds += habit_of(name).odds / (name[stem_length(name)] ? 2 : 1);
    }
    for (int k = 0; k < count; k++) {
        const char *name = model->expression_names[k];
        lm_random both = lm_random_at(random, lm_hash_bytes(name, stem_length(name)).low);
        lm_random own = lm_random_for(both, name);
        habit h = habit_of(name);
        if (lm_random_unit(&both) < fmin(2 * h.odds / odds, 0.6))
            weights[k] =
                h.most * lm_random_uniform(&both, 0.25, 1) * lm_random_uniform(&own, 0.85, 1);
        sum += weights[k] / (name[stem_length(name)] ? 2 : 1);
    }
    for (int k = 0; k < count; k++)
        weights[k] = rounded(strength * weights[k] / fmax(sum / 1.5, 1));
}

/* The tone whose skin is as light as this face's own. */
static double tone_of(const lm_face_model *model, const double *weights) {
    double green = 0, tone = 0;
    for (int i = 0; i < model->face_count; i++) {
        green += model->mean_colour[model->face[i]][1];
        for (int k = 0; k < model->colour.count; k++)
            green += weights[k] * model->colour.deviations[k] *
                     model->colour.vectors[(size_t)k * model->vertex_count + model->face[i]][1];
    }
    while (tone < 1 && lm_skin_albedo(tone, 0.5).y * model->face_count > green)
        tone += 1.0 / 64;
    return tone;
}

void lm_face_subject_draw(const lm_face_source *source, const lm_face_draws *draws, int identity,
                          int expression, lm_face_subject *subject) {
    const lm_face_model *model = &source->model;
    lm_random random =
        lm_random_start((uint64_t)draws->looks.seed, source->hash, (uint64_t)identity);
    *subject = (lm_face_subject){.looks = draws->looks};
    snprintf(subject->person, sizeof subject->person, "face-%016llx",
             (unsigned long long)random.key);
    int varied = draws->components ? LM_MIN(draws->components, model->identity.count)
                                   : model->identity.count;
    draw_normal(lm_random_for(random, "identity"), varied, draws->spread,
                subject->weights.identity);

    lm_looks *looks = &subject->looks;
    looks->seed = (int64_t)(lm_random_for(random, "looks").key >> 16);
    bool coloured = !source->builtin && model->colour.count;
    bool own_skin =
        coloured && looks->skin_tone.kind == LM_UNSET && looks->skin_flush.kind == LM_UNSET;
    if (coloured)
        draw_normal(lm_random_for(random, "colour"), model->colour.count, 1,
                    subject->weights.colour);
    if (coloured && looks->skin_tone.kind == LM_UNSET)
        looks->skin_tone = lm_distribution_fixed(tone_of(model, subject->weights.colour));
    lm_person person = lm_person_draw(looks);
    looks->skin_tone =
        own_skin ? (lm_distribution){0} : lm_distribution_fixed(rounded(person.melanin));
    looks->skin_flush =
        own_skin ? (lm_distribution){0} : lm_distribution_fixed(rounded(person.blood));
    looks->hair = person.hair;
    looks->hair_curl = lm_distribution_fixed(rounded(person.curl));
    looks->hair_colour = person.hair_shade;

    random = lm_random_at(lm_random_for(random, "expression"), (uint64_t)expression);
    draw_expression(model, random, draws->strength, subject->weights.expression);
    subject->gaze = rounded(lm_vec3_jitter(&random, 14).x * draws->strength);
}
