/* An object on show, to judge light by. Its longest side is 1, and it stands on the middle of a
 * diffuse square whose side is 4. The scene's frame is the light's map's. */
#ifndef LM_RELIGHT_SCENE_SHOWCASE_H
#define LM_RELIGHT_SCENE_SHOWCASE_H

#include "core/options.h"
#include "relight/scene/object.h"
#include "relight/trace/coating.h"
#include "relight/trace/differential.h"

#define LM_USUAL_OBJECT "vase"

typedef struct {
    const char *object; /* as lm_object_load takes it; NULL for the usual one */
    lm_up_axis up;
    lm_coating material;
    double ground; /* its albedo; 0 for no ground */
} lm_showcase_options;

/* Rows for a table whose `owner` has these options as its member `showcase`. */
#define LM_SHOWCASE_OPTIONS(owner)                                                                 \
    {LM_OPTION("object", TEXT, owner, showcase.object, NULL,                                       \
               "a mesh or a built-in solid, such as vase, to light by each map"),                  \
     .value_name = "MESH"},                                                                        \
        {LM_OPTION("up", CHOICE, owner, showcase.up, "y", "the mesh's axis that points up"),       \
         .choices = LM_UP_AXES},                                                                   \
        {LM_OPTION("material", CHOICE, owner, showcase.material, "glossy", "of the object"),       \
         .choices = LM_COATINGS},                                                                  \
    {                                                                                              \
        LM_OPTION("ground", REAL, owner, showcase.ground, "0.5",                                   \
                  "the albedo under it; 0 for no ground"),                                         \
            .max = 1                                                                               \
    }

/* Start it zeroed, do not move it, and free it even if opening fails. Threads may share it. */
typedef struct {
    lm_model object, ground;
    lm_scene object_scene, ground_scene;
} lm_showcase;

lm_status lm_showcase_open(const lm_showcase_options *options, lm_showcase *showcase,
                           lm_error *err) LM_CHECKED;
void lm_showcase_free(lm_showcase *showcase);

/* Its scenes, and a camera that sees 40 degrees along its short side. That looks along -Z and 25
 * degrees down at the middle of the object's bounds, from 1.5 times their diagonal away. */
lm_tracing lm_showcase_tracing(const lm_showcase *showcase, lm_size size);

#endif
