/* A photograph made ready for a mosaic. */
#include <string.h>

#include "core/resize.h"
#include "gen/phone/mosaic_steps.h"

/* Corners are found at about this many pixels a radian, within these along the long side. */
enum { TRACKED_FOCAL = 204, LEAST_TRACKED = 256, MOST_TRACKED = 400 };
enum { LEAST_SIDE = 8, LARGEST_SIDE = 4096 };

static const lm_mat3 FRONT_MOUNT = {{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};

void lm_mosaic_frame_free(lm_mosaic_frame *frame) {
    lm_features_free(&frame->features);
    lm_image_free(&frame->rgba);
}

static lm_status check(const lm_mosaic_photo *photo, lm_error *err) {
    const lm_array *pixels = &photo->pixels;
    if (pixels->channels != 3 || LM_MIN(pixels->width, pixels->height) < LEAST_SIDE)
        return LM_FAIL(err, LM_BAD_DATA, "it is %dx%d with %d channels; give RGB of at least %dx%d",
                       pixels->width, pixels->height, pixels->channels, LEAST_SIDE, LEAST_SIDE);
    if (!(photo->fov >= 5 && photo->fov <= 160))
        return LM_FAIL(err, LM_BAD_DATA, "the field of view is %g; give 5 to 160 degrees",
                       photo->fov);
    if (!(photo->exposure == 0 || (photo->exposure >= 1e-12 && photo->exposure <= 1e12)))
        return LM_FAIL(
            err, LM_BAD_DATA,
            "the exposure is %g; give a positive factor such as seconds x ISO, not stops",
            photo->exposure);
    if (!(fabs(lm_mat3_determinant(photo->pose) - 1) < 1e-3))
        return LM_FAIL(err, LM_BAD_DATA, "the pose is no rotation; give finite angles");
    double distance = lm_vec3_length(photo->head);
    if (distance != 0 && !(distance >= 0.16 && distance <= 3 && photo->head.z < 0))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the head is at (%g, %g, %g); give metres, 0.16 to 3 from the front camera, "
                       "which looks along -z",
                       photo->head.x, photo->head.y, photo->head.z);
    const lm_image *mask = photo->mask;
    if (mask && (mask->channels != 1 || fabs(log((double)mask->width * pixels->height /
                                                 ((double)mask->height * pixels->width))) > 0.1))
        return LM_FAIL(err, LM_BAD_DATA,
                       "it is %dx%d but its mask is %dx%dx%d; give one channel of the same shape",
                       pixels->width, pixels->height, mask->width, mask->height, mask->channels);
    return LM_OK;
}

/* Spheres that hold a head, its neck and the shoulders and chest below: height and radius. */
static void hide_person(const lm_mosaic_photo *photo, lm_mosaic_frame *frame) {
    static const double BODY[][2] = {{0, 0.15}, {-0.14, 0.11}, {-0.4, 0.28}, {-0.65, 0.28}};
    const double *up = frame->given.m[1];
    lm_vec3 centres[LM_COUNT(BODY)];
    double tangents[LM_COUNT(BODY)];
    for (size_t k = 0; k < LM_COUNT(BODY); k++) {
        centres[k] =
            lm_vec3_add(photo->head, lm_vec3_scale((lm_vec3){up[0], up[1], up[2]}, BODY[k][0]));
        tangents[k] = sqrt(fmax(lm_vec3_dot(centres[k], centres[k]) - BODY[k][1] * BODY[k][1], 0));
    }
    lm_image *rgba = &frame->rgba;
    lm_size size = frame->features.camera.size;
    for (int y = 0; y < rgba->height; y++)
        for (int x = 0; x < rgba->width; x++) {
            lm_vec3 ray = lm_vec3_unit(lm_camera_ray(&frame->features.camera,
                                                     (x + 0.5) * size.width / rgba->width,
                                                     (y + 0.5) * size.height / rgba->height));
            for (size_t k = 0; k < LM_COUNT(BODY); k++)
                if (lm_vec3_dot(ray, centres[k]) > tangents[k])
                    lm_image_at(rgba, x, y)[3] = 0;
        }
}

/* Fills the frame's `rgba` and `clip`. */
static lm_status reduce(const lm_mosaic_photo *photo, lm_size size, lm_mosaic_frame *frame,
                        lm_error *err) {
    LM_AUTO(lm_image) rgb = {0}, mask = {0};
    bool whole = size.width == photo->pixels.width && size.height == photo->pixels.height;
    LM_TRY(whole ? lm_image_create(&rgb, size.width, 1, 3, err)
                 : lm_resize_flat(&photo->pixels, size, &rgb, err));
    LM_TRY(photo->mask ? lm_resize(photo->mask, size, &mask, err) : LM_OK);
    LM_TRY(lm_image_create(&frame->rgba, size.width, size.height, 4, err));
    float peak = 0;
    for (int y = 0; y < size.height; y++) {
        float *to = lm_image_row(&frame->rgba, y), *from = lm_image_row(&rgb, whole ? 0 : y);
        if (whole)
            lm_array_row(&photo->pixels, y, from);
        if (!lm_mosaic_kernels_get()->widen(from, size.width, photo->mirrored, to, &peak))
            return LM_FAIL(err, LM_BAD_DATA,
                           "it has values that are not finite, or above 1e15; mend or clamp them");
        for (int x = 0; mask.pixels && x < size.width; x++)
            to[4 * (photo->mirrored ? size.width - 1 - x : x) + 3] =
                *lm_image_at(&mask, x, y) < 0.02f;
    }
    frame->clip = peak > 1.001f && !photo->clipped ? INFINITY : 1;
    if (photo->front && lm_vec3_length(photo->head) > 0)
        hide_person(photo, frame);
    return LM_OK;
}

lm_status lm_mosaic_frame_create(const lm_mosaic_photo *photo, int map_width,
                                 lm_mosaic_frame *frame, lm_error *err) {
    LM_TRY(check(photo, err));
    lm_size size = {photo->pixels.width, photo->pixels.height};
    lm_camera camera = lm_camera_pinhole(size, photo->fov * LM_DEGREE, LM_LONG_SIDE);
    lm_mat3 phone = photo->face ? lm_mat3_transpose(photo->pose) : photo->pose;
    frame->features.camera = camera;
    frame->front = photo->front;
    frame->exposure = photo->exposure, frame->metered = photo->metered;
    frame->rotation = frame->given = photo->front ? lm_mat3_multiply(phone, FRONT_MOUNT) : phone;

    double span = LM_MAX(size.width, size.height) / camera.fx;
    int tracked = LM_CLAMP((int)(span * TRACKED_FOCAL), LEAST_TRACKED, MOST_TRACKED);
    int painted = LM_CLAMP((int)(span * 1.25 * map_width / (2 * LM_PI)), LEAST_SIDE, LARGEST_SIDE);
    lm_size sizes[] = {lm_size_within(size, tracked), lm_size_within(size, painted)};
    for (int k = 0; k < 2; k++)
        sizes[k] = (lm_size){LM_MAX(sizes[k].width, 2), LM_MAX(sizes[k].height, 2)};
    LM_TRY(reduce(photo, sizes[painted > tracked], frame, err));
    LM_TRY(lm_features_find(&frame->rgba, sizes[0], &camera, &frame->features, err));
    if (sizes[1].width * 8 > frame->rgba.width * 7)
        return LM_OK;
    LM_AUTO(lm_image) detailed = lm_image_take(&frame->rgba);
    return lm_resize(&detailed, sizes[1], &frame->rgba, err);
}
