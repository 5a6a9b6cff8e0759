/* Fitting a face model to one photograph: its pose, shape, skin tone and light. */
#ifndef LM_RELIGHT_FACE_FIT_H
#define LM_RELIGHT_FACE_FIT_H

#include "core/harmonics.h"
#include "relight/face/model.h"
#include "relight/face/pose.h"

enum { LM_FACE_MAX_LAMPS = 400 };

/* Distant lamps in the camera's frame. A white diffuse surface that faces a lamp of weight 1 has
 * the value 1. Only lamps that stand for harmonics may have negative weights. */
typedef struct {
    int count;
    lm_vec3 directions[LM_FACE_MAX_LAMPS];
    float weights[LM_FACE_MAX_LAMPS][3];
} lm_face_light;

/* It owns nothing, and means something only beside its model and its photograph. */
typedef struct {
    lm_camera camera;
    lm_head_pose pose;
    lm_face_weights weights;
    double tone[3]; /* multiplies the model's albedo */
    lm_face_light light;
    bool shoulder; /* the photograph's highlights roll off, as under LM_TONE_SOFT */
    /* What is left unexplained: the landmarks' median miss in pixels, and the pixels' median miss
     * as a share of their brightness. */
    double landmark_miss, pixel_miss;
} lm_face_fit;

typedef enum { LM_FIT_PIXELS, LM_FIT_HARMONIC, LM_FIT_LANDMARKS, LM_FIT_CLASSIC } lm_fit_method;
#define LM_FIT_METHODS "pixels|harmonic|landmarks|classic"

/* A picture cannot tell a darker skin from a dimmer light. With nothing to go by, it is this. */
#define LM_FIT_USUAL_TONE 0.2
/* For a photograph that a camera has exposed: the skin is as dark as it looks. */
#define LM_FIT_TONE_AS_SEEN (-1)

/* It needs landmarks or a box. */
typedef struct {
    lm_fit_method method;
    const lm_landmark *landmarks; /* as many as the model has; NULL takes `box` and `angles` */
    double box[4];                /* left, top, width, height: of the face from brows to chin */
    bool posed;                   /* whether `angles` count even beside landmarks */
    double angles[3];             /* as in lm_pose_rotation */
    double fov;                   /* radians along the long side; 0 fits it */
    int components;               /* of identity; 0 is 80, or 5 for the classic way */
    int rounds;                   /* of the classic way; 0 is 6 */
    double skin_tone;             /* 0 is very light, and 1 very dark */
    bool developed;               /* a camera has set its white balance and its curve */
    bool shoulder;                /* see lm_face_fit */
    int threads;                  /* 0 uses every processor allowed */
} lm_fit_options;

/* `photo` is linear RGB. The result does not depend on the threads. */
lm_status lm_face_fit_photo(const lm_face_model *model, const lm_image *photo,
                            const lm_fit_options *options, lm_face_fit *fit,
                            lm_error *err) LM_CHECKED;

/* Gives the fit's tone to a surface from lm_face_surface. */
void lm_face_fit_tint(const lm_face_fit *fit, lm_surface *surface);
/* The light's radiance, in the camera's frame. */
lm_harmonics lm_face_light_harmonics(const lm_face_light *light);

#endif
