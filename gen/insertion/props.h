/* Objects as a corpus's subjects: mesh files and built-in solids. A prop is one of them made ready
 * for rays, in the object's frame: it stands on y = 0 about the Y axis, with a longest side of 1.
 */
#ifndef LM_GEN_INSERTION_PROPS_H
#define LM_GEN_INSERTION_PROPS_H

#include "gen/subjects.h"
#include "relight/scene/object.h"
#include "relight/trace/scene.h"

/* A mesh, a folder with meshes below it, "builtin", or one solid as "builtin/NAME". */
extern const lm_subject_kind lm_object_subjects;

typedef struct {
    lm_hash hash;
    lm_model model;
    lm_scene scene;
    bool plain;     /* it is one grey all over, and so may be painted */
    lm_vec3 centre; /* of its bounds */
    double radius;  /* of the ball about that which holds it */
    size_t bytes;   /* roughly */
} lm_prop;

enum { LM_KEPT_PROPS = 16 };

/* One thread's props, the most recently used first. Start it zeroed. */
typedef struct {
    int count;
    lm_prop *items[LM_KEPT_PROPS];
} lm_props;

/* `*prop` lasts until the next call, and its materials are the caller's to change. `up` is for mesh
 * files, and must be the same in every call. */
lm_status lm_props_get(lm_props *props, const lm_subject *subject, lm_up_axis up, lm_prop **prop,
                       lm_error *err) LM_CHECKED;
void lm_props_free(lm_props *props);

#endif
