#include "relight/scene/meshing.h"

#include "relight/scene/depth_fill.h"

lm_status lm_depth_mesh(lm_depth *depth, const lm_image *photo, const lm_meshing *how,
                        lm_surface *surface, lm_meshing_report *report, lm_error *err) {
    size_t readings = lm_depth_readings(depth);
    LM_TRY(lm_depth_drop_outliers(depth, &how->filter, err));
    size_t kept = lm_depth_readings(depth);
    if (how->fill)
        LM_TRY(lm_depth_fill(depth, photo, err));
    *report = (lm_meshing_report){readings, readings - kept, lm_depth_readings(depth) - kept};
    return lm_depth_triangulate(depth, photo, how->edge, surface, err);
}
