#include "relight/face/figure.h"

#include <stdio.h>
#include <string.h>

#include "core/letters.h"
#include "core/text.h"
#include "formats/file.h"
#include "relight/stage/people/shapes.h"

lm_status lm_face_figure(const lm_dresser *dresser, const lm_face_subject *subject,
                         const lm_figure_options *options, lm_figure *figure, lm_error *err) {
    LM_TRY(lm_dress(dresser, subject, &figure->model, err));
    return lm_figure_stand(options, true, figure, err);
}

static void replace_looks(lm_looks *looks, const lm_looks *with) {
    looks->skin_tone = with->skin_tone.kind ? with->skin_tone : looks->skin_tone;
    looks->skin_flush = with->skin_flush.kind ? with->skin_flush : looks->skin_flush;
    looks->hair = with->hair ? with->hair : looks->hair;
    looks->hair_curl = with->hair_curl.kind ? with->hair_curl : looks->hair_curl;
    looks->hair_colour = with->hair_colour ? with->hair_colour : looks->hair_colour;
}

lm_status lm_face_figure_load(const char *path, const lm_figure_options *options, lm_figure *figure,
                              lm_vec3 *landmarks, lm_error *err) {
    if (options->mesh.texture || options->mesh.normal_map)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "a sampled face takes no pictures; give them with a mesh file");
    lm_face_subject subject;
    LM_AUTO(lm_face_source) source = {0};
    LM_TRY(lm_face_subject_read(path, &subject, &source, err));
    if (landmarks && !source.model.landmark_count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: its model has no landmarks; build that with --landmarks", path);
    replace_looks(&subject.looks, &options->looks);
    LM_AUTO(lm_dresser) dresser = {0};
    LM_TRY(lm_dresser_create(&source, &dresser, err));
    LM_TRY(lm_face_figure(&dresser, &subject, options, figure, err));
    for (int k = 0; landmarks && k < LM_FACE_LANDMARKS; k++)
        landmarks[k] = lm_vec3_load(figure->model.surfaces[0].positions[source.model.landmarks[k]]);
    return LM_OK;
}

lm_status lm_face_person_of(const char *path, char person[LM_MAX_NAME], lm_error *err) {
    const char *dot = strrchr(lm_path_name(path), '.');
    LM_AUTO_FREE char *description =
        lm_text_ends_with(path, LM_FACE_SUBJECT_EXTENSION) || !dot
            ? lm_format("%s", path)
            : lm_format("%.*s" LM_FACE_SUBJECT_EXTENSION, (int)(dot - path), path);
    if (!description)
        return LM_FAIL_MEMORY(err);
    lm_face_subject subject = {0};
    if (dot && lm_path_exists(description))
        LM_TRY(lm_face_subject_read(description, &subject, NULL, err));
    memcpy(person, subject.person, LM_MAX_NAME);
    return LM_OK;
}

lm_status lm_face_landmarks_write(const char *path, const lm_vec3 landmarks[LM_FACE_LANDMARKS],
                                  const lm_viewpoint *viewpoint, lm_error *err) {
    LM_C_LOCALE;
    enum { LINE = 48 };
    char text[(LM_FACE_LANDMARKS + 2) * LINE];
    int used = snprintf(text, LINE, "version: 1\nn_points: %d\n{\n", LM_FACE_LANDMARKS);
    lm_mat3 to_camera = lm_mat3_transpose(viewpoint->rotation);
    for (int k = 0; k < LM_FACE_LANDMARKS; k++) {
        double x = 0, y = 0;
        lm_camera_project(&viewpoint->camera,
                          lm_mat3_apply(&to_camera, lm_vec3_sub(landmarks[k], viewpoint->position)),
                          &x, &y);
        /* The format counts pixel centres from 1. */
        used += snprintf(text + used, LINE, "%.7g %.7g\n", x + 0.5, y + 0.5);
    }
    used += snprintf(text + used, LINE, "}\n");
    return lm_file_write(path, text, (size_t)used, err);
}
