/* Repair of an RGB lat-long map, after which every value is finite and not negative. The rules are
 * in docs/sources.md. The result has the same bits on every processor. */
#ifndef LM_CORE_REPAIR_H
#define LM_CORE_REPAIR_H

#include <stdbool.h>

#include "core/array.h"

/* A brighter value is taken for an overflow: its square would not be finite. */
#define LM_BRIGHTEST 1e20f

/* Counts of texels. One texel may count under several heads. */
typedef struct {
    int64_t nan, infinite, negative, hole;
} lm_repairs;

/* Whether the value of any texel was made up. */
static inline bool lm_repairs_invalidate(lm_repairs repairs) {
    return repairs.nan || repairs.infinite || repairs.hole;
}

/* Works in place. `*valid`, to free(), has one byte a texel: 0 where a value was made up, else 1.
 * It is NULL unless lm_repairs_invalidate. */
lm_status lm_repair(lm_image *map, uint8_t **valid, lm_repairs *repairs, lm_error *err) LM_CHECKED;

/* These two never miss, so a map that they clear needs no repair but to its negative values.
 * Whether filling a tripod hole could change any row down to `lowest`; it reads two rows. */
bool lm_repair_hole_may_reach(const lm_array *map, int lowest);
/* Whether a fault may have gone into an image of weighted means. */
bool lm_repair_shows_faults(const lm_image *means);

typedef struct {
    /* How many of the first values lie between +0 and LM_BRIGHTEST. */
    size_t (*count_sound)(const float *values, size_t count);
} lm_repair_kernels;
LM_DECLARE_KERNELS(lm_repair_kernels)

#endif
