/* Learns what each input file is, on all threads. */
#ifndef LM_SPLITS_SURVEY_H
#define LM_SPLITS_SURVEY_H

#include "splits/catalogue.h"

/* Sets the hash, size, repairs and fingerprint of each of the catalogue's sources, or else
 * `reasons[i]`, to free(), to why source i is no panorama. Only a fault of the system, or a stop,
 * is an error. */
lm_status lm_survey(lm_catalogue *catalogue, char **reasons, lm_error *err) LM_CHECKED;

#endif
