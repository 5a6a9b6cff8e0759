/* Two clocks, found from light whose timing is known, at any two rates and exposures. */
#include "tests/unit/scenes.h"

#include "gen/paired/match.h"

enum { TRIALS = 100, MOST_FRAMES = 600, WAVES = 8, INSTANTS = 5 };

/* Pulses, times a wandering light. */
typedef struct {
    double first, every, length, strength;
    double depth, paces[WAVES], phases[WAVES];
} light;

static light wandering(lm_random *random, double hertz, double depth) {
    light made = {.every = 1e9, .depth = depth};
    for (int i = 0; i < WAVES; i++) {
        made.paces[i] = 2 * LM_PI * hertz * lm_random_uniform(random, 0.05, 1);
        made.phases[i] = lm_random_uniform(random, 0, 2 * LM_PI);
    }
    return made;
}

static double level_at(const light *l, double time) {
    double waves = 0, since = time - l->first;
    for (int i = 0; i < WAVES && l->depth > 0; i++)
        waves += sin(l->paces[i] * time + l->phases[i]) / WAVES;
    bool lit = since > 0 && fmod(since, l->every) < l->length;
    return exp(l->depth * waves) * (1 + l->strength * lit);
}

/* The error of the offset, in frames of the slower camera; NaN if it was refused. */
static double trial(lm_random *random, const light lights[2]) {
    static const double rates[] = {24, 25, 29.97, 30, 50, 60};
    double times[2][MOST_FRAMES], levels[2][MOST_FRAMES] = {{0}}, period = 0;
    double seconds = lm_random_uniform(random, 5, 10), offset = lm_random_uniform(random, -1, 1);
    lm_brightness seen[2];
    for (int camera = 0; camera < 2; camera++) {
        double rate = rates[lm_random_below(random, LM_COUNT(rates))];
        double shutter = lm_random_uniform(random, 0.2, 1) / rate;
        double gain = lm_random_uniform(random, 0.05, 0.3);
        double noise = lm_random_uniform(random, 0.0005, 0.006);
        seen[camera] = (lm_brightness){(int)(seconds * rate), times[camera], levels[camera]};
        for (int i = 0; i < seen[camera].count; i++) {
            times[camera][i] = i / rate;
            double opened = i / rate + (camera ? 0 : offset) - shutter / 2;
            for (int k = 0; k < INSTANTS; k++)
                levels[camera][i] +=
                    level_at(&lights[camera], opened + shutter * (k + 0.5) / INSTANTS);
            levels[camera][i] *= gain / INSTANTS * exp(noise * lm_random_normal(random));
        }
        period = fmax(period, 1 / rate);
    }
    lm_match match;
    CHECK_OK(lm_match_find(&seen[0], &seen[1], period, &match, &err));
    return match.verdict == LM_MATCH_FOUND ? fabs(match.offset - offset) / period : NAN;
}

TEST(one_flash_fixes_the_frame_whatever_else_each_camera_sees) {
    lm_random random = seeded(1);
    for (int i = 0; i < TRIALS; i++) {
        light lights[2] = {wandering(&random, 2, i % 2 * 0.35), wandering(&random, 1, i % 2 * 0.1)};
        lights[0].first = lights[1].first = lm_random_uniform(&random, 1.3, 3.4);
        lights[0].length = lights[1].length = lm_random_uniform(&random, 0.05, 0.25);
        lights[0].strength = lm_random_uniform(&random, 0.5, 4);
        lights[1].strength = lm_random_uniform(&random, 0.5, 4);
        double error = trial(&random, lights);
        CHECK(error < 0.6, "trial %d is off by %g frames", i, error);
    }
}

TEST(wandering_light_fixes_the_frame_or_is_refused) {
    lm_random random = seeded(2);
    int found = 0;
    for (int i = 0; i < TRIALS; i++) {
        light shared = wandering(&random, lm_random_uniform(&random, 0.2, 5), 0.7);
        double error = trial(&random, (light[]){shared, shared});
        CHECK(isnan(error) || error < 0.6, "trial %d is off by %g frames", i, error);
        found += !isnan(error);
    }
    CHECK(found > TRIALS / 2, "only %d were found", found);
}

TEST(steady_unrelated_and_repeating_lights_are_refused) {
    lm_random random = seeded(3);
    for (int i = 0; i < TRIALS; i++) {
        double hertz = lm_random_uniform(&random, 0.3, 5);
        light blinking = {-5, lm_random_uniform(&random, 0.3, 0.8), 0.1, 1.5};
        light cases[][2] = {{{0}, {0}},
                            {wandering(&random, hertz, 0.7), wandering(&random, hertz, 0.7)},
                            {blinking, blinking}};
        for (size_t k = 0; k < LM_COUNT(cases); k++)
            CHECK(isnan(trial(&random, cases[k])), "case %zu of trial %d was matched", k, i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_flash_fixes_the_frame_whatever_else_each_camera_sees),
        cmocka_unit_test(wandering_light_fixes_the_frame_or_is_refused),
        cmocka_unit_test(steady_unrelated_and_repeating_lights_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
