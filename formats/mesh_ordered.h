/* OBJ and PLY meshes with their vertices in the file's own order, which Assimp does not keep.
 * Meshes in correspondence mean nothing without it. */
#ifndef LM_FORMATS_MESH_ORDERED_H
#define LM_FORMATS_MESH_ORDERED_H

#include "formats/mesh.h"

enum { LM_ORDERED_MAX_BYTES = 512 << 20, LM_ORDERED_MAX_VERTICES = 1 << 20 };

/* Zeroed is empty. */
typedef struct {
    /* Positions, polygons cut into fans of triangles, and linear colours if it has them. */
    lm_surface surface;
    int polygon_count;
    /* Of the polygons, whatever their order and whichever corner each starts from. */
    uint64_t topology;
} lm_ordered_mesh;

bool lm_ordered_mesh_is_named(const char *path);
/* With `colour`, a vertex gets its own colour, or in an OBJ that of its material's picture. Free
 * `mesh` even if this fails. */
lm_status lm_ordered_mesh_read(const char *path, bool colour, lm_ordered_mesh *mesh,
                               lm_error *err) LM_CHECKED;
void lm_ordered_mesh_free(lm_ordered_mesh *mesh);

#endif
