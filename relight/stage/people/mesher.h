/* Turns a distance field in millimetres into painted triangles in metres, by surface nets. */
#ifndef LM_RELIGHT_STAGE_PEOPLE_MESHER_H
#define LM_RELIGHT_STAGE_PEOPLE_MESHER_H

#include "core/geometry.h"
#include "relight/trace/model.h"

/* Planes of the lattice are `step` apart between the fine bounds, and up to 4 steps elsewhere. */
typedef struct {
    double low, fine_low, fine_high, high, step;
} lm_lattice_axis;

typedef struct {
    /* Negative inside. It may overstate a distance by half. */
    double (*distance)(const void *subject, lm_vec3 point);
    lm_vec3 (*colour)(const void *subject, lm_vec3 point);
    const void *subject;
    lm_lattice_axis axes[3];
    lm_material material; /* without pictures */
} lm_sculpt;

/* Adds one surface to the model. It is open where the shape leaves the lattice. */
lm_status lm_sculpt_mesh(const lm_sculpt *sculpt, lm_model *model, lm_error *err) LM_CHECKED;

#endif
