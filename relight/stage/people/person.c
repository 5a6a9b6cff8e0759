#include "relight/stage/people/person.h"

#include "relight/stage/people/shapes.h"

const lm_option lm_looks_options[] = {
    {LM_OPTION("seed", LONG, lm_looks, seed, "1", "another seed gives another person"),
     .max = 1e15},
    {LM_OPTION("skin-tone", DISTRIBUTION, lm_looks, skin_tone, NULL,
               "0 is very light, 1 very dark"),
     .max = 1},
    {LM_OPTION("skin-flush", DISTRIBUTION, lm_looks, skin_flush, NULL, "0 is sallow, 1 ruddy"),
     .max = 1},
    {LM_OPTION("hair", CHOICE, lm_looks, hair, NULL, "the haircut"),
     .choices = "any|bald|cropped|short|bob|long"},
    {LM_OPTION("hair-curl", DISTRIBUTION, lm_looks, hair_curl, NULL,
               "0 is straight, 0.3 wavy, 0.6 curly, 1 coily"),
     .max = 1},
    {LM_OPTION("hair-colour", CHOICE, lm_looks, hair_colour, NULL, "the colour of hair and brows"),
     .choices = "any|black|brown|blond|red|grey"},
    {0}};

lm_looks lm_looks_builtin(int index) {
    lm_distribution (*const fixed)(double) = lm_distribution_fixed;
    const lm_looks people[LM_BUILTIN_LOOKS] = {
        {1, fixed(0.25), fixed(0.5), LM_HAIR_LONG, fixed(0.3), LM_HAIR_BROWN},
        {2, fixed(0.9), fixed(0.5), LM_HAIR_BOB, fixed(1), LM_HAIR_BLACK},
        {3, fixed(0.1), fixed(0.6), LM_HAIR_BOB, fixed(0.05), LM_HAIR_BLOND},
        {4, fixed(0.6), fixed(0.4), LM_HAIR_SHORT, fixed(0.15), LM_HAIR_GREY},
        {5, fixed(0.03), fixed(0.7), LM_HAIR_LONG, fixed(0.62), LM_HAIR_RED}};
    return people[index];
}

lm_vec3 lm_skin_albedo(double melanin, double blood) {
    /* Optical densities: melanin absorbs more towards blue, and haemoglobin most in green. */
    const lm_vec3 bare = {0.68, 0.54, 0.42}, pigment = {2.05, 2.45, 2.6},
                  haemoglobin = {0.1, 0.5, 0.42};
    lm_vec3 density =
        lm_vec3_step(lm_vec3_scale(pigment, melanin * (0.7 + 0.3 * melanin)), haemoglobin, blood);
    return lm_vec3_times(bare, (lm_vec3){exp(-density.x), exp(-density.y), exp(-density.z)});
}

static double draw(const lm_distribution *setting, lm_random random, double low, double high) {
    return setting->kind == LM_UNSET ? lm_random_uniform(&random, low, high)
                                     : lm_distribution_draw(setting, random);
}

static lm_hair_style draw_style(const lm_looks *looks, lm_random random) {
    bool hair_described = looks->hair_colour || looks->hair_curl.kind != LM_UNSET;
    bool bald = lm_random_unit(&random) < 0.06 && !hair_described;
    return bald ? LM_HAIR_BALD : LM_HAIR_CROPPED + lm_random_below(&random, 4);
}

static void colour_hair(lm_person *person, lm_hair_colour colour) {
    static const lm_vec3 shades[][2] = {
        [LM_HAIR_BLACK] = {{0.008, 0.007, 0.007}, {0.02, 0.014, 0.011}},
        [LM_HAIR_BROWN] = {{0.045, 0.024, 0.013}, {0.12, 0.062, 0.03}},
        [LM_HAIR_BLOND] = {{0.3, 0.19, 0.1}, {0.55, 0.4, 0.25}},
        [LM_HAIR_RED] = {{0.15, 0.045, 0.018}, {0.3, 0.11, 0.04}},
        [LM_HAIR_GREY] = {{0.05, 0.045, 0.04}, {0.14, 0.125, 0.11}}};
    lm_random random = lm_random_for(person->random, "hair colour");
    double shade = lm_random_unit(&random), greyness = lm_random_uniform(&random, 0.3, 0.7);
    if (colour == LM_HAIR_ANY_COLOUR) {
        bool dark = lm_random_unit(&random) < 1.3 * person->melanin - 0.2;
        colour = dark ? LM_HAIR_BLACK : LM_HAIR_BLACK + lm_random_below(&random, 5);
    }
    person->hair_colour = lm_vec3_mix(shades[colour][0], shades[colour][1], shade);
    person->hair_shade = colour;
    person->grey_share = colour == LM_HAIR_GREY ? greyness : 0;
}

lm_person lm_person_draw(const lm_looks *looks) {
    lm_random random = lm_random_start((uint64_t)looks->seed, (lm_hash){0}, 0);
    lm_person person = {
        .random = random,
        .melanin = draw(&looks->skin_tone, lm_random_for(random, "melanin"), 0, 1),
        .blood = draw(&looks->skin_flush, lm_random_for(random, "blood"), 0.25, 0.75),
        .hair = looks->hair ? looks->hair : draw_style(looks, lm_random_for(random, "style"))};
    person.curl =
        draw(&looks->hair_curl, lm_random_for(random, "curl"), 0, 0.6 + 0.4 * person.melanin);
    person.ruggedness = lm_random_uniform(&random, 0, 0.6) + (person.hair < LM_HAIR_BOB ? 0.4 : 0);
    colour_hair(&person, looks->hair_colour);
    return person;
}
