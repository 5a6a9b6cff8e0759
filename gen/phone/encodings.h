/* Optional fields: a sample's inputs and targets as published networks take them. */
#ifndef LM_GEN_PHONE_ENCODINGS_H
#define LM_GEN_PHONE_ENCODINGS_H

#include "core/cpu.h"
#include "store/fields.h"

typedef struct {
    double mean, decades;
    bool noise;
    lm_size light_map;
} lm_encoding_settings;

extern const lm_option lm_encoding_options[];

typedef struct {
    const lm_encoding_settings *settings;
    const lm_field *input, *target, *target_scale, *target_clipped, *light_map;
} lm_encodings;

lm_status lm_encodings_open(lm_encodings *encodings, const lm_encoding_settings *settings,
                            lm_size map, lm_fields *fields, lm_error *err) LM_CHECKED;
/* Fills those that are stored. */
lm_status lm_encodings_write(const lm_encodings *encodings, const lm_image *envmap,
                             const uint8_t *partial, const uint8_t *mask, lm_random random,
                             uint8_t *sample, lm_error *err) LM_CHECKED;

typedef struct {
    float scale, clipped;
} lm_log_target;

typedef struct {
    lm_log_target (*log_target)(const lm_image *map, float mean, float decades, float *target);
} lm_encoding_kernels;
LM_DECLARE_KERNELS(lm_encoding_kernels)

#endif
