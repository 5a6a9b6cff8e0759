/* The kinds of place. Each furnishes an empty set from the set's own random stream, with one to
 * three lamps, the sun or moon among them, all in full view and far brighter than all else. */
#ifndef LM_GEN_SYNTH_PLACES_H
#define LM_GEN_SYNTH_PLACES_H

#include "gen/synth/set.h"

/* A room with the sun in a window, and one lit by its lamps after sunset. */
void lm_place_lounge(lm_set *set);
void lm_place_evening(lm_set *set);

/* Trees by day, a pier at dusk, and a town by day and by night. */
void lm_place_park(lm_set *set);
void lm_place_shore(lm_set *set);
void lm_place_street(lm_set *set);
void lm_place_night(lm_set *set);

/* Ground, trees and houses to be seen from a window. */
void lm_place_garden(lm_set *set);

#endif
