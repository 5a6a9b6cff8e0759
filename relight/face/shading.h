/* A fitted face in its camera's frame, and the light that its vertices send to the camera: the path
 * tracer's skin, with cast shadows and an estimate of the light that bounces in its hollows. */
#ifndef LM_RELIGHT_FACE_SHADING_H
#define LM_RELIGHT_FACE_SHADING_H

#include "relight/face/fit.h"
#include "relight/trace/scene.h"

/* Start it zeroed, leave it where it is, and free it even if a step fails. */
typedef struct {
    lm_model body; /* its one surface is the face */
    lm_raster_mesh mesh;
    int batches;
    lm_points *points; /* vertex i is lane i % LM_BATCH of batch i / LM_BATCH */
    float *openness;   /* the share of an even sky's light that reaches each vertex */
    lm_scene scene;
} lm_face_shading;

/* Takes the fit's shape, pose and colour. Shadows stay those of the last time that `cast` was set,
 * as it must be at first. */
lm_status lm_face_shading_pose(lm_face_shading *shading, const lm_face_model *model,
                               const lm_face_fit *fit, bool cast, int threads,
                               lm_error *err) LM_CHECKED;
void lm_face_shading_free(lm_face_shading *shading);

/* A bit for each vertex of a batch that a lamp in this direction reaches. */
unsigned lm_face_shading_reach(const lm_face_shading *shading, int batch, lm_vec3 direction);
/* What such a lamp of weight 1 makes of a batch. */
void lm_face_shade(const lm_points *points, lm_vec3 direction, unsigned reached, lm_batch3 out);
/* Fills LM_BATCH x `batches` RGB rows. */
void lm_face_shade_all(const lm_face_shading *shading, const lm_face_light *light, int threads,
                       float (*colours)[3]);

/* Draws the face through a camera at the frame's origin. */
lm_status lm_face_shading_draw(const lm_face_shading *shading, const lm_camera *camera,
                               lm_raster *raster, lm_error *err) LM_CHECKED;
/* False for no triangle, and for one seen from inside, through the eyes or the mouth. */
bool lm_fragment_is_outside(const lm_raster *raster, const lm_raster_mesh *mesh,
                            const lm_fragment *fragment);

#endif
