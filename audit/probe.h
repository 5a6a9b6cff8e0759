/* A light probe: spheres or an object on a ground, which show what a map's light does. */
#ifndef LM_AUDIT_PROBE_H
#define LM_AUDIT_PROBE_H

#include "audit/probe_spheres.h"
#include "core/progress.h"
#include "relight/trace/ground.h"

typedef enum {
    LM_FINISH_AUTO,
    LM_FINISH_MIRROR,
    LM_FINISH_MATTE,
    LM_FINISH_DIFFUSE,
    LM_FINISH_GLOSSY
} lm_probe_finish;
#define LM_PROBE_FINISHES "auto|mirror|matte|diffuse|glossy"

/* Start it zeroed, leave it where it is, and free it even if loading fails. */
typedef struct {
    lm_model model;
    lm_scene scene;
    lm_probe_spheres spheres; /* if there are any, the scene only casts their shadows */
} lm_probe;

/* `name` is "spheres", "mirror", "matte", "diffuse", "sunglasses" or a mesh's path. */
lm_status lm_probe_load(const char *name, lm_probe_finish finish, lm_probe *probe,
                        lm_error *err) LM_CHECKED;
void lm_probe_free(lm_probe *probe);

/* The probe faces the camera at any yaw. Angles are radians. */
typedef struct {
    lm_size size;
    double fov, yaw, pitch;
    int samples, threads;
    const lm_progress *progress;
} lm_probe_view;

/* The camera that shows all of it, in the probe's frame. */
lm_viewpoint lm_probe_viewpoint(const lm_probe *probe, const lm_probe_view *view);
/* As lm_render and lm_ground_shade give them. `shade` may be NULL. */
lm_status lm_probe_render(const lm_probe *probe, const lm_probe_view *view, const lm_image *map,
                          lm_image *object, lm_image *shade, lm_error *err) LM_CHECKED;

typedef struct {
    double psnr, ssim;
    int64_t pixels;
} lm_probe_likeness;

/* Of two such objects, on the pixels that they cover wholly, as sRGB clipped at this exposure. */
lm_status lm_probe_compare(const lm_image *object, const lm_image *reference, double exposure,
                           lm_probe_likeness *likeness, lm_error *err) LM_CHECKED;

#endif
