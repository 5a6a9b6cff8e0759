/* Points on a face, as detectors save them: .pts, a table or JSON, of one face or of a track with a
 * face for each frame. docs/face-fit.md lists the layouts. Points are in pixels, x right and y
 * down, with the image's top left corner at (0, 0). */
#ifndef LM_FORMATS_LANDMARKS_H
#define LM_FORMATS_LANDMARKS_H

#include <stdbool.h>

#include "core/image.h"

enum { LM_MAX_LANDMARKS = 500, LM_MAX_LANDMARK_POINTS = 1 << 25 };

/* Both are NaN for a point that was not found. */
typedef struct {
    double x, y;
} lm_landmark;

/* Owns `points`, which holds `count` for each frame. Zeroed is empty. */
typedef struct {
    int frames, count;
    lm_landmark *points;
} lm_landmarks;

/* A table's `frame` column counts from 0, or from 1 if it has no frame 0 but has frame 1. Frames
 * that it skips, or marks as failed, have no points. */
lm_status lm_landmarks_read(const char *path, lm_landmarks *landmarks, lm_error *err) LM_CHECKED;
void lm_landmarks_free(lm_landmarks *landmarks);
/* Some detectors give shares of the image's sides. If all points look so, makes them pixels. */
void lm_landmarks_to_pixels(lm_landmarks *landmarks, lm_size size);

static inline const lm_landmark *lm_landmarks_frame(const lm_landmarks *landmarks, int frame) {
    return landmarks->points + (size_t)frame * (size_t)landmarks->count;
}
static inline bool lm_landmark_is_found(lm_landmark point) {
    return point.x == point.x && point.y == point.y;
}

#endif
