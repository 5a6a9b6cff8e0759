/* A map's ambient light, directional lights and harmonics, as commands print them. */
#ifndef LM_CLI_LIGHTING_H
#define LM_CLI_LIGHTING_H

#include "cli/command.h"

/* Fits up to `most` lights. Prints them as text, or as JSON after the members of `others`. */
lm_status lm_report_lighting(const lm_image *map, int most, json_t *others,
                             lm_error *err) LM_CHECKED;

#endif
