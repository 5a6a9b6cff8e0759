#include <stdio.h>

#include "cli/matte.h"
#include "core/cpu.h"
#include "formats/json.h"
#include "matting/ratio.h"

typedef struct {
    const char *silhouette, *plate, *dark, *image, *image_plate, *out, *foreground;
    lm_transfer transfer;
    bool json;
    int threads;
} arguments;

enum { SILHOUETTE, PLATE, DARK, IMAGE, IMAGE_PLATE };

static const lm_option options[] = {
    LM_FILE_OPTION("silhouette", arguments, silhouette, true, "the unlit subject, backlit"),
    LM_FILE_OPTION("plate", arguments, plate, true, "the backlight alone"),
    LM_FILE_OPTION("dark", arguments, dark, false, "the camera's frame with no light"),
    LM_FILE_OPTION("image", arguments, image, false, "the lit subject, for --foreground"),
    LM_FILE_OPTION("image-plate", arguments, image_plate, false,
                   "the empty stage under that image's light, if not --plate"),
    LM_MATTE_OPTIONS(arguments),
    {0}};

static lm_status print(const lm_ratio_report *r, const char *curve, bool json, lm_error *err) {
    if (r->clipped > 0.001)
        fprintf(stderr,
                "warning: %.1f%% of the backlight is clipped, so soft edges there come out too "
                "clear; shoot with less exposure\n",
                100 * r->clipped);
    if (!r->backing_seen)
        fputs("warning: the silhouette shows no bare backing, so flicker was not corrected\n",
              stderr);
    if (json)
        return lm_print_json(json_pack("{ss so s[ff] sf sf sf sf sb}", "transfer", curve, "flicker",
                                       lm_json_numbers(r->flicker, 3), "shift", r->shift_x,
                                       r->shift_y, "noise", r->noise, "spill", r->spill, "too_dark",
                                       r->too_dark, "clipped", r->clipped, "backing_seen",
                                       r->backing_seen),
                             err);
    printf("transfer  %s\nflicker   %.4f %.4f %.4f\nshift     %.2f %.2f pixels\n"
           "noise     %.2f%%\nspill     %.2f%%\ntoo dark  %.2f%% of the plate\n",
           curve, r->flicker[0], r->flicker[1], r->flicker[2], r->shift_x, r->shift_y,
           100 * r->noise, 100 * r->spill, 100 * r->too_dark);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!args->image != !args->foreground || (args->image_plate && !args->image))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a foreground needs both --image, the lit subject, and --foreground, the "
                       "file to write");
    const int threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_matte_files)
    files = {{args->silhouette, args->plate, args->dark, args->image, args->image_plate},
             args->out,
             args->foreground};
    LM_TRY(lm_matte_files_open(&files, args->transfer, threads, err));
    const lm_frame *frames = files.frames, *dark = lm_matte_files_input(&files, DARK);
    lm_ratio_report report;
    LM_TRY(lm_matte_ratio_frames((lm_ratio_frames){&frames[SILHOUETTE], &frames[PLATE], dark},
                                 threads, &files.canvas, &report, err));
    /* Plates are shot together, with the stage empty, and so share one shift. */
    lm_take take = {&frames[IMAGE], &frames[args->image_plate ? IMAGE_PLATE : PLATE], dark,
                    report.shift_x, report.shift_y};
    LM_TRY(lm_matte_files_write(&files, &take, 1, err));
    return print(&report, lm_matte_files_curve(&files), args->json, err);
}

LM_COMMAND(.name = "matte ratio",
           .summary = "Make a matte from a backlit silhouette and a clean plate.",
           .details = "Flicker, a small shift, noise and spill are measured and corrected.",
           .example = "lightmill matte ratio --silhouette back.tif --plate empty.tif -o alpha.png",
           .options = options, .arguments_size = sizeof(arguments), .run = run);
