/* Triangle meshes and their materials, and reading them through Assimp: OBJ, glTF, GLB, PLY, FBX,
 * STL and more. A surface owns its arrays, which come from lm_alloc; a zeroed one is empty. */
#ifndef LM_FORMATS_MESH_H
#define LM_FORMATS_MESH_H

#include <math.h>
#include <stdbool.h>

#include "core/image.h"

/* Of a vertex along any axis. A ray tracer multiplies three coordinates, in floats. */
#define LM_MESH_FARTHEST 1e12

/* A diffuse base under a specular lobe. */
typedef struct {
    float colour[3];     /* linear; multiplies the texture and the vertices' colours */
    lm_image texture;    /* RGB; may be empty. v = 0 is its bottom row */
    lm_image normal_map; /* in tangent space; may be empty */
    float specular;      /* reflectance at normal incidence: 0.028 for skin, 1 for a mirror */
    float roughness;     /* 0 to 1 */
    float softness;      /* how far light wraps past the terminator, red most: 0, or 1 for skin */
} lm_material;

typedef struct {
    int vertex_count, triangle_count;
    float (*positions)[3];
    float (*normals)[3];
    float (*uvs)[2];     /* may be NULL */
    float (*colours)[3]; /* may be NULL */
    uint32_t (*triangles)[3];
    lm_material material;
} lm_surface;

void lm_surface_free(lm_surface *surface);

/* Pictures that take the place of those which the file names. Zeroed is the default. */
typedef struct {
    const char *texture, *normal_map;
    bool flip; /* their rows run the other way */
    float
        crease; /* where normals are lacking, edges of more degrees than this stay sharp; 0: none */
} lm_mesh_options;

/* Fills up to `capacity` zeroed surfaces, one a material, in the file's axes and units. Vertices
 * may be renumbered. Of a material it sets the colour and pictures alone. An OBJ or PLY that names
 * no picture gets those called `color` and `normal` beside it. Free `*count` surfaces even if this
 * fails. */
lm_status lm_mesh_read(const char *path, const lm_mesh_options *options, lm_surface *surfaces,
                       int capacity, int *count, lm_error *err) LM_CHECKED;

/* Refuses a vertex that is not finite, or is too far out. */
lm_status lm_mesh_check_vertex(double x, double y, double z, lm_error *err) LM_CHECKED;

/* Where a file lies that a mesh in `folder` names, by a path from any system, whose backslashes it
 * turns. To free(); or NULL. */
char *lm_mesh_companion(const char *folder, char *name);

#endif
