/* What the path tracer renders: triangles and strands of hair, with +Y up. A subject faces +Z. A
 * model owns its arrays, which come from lm_alloc; a zeroed one is empty. */
#ifndef LM_RELIGHT_TRACE_MODEL_H
#define LM_RELIGHT_TRACE_MODEL_H

#include "core/hash.h"
#include "formats/mesh.h"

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
/* Of all that it holds. */
lm_hash lm_model_hash(const lm_model *model);

/* Empty if `low` is above `high`. */
typedef struct {
    float low[3], high[3];
} lm_box;

/* Of the surfaces and hair together, and of the hair alone. */
lm_box lm_model_bounds(const lm_model *model);
lm_box lm_model_hair_bounds(const lm_model *model);
/* The longest side; negative if the box is empty. */
float lm_box_extent(const lm_box *box);

#endif
