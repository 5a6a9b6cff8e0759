/* Which lamp stands for each direction: the nearest, except in the table's gaps.
 *
 * A lamp reaches three quarters of the table's spacing. What lies beyond the reach of all lamps
 * falls into connected holes. A shallow hole, such as the inside of a ring, is shared by the lamps
 * around it. A deep one, such as a floor or the back of a dome, is a gap and belongs to none. */
#ifndef LM_RELIGHT_VORONOI_H
#define LM_RELIGHT_VORONOI_H

#include "core/geometry.h"
#include "core/image.h"

/* Lamps closer than this, in radians, are one lamp listed twice. */
#define LM_SAME_LAMP (0.25 * LM_DEGREE)

/* For each texel centre of a lat-long grid, writes a lamp's index, or `count` in a gap. The lamps
 * are distinct unit vectors in the grid's frame. */
lm_status lm_voronoi(const lm_vec3 *lamps, int count, lm_size grid, int threads, uint16_t *owners,
                     lm_error *err) LM_CHECKED;

#endif
