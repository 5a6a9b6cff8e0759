#include "gen/portrait/mattes.h"

#include "core/geometry.h"
#include "matting/guides.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_guide_settings, key, __VA_ARGS__)
const lm_option lm_guide_options[] = {
    {OPTION(coarse, SIZE, NULL, "size of `coarse_alpha`; unset, an eighth of the picture's"),
     .min = 1, .max = 4096},
    {OPTION(errors, REAL, "1", "scales the faults of `coarse_alpha`"), .max = 4},
    {OPTION(trimap, DISTRIBUTION, "[3, 15]",
            "pixels by which the unknown band of `trimap` is widened"),
     .min = 1, .max = 200},
    {0},
};

lm_status lm_mattes_open(lm_matte_fields *m, const lm_guide_settings *settings, lm_size size,
                         lm_fields *fields, lm_error *err) {
    *m = (lm_matte_fields){settings, size};
    lm_size small = settings->coarse.width ? settings->coarse
                                           : (lm_size){(size.width + 7) / 8, (size.height + 7) / 8};
    const lm_field_row rows[] = {
        {&m->alpha,
         {"alpha",
          LM_UINT16,
          {size.height, size.width},
          "the share of each pixel that the subject covers",
          "1/65535",
          "linear"}},
        {&m->coarse,
         {"coarse_alpha",
          LM_UINT8,
          {small.height, small.width},
          "a small mask with a segmenter's kind of errors",
          "1/255",
          "linear"}},
        {&m->trimap,
         {"trimap",
          LM_UINT8,
          {size.height, size.width},
          "0 for background, 255 for foreground, 128 for unknown",
          "none",
          "linear",
          .optional = true}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

size_t lm_mattes_scratch_bytes(const lm_matte_fields *m) {
    return LM_MAX(2 * m->trimap->bytes, m->coarse->bytes * sizeof(float));
}

void lm_mattes_write(const lm_matte_fields *m, lm_random random, void *scratch, uint8_t *sample) {
    const uint16_t *alpha = lm_field_in(m->alpha, sample);
    if (m->coarse->stored)
        lm_guide_coarse(alpha, m->size, (lm_size){m->coarse->shape[1], m->coarse->shape[0]},
                        m->settings->errors, lm_random_for(random, "coarse"), scratch,
                        lm_field_in(m->coarse, sample));
    double radius = lm_distribution_draw(&m->settings->trimap, lm_random_for(random, "trimap"));
    if (m->trimap->stored)
        lm_guide_trimap(alpha, m->size, (int)(radius + 0.5), scratch,
                        lm_field_in(m->trimap, sample));
}
