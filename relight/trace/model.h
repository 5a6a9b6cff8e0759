/* What the path tracer renders: triangles and strands of hair, with +Y up. A subject faces +Z. A
 * model owns its arrays, which come from lm_alloc; a zeroed one is empty. */
#ifndef LM_RELIGHT_TRACE_MODEL_H
#define LM_RELIGHT_TRACE_MODEL_H

#include "core/image.h"

/* A diffuse base under a specular lobe. */
typedef struct {
    float colour[3];     /* linear; multiplies the texture and the vertices' colours */
    lm_image texture;    /* RGB; may be empty. v = 0 is its bottom row */
    lm_image normal_map; /* in tangent space; may be empty */
    float specular;      /* reflectance at normal incidence: 0.028 for skin, 1 for a mirror */
    float roughness;     /* 0 to 1 */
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

/* Strands are uniform cubic B-splines, all with the same number of control points. */
typedef struct {
    int strand_count, points_each;
    float (*points)[4];  /* x, y, z, radius; root first */
    float (*colours)[3]; /* of each strand: the linear colour that a lock of it has in even light */
} lm_hair;

enum { LM_MAX_SURFACES = 256, LM_MAX_HAIRS = 8 };

typedef struct {
    int surface_count, hair_count;
    lm_surface surfaces[LM_MAX_SURFACES];
    lm_hair hairs[LM_MAX_HAIRS];
} lm_model;

void lm_model_free(lm_model *model);

#endif
