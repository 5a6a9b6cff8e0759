#include "gen/phone/augment.h"

#include "core/colour.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_augment_settings, key, __VA_ARGS__)
const lm_option lm_augment_options[] = {
    {OPTION(mirror, REAL, "0", "the share of samples whose scene is mirrored"), .max = 1},
    {OPTION(exposure, DISTRIBUTION, "0", "stops added to every camera's exposure"), .min = -16,
     .max = 16},
    {OPTION(warmth, DISTRIBUTION, "0", "white balance: stops of red over blue"), .min = -4,
     .max = 4},
    {OPTION(tint, DISTRIBUTION, "0", "white balance: stops of green over both"), .min = -2,
     .max = 2},
    {0},
};

lm_augmentation lm_augment_draw(const lm_augment_settings *settings, bool wanted,
                                lm_random random) {
    lm_augmentation drawn = {.white_balance = {1, 1, 1}};
    if (!wanted)
        return drawn;
    random = lm_random_for(random, "augment");
    lm_random coin = lm_random_for(random, "mirror");
    drawn.mirrored = lm_random_unit(&coin) < settings->mirror;
    drawn.stops = lm_distribution_draw(&settings->exposure, lm_random_for(random, "exposure"));
    double warmth = lm_distribution_draw(&settings->warmth, lm_random_for(random, "warmth"));
    double tint = lm_distribution_draw(&settings->tint, lm_random_for(random, "tint"));
    float gains[3];
    lm_colour_cast(warmth, tint, gains);
    for (int c = 0; c < 3 && (warmth != 0 || tint != 0); c++)
        drawn.white_balance[c] = gains[c] / lm_luminance(gains);
    return drawn;
}

lm_field lm_augment_field(const lm_augment_settings *s) {
    return (lm_field){"white_balance",
                      LM_FLOAT32,
                      {3},
                      "what the source's red, green and blue were multiplied by, before `gain`",
                      "none",
                      "linear",
                      .optional =
                          !(s->warmth.low || s->warmth.high || s->tint.low || s->tint.high)};
}
