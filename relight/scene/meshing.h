/* All that `lightmill mesh` does between reading a depth map and writing its surface. */
#ifndef LM_RELIGHT_SCENE_MESHING_H
#define LM_RELIGHT_SCENE_MESHING_H

#include "relight/scene/outliers.h"
#include "relight/scene/triangulate.h"

typedef struct {
    lm_outlier_filter filter;
    bool fill;   /* holes, those that outliers leave included */
    double edge; /* as for lm_depth_triangulate */
} lm_meshing;

/* Counts of pixels. */
typedef struct {
    size_t readings, outliers, filled;
} lm_meshing_report;

/* Leaves `depth` as it was triangulated. `photo`, linear RGB of any size, may be NULL. Free the
 * surface even if this fails. */
lm_status lm_depth_mesh(lm_depth *depth, const lm_image *photo, const lm_meshing *how,
                        lm_surface *surface, lm_meshing_report *report, lm_error *err) LM_CHECKED;

#endif
