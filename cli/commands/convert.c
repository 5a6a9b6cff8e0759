#include <inttypes.h>
#include <stdio.h>

#include "cli/command.h"
#include "core/cpu.h"
#include "core/text.h"
#include "core/tone.h"
#include "formats/conversion.h"

enum { MOST_STOPS = 100 };

typedef struct {
    const char *in, *out, *from, *to, *exposure;
    lm_size size;
    int curve; /* 0 for auto, else 1 + an lm_tone_curve */
    int bits;  /* 0 for auto, else bytes */
    lm_transfer transfer;
    bool data;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("in", TEXT, arguments, in, NULL, "an EXR, Radiance, TIFF, PFM, PNG or JPEG image"),
     .value_name = "IN", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "its extension chooses the format"),
    {LM_OPTION("size", SIZE, arguments, size, NULL, "of the whole output")},
    {LM_OPTION("from", TEXT, arguments, from, NULL, "latlong, cube, angular or mirror-ball"),
     .value_name = "LAYOUT"},
    {LM_OPTION("to", TEXT, arguments, to, NULL, "the same; the one not given is latlong"),
     .value_name = "LAYOUT"},
    {LM_OPTION("exposure", TEXT, arguments, exposure, NULL,
               "of an integer output; if not given, HDR light is metered"),
     .value_name = "STOPS"},
    {LM_OPTION("tone-map", CHOICE, arguments, curve, "auto",
               "for highlights; auto is soft when light is metered, else clip"),
     .choices = "auto|" LM_TONE_CURVES},
    {LM_OPTION("bits", CHOICE, arguments, bits, "auto", "of a PNG's or TIFF's integer codes"),
     .choices = "auto|8|16"},
    {LM_OPTION("transfer", CHOICE, arguments, transfer, "auto",
               "what an integer input's codes mean; auto is as tagged, else sRGB"),
     .choices = LM_TRANSFERS},
    {LM_OPTION("data", FLAG, arguments, data, NULL, "a matte, mask or depth: no curve either way")},
    LM_THREADS_OPTION(arguments),
    {0}};

static bool is_tiff(const char *path) {
    return lm_picture_alpha(path) == LM_ALPHA_EITHER;
}

/* An integer picture stays one in a TIFF, and keeps its depth. 0 is float. */
static int output_bits(const arguments *args, int input_bits) {
    if (args->bits)
        return 8 * args->bits;
    if (lm_picture_is_display(args->out))
        return input_bits > 8 ? 16 : 8;
    if (is_tiff(args->out) && input_bits && input_bits <= 16 &&
        args->transfer != LM_TRANSFER_LINEAR)
        return input_bits > 8 ? 16 : 8;
    return 0;
}

static lm_status check_output(const arguments *args, double *stops, lm_error *err) {
    LM_TRY(lm_picture_check_name(args->out, err));
    const char *text = args->exposure;
    if (text && (!lm_text_number(&text, stops) || *text || fabs(*stops) > MOST_STOPS))
        return LM_FAIL(err, LM_BAD_USAGE, "--exposure: '%s' is not a number of stops, such as -1.5",
                       args->exposure);
    bool integers = lm_picture_is_display(args->out) || (is_tiff(args->out) && args->bits);
    if (!integers && (args->exposure || args->curve || args->bits))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: a float file is linear, so --exposure, --tone-map and --bits do not "
                       "apply; write a PNG, a JPEG, or a TIFF with --bits",
                       args->out);
    if (args->bits == 2 && lm_picture_alpha(args->out) == LM_ALPHA_NONE)
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a JPEG has 8 bits; write a PNG", args->out);
    return LM_OK;
}

static void report(const char *path, lm_repairs repairs) {
    if (repairs.negative || lm_repairs_invalidate(repairs))
        fprintf(stderr,
                "note: %s: repaired %" PRId64 " NaN, %" PRId64 " infinite and %" PRId64
                " negative texels, and filled %" PRId64 " of a tripod hole\n",
                path, repairs.nan, repairs.infinite, repairs.negative, repairs.hole);
}

/* A float picture that already fits a display is not metered, so it can come back unchanged. */
static void expose(const arguments *args, double stops, lm_picture *picture) {
    lm_image *image = &picture->image;
    bool metered = !args->exposure && !args->data && !picture->bits && lm_tone_overflows(image);
    lm_tone_curve curve = args->curve ? args->curve - 1 : metered ? LM_TONE_SOFT : LM_TONE_CLIP;
    double exposure = metered ? lm_tone_exposure(image) : exp2(stops);
    if (!args->data)
        lm_picture_premultiply(picture, false);
    if (exposure != 1 || curve != LM_TONE_CLIP)
        lm_tone_map(image, exposure, curve);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    double stops = 0;
    lm_layout from, to;
    lm_reshaping how = {args->from ? &from : NULL, args->to ? &to : NULL, args->size, args->data,
                        lm_cpu_threads(args->threads)};
    LM_TRY(check_output(args, &stops, err));
    LM_TRY(args->from ? lm_layout_named(args->from, &from, err) : LM_OK);
    LM_TRY(args->to ? lm_layout_named(args->to, &to, err) : LM_OK);
    if (args->to && args->size.width && lm_layout_check_size(to, args->size, err) != LM_OK) {
        lm_error_prefix(err, "--size");
        return LM_BAD_USAGE;
    }

    lm_alpha alpha = lm_picture_alpha(args->out);
    lm_read_options reading = {args->transfer, args->data, .opaque = alpha == LM_ALPHA_NONE,
                               .threads = how.threads};
    LM_AUTO(lm_picture) picture = {0};
    lm_repairs repairs;
    LM_TRY(lm_picture_read(args->in, &reading, &picture, err));
    lm_status status = lm_picture_reshape(&picture, &how, &repairs, err);
    if (status) {
        lm_error_prefix(err, "%s", args->in);
        return status;
    }
    report(args->in, repairs);

    int bits = output_bits(args, picture.bits);
    if (bits)
        expose(args, stops, &picture);
    else if (alpha == LM_ALPHA_PREMULTIPLIED && !args->data)
        lm_picture_premultiply(&picture, true);
    return lm_picture_write(args->out, &picture.image,
                            &(lm_write_options){args->data, bits, picture.premultiplied}, err);
}

LM_COMMAND(.name = "convert",
           .summary = "Change a picture's format or size, or a panorama's layout.",
           .details =
               "Float outputs are linear, with no exposure. A cube is a cross of 3x4 faces, or "
               "4x3 if the size says so.",
           .example = "lightmill convert studio.exr --to cube --size 768x1024 -o cube.hdr",
           .options = options, .arguments_size = sizeof(arguments), .run = run);
