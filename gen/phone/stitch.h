/* Laying cameras' images onto a lat-long map, and marking what each one sees. */
#ifndef LM_GEN_PHONE_STITCH_H
#define LM_GEN_PHONE_STITCH_H

#include "core/cpu.h"
#include "gen/phone/rig.h"

/* The arrays must have slack, and start cleared. */
typedef struct {
    lm_size size;
    uint8_t *mask;    /* bit k is set where camera k sees the texel's centre */
    uint8_t *partial; /* sRGB; NULL to make the mask alone */
    float *scratch;   /* of lm_stitch_scratch floats; needed only with `partial` */
} lm_canvas;

typedef struct {
    const uint8_t *codes; /* RGB, with slack */
    float gamma;
    float scale; /* from the image's linear values to the map's */
} lm_photo;

static inline size_t lm_stitch_scratch(lm_size image) {
    return 3 * ((size_t)image.width + 2) * ((size_t)image.height + 4) + LM_SLACK;
}

/* A photo is averaged over squares of this side, and then interpolated. Together they blur about as
 * much as one texel of the map would. */
static inline int lm_stitch_reduction(const lm_camera *camera, lm_size map) {
    double pixel = lm_camera_footprint(camera, camera->size.width / 4.0, camera->size.height / 4.0);
    double texel = 2 * LM_PI * LM_PI / map.width / map.height;
    return (int)LM_CLAMP(sqrt(texel / (3 * pixel)) + 0.5, 1, LM_MAX(camera->size.width / 2, 1));
}

typedef struct {
    void (*stitch)(const lm_canvas *, const lm_placed_camera *, int, const lm_photo *);
} lm_stitch_kernels;
LM_DECLARE_KERNELS(lm_stitch_kernels)

/* Adds camera `index`, which paints only where no earlier camera has. */
static inline void lm_stitch(const lm_canvas *canvas, const lm_placed_camera *placed, int index,
                             const lm_photo *photo) {
    lm_stitch_kernels_get()->stitch(canvas, placed, index, photo);
}

#endif
