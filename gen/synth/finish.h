/* What surfaces look like: procedural patterns, and the noise that they are made of. Colours are
 * linear RGB in the first three lanes of an lm_v4. */
#ifndef LM_GEN_SYNTH_FINISH_H
#define LM_GEN_SYNTH_FINISH_H

#include "core/vector.h"

typedef enum {
    LM_FINISH_PLAIN,
    LM_FINISH_MOTTLED,
    LM_FINISH_LEAVES,
    LM_FINISH_WATER,
    LM_FINISH_PLANKS,
    LM_FINISH_TILES,
    LM_FINISH_BRICKS,
    LM_FINISH_STRIPES,
    LM_FINISH_PAINTING,
    LM_FINISH_BOOKS,
    LM_FINISH_FACADE,
} lm_finish_pattern;

typedef struct {
    lm_finish_pattern pattern;
    lm_v4 colour, other; /* albedos */
    double size;         /* of the pattern's unit, in metres */
    float gloss;         /* 0 for matt, 1 for a mirror at grazing angles */
    float glow;          /* the radiance of a facade's lit windows */
} lm_finish;

/* A point of a surface. */
typedef struct {
    lm_vec3 position, normal;
    double footprint; /* metres that one texel covers there; finer detail fades out */
    lm_v4 albedo, emission;
} lm_spot;

/* Sets the spot's albedo and emission, and may tilt its normal. */
void lm_finish_apply(const lm_finish *finish, lm_spot *spot);

/* Smooth noise in 0..1, with features about 1 apart and `octaves` - 1 finer layers. */
double lm_noise(double x, double y, int octaves);

/* Rises smoothly from 0 at `from` to 1 at `to`. */
static inline double lm_ramp(double from, double to, double x) {
    double t = LM_CLAMP((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}
static inline lm_v4 lm_blend(lm_v4 a, lm_v4 b, double share) {
    return a + (b - a) * (float)share;
}
/* `hue` is in turns from red. */
lm_v4 lm_tint(double hue, double saturation, double value);

#endif
