/* The cheapest division of a grid in two: a minimum cut, by push and relabel. */
#ifndef LM_MATTING_PLATE_CUT_H
#define LM_MATTING_PLATE_CUT_H

#include "core/image.h"

/* A cell costs `excess` more outside than inside, and parting it from the cell at its right or
 * below costs that link, which is not negative. */
typedef struct {
    int32_t excess, right, down;
} lm_cut_costs;

/* Sets `inside` to 0 or 1 for each cell. The sum of all costs' sizes must fit in 31 bits. */
lm_status lm_cut_grid(const lm_cut_costs *costs, lm_size size, uint8_t *inside,
                      lm_error *err) LM_CHECKED;

#endif
