/* A subject standing in a panorama: lit by it, and seen against it, from one pose or all round. */
#ifndef LM_RELIGHT_SITTING_H
#define LM_RELIGHT_SITTING_H

#include "core/pyramid.h"
#include "formats/panorama.h"
#include "relight/sitter.h"

/* The finest map that weights need. */
#define LM_SITTING_MAP ((lm_size){1024, 512})

typedef struct {
    /* Radians. They turn the stage with its cameras; at 0 the first looks along the panorama's -Z.
     */
    double yaw, pitch;
    bool background;
    double fov; /* of the background, in radians; 0 for the capture's own, or a portrait lens's */
} lm_sitting_options;

/* Start it zeroed, and free it even if starting fails. It borrows the sitter. */
typedef struct {
    lm_sitter *sitter;
    lm_sitting_options options;
    lm_image map; /* the panorama, no finer than weights need */
    lm_camera camera;
    lm_pyramid backdrop;
} lm_sitting;

/* It may take the panorama's radiance. */
lm_status lm_sitting_start(lm_sitter *sitter, lm_panorama *panorama, lm_sitting_options options,
                           lm_sitting *sitting, lm_error *err) LM_CHECKED;
void lm_sitting_free(lm_sitting *sitting);

/* `turn` is further yaw. `left_out` is the share of the light that no lamp stands for. */
lm_status lm_sitting_weigh(const lm_sitting *sitting, double turn, float *weights, double *left_out,
                           lm_error *err) LM_CHECKED;
/* Puts the background behind a relit subject. Without one, a matte becomes a fourth channel. */
lm_status lm_sitting_compose(const lm_sitting *sitting, double turn, lm_image *image,
                             lm_error *err) LM_CHECKED;
/* The relit subject, before it is composed. */
lm_status lm_sitting_relight(const lm_sitting *sitting, lm_image *image, double *left_out,
                             lm_error *err) LM_CHECKED;

#endif
