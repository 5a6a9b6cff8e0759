#include "cli/depth_options.h"

#include <stdio.h>

#include "formats/depth.h"
#include "formats/exif.h"
#include "formats/intrinsics.h"

static lm_status check_shape(const char *path, lm_size size, const char *other, lm_size wanted,
                             lm_error *err) {
    if (lm_depth_is_same_shape(size, wanted))
        return LM_OK;
    return LM_FAIL(
        err, LM_BAD_DATA,
        "%s is for %dx%d pixels, but %s for %dx%d, which is another shape; turn, crop or "
        "stretch one to match",
        path, size.width, size.height, other, wanted.width, wanted.height);
}

/* `view` is the size that intrinsics are for, unless they say. */
static lm_status read_calibration(const lm_depth_options *options, lm_size view, lm_camera *camera,
                                  double *scale, lm_error *err) {
    lm_intrinsics k;
    LM_TRY(lm_intrinsics_read(options->intrinsics, &k, err));
    if (k.size.width)
        LM_TRY(check_shape(options->intrinsics, k.size, options->path, view, err));
    bool whole = options->centres ? options->centres == LM_CENTRES_WHOLE : k.whole_centres;
    double shift = whole ? 0.5 : 0;
    lm_size size = k.size.width ? k.size : view;
    *camera = (lm_camera){LM_PINHOLE, size, k.fx, k.fy, k.cx + shift, k.cy + shift};
    *scale = k.scale;
    if (fabs(k.cx / size.width - 0.5) > 0.15 || fabs(k.cy / size.height - 0.5) > 0.15)
        fprintf(stderr,
                "note: cx %g, cy %g is far from the middle of %dx%d pixels; if the intrinsics are "
                "for another size, put its width and height before them\n",
                k.cx, k.cy, size.width, size.height);
    if (k.distorted)
        fprintf(stderr,
                "note: the lens distortion in %s is ignored; undistort the pictures first\n",
                options->intrinsics);
    return LM_OK;
}

static lm_status find_camera(const lm_depth_options *options, const char *photo_path, lm_size view,
                             lm_camera *camera, double *scale, lm_error *err) {
    if (options->intrinsics && options->fov > 0)
        return LM_FAIL(err, LM_BAD_USAGE, "give --intrinsics or --fov, not both");
    if (options->intrinsics)
        return read_calibration(options, view, camera, scale, err);
    if (options->fov > 0) {
        *camera = lm_camera_pinhole(view, options->fov * LM_DEGREE, options->fov_axis);
        return LM_OK;
    }
    LM_AUTO(lm_bytes) file = {0};
    if (photo_path)
        LM_TRY(lm_file_read(photo_path, LM_PICTURE_MAX_BYTES, &file, err));
    double focal = lm_exif_of(&file).focal_35mm;
    if (focal <= 0)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: its camera is not known; give --intrinsics, or --fov (about 70 for a "
                       "phone's main camera)",
                       options->path);
    *camera = lm_camera_pinhole(view, lm_camera_fov_35mm(focal), LM_DIAGONAL);
    return LM_OK;
}

/* A wrong guess here would make a scene of the wrong size, or the wrong shape. */
static lm_status settle_units(const char *path, int bits, double stated, lm_depth_units *units,
                              lm_error *err) {
    if (units->scale > 0 || units->near > 0 || units->far > 0)
        return LM_OK;
    if (units->measure == LM_MEASURE_INVERSE)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "%s: inverse depth has no size of its own; give --near and --far in metres, "
                       "or --depth-scale 1 if its values are 1 / metres",
                       path);
    units->scale = bits ? stated : 1;
    if (units->scale > 0)
        return LM_OK;
    return LM_FAIL(err, LM_BAD_USAGE,
                   "%s: its codes have no unit; give --depth-scale (1000 for millimetres, 5000 for "
                   "TUM, 256 for KITTI), or for a network's map --depth-kind, --near and --far",
                   path);
}

lm_status lm_depth_options_read(const lm_depth_options *options, const char *photo_path,
                                const lm_image *photo, int threads, lm_depth *depth,
                                lm_error *err) {
    if (!options->path)
        return LM_FAIL(err, LM_BAD_USAGE, "--depth is needed: the photograph's depth map");
    LM_AUTO(lm_picture) file = {0};
    LM_TRY(lm_depth_file_read(options->path, threads, &file, err));
    lm_size size = {file.image.width, file.image.height};
    lm_size view = photo ? (lm_size){photo->width, photo->height} : size;
    LM_TRY(check_shape(options->path, size, photo_path ? photo_path : "the photograph", view, err));
    lm_camera camera;
    double stated = 0;
    lm_depth_units units = options->units;
    LM_TRY(find_camera(options, photo_path, view, &camera, &stated, err));
    LM_TRY(settle_units(options->path, file.bits, stated, &units, err));
    if (file.bits && file.bits <= 8)
        fprintf(stderr,
                "note: %s has only %d bits, so surfaces will show steps; save 16 or floats\n",
                options->path, file.bits);
    *depth = (lm_depth){lm_image_take(&file.image), lm_depth_camera_resized(camera, size)};
    lm_status status = lm_depth_calibrate(depth, &units, err);
    if (status)
        lm_error_prefix(err, "%s", options->path);
    return status;
}
