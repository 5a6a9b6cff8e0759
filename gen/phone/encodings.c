#include "gen/phone/encodings.h"

#include "core/colour.h"
#include "core/resize.h"
#include "core/sphere.h"

#define OPTION(key, kind, ...) LM_OPTION(#key, kind, lm_encoding_settings, key, __VA_ARGS__)
const lm_option lm_encoding_options[] = {
    {OPTION(mean, REAL, "0.2", "`target`: the mean that the map is scaled to"), .min = 1e-6,
     .max = 1e6},
    {OPTION(decades, REAL, "2", "`target`: where the logarithm is clamped"), .min = 0.1, .max = 12},
    {OPTION(noise, FLAG, "true", "`input`: unseen texels are uniform noise; if false, 0")},
    {OPTION(light_map, SIZE, "64x64", "`light_map`: width x height"), .min = 1, .max = 4096},
    {0},
};

lm_status lm_encodings_open(lm_encodings *e, const lm_encoding_settings *settings, lm_size map,
                            lm_fields *fields, lm_error *err) {
    e->settings = settings;
    lm_size shares = settings->light_map;
    const lm_field_row rows[] = {
        {&e->input,
         {"input",
          LM_FLOAT32,
          {map.height, map.width, 4},
          "`partial` mapped to -1..1 with noise where unseen, then 1 where seen and 0 where not",
          "none",
          "signed",
          10,
          .optional = true}},
        {&e->target,
         {"target",
          LM_FLOAT32,
          {map.height, map.width, 3},
          "log10(target_scale x envmap + 1), clamped and mapped to -1..1",
          "none",
          "signed",
          16,
          .optional = true}},
        {&e->target_scale,
         {"target_scale",
          LM_FLOAT32,
          {0},
          "what `envmap` is multiplied by in `target`",
          "none",
          "linear",
          .optional = true}},
        {&e->target_clipped,
         {"target_clipped",
          LM_FLOAT32,
          {0},
          "the share of the map's flux that the clamp of `target` removes",
          "none",
          "linear",
          .optional = true}},
        {&e->light_map,
         {"light_map",
          LM_FLOAT32,
          {shares.height, shares.width},
          "lat-long map of each texel's share of the luminous flux; sums to 1",
          "none",
          "linear",
          .optional = true}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

static void write_input(const uint8_t *partial, const uint8_t *mask, size_t texels,
                        lm_random *noise, float *input) {
    float values[256];
    for (int code = 0; code < 256; code++)
        values[code] = (float)(code / 127.5 - 1);
    for (size_t i = 0; i < texels; i++, partial += 3, input += 4) {
        /* Noise takes the same 256 values as the picture, so their fineness gives nothing away. */
        uint64_t codes = noise ? lm_random_bits(noise) : 0;
        for (int c = 0; c < 3; c++, codes >>= 8)
            input[c] = mask[i] ? values[partial[c]] : noise ? values[codes & 255] : 0;
        input[3] = mask[i] != 0;
    }
}

static lm_status write_light_map(const lm_image *map, lm_size size, float *shares, lm_error *err) {
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_resize_map_box(map, size, &small, err));
    double flux[3];
    lm_sphere_flux(&small, flux);
    double total = LM_LUMA_RED * flux[0] + LM_LUMA_GREEN * flux[1] + LM_LUMA_BLUE * flux[2];
    for (int y = 0; y < size.height; y++) {
        double area = lm_sphere_texel_area(y, size.width, size.height);
        for (int x = 0; x < size.width; x++)
            *shares++ = (float)(total > 0 ? lm_luminance(lm_image_at(&small, x, y)) * area / total
                                          : area / (4 * LM_PI));
    }
    return LM_OK;
}

lm_status lm_encodings_write(const lm_encodings *e, const lm_image *envmap, const uint8_t *partial,
                             const uint8_t *mask, lm_random random, uint8_t *sample,
                             lm_error *err) {
    lm_random noise = lm_random_for(random, "fill");
    if (e->input->stored)
        write_input(partial, mask, lm_image_area(envmap), e->settings->noise ? &noise : NULL,
                    lm_field_in(e->input, sample));
    if (e->target->stored || e->target_scale->stored || e->target_clipped->stored) {
        lm_log_target target = lm_encoding_kernels_get()->log_target(
            envmap, e->settings->mean, e->settings->decades, lm_field_in(e->target, sample));
        lm_field_set(e->target_scale, sample, &target.scale);
        lm_field_set(e->target_clipped, sample, &target.clipped);
    }
    if (!e->light_map->stored)
        return LM_OK;
    return write_light_map(envmap, e->settings->light_map, lm_field_in(e->light_map, sample), err);
}
