#include "audit/thumbnail.h"

#include <float.h>

#include "core/colour.h"
#include "core/resize.h"
#include "core/tone.h"

static float finite_or(float value, float other) {
    return isfinite(value) ? value : other;
}

/* Floats of no known meaning are stretched from their least, or 0, to their most. */
static void stretch(lm_image *image) {
    float least = 0, most = FLT_MIN;
    for (size_t i = 0; i < lm_image_values(image); i++) {
        least = fminf(least, finite_or(image->pixels[i], 0));
        most = fmaxf(most, finite_or(image->pixels[i], 0));
    }
    for (size_t i = 0; i < lm_image_values(image); i++)
        image->pixels[i] = (float)(((double)image->pixels[i] - least) / ((double)most - least));
}

static void expand(const lm_field *field, lm_role role, const void *values, lm_image *image) {
    /* The lowest bit that is set picks the colour. */
    static const float colours[][3] = {
        {1, 0.6f, 0.2f}, {0.2f, 0.7f, 1}, {0.4f, 1, 0.4f}, {1, 1, 0.3f}};
    size_t channels = lm_field_as_pictures(field).channels;
    float scale = role == LM_ROLE_VALID ? 1 : field->type == LM_UINT8 ? 1.0f / 255 : 1.0f / 65535;
    for (size_t i = 0; i < lm_image_area(image); i++)
        for (size_t c = 0; c < 3; c++) {
            size_t at = i * channels + (channels < 3 ? 0 : c);
            float value = field->type == LM_FLOAT32 ? ((const float *)values)[at]
                          : field->type == LM_UINT8 ? ((const uint8_t *)values)[at]
                                                    : ((const uint16_t *)values)[at];
            if (role == LM_ROLE_MASK && value)
                value = colours[__builtin_ctz((unsigned)value) % LM_COUNT(colours)][c];
            else if (field->type != LM_FLOAT32)
                value *= scale;
            image->pixels[3 * i + c] = value;
        }
    if (field->type == LM_FLOAT32 && role == LM_ROLE_PICTURE)
        stretch(image);
}

static float logarithm(float value) {
    float stops = log2f(fmaxf(value, FLT_MIN)) - LM_DARKEST_STOP;
    return (1 + 254 * stops / (LM_BRIGHTEST_STOP - LM_DARKEST_STOP)) / 255;
}

lm_status lm_thumbnail_make(const lm_specimen *specimen, const lm_field *field, lm_size size,
                            bool logarithmic, lm_thumbnail *out, lm_error *err) {
    lm_role role = lm_role_of(field);
    lm_size whole = lm_field_as_pictures(field).size;
    LM_AUTO(lm_image) image = {0};
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_image_create(&image, whole.width, whole.height, 3, err));
    expand(field, role, lm_field_in(field, specimen->sample), &image);
    LM_TRY(lm_resize(&image, size, &small, err));
    *out = (lm_thumbnail){size, lm_alloc(lm_image_values(&small), 1)};
    if (!out->codes)
        return LM_FAIL_MEMORY(err);
    bool radiance = role == LM_ROLE_MAP || role == LM_ROLE_HDR;
    for (float *rgb = small.pixels; rgb < small.pixels + lm_image_values(&small); rgb += 3)
        if (!isfinite(rgb[0] + rgb[1] + rgb[2]))
            rgb[0] = rgb[2] = FLT_MAX, rgb[1] = 0;
    if (radiance && !logarithmic) {
        lm_tone_map(&small, 1, LM_TONE_SOFT);
        lm_colour_codes(small.pixels, lm_image_values(&small), 1, LM_SRGB, out->codes);
        return LM_OK;
    }
    for (size_t i = 0; i < lm_image_values(&small); i++) {
        float value = radiance ? logarithm(small.pixels[i]) : small.pixels[i];
        out->codes[i] = (uint8_t)lrintf(255 * LM_CLAMP(value, 0, 1));
    }
    return LM_OK;
}

void lm_thumbnail_free(lm_thumbnail *thumbnail) {
    free(thumbnail->codes);
    *thumbnail = (lm_thumbnail){0};
}
