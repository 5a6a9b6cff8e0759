/* An object put into a photograph, after Karsch et al.: the scene from depth, its albedo, its
 * light, and a differential render. Threads do not change the result. */
#ifndef LM_RELIGHT_SCENE_INSERT_H
#define LM_RELIGHT_SCENE_INSERT_H

#include "relight/scene/footing.h"
#include "relight/scene/insert_effect.h"
#include "relight/scene/object.h"
#include "relight/trace/coating.h"

/* 8192x4096, which takes 4 GB. */
#define LM_INSERT_MOST_PIXELS (1 << 25)
/* A wider map is reduced to this. */
#define LM_INSERT_MAP_WIDTH 2048

typedef struct {
    lm_setting_options setting;
    const char *at;
    double size, turn;
    lm_object_options object;
    lm_coating material;
    double colour[3];
    double yaw, exposure, blur, grain, contrast;
    int samples;
} lm_insert_options;

/* Rows for a table whose struct has a member `lm_insert_options insert`. */
#define LM_INSERT_OPTIONS(owner)                                                                   \
    {LM_OPTION("at", TEXT, owner, insert.at, NULL,                                                 \
               "the pixel that it stands on (default a free, level place)"),                       \
     .value_name = "X,Y"},                                                                         \
        {LM_OPTION("size", REAL, owner, insert.size, NULL,                                         \
                   "its longest side, in metres (default a fifth of the picture)"),                \
         .min = 1e-6, .max = 1e6},                                                                 \
        {LM_OPTION("turn", REAL, owner, insert.turn, "0",                                          \
                   "degrees, clockwise from above; at 0 its +Z faces the camera"),                 \
         .min = -360, .max = 360},                                                                 \
        {LM_OPTION("up", CHOICE, owner, insert.object.up, "y", "the mesh's axis that points up"),  \
         .choices = LM_UP_AXES},                                                                   \
        {LM_OPTION("material", CHOICE, owner, insert.material, "diffuse", "of the whole object"),  \
         .choices = LM_COATINGS},                                                                  \
        {LM_OPTION("colour", REALS, owner, insert.colour, "[1, 1, 1]",                             \
                   "linear factors on its own colours"),                                           \
         .count = 3, .max = 100},                                                                  \
        {LM_OPTION("texture", TEXT, owner, insert.object.mesh.texture, NULL,                       \
                   "in place of the mesh's own"),                                                  \
         .value_name = "FILE"},                                                                    \
        {LM_OPTION("yaw", REAL, owner, insert.yaw, "0", "turns the camera in the panorama"),       \
         .min = -360, .max = 360},                                                                 \
        {LM_OPTION("exposure", REAL, owner, insert.exposure, "0", "stops more light on it"),       \
         .min = -20, .max = 20},                                                                   \
        {LM_OPTION("blur", REAL, owner, insert.blur, "0.5",                                        \
                   "softens it as the lens would: a standard deviation in pixels"),                \
         .max = 15},                                                                               \
        {LM_OPTION("grain", REAL, owner, insert.grain, "1",                                        \
                   "scales the photograph's noise on it"),                                         \
         .max = 10},                                                                               \
        {LM_OPTION("shadow-contrast", REAL, owner, insert.contrast, NULL,                          \
                   "a power that deepens its shadow (default 1.3, or 1 with an albedo)"),          \
         .min = 0.1, .max = 10},                                                                   \
        {LM_OPTION("samples", INT, owner, insert.samples, "0",                                     \
                   "paths a pixel on it, and a quarter around it; 0 is 32 to 256, by how many "    \
                   "pixels it affects"),                                                           \
         .max = 65536},                                                                            \
        LM_SETTING_OPTIONS(owner, insert.setting)

/* All is borrowed. Pictures are linear RGB. */
typedef struct {
    const lm_image *photo;
    const lm_depth *depth;
    const char *object;     /* a mesh's path, or a solid's name */
    const lm_image *albedo; /* NULL to estimate it */
    /* At most one of these lat-long maps; with neither, the light is estimated. The first is in the
     * camera's frame and the photograph's units. The second is level, and in any units. */
    const lm_image *lighting, *panorama;
    const lm_progress *progress; /* may be NULL; it gets the notes too */
} lm_insert_inputs;

/* Start it zeroed, and free it even if inserting fails. */
typedef struct {
    lm_effect effect; /* of the photograph's size */
    double at[2], size;
    lm_footing footing;
    /* Shares of the object's outline: behind real things, and with real things inside it. */
    double hidden, pierced;
} lm_inserted;

lm_status lm_insert(const lm_insert_inputs *inputs, const lm_insert_options *options,
                    lm_inserted *result, lm_error *err) LM_CHECKED;
void lm_inserted_free(lm_inserted *result);

#endif
