/* Procedural people: a head and shoulders, with hair. */
#ifndef LM_RELIGHT_STAGE_BUST_H
#define LM_RELIGHT_STAGE_BUST_H

#include "core/options.h"
#include "relight/trace/model.h"

typedef enum {
    LM_HAIR_ANY,
    LM_HAIR_BALD,
    LM_HAIR_CROPPED,
    LM_HAIR_SHORT,
    LM_HAIR_BOB,
    LM_HAIR_LONG,
} lm_hair_style;

typedef enum {
    LM_HAIR_ANY_COLOUR,
    LM_HAIR_BLACK,
    LM_HAIR_BROWN,
    LM_HAIR_BLOND,
    LM_HAIR_RED,
    LM_HAIR_GREY,
} lm_hair_colour;

/* How a person looks. What is unset, or zeroed, is drawn from the seed. */
typedef struct {
    int64_t seed;
    lm_distribution skin_tone;  /* melanin: 0 is very light, 1 very dark */
    lm_distribution skin_flush; /* blood: 0 is sallow, 1 ruddy */
    lm_hair_style hair;
    lm_distribution hair_curl; /* 0 is straight, 0.3 wavy, 0.6 curly, 1 coily */
    lm_hair_colour hair_colour;
} lm_looks;

/* For a command line. */
extern const lm_option lm_looks_options[];

enum { LM_BUILTIN_LOOKS = 5 };

/* People who differ clearly in skin and hair. `index` is below LM_BUILTIN_LOOKS. */
lm_looks lm_looks_builtin(int index);

/* A camera aims at (0, LM_BUST_AIM_HEIGHT, 0), and its picture is LM_BUST_FRAME_HEIGHT high there.
 * That holds the tallest hair, and leaves out the cut below the chest. */
#define LM_BUST_AIM_HEIGHT (-0.025)
#define LM_BUST_FRAME_HEIGHT 0.46

/* In metres, with the origin between the ears at the height of the eyes. */
lm_status lm_bust_create(const lm_looks *looks, lm_model *model, lm_error *err) LM_CHECKED;
/* Gives a scanned head, of any scale, the hair and skin tone that `looks` sets, and nothing that it
 * leaves unset. */
lm_status lm_head_dress(const lm_looks *looks, lm_model *model, lm_error *err) LM_CHECKED;

#endif
