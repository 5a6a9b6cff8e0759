/* A set to be photographed: solids on level ground at y = 0, lamps and a sky. Lengths are metres,
 * and the eye is above the origin. */
#ifndef LM_GEN_SYNTH_SET_H
#define LM_GEN_SYNTH_SET_H

#include "gen/synth/sky.h"
#include "gen/synth/solids.h"

enum { LM_SET_MAX_LAMPS = 8 };

typedef struct {
    lm_vec3 low, high;
} lm_set_box;

/* A glowing ball, which the eye sees and the sun is too. Or the daylight from a window, which only
 * lights the room. */
typedef struct {
    lm_vec3 position;
    double radius;
    lm_v4 intensity; /* flux at one metre */
    bool is_window;
    lm_vec3 facing; /* of a window */
} lm_set_lamp;

typedef struct {
    lm_random random;
    lm_vec3 eye;
    lm_sky sky;
    lm_finish ground;
    lm_solids solids;
    lm_finish finishes[2 * LM_MAX_SOLIDS]; /* by a solid's number */
    int lamp_count;
    lm_set_lamp lamps[LM_SET_MAX_LAMPS];
    lm_set_box room;  /* empty outdoors */
    lm_v4 room_light; /* the radiance that has bounced around in it */
} lm_set;

/* C leaves the order of a call's arguments open, so no expression may draw twice. */
static inline double lm_set_draw(lm_set *set, double low, double high) {
    return lm_random_uniform(&set->random, low, high);
}
static inline bool lm_set_chance(lm_set *set, double probability) {
    return lm_random_unit(&set->random) < probability;
}
/* A colour of any hue, with a value between the two. */
lm_v4 lm_set_colour(lm_set *set, double saturation, double darkest, double lightest);
/* A point on the ground, at any bearing and between two distances from the eye. */
lm_vec3 lm_set_place(lm_set *set, double nearest, double farthest);

/* These leave out what there is no room for. A box's corners may come in any order. */
void lm_set_add_box(lm_set *set, lm_set_box box, lm_finish finish);
void lm_set_add_ball(lm_set *set, lm_vec3 centre, double radius, lm_finish finish);
void lm_set_add_lamp(lm_set *set, lm_set_lamp lamp);

/* The box of that height and half width that stands on `foot`. */
lm_set_box lm_set_column(lm_vec3 foot, double half_width, double height);
/* Draws the sky, and adds its sun or moon as a lamp. */
void lm_set_add_sky(lm_set *set, lm_sky_hour hour, lm_vec3 sun);
/* A lamp that gives the eye about `flux`. False, and no lamp, if the eye would see it close to
 * another. */
bool lm_set_add_globe(lm_set *set, lm_vec3 position, double radius, double flux);
/* Whether the box would hide any of a lamp from the eye, or nearly. */
bool lm_set_hides_lamp(const lm_set *set, lm_set_box box);

#endif
