/* The last step of a catalogue: from the scenes that were found, to splits under the rules. */
#ifndef LM_SPLITS_SETTLE_H
#define LM_SPLITS_SETTLE_H

#include "splits/catalogue.h"

/* Sets each source's scene, split and labels, moves those that are set aside to `skipped`, and puts
 * those of an earlier plan first. `joined` follows the new indices. */
lm_status lm_catalogue_settle(lm_catalogue *catalogue, lm_error *err) LM_CHECKED;

#endif
