/* What stands on the virtual stage, and where a camera goes to take its portrait. */
#ifndef LM_RELIGHT_STAGE_FIGURE_H
#define LM_RELIGHT_STAGE_FIGURE_H

#include "relight/stage/bust.h"
#include "relight/trace/viewpoint.h"

/* `auto` is skin for a mesh or a bust, and white for the sphere. */
typedef enum {
    LM_MADE_OF_AUTO,
    LM_MADE_OF_SKIN,
    LM_MADE_OF_MATTE,
    LM_MADE_OF_WHITE,
    LM_MADE_OF_MIRROR
} lm_made_of;
#define LM_MATERIALS "auto|skin|matte|white|mirror"

/* Zeroed is the default. */
typedef struct {
    lm_mesh_options mesh;
    lm_looks looks;
    lm_made_of material;
    lm_distribution specular, roughness; /* where set, these replace the material's */
    bool whole;                          /* framed with nothing cut off */
} lm_figure_options;

/* Start it zeroed, leave it where it is, and free it even if loading fails. */
typedef struct {
    lm_model model;
    lm_scene scene;
    lm_vec3 aim;   /* the picture's centre */
    double height; /* of the picture there */
    bool whole;    /* `height` is that of a ball which must be seen whole */
} lm_figure;

/* `name` is a mesh's path, "bust" or "sphere". */
lm_status lm_figure_load(const char *name, const lm_figure_options *options, lm_figure *figure,
                         lm_error *err) LM_CHECKED;
/* The rest of that, for a figure whose model the caller has made. `bust` says that it is in a
 * bust's frame. */
lm_status lm_figure_stand(const lm_figure_options *options, bool bust, lm_figure *figure,
                          lm_error *err) LM_CHECKED;
void lm_figure_free(lm_figure *figure);

/* The camera that has this rotation to the stage and looks at the aim. `fov` is in radians. */
lm_viewpoint lm_figure_viewpoint(const lm_figure *figure, lm_size size, double fov,
                                 lm_mat3 rotation);

#endif
