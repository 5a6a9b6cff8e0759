#include "formats/codes.h"

#include <lcms2.h>

#include "core/colour.h"
#include "formats/codec.h"

enum { ALPHA = 3 };

void lm_code_reader_free(lm_code_reader *reader) {
    free(reader->tables[0]);
    if (reader->transform)
        cmsDeleteTransform(reader->transform);
    *reader = (lm_code_reader){0};
}

static void fill_colour_tables(lm_code_reader *reader, double gamma) {
    for (int code = 0; code <= reader->top; code++)
        reader->tables[0][code] = (float)lm_colour_decode((double)code / reader->top, gamma);
    reader->tables[1] = reader->tables[2] = reader->tables[0];
}

/* Profiles hold sRGB as a rounded table or formula. Its exact form lets codes survive a round
 * trip. */
static bool is_srgb(const cmsToneCurve *curve) {
    for (int code = 0; code < 256; code += 5) {
        double linear = cmsEvalToneCurveFloat(curve, (float)code / 255);
        if (fabs(255 * lm_colour_encode(linear, LM_SRGB) - code) > 0.5)
            return false;
    }
    return true;
}

/* False if a tag is missing. */
static bool read_curves(lm_code_reader *reader, cmsHPROFILE profile, int colours) {
    static const cmsTagSignature tags[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    const cmsToneCurve *curves[3];
    bool srgb = true;
    for (int c = 0; c < colours; c++) {
        if (!(curves[c] = cmsReadTag(profile, colours == 1 ? cmsSigGrayTRCTag : tags[c])))
            return false;
        srgb = srgb && is_srgb(curves[c]);
    }
    if (srgb)
        fill_colour_tables(reader, LM_SRGB);
    else
        for (int c = 0; c < colours; c++)
            for (int code = 0; code <= reader->top; code++)
                reader->tables[c][code] =
                    cmsEvalToneCurveFloat(curves[c], reader->tables[ALPHA][code]);
    return true;
}

/* A profile's primaries are adapted to the white of its connection space, D50. */
static bool read_primaries(lm_code_reader *reader, cmsHPROFILE profile) {
    static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                           cmsSigBlueColorantTag};
    lm_primaries primaries;
    for (int i = 0; i < 4; i++) {
        const cmsCIEXYZ *xyz = i < 3 ? cmsReadTag(profile, tags[i]) : cmsD50_XYZ();
        if (!xyz)
            return false;
        primaries.xy[i][0] = xyz->X / (xyz->X + xyz->Y + xyz->Z);
        primaries.xy[i][1] = xyz->Y / (xyz->X + xyz->Y + xyz->Z);
    }
    reader->matrix = lm_primaries_matrix(&primaries);
    return true;
}

/* From a profile made of look-up tables to XYZ, whose white is then D50. */
static bool read_transform(lm_code_reader *reader, cmsHPROFILE profile, int channels) {
    static const lm_primaries adapted_xyz = {{{1, 0}, {0, 1}, {0, 0}, {0.3457, 0.3585}}};
    const cmsCIEXYZ *white = cmsD50_XYZ();
    cmsHPROFILE xyz = cmsCreateXYZProfile();
    if (!xyz)
        return false;
    cmsUInt32Number extra = EXTRA_SH(channels - 3);
    reader->transform = cmsCreateTransform(profile, TYPE_RGB_FLT | extra, xyz, TYPE_XYZ_FLT | extra,
                                           INTENT_RELATIVE_COLORIMETRIC, 0);
    cmsCloseProfile(xyz);
    fill_colour_tables(reader, 1);
    reader->matrix = lm_mat3_multiply(lm_primaries_matrix(&adapted_xyz),
                                      lm_mat3_diagonal(1 / white->X, 1, 1 / white->Z));
    return reader->transform != NULL;
}

static bool read_profile(lm_code_reader *reader, int channels, const lm_colour_tags *tags) {
    cmsHPROFILE profile = cmsOpenProfileFromMem(tags->profile, (cmsUInt32Number)tags->profile_size);
    if (!profile)
        return false;
    bool read = true, grey = channels < 3;
    /* Editors leave a colour profile on an image that they have made grey. */
    if (cmsGetColorSpace(profile) != (grey ? cmsSigGrayData : cmsSigRgbData))
        fill_colour_tables(reader, LM_SRGB);
    else if (grey)
        read = read_curves(reader, profile, 1);
    else if (cmsIsMatrixShaper(profile))
        read = read_curves(reader, profile, 3) && read_primaries(reader, profile);
    else
        read = read_transform(reader, profile, channels);
    cmsCloseProfile(profile);
    return read;
}

lm_status lm_code_reader_create(lm_code_reader *reader, int bits, int channels,
                                const lm_colour_tags *tags, const lm_read_options *options,
                                lm_error *err) {
    *reader = (lm_code_reader){.top = (1 << bits) - 1, .matrix = lm_mat3_diagonal(1, 1, 1)};
    float *tables = lm_alloc((size_t)4 << bits, sizeof(float));
    if (!tables)
        return LM_FAIL_MEMORY(err);
    for (int c = 0; c < 4; c++)
        reader->tables[c] = tables + (c << bits);
    for (int code = 0; code <= reader->top; code++)
        reader->tables[ALPHA][code] = (float)code / (float)reader->top;

    if (options->data || options->transfer == LM_TRANSFER_LINEAR) {
        fill_colour_tables(reader, 1);
    } else if (options->transfer == LM_TRANSFER_SRGB) {
        reader->curve = LM_CURVE_SRGB;
        fill_colour_tables(reader, LM_SRGB);
    } else if (!tags->profile) {
        reader->curve = tags->gamma == LM_SRGB ? LM_CURVE_ASSUMED_SRGB : LM_CURVE_TAGGED;
        fill_colour_tables(reader, tags->gamma);
        reader->matrix = lm_primaries_matrix(&tags->primaries);
    } else if (read_profile(reader, channels, tags)) {
        reader->curve = LM_CURVE_TAGGED;
    } else {
        return LM_FAIL_DAMAGED(err, "its ICC profile cannot be read");
    }
    return LM_OK;
}

static const float *table_of(const lm_code_reader *reader, int channel, int channels) {
    return reader->tables[channel < lm_colour_channels(channels) ? channel : ALPHA];
}

void lm_code_reader_expand(const lm_code_reader *reader, const void *codes, int stored,
                           size_t count, const lm_image *image, float *to) {
    enum { SPAN = 1024 }; /* pixels, which stay in the cache from one channel to the next */
    const int channels = image->channels;
    if (stored == channels && channels == 3 && reader->tables[1] == reader->tables[0] &&
        reader->top <= UINT8_MAX) {
        const float *table = reader->tables[0];
#pragma GCC unroll 8
        for (size_t i = 0; i < 3 * count; i++)
            to[i] = table[((const uint8_t *)codes)[i]];
        return;
    }
    for (size_t start = 0; start < count; start += SPAN)
        for (int c = 0; c < channels; c++) {
            const float *table = table_of(reader, c, channels);
            size_t end = LM_MIN(start + SPAN, count);
            if (reader->top <= UINT8_MAX)
                for (size_t i = start; i < end; i++)
                    to[i * channels + c] = table[((const uint8_t *)codes)[i * stored + c]];
            else
                for (size_t i = start; i < end; i++)
                    to[i * channels + c] = table[((const uint16_t *)codes)[i * stored + c]];
        }
}

/* Linear between the entries 0 to `top`, and beyond them. */
static float interpolate(const float *table, int top, float fraction) {
    float position = fraction * (float)top;
    int below = (int)LM_CLAMP(position, 0, (float)top - 1);
    return table[below] + (position - (float)below) * (table[below + 1] - table[below]);
}

void lm_code_reader_apply(const lm_code_reader *reader, lm_image *image) {
    float *end = image->pixels + lm_image_values(image);
    for (float *pixel = image->pixels; pixel < end; pixel += image->channels)
        for (int c = 0; c < lm_colour_channels(image->channels); c++)
            pixel[c] = interpolate(reader->tables[c], reader->top, pixel[c]);
}

void lm_code_reader_finish(const lm_code_reader *reader, lm_image *image) {
    for (int y = 0; reader->transform && y < image->height; y++)
        cmsDoTransform(reader->transform, lm_image_row(image, y), lm_image_row(image, y),
                       (cmsUInt32Number)image->width);
    lm_primaries_convert(&reader->matrix, image);
}

/* Against the square root of light the sRGB curve is so nearly straight that a short table is
 * right to a fiftieth of a 16-bit code. */
static void encode_16_bits(const float *linear, size_t count, uint16_t *codes) {
    enum { STEPS = 4096 };
    float table[STEPS + 1];
    for (int i = 0; i <= STEPS; i++)
        table[i] = (float)(UINT16_MAX * lm_colour_encode(pow((double)i / STEPS, 2), LM_SRGB));
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint16_t)(interpolate(table, STEPS, sqrtf(LM_CLAMP(linear[i], 0, 1))) + 0.5f);
}

void *lm_codes_create(const lm_image *image, int bits, bool data) {
    size_t count = lm_image_values(image);
    void *codes = lm_alloc(count, (size_t)bits / 8);
    if (!codes)
        return NULL;
    if (!data && bits == 8)
        lm_colour_codes(image->pixels, count, 1, LM_SRGB, codes);
    else if (!data)
        encode_16_bits(image->pixels, count, codes);
    if (!data && image->channels % 2)
        return codes;
    size_t step = data ? 1 : (size_t)image->channels;
    for (size_t i = step - 1; i < count; i += step) {
        float value = LM_CLAMP(image->pixels[i], 0, 1);
        if (bits == 8)
            ((uint8_t *)codes)[i] = (uint8_t)(value * UINT8_MAX + 0.5f);
        else
            ((uint16_t *)codes)[i] = (uint16_t)(value * UINT16_MAX + 0.5f);
    }
    return codes;
}
