#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "core/text.h"
#include "relight/face/build.h"
#include "relight/face/builtin.h"
#include "relight/face/model_file.h"

typedef struct {
    lm_face_build_options build;
    const char *out;
    int threads;
    bool json;
} arguments;

#define OPTION(key, kind, member, ...) LM_OPTION(key, kind, arguments, build.member, __VA_ARGS__)
static const lm_option options[] = {
    {OPTION("meshes", TEXTS, meshes, NULL,
            "OBJ or PLY files of one topology, or folders of them; or builtin"),
     .value_name = "MESHES", .positional = true, .required = true},
    LM_OUTPUT_OPTION(arguments, "FILE", "the model to write, ending in .h5"),
    {OPTION("expressions", TEXTS, expressions, NULL, "meshes of expressions, or a folder of them"),
     .value_name = "PATH"},
    {OPTION("neutral", PATH, neutral, NULL, "the face that makes those expressions")},
    {OPTION("landmarks", PATH, landmarks, NULL, "the 68 landmarks, as vertex numbers from 0")},
    {OPTION("regions", FLAG, regions, NULL,
            "let eyes, nose, mouth and the rest morph on their own")},
    {OPTION("components", INT, components, "0", "the most to keep, in each region; 0 keeps all"),
     .max = LM_FACE_MAX_COMPONENTS},
    {OPTION("variance", REAL, variance, "1", "keep the fewest that explain this share"),
     .min = 0.01, .max = 1},
    {OPTION("spread", REAL, spread, "0",
            "people vary this many times as much as the meshes; 0 chooses"),
     .max = 100},
    {OPTION("align", FLAG, align, NULL, "first turn and shift the meshes onto one another")},
    {OPTION("no-colour", FLAG, no_colour, NULL, "model shape alone")},
    LM_THREADS_OPTION(arguments),
    LM_JSON_OPTION(arguments),
    {0},
};

static json_t *basis_json(const lm_face_basis *basis, double explained) {
    json_t *deviations = json_array();
    for (int k = 0; k < basis->count; k++)
        json_array_append_new(deviations, json_real(basis->deviations[k]));
    return json_pack("{si sf so}", "components", basis->count, "explained", explained, "deviations",
                     deviations);
}

static json_t *model_json(const lm_face_model *model, const lm_face_build_report *report) {
    json_t *names = json_array();
    for (int k = 0; k < model->expression.count; k++)
        json_array_append_new(names, json_string(model->expression_names[k]));
    return json_pack("{si si si si so so so si sf sf sf}", "vertices", model->vertex_count,
                     "triangles", model->triangle_count, "identity_meshes", report->identities,
                     "expression_meshes", report->expressions, "identity",
                     basis_json(&model->identity, report->shape_share), "colour",
                     model->mean_colour ? basis_json(&model->colour, report->colour_share)
                                        : json_null(),
                     "expressions", names, "landmarks", model->landmark_count, "unit", model->unit,
                     "spread", model->spread, "variation_mm", 1000 * report->variation);
}

static void print_model(const lm_face_model *model, const lm_face_build_report *report) {
    printf("mesh         %d vertices, %d landmarks; a unit is %.4g mm\n", model->vertex_count,
           model->landmark_count, 1000 * model->unit);
    printf("identity     %d components from %d meshes, %.1f%% of the variance\n",
           model->identity.count, report->identities, 100 * report->shape_share);
    if (model->mean_colour)
        printf("colour       %d components, %.1f%% of the variance\n", model->colour.count,
               100 * report->colour_share);
    printf("expressions  %d from %d meshes\n", model->expression.count, report->expressions);
    printf("variation    %.1f mm RMS over the face, at a spread of %.3g\n",
           1000 * report->variation, model->spread);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    if (!lm_text_ends_with(args->out, ".h5"))
        return LM_FAIL(err, LM_BAD_USAGE, "%s: a model's name must end in .h5", args->out);
    lm_face_build_options build = args->build;
    build.threads = args->threads;
    build.progress = lm_terminal_progress();
    LM_AUTO(lm_face_model) model = {0};
    lm_face_build_report report = {.shape_share = 1, .colour_share = 1};
    if (build.meshes.count > 1 || strcmp(build.meshes.items[0], LM_FACE_BUILTIN) != 0) {
        LM_TRY(lm_face_build(&build, &model, &report, err));
    } else if (build.expressions.count || build.neutral || build.landmarks || build.regions ||
               build.components || build.variance < 1 || build.spread || build.align ||
               build.no_colour) {
        return LM_FAIL(err, LM_BAD_USAGE,
                       "the built-in model is written as it is; leave out the other options");
    } else {
        LM_TRY(lm_face_model_builtin(&model, err));
        report.variation = lm_face_variation(&model);
    }
    LM_TRY(lm_face_model_write(&model, args->out, err));
    if (args->json)
        return lm_print_json(model_json(&model, &report), err);
    print_model(&model, &report);
    return LM_OK;
}

LM_COMMAND(
        .name = "face build",
        .summary = "Make a morphable face model from meshes in correspondence.",
        .details =
            "Shape and colour become principal components, and expressions stay apart as blend "
            "shapes.\n"
            "In a folder, expression/, a mesh named neutral and landmarks68.txt are found by name.",
        .example = "lightmill face build scans/ --regions -o faces.h5", .options = options,
        .arguments_size = sizeof(arguments), .run = run);
