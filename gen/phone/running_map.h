/* The map that a phone has so far. The back camera's frames accumulate, the newest on top; the
 * front camera gives only its current frame. */
#ifndef LM_GEN_PHONE_RUNNING_MAP_H
#define LM_GEN_PHONE_RUNNING_MAP_H

#include "gen/phone/stitch.h"

/* The cameras' places in a rig, and so their bits in a mask. */
enum { LM_FRONT, LM_BACK };

/* A frame as the phone has it. */
typedef struct {
    const uint8_t *codes; /* RGB, with slack */
    lm_placed_camera placed;
    float gamma, exposure;
} lm_taken;

/* One frame laid onto the map, at its own exposure. Zeroed is empty, as for the next. */
typedef struct {
    lm_canvas canvas;
    size_t scratch_floats;
    float values[256]; /* the source radiance of each code */
} lm_inlay;

lm_status lm_inlay_create(lm_inlay *inlay, lm_size map, lm_error *err) LM_CHECKED;
void lm_inlay_free(lm_inlay *inlay);
lm_status lm_inlay_lay(lm_inlay *inlay, const lm_taken *frame, lm_error *err) LM_CHECKED;

typedef struct {
    size_t area;
    float *radiance; /* in the source's units; 0 where unseen */
    uint8_t *seen;
} lm_running_map;

lm_status lm_running_map_create(lm_running_map *map, lm_size size, lm_error *err) LM_CHECKED;
void lm_running_map_free(lm_running_map *map);
void lm_running_map_clear(lm_running_map *map);
void lm_running_map_add(lm_running_map *map, const lm_inlay *back);
/* Fills `partial` and `mask` of `out`. The front frame lies on top; its exposure must be `gain`. */
void lm_running_map_draw(const lm_running_map *map, const lm_inlay *front, float gain,
                         const lm_canvas *out);

#endif
