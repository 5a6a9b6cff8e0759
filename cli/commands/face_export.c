#include <stdio.h>
#include <string.h>

#include "cli/fitted.h"
#include "core/text.h"
#include "relight/pack.h"
#include "relight/stage/save.h"

typedef struct {
    lm_fitted_options fitted;
    const char *out, *person;
    int lights, size, threads;
} arguments;

#define OPTION(key, kind, ...) LM_OPTION(key, kind, arguments, __VA_ARGS__)
static const lm_option options[] = {
    LM_FITTED_OPTIONS(arguments),
    LM_OUTPUT_OPTION(arguments, "PATH", "a new folder or .lmpack"),
    {OPTION("lights", INT, lights, LM_QUOTE(LM_STAGE_LAMPS), "how many even lights"), .min = 1,
     .max = LM_MAX_LAMPS},
    {OPTION("size", INT, size, LM_QUOTE(LM_STAGE_SIDE), "pixels along the long side, at most"),
     .min = 16, .max = 4096},
    {OPTION("person", TEXT, person, NULL, "who is shown, so that splits keep them together")},
    LM_THREADS_OPTION(arguments),
    {0},
};

/* Tells one export from another. */
static lm_status find_origin(const arguments *args, const lm_fitted_subject *subject,
                             const char *person, lm_hash *origin, lm_error *err) {
    const lm_image *share = &subject->canvas.share;
    const int settings[] = {args->lights, args->size};
    lm_hash parts[] = {{0},
                       lm_hash_bytes(share->pixels, lm_image_area(share) * sizeof(float)),
                       lm_hash_bytes(settings, sizeof settings),
                       lm_hash_bytes(person, strlen(person))};
    LM_TRY(lm_file_hash(args->fitted.fit, parts, err));
    *origin = lm_hash_bytes(parts, sizeof parts);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    char person[LM_MAX_NAME];
    if (args->person)
        LM_TRY(lm_person_name(args->person, person, err));
    if (lm_picture_is_named(args->out))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: name a folder or a pack; 'face relight' makes pictures", args->out);
    LM_AUTO(lm_fitted_subject) subject = {0};
    LM_TRY(lm_fitted_subject_open(&args->fitted, args->out, args->threads, &subject, err));
    if (!args->person)
        snprintf(person, sizeof person, "photo-%.16s",
                 lm_hash_format(subject.fitted.photo_hash).text);
    lm_face_export export = {&subject.canvas, person, args->lights, args->size};
    if (!lm_text_ends_with(args->out, LM_PACK_EXTENSION))
        return lm_capture_save(&(lm_capture_source){lm_face_export_view, &export, 1, args->threads},
                               args->out, lm_terminal_progress(), err);
    lm_hash origin;
    LM_TRY(find_origin(args, &subject, person, &origin, err));
    return lm_pack_write(args->out, origin, 1, lm_face_export_view, &export, args->threads,
                         lm_terminal_progress(), err);
}

LM_COMMAND(.name = "face export",
           .summary = "Make a capture of a photograph that 'face fit' has fitted.",
           .details =
               "The capture has an image for each light, with alpha, albedo and normals. It is a\n"
               "subject for 'relight', and for the portrait and selfie recipes.",
           .example =
               "lightmill face export anna.json --matte anna-matte.png -o subjects/anna.lmpack",
           .options = options, .arguments_size = sizeof(arguments), .run = run);
