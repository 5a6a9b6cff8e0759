/* What the steps of a fit share. The model is drawn, the drawing is compared with the photograph at
 * a few thousand samples, and then first the light and next all else moves to explain the rest. */
#ifndef LM_RELIGHT_FACE_FIT_STATE_H
#define LM_RELIGHT_FACE_FIT_STATE_H

#include "relight/face/shading.h"
#include "relight/face/window.h"

enum {
    /* Lamps lie evenly over the sphere, and in rings about the strongest lights. A last column
     * beside them holds what they are to explain. */
    LM_FIT_EVEN_LAMPS = 122,
    LM_FIT_RINGS = 3,
    LM_FIT_RING = 7,
    LM_FIT_LAMPS = LM_FIT_EVEN_LAMPS + LM_FIT_RINGS * LM_FIT_RING,
    LM_FIT_LAMP_ROW = LM_FIT_LAMPS + 1,
    LM_FIT_MOST_SHAPES = 256,
    LM_FIT_MOST_COLOURS = 24,
};

/* One pixel of the window. */
typedef struct {
    int vertex;        /* whose shading it shows; -1 for the background */
    int mover;         /* whose motion changes it: beside an outline, the one in front */
    float slope[3][2]; /* of the drawing, across and down */
    float miss[3];     /* the photograph less the drawing */
    float trust[3];    /* 1 / the standard deviation of that */
} lm_fit_sample;

/* A vertex under the present light. */
typedef struct {
    float colour[3], gloss[3]; /* all that it sends, and the highlight's part */
    float turning[3][3];       /* how each channel changes with the normal */
} lm_fit_vertex;

/* Start it zeroed, and free it even if a step fails. */
typedef struct {
    const lm_face_model *model;
    const lm_fit_options *options;
    lm_face_fit *fit;
    int threads;

    /* The components of identity that are fitted, then those of expression. */
    int identities, shapes, components[LM_FIT_MOST_SHAPES];
    /* For each vertex, 6 x `shapes`: how they move its position and normal, in the model's frame.
     */
    float *moves;
    lm_vec3 pivot; /* the face's centre, on the model */
    double landmark_noise;
    lm_vec3 skin; /* the mean albedo that the face is taken to have */

    lm_face_window window;
    lm_face_shading shading;
    float *importance; /* of each vertex: 1 on the face, less around it */
    uint16_t *reached; /* LM_FIT_LAMPS for each batch */
    float *transfer;   /* for each vertex, 3 x LM_FIT_LAMP_ROW: its colour under each lamp */
    bool *drawn;       /* for each batch: whether the last drawing shows any of it */
    lm_fit_vertex *vertices;
    lm_raster raster;
    int sample_count;
    lm_fit_sample *samples;
} lm_fit_state;

/* Poses the face and draws its outline. With `cast`, shadows are found afresh. */
lm_status lm_fit_pose(lm_fit_state *state, bool cast, lm_error *err) LM_CHECKED;
/* Moves the rings, of this angular radius, to the strongest lights. Shadows must be cast next. */
void lm_fit_place_lamps(lm_face_light *light, double radius);
/* Fills in each vertex's colour under the present light, and if `fully`, the rest. */
void lm_fit_light_vertices(lm_fit_state *state, bool fully);
/* Makes the samples, after a blur of `blur` pixels. A `first` drawing has no light yet. */
lm_status lm_fit_compare(lm_fit_state *state, double blur, bool first, lm_error *err) LM_CHECKED;
/* The light that best explains the samples: nine harmonics, or lamps of which none is negative. */
lm_status lm_fit_solve_light(lm_fit_state *state, bool harmonic, lm_error *err) LM_CHECKED;

/* Works out `moves` about the present shape. */
lm_status lm_fit_linearise(lm_fit_state *state, lm_error *err) LM_CHECKED;
/* One Gauss-Newton step of all but the light, on the landmarks and any samples. */
lm_status lm_fit_step(lm_fit_state *state, bool harmonic, lm_error *err) LM_CHECKED;

/* The interval search, at the present pose. */
lm_status lm_fit_classic(lm_fit_state *state, lm_error *err) LM_CHECKED;

#endif
