#include "relight/pack.h"

#include <stdio.h>

#include "cli/command.h"
#include "core/cpu.h"
#include "core/text.h"
#include "relight/drift_json.h"
#include "relight/folder.h"

typedef struct {
    const char *capture, *out;
    lm_folder_options folder;
    int threads;
    bool json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("capture", TEXT, arguments, capture, NULL, "a folder of one-light images"),
     .value_name = "CAPTURE", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the pack to write, ending in " LM_PACK_EXTENSION),
    LM_FOLDER_OPTIONS(arguments, folder),
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

static json_t *pack_json(const lm_pack *pack) {
    json_auto_t *cameras = json_array();
    for (int i = 0; i < pack->count; i++) {
        const lm_view *view = &pack->views[i].view;
        json_t *camera =
            json_pack("{ss s[ii] si sb so}", "name", view->name, "size", view->size.width,
                      view->size.height, "lamps", view->lamp_count, "matte",
                      view->alpha.pixels != NULL, "drift", lm_drift_json(view->drift));
        if (json_array_append_new(cameras, camera) != 0)
            return NULL;
    }
    return json_pack("{sO}", "cameras", cameras);
}

static void print_view(const lm_view *view) {
    printf("%s%s%dx%d, %d lamps, %s", view->name, *view->name ? ": " : "", view->size.width,
           view->size.height, view->lamp_count, view->alpha.pixels ? "a matte" : "no matte");
    if (view->drift.frames)
        printf(", drift cut from %.2f to %.2f pixels", view->drift.before, view->drift.left);
    putchar('\n');
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!lm_text_ends_with(args->out, LM_PACK_EXTENSION))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a pack's name must end in " LM_PACK_EXTENSION,
                       args->out);
    lm_folder_options reading = args->folder;
    reading.threads = lm_cpu_threads(args->threads);
    reading.progress = lm_terminal_progress();
    reading.surface = true;
    LM_AUTO(lm_capture_folder) folder = {0};
    lm_hash origin;
    LM_TRY(lm_capture_folder_open(args->capture, &reading, &folder, err));
    LM_TRY(lm_capture_folder_hash(&folder, &origin, err));
    LM_TRY(lm_pack_write(args->out, origin, folder.view_count, lm_capture_folder_view, &folder,
                         reading.threads, reading.progress, err));
    LM_AUTO(lm_pack) pack = {0};
    LM_TRY(lm_pack_open(args->out, &pack, err));
    if (args->json)
        return lm_print_json(pack_json(&pack), err);
    for (int i = 0; i < pack.count; i++)
        print_view(&pack.views[i].view);
    return LM_OK;
}

LM_COMMAND(.name = "pack", .summary = "Turn a capture into one file that opens at once.",
           .details =
               "The pack holds every camera's images, calibrated and aligned, with its matte,\n"
               "albedo and normals. Commands that take a capture take its pack too.",
           .example = "lightmill pack captures/anna -o anna.lmpack", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
