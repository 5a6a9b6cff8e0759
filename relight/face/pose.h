/* A head's pose from landmarks, through any camera. The model stands with +Y up and faces +Z, so
 * with no rotation it faces the camera. */
#ifndef LM_RELIGHT_FACE_POSE_H
#define LM_RELIGHT_FACE_POSE_H

#include "formats/landmarks.h"
#include "relight/face/raster.h"

enum { LM_POSE_LEAST_LANDMARKS = 4 };

/* Borrows its arrays, which have `count` items, at most LM_MAX_LANDMARKS. */
typedef struct {
    int count;
    const lm_vec3 *points;        /* on the model */
    const lm_landmark *landmarks; /* where each is seen; those not found are left out */
    const double *weights;        /* NULL trusts all alike */
} lm_pose_problem;

/* Least squares on the angles between rays, in which stray landmarks count little. `miss`, which
 * may be NULL, gets the median of those angles as a share of the landmarks' RMS spread: about 0.05
 * for a detector's. False if too few are found, or they lie on a line. */
bool lm_pose_fit(const lm_pose_problem *problem, const lm_camera *camera, lm_head_pose *pose,
                 double *miss) LM_CHECKED;

/* How far to trust landmark `index` of the 68 for a pose: the jaw's outline slides over the face
 * as it turns, and the lips and brows move by themselves. */
double lm_pose_weight68(int index);

/* Yaw, pitch and roll in radians. Positive yaw turns the face to the picture's right, positive
 * pitch lifts it, and positive roll turns it clockwise in the picture. */
lm_mat3 lm_pose_rotation(double yaw, double pitch, double roll);
void lm_pose_angles(const lm_mat3 *rotation, double angles[3]);

#endif
