/* The files that a model is built from, and what each is, by their names and folders. */
#ifndef LM_RELIGHT_FACE_BUILD_INPUTS_H
#define LM_RELIGHT_FACE_BUILD_INPUTS_H

#include "formats/mesh_ordered.h"
#include "relight/face/build.h"
#include "splits/inputs.h"

typedef struct {
    const char *file;
    enum { LM_MESH_IDENTITY, LM_MESH_EXPRESSION, LM_MESH_UNUSED } role;
    bool neutral;            /* an identity that expressions may be measured from */
    bool named;              /* by the user, rather than found in a folder */
    int base;                /* an expression's neutral */
    char name[LM_FACE_NAME]; /* an expression's */
    lm_ordered_mesh mesh;
} lm_face_input;

/* Zeroed is empty. */
typedef struct {
    lm_inputs files;
    int count;
    lm_face_input *items;
    int first;       /* an identity; it alone keeps its triangles */
    char *landmarks; /* the file; NULL if there is none */
} lm_face_inputs;

/* Finds and reads the meshes, and checks that they correspond. Free `inputs` even if this fails. */
lm_status lm_face_inputs_read(const lm_face_build_options *options, lm_face_inputs *inputs,
                              lm_error *err) LM_CHECKED;
void lm_face_inputs_free(lm_face_inputs *inputs);

/* The steps of that which need no mesh's content: first the files and roles, then, once those that
 * are unused are known, each expression's neutral and name. */
lm_status lm_face_inputs_find(const lm_face_build_options *options, lm_face_inputs *inputs,
                              lm_error *err) LM_CHECKED;
lm_status lm_face_inputs_pair(lm_face_inputs *inputs, lm_error *err) LM_CHECKED;
bool lm_face_inputs_are_siblings(const lm_face_input *a, const lm_face_input *b);
/* Whether it is named as ICT FaceKit's are: identity000.obj. */
bool lm_face_input_is_numbered(const lm_face_input *input);

#endif
