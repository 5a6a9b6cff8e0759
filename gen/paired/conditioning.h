/* The neutral face at a head's pose, lit from the camera and drawn on black. */
#ifndef LM_GEN_PAIRED_CONDITIONING_H
#define LM_GEN_PAIRED_CONDITIONING_H

#include "gen/paired/settings.h"
#include "relight/face/model.h"
#include "relight/face/pose.h"

/* Owns its arrays; threads share it. Start it zeroed, and free it even if a call fails. */
typedef struct {
    lm_raster_mesh mesh;
    float (*normals)[3], (*colours)[3]; /* the second as sRGB codes */
    lm_vec3 points[LM_FACE_LANDMARKS];
    double weights[LM_FACE_LANDMARKS];
} lm_neutral_face;

lm_status lm_neutral_face_create(const lm_face_model *model, bool whole_head, lm_neutral_face *face,
                                 lm_error *err) LM_CHECKED;
void lm_neutral_face_free(lm_neutral_face *face);
/* False if the landmarks are too few, or make no face. */
bool lm_neutral_face_pose(const lm_neutral_face *face, const lm_landmark *landmarks,
                          const lm_camera *camera, lm_head_pose *pose) LM_CHECKED;

/* One thread's memory. Start it zeroed. */
typedef struct {
    lm_raster raster;
    float (*shades)[3];
} lm_face_drawing;

/* Fills the camera's size in interleaved codes. */
lm_status lm_neutral_face_draw(const lm_neutral_face *face, const lm_head_pose *pose,
                               const lm_camera *camera, lm_face_drawing *drawing, uint8_t *pixels,
                               lm_error *err) LM_CHECKED;
void lm_face_drawing_free(lm_face_drawing *drawing);

#endif
