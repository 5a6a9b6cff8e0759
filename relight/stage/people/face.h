/* The sculpt of a head, neck and upper chest, in millimetres. The origin lies between the ears at
 * the height of the pupils. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_FACE_H
#define LM_RELIGHT_STAGE_PEOPLE_FACE_H

#include "relight/stage/people/person.h"

#define LM_EYE_RADIUS 14.5
#define LM_LID_RADIUS 16.4
#define LM_FISSURE_HALF_WIDTH 13.6

typedef struct {
    const lm_person *person;
    lm_vec3 eye; /* the centre of the eyeball at +X */
    double eye_opening, eye_slant, brow_height, brow_fullness;
    double nose_width, nose_length, nose_reach, bridge;
    double mouth_height, mouth_width, lip_fullness, smile;
    double jaw_width, chin_height, chin_reach, cheeks, cheek_height, neck_radius;
} lm_face;

/* Heights of the edges of an opening or a band. */
typedef struct {
    double lower, middle, upper;
} lm_edges;

/* It borrows `person`. */
lm_face lm_face_draw(const lm_person *person);
double lm_face_distance(const lm_face *face, lm_vec3 point);
/* The ears are apart from the rest, and sunk into it, so that they can be meshed finely. */
double lm_ear_distance(lm_vec3 point);
/* The neck and trunk alone, which clothes follow. */
double lm_body_distance(const lm_face *face, lm_vec3 point);

/* Each of these is at a distance `x` from the midline. */
lm_edges lm_face_lids(const lm_face *face, double x);
lm_edges lm_face_lips(const lm_face *face, double x);
lm_edges lm_face_brow(const lm_face *face, double x);

#endif
