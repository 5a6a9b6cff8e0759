/* An object to put into a scene: a mesh file or a built-in solid, stood upright and brought to a
 * size. Lengths are metres, and +Y is up. */
#ifndef LM_RELIGHT_SCENE_OBJECT_H
#define LM_RELIGHT_SCENE_OBJECT_H

#include "core/geometry.h"
#include "relight/scene/shapes.h"

/* The file's axis that points up. */
typedef enum { LM_UP_Y, LM_UP_Z, LM_UP_X, LM_UP_MINUS_Y, LM_UP_MINUS_Z, LM_UP_MINUS_X } lm_up_axis;
#define LM_UP_AXES "y|z|x|-y|-z|-x"

/* Zeroed is the default. */
typedef struct {
    lm_mesh_options mesh;
    lm_up_axis up;
    double size; /* of the longest side; 0 keeps the file's units */
} lm_object_options;

/* `name` is one of LM_SOLID_NAMES, or a mesh's path. The object stands on y = 0, with the middle of
 * its bounds on the Y axis. It is diffuse; a solid is light grey. A mesh without normals keeps its
 * sharp edges. One that names no picture gets NAME_texture, _albedo, _diffuse or _color (PNG or
 * JPEG) from beside it, NAME being its own name or the part before an underscore. Start the model
 * zeroed, and free it even if this fails. */
lm_status lm_object_load(const char *name, const lm_object_options *options, lm_model *model,
                         lm_error *err) LM_CHECKED;

/* Stands a loaded object again, as if it had been a file with these options. */
void lm_object_stand(lm_model *model, lm_up_axis up, double size);
/* Takes each point p of the model's surfaces to `rotation` (`scale` p) + `shift`. */
void lm_object_move(lm_model *model, lm_mat3 rotation, double scale, lm_vec3 shift);

#endif
