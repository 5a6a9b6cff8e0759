/* Writing a surface as PLY, OBJ or PCD, by the file's extension. Vertices keep their order, and
 * positions every bit. */
#ifndef LM_FORMATS_MESH_WRITE_H
#define LM_FORMATS_MESH_WRITE_H

#include "formats/mesh.h"

/* Refuses, as bad usage, an extension that cannot be written. Call it before long work. */
lm_status lm_mesh_check_name(const char *path, lm_error *err) LM_CHECKED;

/* Writes positions, and the normals, colours (as 8-bit sRGB) and triangles that are not NULL. Only
 * OBJ takes uvs, PCD takes no triangles, and none takes the material. PLY and PCD are binary. The
 * file appears whole or not at all. */
lm_status lm_mesh_write(const char *path, const lm_surface *surface, lm_error *err) LM_CHECKED;

#endif
