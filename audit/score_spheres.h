/* Three white spheres under a map, seen from afar along -Z, and the errors between two such sets.
 *
 * No picture of a disc is drawn. A sphere is a table of its colours by direction, each weighted by
 * the area that it would take in the picture. For a mirror that area is even over the directions it
 * reflects, so the mirror's table is the map itself. */
#ifndef LM_AUDIT_SCORE_SPHERES_H
#define LM_AUDIT_SCORE_SPHERES_H

#include "audit/score_rows.h"

/* Fills the diffuse and the matte-silver table. Free both even if it fails. */
lm_status lm_score_render_spheres(lm_score_rows *map, lm_image tables[LM_MIRROR],
                                  lm_error *err) LM_CHECKED;
/* NaN where the sums hold nothing to measure. */
lm_status lm_score_errors_of(const lm_sphere_sums *sums, double errors[LM_SPHERE_ERRORS],
                             lm_error *err) LM_CHECKED;
/* Compares two tables of one sphere, through the curve. */
lm_status lm_score_compare_spheres(lm_score_sphere sphere, lm_score_rows *predicted,
                                   lm_score_rows *truth, lm_score_curve curve,
                                   double errors[LM_SPHERE_ERRORS], lm_error *err) LM_CHECKED;

#endif
