/* Relighting a fitted photograph. Each pixel is scaled by the model's brightness there under the
 * new light over that under the fitted one, so the photograph keeps its own detail. The result is
 * linear in the new light, and under the fitted light it is the photograph. */
#ifndef LM_RELIGHT_FACE_RELIGHT_H
#define LM_RELIGHT_FACE_RELIGHT_H

#include "relight/capture.h"
#include "relight/face/shading.h"
#include "relight/face/window.h"

typedef enum { LM_COVER_HEAD, LM_COVER_FACE } lm_face_cover;
#define LM_FACE_COVERS "head|face"
#define LM_FACE_FEATHER 0.04
/* This share of the face's mean is added to both sides of a ratio, lest black be raised. */
#define LM_FACE_LEAST 0.02f

/* What is relit. It borrows all that it points to. */
typedef struct {
    const lm_face_model *model;
    const lm_face_fit *fit;
    const lm_image *photo; /* linear RGB */
    /* One channel, of the photograph's size, or NULL. It takes the place of `cover` and `feather`,
     * and the model's shading is carried on over whatever else it holds. */
    const lm_image *matte;
    lm_face_cover cover;
    double feather; /* the edge's width, as a share of the face's */
    int threads;
} lm_face_photo;

/* A subject made ready. Start it zeroed, leave it where it is, and free it even on failure. */
typedef struct {
    lm_face_photo subject;
    lm_face_window window;
    lm_face_shading shading;
    lm_raster raster;
    /* At the window's reduced size: how far each pixel is relit, how far it lies on the face, and
     * the model as it was lit. */
    lm_image share, face, fitted;
    double level[3]; /* the face's mean in `fitted` */
} lm_face_canvas;

lm_status lm_face_canvas_create(const lm_face_photo *subject, lm_face_canvas *canvas,
                                lm_error *err) LM_CHECKED;
void lm_face_canvas_free(lm_face_canvas *canvas);
/* Three values of each vertex as an image like `fitted`, carried on beyond the model's outline. Its
 * fourth channel is spare. `mean`, which may be NULL, gets their mean over the face. */
lm_status lm_face_canvas_paint(const lm_face_canvas *canvas, float (*values)[3], lm_image *image,
                               double mean[3], lm_error *err) LM_CHECKED;
/* What multiplies the light of the window's pixels to relight them, and `brighter`, which may be
 * NULL, how many times brighter the face then is. Threads may share the canvas. */
lm_status lm_face_canvas_gain(const lm_face_canvas *canvas, const lm_face_light *light, int threads,
                              lm_image *gain, double *brighter, lm_error *err) LM_CHECKED;

/* Creates the whole photograph, relit. With `metered`, the face stays as bright as it was, on
 * average, and otherwise the light counts as it is; `exposure` then multiplies it. */
lm_status lm_face_relight(const lm_face_canvas *canvas, const lm_face_light *light, bool metered,
                          double exposure, lm_image *relit, lm_error *err) LM_CHECKED;

/* The subject under one lamp at a time. */
typedef struct {
    const lm_face_canvas *canvas;
    const char *person;
    int lamp_count;
    int longest; /* pixels along a side, at most */
} lm_face_export;

/* `context` is an lm_face_export, which must outlive the capture. */
lm_capture_opener lm_face_export_view;

#endif
