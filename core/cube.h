/* Where a cube map's faces lie in its image. Every face is as a camera at the centre sees it, never
 * mirrored. */
#ifndef LM_CORE_CUBE_H
#define LM_CORE_CUBE_H

#include <stdbool.h>

#include "core/geometry.h"
#include "core/image.h"

enum { LM_CUBE_FACES = 6 };

typedef struct {
    int column, row;
    lm_vec3 forward, right, down;
} lm_cube_face;

typedef struct {
    int columns, rows;
    bool samples_on_edges; /* the outer samples lie on a face's edges, not half a texel inside */
    lm_cube_face faces[LM_CUBE_FACES];
} lm_cube;

/* 3x4, as skylibs has it: up; left, front, right; down; and back, upside down. */
extern const lm_cube lm_cube_upright_cross;
/* 4x3, as py360convert's dice: up; left, front, right, back; down. */
extern const lm_cube lm_cube_level_cross;
/* 1x6, as OpenEXR defines it, turned so that the centre of its lat-long maps is our front. */
extern const lm_cube lm_cube_openexr;

/* Whether an image of this size divides into the cube's square cells. */
bool lm_cube_fits(const lm_cube *cube, lm_size size);
/* The cross of that shape, or NULL. */
const lm_cube *lm_cube_cross(lm_size size);

#endif
