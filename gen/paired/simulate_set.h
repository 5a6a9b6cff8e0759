/* The context of simulated footage: the person, the light and the cameras. The room's frame is the
 * frontal camera's, and times are on that camera's clock. */
#ifndef LM_GEN_PAIRED_SIMULATE_SET_H
#define LM_GEN_PAIRED_SIMULATE_SET_H

#include "core/pyramid.h"
#include "gen/paired/simulate.h"
#include "gen/paired/simulate_actor.h"

#define LM_FLASH_SECONDS 0.1
enum { LM_GRAIN = 1 << 16 };

typedef struct {
    lm_simulation_settings settings;
    lm_random person;
    lm_actor actor;
    lm_vec3 seat; /* of the head at rest */
    lm_camera ego, front;
    lm_head_pose mount; /* from the head to the head-worn camera */
    double offset;      /* when the head-worn camera's first frame is taken */
    double flash;       /* when it is lit; NaN if never */

    lm_mat3 heading;            /* from the room to the panorama */
    float exposure;             /* of both cameras */
    lm_lights lights;           /* in the room, times the exposure */
    lm_pyramid pyramid;         /* for the head-worn camera */
    lm_image plate;             /* the frontal view of the empty room, times the exposure */
    int8_t grain[2 * LM_GRAIN]; /* noise in codes, of which each frame takes its own pieces */
} lm_film_set;

/* The middle of a frame's exposure. */
static inline double lm_film_time(const lm_film_set *set, lm_reel_kind reel, int frame) {
    return reel == LM_REEL_EGO ? set->offset + frame / set->settings.ego.rate
                               : frame / set->settings.front.rate;
}

static inline lm_acting lm_film_acting(const lm_film_set *set, lm_reel_kind reel, int frame) {
    return lm_acting_at(set->person, set->settings.motion, lm_film_time(set, reel, frame));
}

/* As lm_footage's `read`. */
lm_status lm_film_frame(const void *set, lm_reel_kind reel, int frame, uint8_t *codes,
                        lm_error *err) LM_CHECKED;
/* The codes of a linear picture, with noise that `random` chooses. */
void lm_film_develop(const lm_film_set *set, const lm_image *picture, lm_random random,
                     uint8_t *codes);

#endif
