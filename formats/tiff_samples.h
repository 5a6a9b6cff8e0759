/* The samples of a TIFF row, of any depth, as floats. */
#ifndef LM_FORMATS_TIFF_SAMPLES_H
#define LM_FORMATS_TIFF_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint16_t bits, format; /* as the tags BitsPerSample and SampleFormat have them */
} lm_tiff_sample;

bool lm_tiff_sample_is_known(lm_tiff_sample type);
/* Converts `count` samples of a row as libtiff decodes it: sample `first` and each `step`th after
 * it, into each `to_step`th float. An integer's highest value becomes 1. The row must be followed
 * by eight readable bytes. */
void lm_tiff_samples_read(lm_tiff_sample type, const uint8_t *row, size_t first, size_t step,
                          size_t count, float *to, size_t to_step);

#endif
