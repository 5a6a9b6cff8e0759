/* One camera's one-light images of a subject, wherever they come from: a folder, or a virtual
 * stage.
 *
 * The stage's frame is right-handed with +Y up. A white diffuse surface that faces a lamp has the
 * value 1 in that lamp's image. */
#ifndef LM_RELIGHT_CAPTURE_H
#define LM_RELIGHT_CAPTURE_H

#include "core/geometry.h"
#include "core/image.h"

enum { LM_MAX_LAMPS = 4096, LM_MAX_VIEWS = 64, LM_MAX_NAME = 64 };

/* How far the subject strays from its place in the matte: pixels, root mean square over the subject
 * and the tracking frames. All 0 if nothing was aligned. */
typedef struct {
    int frames;
    double before, left;
} lm_drift;

/* What is known of a view besides its lamps' images. */
typedef struct {
    char name[LM_MAX_NAME];   /* the camera's; empty if it is the only one */
    char person[LM_MAX_NAME]; /* who is shown, if the capture says */
    lm_size size;
    double fov;       /* radians along the long side; 0 if unknown */
    lm_mat3 rotation; /* camera to stage; the camera looks along its -Z */
    int lamp_count;
    lm_vec3 *lamps; /* unit vectors towards them, in the camera's frame; two may be the same */
    lm_image alpha; /* one channel; empty if the subject fills the frame */
    /* RGB, and unit vectors in the camera's frame. Neither is premultiplied; either may be empty.
     */
    lm_image albedo, normals;
    lm_drift drift;
} lm_view;

void lm_view_free(lm_view *view);

/* Copies the value of --person, if it suits a view. */
lm_status lm_person_name(const char *given, char name[LM_MAX_NAME], lm_error *err) LM_CHECKED;

/* Start it zeroed, and free it even if opening fails. */
typedef struct lm_capture {
    lm_view view;
    /* Gives the light that the subject alone sends under one lamp of intensity 1: linear RGB, times
     * alpha, finite and not negative. Any number of threads may call it at once, for any lamps. */
    lm_status (*read)(const struct lm_capture *capture, int lamp, lm_image *image, lm_error *err);
    void *state;
    void (*free_state)(void *state);
} lm_capture;

void lm_capture_free(lm_capture *capture);

/* Opens view `index` of a subject. */
typedef lm_status lm_capture_opener(void *context, int index, lm_capture *capture, lm_error *err);

#endif
