/* A morphable face model: a mean mesh, and bases that add identity, expression and colour to it.
 *
 *     position = mean        + sum of weight x deviation x vector, over identity and expression
 *     albedo   = mean_colour + the same over colour
 *
 * +Y is up and the face looks along +Z, so its left is +X. Triangles are anticlockwise from
 * outside. A model from lm_face_model_open is in metres, with the origin between the ears at the
 * height of the eyes. A model owns its arrays, which come from lm_alloc; a zeroed one is empty. */
#ifndef LM_RELIGHT_FACE_MODEL_H
#define LM_RELIGHT_FACE_MODEL_H

#include "core/geometry.h"
#include "core/hash.h"
#include "formats/mesh.h"

enum {
    LM_FACE_LANDMARKS = 68, /* in Multi-PIE's order: 0 is on the jaw by the right ear, at -X */
    LM_FACE_MAX_COMPONENTS = 512,
    LM_FACE_MAX_VERTICES = 1 << 20,
    LM_FACE_NAME = 48,
};

/* The parts that morph on their own. A model that is not divided has only the first. */
typedef enum {
    LM_FACE_REST,
    LM_FACE_EYES,
    LM_FACE_NOSE,
    LM_FACE_MOUTH,
    LM_FACE_REGIONS,
} lm_face_region;

/* Identity and colour have unit vectors, by falling deviation, and weights are standard normal.
 * Expressions are blend shapes: the deviation is 1, and a weight runs from 0 (neutral) to 1. */
typedef struct {
    int count;
    float (*vectors)[3]; /* component k starts at [k * vertex_count] */
    float *deviations;
    uint8_t *regions; /* the lm_face_region of each component */
} lm_face_basis;

typedef struct {
    int vertex_count, triangle_count;
    uint32_t (*triangles)[3];
    float (*mean)[3];
    float (*mean_colour)[3]; /* linear albedo; an open model always has it */
    lm_face_basis identity, expression, colour;
    char (*expression_names)[LM_FACE_NAME];
    int landmark_count; /* LM_FACE_LANDMARKS, or 0 */
    uint32_t *landmarks;
    int face_count; /* the skin from forehead to chin, in front of the ears, in rising order */
    uint32_t *face;
    double spread;  /* multiplies identity's deviations; 1 in an open model */
    double unit;    /* metres in one of its units; 1 in an open model */
    lm_vec3 origin; /* of the head, in its units; 0 in an open model */
} lm_face_model;

/* One face. Zeroed, it is the mean. */
typedef struct {
    double identity[LM_FACE_MAX_COMPONENTS], expression[LM_FACE_MAX_COMPONENTS],
        colour[LM_FACE_MAX_COMPONENTS];
} lm_face_weights;

/* Reads a model's file, or makes the built-in model if `path` is NULL or "builtin". Free `model`
 * even if this fails. */
lm_status lm_face_model_open(const char *path, lm_face_model *model, lm_error *err) LM_CHECKED;
void lm_face_model_free(lm_face_model *model);
/* Of its mesh and bases. */
lm_hash lm_face_model_hash(const lm_face_model *model);
/* Whether it was built from meshes without colour. */
bool lm_face_model_is_plain(const lm_face_model *model);
/* The index of an expression, or -1. The built-in model has ARKit's names, as ICT's has: jawOpen,
 * mouthSmile_L, mouthSmile_R, mouthFunnel, mouthPucker, eyeBlink_L, browInnerUp_L and more. */
int lm_face_expression_find(const lm_face_model *model, const char *name);

/* Makes room for `count` zeroed components. */
lm_status lm_face_basis_create(lm_face_basis *basis, int count, int vertex_count,
                               lm_error *err) LM_CHECKED;
void lm_face_basis_free(lm_face_basis *basis);
/* Adds weight x deviation x vector to every vertex's values. Zero weights cost nothing. */
void lm_face_basis_add(const lm_face_basis *basis, const double *weights, int vertex_count,
                       float (*values)[3]);

/* Each of these fills `vertex_count` rows. Albedo is kept within 0 and 1. */
void lm_face_positions(const lm_face_model *model, const lm_face_weights *weights,
                       float (*positions)[3]);
void lm_face_albedo(const lm_face_model *model, const lm_face_weights *weights, float (*albedo)[3]);
/* Both, with normals, the triangles and the material of skin. Free `surface` even if this fails. */
lm_status lm_face_surface(const lm_face_model *model, const lm_face_weights *weights,
                          lm_surface *surface, lm_error *err) LM_CHECKED;

#endif
