#include <stdio.h>

#include "cli/depth_options.h"
#include "core/cpu.h"
#include "core/text.h"
#include "formats/mesh_write.h"
#include "formats/picture.h"
#include "relight/scene/meshing.h"

typedef struct {
    lm_depth_options depth;
    const char *image, *save_depth;
    lm_texts out;
    lm_meshing how;
    bool points, json;
    int threads;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("depth", TEXT, arguments, depth.path, NULL, "16-bit PNG, EXR, PFM or TIFF"),
     .value_name = "DEPTH", .positional = true, .required = true},
    LM_DEPTH_MEANING_OPTIONS(arguments),
    {LM_OPTION("image", TEXT, arguments, image, NULL,
               "the photograph, of any size: it colours the points and guides --fill-holes"),
     .value_name = "FILE"},
    {LM_OPTION("neighbours", INT, arguments, how.filter.neighbours, LM_QUOTE(LM_OUTLIER_NEIGHBOURS),
               "that a point's mean distance is taken over, itself included; 0 keeps every point"),
     .max = LM_OUTLIER_MOST_NEIGHBOURS},
    {LM_OPTION("deviations", REAL, arguments, how.filter.deviations,
               LM_QUOTE(LM_OUTLIER_DEVIATIONS),
               "a point goes if that distance is this many standard deviations above the mean"),
     .min = 0, .max = 1e6},
    {LM_OPTION("edge", REAL, arguments, how.edge, NULL,
               "the share of the depth from which a step is an edge (default 0.01 to 0.04, by the "
               "pixels' size)"),
     .min = 1e-6, .max = 1e6},
    {LM_OPTION("fill-holes", FLAG, arguments, how.fill, NULL,
               "continue surfaces into every pixel without a reading")},
    {LM_OPTION("points", FLAG, arguments, points, NULL, "write no triangles")},
    {LM_OPTION("out", TEXTS, arguments, out, NULL, "a .ply or .obj mesh, or a .pcd cloud"),
     .letter = 'o', .value_name = "FILE", .required = true},
    {LM_OPTION("save-depth", TEXT, arguments, save_depth, NULL,
               "also write the cleaned depth, in metres: EXR, PFM or TIFF"),
     .value_name = "FILE"},
    LM_JSON_OPTION(arguments),
    LM_THREADS_OPTION(arguments),
    {0}};

/* Before any is written, so that a mistyped name leaves none of them. */
static lm_status check_place(const arguments *args, const char *path, lm_error *err) {
    const char *inputs[] = {args->depth.path, args->image, args->depth.intrinsics};
    LM_AUTO_FREE char *folder = lm_path_folder(path);
    if (folder && !lm_path_is_folder(folder))
        return LM_FAIL(err, LM_BAD_DATA, "%s: its folder does not exist; make it first", path);
    return lm_path_check_output(path, inputs, LM_COUNT(inputs), err);
}

static lm_status check_outputs(const arguments *args, lm_error *err) {
    for (int i = 0; i < args->out.count; i++) {
        LM_TRY(lm_mesh_check_name(args->out.items[i], err));
        LM_TRY(check_place(args, args->out.items[i], err));
    }
    if (!args->save_depth)
        return LM_OK;
    static const char *const exact[] = {".exr", ".pfm", ".tif", ".tiff"};
    for (size_t i = 0; i < LM_COUNT(exact); i++)
        if (lm_text_ends_with(args->save_depth, exact[i]))
            return check_place(args, args->save_depth, err);
    return LM_FAIL(err, LM_BAD_USAGE, "%s cannot hold metres; end it in .exr, .pfm or .tif",
                   args->save_depth);
}

static lm_status print(const arguments *args, const lm_depth *depth, const lm_surface *surface,
                       const lm_meshing_report *report, lm_error *err) {
    double near = INFINITY, far = 0;
    for (int i = 0; i < surface->vertex_count; i++) {
        double z = -surface->positions[i][2];
        near = LM_MIN(near, z), far = LM_MAX(far, z);
    }
    const lm_camera *c = &depth->camera;
    size_t holes = lm_image_area(&depth->metres) - report->readings;
    if (args->json)
        return lm_print_json(
            json_pack("{s[ii] s[ffff] sI sI sI sI si si sf sf}", "size", c->size.width,
                      c->size.height, "intrinsics", c->fx, c->fy, c->cx, c->cy, "readings",
                      (json_int_t)report->readings, "holes", (json_int_t)holes, "outliers",
                      (json_int_t)report->outliers, "filled", (json_int_t)report->filled, "points",
                      surface->vertex_count, "triangles", surface->triangle_count, "near", near,
                      "far", far),
            err);
    printf("camera     %dx%d, fx %.6g, fy %.6g, cx %.6g, cy %.6g\n"
           "readings   %zu, with %zu holes\noutliers   %zu\n",
           c->size.width, c->size.height, c->fx, c->fy, c->cx, c->cy, report->readings, holes,
           report->outliers);
    if (args->how.fill)
        printf("filled     %zu\n", report->filled);
    printf("points     %d, from %.4g to %.4g m\ntriangles  %d\n", surface->vertex_count, near, far,
           surface->triangle_count);
    return LM_OK;
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_TRY(check_outputs(args, err));
    lm_meshing how = args->how;
    int threads = how.filter.threads = lm_cpu_threads(args->threads);
    LM_AUTO(lm_picture) picture = {0};
    if (args->image)
        LM_TRY(lm_picture_read(args->image, &(lm_read_options){.rgb = true, .threads = threads},
                               &picture, err));
    const lm_image *photo = args->image ? &picture.image : NULL;
    LM_AUTO(lm_depth) depth = {0};
    LM_TRY(lm_depth_options_read(&args->depth, args->image, photo, threads, &depth, err));
    LM_AUTO(lm_surface) surface = {0};
    lm_meshing_report report;
    LM_TRY(lm_depth_mesh(&depth, photo, &how, &surface, &report, err));
    if (args->points)
        surface.triangle_count = 0;
    else if (surface.triangle_count < surface.vertex_count / 2)
        fprintf(stderr,
                "note: few points of %s are joined; if it is sparse add --fill-holes, and if it is "
                "noisy raise --edge\n",
                args->depth.path);
    for (int i = 0; i < args->out.count; i++)
        LM_TRY(lm_mesh_write(args->out.items[i], &surface, err));
    if (args->save_depth)
        LM_TRY(lm_picture_write(args->save_depth, &depth.metres, &(lm_write_options){.data = true},
                                err));
    return print(args, &depth, &surface, &report, err);
}

LM_COMMAND(.name = "mesh", .summary = "Turn a depth map into a point cloud and a mesh.",
           .details =
               "Outliers are dropped, and no triangle bridges a depth edge. The result is in "
               "metres, in the camera's frame: x right, y up, looking along -z.",
           .example = "lightmill mesh depth.png --depth-scale 1000 --fov 58 --image room.jpg -o "
                      "room.ply -o room.pcd",
           .options = options, .arguments_size = sizeof(arguments), .run = run);
