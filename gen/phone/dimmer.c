#include "gen/phone/dimmer.h"

#include "core/colour.h"
#include "core/sphere.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_dimmer_settings, key, __VA_ARGS__)
const lm_option lm_dimmer_options[] = {
    {OPTION(wait, DISTRIBUTION, "[10, 60]", "seconds between changes"), .min = 0.1, .max = 1e6},
    {OPTION(fade, DISTRIBUTION, "choice(0, 0, 2, 6)", "seconds that one takes; 0 is a switch"),
     .max = 1e6},
    {OPTION(stops, DISTRIBUTION, "[-1.5, 1.5]", "the new brightness, from the source's"), .min = -8,
     .max = 8},
    {OPTION(warmth, DISTRIBUTION, "[-0.5, 0.5]", "the new colour, in stops of red over blue"),
     .min = -4, .max = 4},
    {OPTION(one_side, REAL, "0.5", "the share of changes that leave half the scene as it was"),
     .max = 1},
    {0},
};

static void plan_change(lm_dimmer *d) {
    const lm_dimmer_settings *s = d->settings;
    lm_random own = lm_random_at(d->random, d->change++), coin = lm_random_for(own, "side");
    d->starts = d->ends + lm_distribution_draw(&s->wait, lm_random_for(own, "wait"));
    d->ends = d->starts + lm_distribution_draw(&s->fade, lm_random_for(own, "fade"));
    d->from = d->to;
    float colour[3];
    lm_colour_cast(lm_distribution_draw(&s->warmth, lm_random_for(own, "warmth")), 0, colour);
    double level = exp2(lm_distribution_draw(&s->stops, lm_random_for(own, "stops")));
    int spared = lm_random_unit(&coin) < s->one_side ? lm_random_below(&coin, 2) : -1;
    for (int side = 0; side < 2; side++)
        for (int c = 0; c < 3 && side != spared; c++)
            d->to.sides[side][c] = (float)(level * colour[c]);
}

lm_dimmer lm_dimmer_start(const lm_dimmer_settings *settings, lm_random random) {
    lm_dimmer d = {settings, lm_random_for(random, "changes"), .to.sides = {{1, 1, 1}, {1, 1, 1}}};
    lm_random place = lm_random_for(d.random, "axis");
    double u = lm_random_unit(&place);
    d.to.axis = lm_sphere_direction(u, acos(lm_random_uniform(&place, -1, 1)) / LM_PI);
    plan_change(&d);
    return d;
}

lm_dimming lm_dimmer_at(lm_dimmer *d, double time) {
    while (time >= d->ends)
        plan_change(d);
    lm_dimming now = d->from;
    if (time <= d->starts)
        return now;
    float done = (float)((time - d->starts) / (d->ends - d->starts));
    for (int side = 0; side < 2; side++)
        for (int c = 0; c < 3; c++)
            now.sides[side][c] += (d->to.sides[side][c] - now.sides[side][c]) * done;
    return now;
}

bool lm_dimming_equal(const lm_dimming *a, const lm_dimming *b) {
    for (int i = 0; i < 6; i++)
        if (a->sides[i / 3][i % 3] != b->sides[i / 3][i % 3])
            return false;
    return true;
}
