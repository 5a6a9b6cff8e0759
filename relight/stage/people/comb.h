/* A haircut, and the path that it gives a strand before any curl. In the skull's frame. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_COMB_H
#define LM_RELIGHT_STAGE_PEOPLE_COMB_H

#include "relight/stage/people/person.h"
#include "relight/stage/people/skull.h"

enum { LM_MAX_PATH = 48 };

typedef struct {
    const lm_skull *skull;
    double crown_length, nape_length;
    double volume;  /* how far the outermost hair lies from the scalp */
    double stand;   /* 0 lies flat, 1 grows straight out */
    double parting; /* its x */
    double sweep;   /* how much the front is combed back rather than aside */
    double drape;   /* how far it may fall over the forehead and temples, 0 to 1 */
    int points;     /* on a path */
} lm_haircut;

lm_haircut lm_haircut_draw(const lm_person *person, const lm_skull *skull);
double lm_haircut_length(const lm_haircut *cut, lm_vec3 root);
/* Of the parting: 1 towards +X, else -1. */
double lm_haircut_side(const lm_haircut *cut, lm_vec3 root);
/* Fills `cut->points` points. `lift` scales the volume, and `stray` bends the path its way. */
void lm_comb(const lm_haircut *cut, lm_vec3 root, double lift, lm_vec3 stray, lm_vec3 *path);

#endif
