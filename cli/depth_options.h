/* The options that say where a photograph's depth and intrinsics come from. */
#ifndef LM_CLI_DEPTH_OPTIONS_H
#define LM_CLI_DEPTH_OPTIONS_H

#include "cli/command.h"
#include "relight/scene/depth.h"

typedef struct {
    const char *path, *intrinsics;
    lm_depth_units units;
    double fov;
    lm_fov_axis fov_axis;
    enum { LM_CENTRES_AUTO, LM_CENTRES_HALF, LM_CENTRES_WHOLE } centres;
} lm_depth_options;

/* Rows for a command whose arguments have a member `lm_depth_options depth`: the map as --depth,
 * and those that describe it. */
#define LM_DEPTH_OPTIONS(owner)                                                                    \
    {LM_OPTION("depth", TEXT, owner, depth.path, NULL,                                             \
               "the photograph's depth: 16-bit PNG, EXR, PFM or TIFF, of any size"),               \
     .value_name = "FILE"},                                                                        \
        LM_DEPTH_MEANING_OPTIONS(owner)
#define LM_DEPTH_MEANING_OPTIONS(owner)                                                            \
    {LM_OPTION("intrinsics", TEXT, owner, depth.intrinsics, NULL,                                  \
               "a calibration as text, JSON or YAML, or the numbers fx,fy,cx,cy"),                 \
     .value_name = "FILE"},                                                                        \
        {LM_OPTION("pixel-centres", CHOICE, owner, depth.centres, "auto",                          \
                   "of --intrinsics: whole if the first pixel's is at 0, as in OpenCV; auto goes " \
                   "by the format"),                                                               \
         .choices = "auto|half|whole"},                                                            \
        {LM_OPTION("fov", REAL, owner, depth.fov, NULL,                                            \
                   "or the field of view in degrees (default from the photograph's Exif)"),        \
         .min = 0.01, .max = 175},                                                                 \
        {LM_OPTION("fov-axis", CHOICE, owner, depth.fov_axis, "long",                              \
                   "the side that --fov spans"),                                                   \
         .choices = LM_FOV_AXES},                                                                  \
        {LM_OPTION("depth-kind", CHOICE, owner, depth.units.measure, "distance",                   \
                   "along the axis, inverse as from most networks, or along each ray"),            \
         .choices = LM_DEPTH_MEASURES},                                                            \
        {LM_OPTION("depth-scale", REAL, owner, depth.units.scale, NULL,                            \
                   "the value at 1 m: 1000 for millimetres (default the calibration's, or 1 for "  \
                   "floats)"),                                                                     \
         .min = 1e-9, .max = 1e12},                                                                \
        {LM_OPTION(                                                                                \
             "near", REAL, owner, depth.units.near, NULL,                                          \
             "for a network's relative depth, which has no scale: metres to the nearest thing"),   \
         .min = 1e-6, .max = 1e6},                                                                 \
        {LM_OPTION("far", REAL, owner, depth.units.far, NULL, "and to the farthest"), .min = 1e-6, \
         .max = 1e6},                                                                              \
    {                                                                                              \
        LM_OPTION("max-depth", REAL, owner, depth.units.most, NULL,                                \
                  "drop readings beyond this many metres"),                                        \
            .min = 1e-6, .max = 1e7                                                                \
    }

/* Reads the map at its own size; lm_depth_resize brings it to the photograph's. `photo` and its
 * path may be NULL. Notes go to standard error. Free `depth` even if this fails. */
lm_status lm_depth_options_read(const lm_depth_options *options, const char *photo_path,
                                const lm_image *photo, int threads, lm_depth *depth,
                                lm_error *err) LM_CHECKED;

#endif
