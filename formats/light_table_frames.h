/* The light table of Goliath and FaceOLAT: light_pattern_metadata.json has the lamps' positions and
 * patterns, and light_pattern_per_frame.json beside it has each video frame's pattern. */
#ifndef LM_FORMATS_LIGHT_TABLE_FRAMES_H
#define LM_FORMATS_LIGHT_TABLE_FRAMES_H

#include "formats/light_table.h"

#define LM_LIGHT_PATTERNS "light_pattern_metadata.json"
#define LM_FRAME_PATTERNS "light_pattern_per_frame.json"

/* Leaves offsets from the centre of the lamps' sphere in `directions`. Without the second file,
 * the table is all the lamps in their order. */
lm_status lm_light_frames_read(const char *path, lm_light_table *table, lm_error *err) LM_CHECKED;

#endif
