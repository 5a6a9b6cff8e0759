/* Stitching photographs in memory. */
#include <string.h>

#include "api/images.h"
#include "formats/lights_json.h"
#include "gen/phone/mosaic_finish.h"

struct lightmill_mosaic {
    lm_mosaic inner;
};

static lm_status check_range(const char *name, double value, lm_error *err) {
    const lm_option *option = lm_options_find(lm_mosaic_options, name);
    if (!(value >= option->min && value <= option->max))
        return LM_FAIL(err, LM_BAD_USAGE, "%s is %g to %g, not %g", name, option->min, option->max,
                       value);
    return LM_OK;
}

static lm_status open_mosaic(int width, double pose_error, const char *anchor,
                             lightmill_mosaic **mosaic, lm_error *err) {
    LM_REQUIRE(mosaic, err);
    int choice;
    LM_TRY(check_range("width", width, err));
    LM_TRY(check_range("pose_error", pose_error, err));
    LM_TRY(lm_api_take_choice("anchor", LM_ANCHORS, anchor, &choice, err));
    if (!(*mosaic = lm_alloc_zeroed(1, sizeof **mosaic)))
        return LM_FAIL_MEMORY(err);
    (*mosaic)->inner.settings = (lm_mosaic_settings){width, pose_error, choice};
    return LM_OK;
}

lightmill_status lightmill_mosaic_open(int width, double pose_error, const char *anchor,
                                       lightmill_mosaic **mosaic) {
    return lm_api_status(open_mosaic(width, pose_error, anchor, mosaic, lm_api_error()));
}

void lightmill_mosaic_close(lightmill_mosaic *mosaic) {
    if (mosaic)
        lm_mosaic_free(&mosaic->inner);
    free(mosaic);
}

static lm_status add(lightmill_mosaic *mosaic, const lightmill_photo *photo, lm_error *err) {
    LM_REQUIRE(mosaic, err);
    LM_REQUIRE(photo, err);
    LM_AUTO(lm_image) mask = {0};
    lm_mosaic_photo taken = {.mask = photo->mask ? &mask : NULL,
                             .fov = photo->fov,
                             .front = photo->front,
                             .mirrored = photo->mirrored,
                             .pose = lm_mat3_pose(photo->yaw * LM_DEGREE, photo->pitch * LM_DEGREE,
                                                  photo->roll * LM_DEGREE),
                             .face = photo->face,
                             .head = {photo->head[0], photo->head[1], photo->head[2]},
                             .exposure = photo->exposure};
    LM_TRY(lm_api_take_array(photo->image, &taken.pixels, err));
    if (photo->mask) {
        lm_array array;
        LM_TRY(lm_api_take_array(photo->mask, &array, err));
        LM_TRY(lm_array_copy(&array, &mask, err));
    }
    lm_status status = lm_mosaic_add(&mosaic->inner, &taken, err);
    if (status != LM_OK) {
        lm_error_prefix(err, "photograph %d", mosaic->inner.count);
        return status;
    }
    return lm_mosaic_paint(&mosaic->inner, err);
}

lightmill_status lightmill_mosaic_add(lightmill_mosaic *mosaic, const lightmill_photo *photo) {
    return lm_api_status(add(mosaic, photo, lm_api_error()));
}

static lm_status settle(lightmill_mosaic *mosaic, lm_error *err) {
    LM_REQUIRE(mosaic, err);
    return lm_mosaic_settle(&mosaic->inner, err);
}

lightmill_status lightmill_mosaic_settle(lightmill_mosaic *mosaic) {
    return lm_api_status(settle(mosaic, lm_api_error()));
}

static lm_status describe(const lightmill_mosaic *mosaic, int index, lightmill_placing *placing,
                          lm_error *err) {
    LM_REQUIRE(mosaic, err);
    LM_REQUIRE(placing, err);
    if (index < 0 || index >= mosaic->inner.count)
        return LM_FAIL(err, LM_BAD_USAGE, "there is no photograph %d among %d", index,
                       mosaic->inner.count);
    const lm_mosaic_frame *frame = &mosaic->inner.frames[index];
    lm_vec3 g = frame->log_gain;
    *placing =
        (lightmill_placing){.gain = {exp(g.x), exp(g.y), exp(g.z)}, .matches = frame->matches};
    memcpy(placing->rotation, frame->rotation.m, sizeof placing->rotation);
    return LM_OK;
}

lightmill_status lightmill_mosaic_placing(const lightmill_mosaic *mosaic, int index,
                                          lightmill_placing *placing) {
    return lm_api_status(describe(mosaic, index, placing, lm_api_error()));
}

static lm_status give_seen(lightmill_mosaic *mosaic, lightmill_image *seen, lm_error *err) {
    LM_REQUIRE(mosaic, err);
    LM_AUTO(lm_image) rgba = {0};
    LM_TRY(lm_mosaic_seen(&mosaic->inner, &rgba, err));
    return lm_api_give_image(&rgba, seen, err);
}

lightmill_status lightmill_mosaic_seen(lightmill_mosaic *mosaic, lightmill_image *seen) {
    return lm_api_status(give_seen(mosaic, seen, lm_api_error()));
}

static lm_status give_map(lightmill_mosaic *mosaic, const lightmill_image *estimate,
                          const lightmill_light *lights, int count, double headroom,
                          lightmill_image *map, lm_error *err) {
    LM_REQUIRE(mosaic, err);
    if (count < 0 || count > LM_MAX_LIGHTS ||
        !(headroom >= 0 && headroom <= LM_MOSAIC_MAX_HEADROOM))
        return LM_FAIL(err, LM_BAD_USAGE, "give 0 to %d lights, and a headroom of 0 to %d stops",
                       LM_MAX_LIGHTS, LM_MOSAIC_MAX_HEADROOM);
    lm_lights discs = {.count = count};
    for (int i = 0; lights && i < count; i++) {
        const double *d = lights[i].direction, *flux = lights[i].flux;
        discs.items[i] =
            (lm_light){{d[0], d[1], d[2]}, {flux[0], flux[1], flux[2]}, lights[i].radius};
        LM_TRY(lm_light_accept(&discs.items[i], err));
    }
    LM_AUTO(lm_panorama) guess = {0};
    if (estimate) {
        lm_array array;
        LM_TRY(lm_api_take_array(estimate, &array, err));
        LM_TRY(lm_array_panorama(&array, (lm_size){0}, 1, &guess, err));
    }
    LM_AUTO(lm_image) whole = {0};
    lm_mosaic_finishing how = {estimate ? &guess.radiance : NULL, lights ? &discs : NULL, headroom};
    LM_TRY(lm_mosaic_finish(&mosaic->inner, &how, &whole, &(double){0}, err));
    return lm_api_give_image(&whole, map, err);
}

lightmill_status lightmill_mosaic_map(lightmill_mosaic *mosaic, const lightmill_image *estimate,
                                      const lightmill_light *lights, int light_count,
                                      double headroom, lightmill_image *map) {
    return lm_api_status(
        give_map(mosaic, estimate, lights, light_count, headroom, map, lm_api_error()));
}
