/* Albedo by the PDE Retinex of Limare, Petro, Sbert and Morel: small differences between adjacent
 * pixels are taken for shading and dropped, the picture is rebuilt from the rest, and each channel
 * gets back its mean and variance. */
#ifndef LM_RELIGHT_SCENE_RETINEX_H
#define LM_RELIGHT_SCENE_RETINEX_H

#include <stdbool.h>

#include "core/array.h"

#define LM_RETINEX_THRESHOLD 4

/* The values that are differenced, and whose mean and variance are kept. sRGB's curve goes on past
 * 0 and 1. The logarithm rises by 1 in eight stops. */
typedef enum { LM_RETINEX_SRGB, LM_RETINEX_LINEAR, LM_RETINEX_LOG } lm_retinex_space;
#define LM_RETINEX_SPACES "srgb|linear|log"

typedef struct {
    double threshold; /* the largest difference dropped, in 255ths: 8-bit codes, for sRGB */
    lm_retinex_space space;
    int threads;
    bool unclipped; /* keeps values below 0, and so the exact mean and variance */
} lm_retinex_request;

/* Creates `albedo` from linear light of one to four channels. It is linear too, and is not clipped
 * at 1. Alpha is copied. */
lm_status lm_retinex(const lm_image *image, const lm_retinex_request *request, lm_image *albedo,
                     lm_error *err) LM_CHECKED;
/* The same from a caller's array. */
lm_status lm_retinex_array(const lm_array *image, const lm_retinex_request *request,
                           lm_image *albedo, lm_error *err) LM_CHECKED;

#endif
