/* From a depth map to points and triangles, in the map's frame. */
#ifndef LM_RELIGHT_SCENE_TRIANGULATE_H
#define LM_RELIGHT_SCENE_TRIANGULATE_H

#include "formats/mesh.h"
#include "relight/scene/depth.h"

/* Fills a zeroed surface with one vertex for each reading, at its pixel's centre and in the order
 * of the rows. Triangles and normals face the camera, uvs lead back to the picture, and the
 * material is matte white. `colours`, an RGB image of any size, may be NULL.
 *
 * No triangle spans a hole or a depth edge: a step of more than `edge` times the nearer depth that
 * does not carry on the slope beside it. An `edge` of 0 stands for lm_depth_step_limit.
 * Free the surface even if this fails. */
lm_status lm_depth_triangulate(const lm_depth *depth, const lm_image *colours, double edge,
                               lm_surface *surface, lm_error *err) LM_CHECKED;

#endif
