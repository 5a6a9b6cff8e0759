#include "gen/phone/shot.h"

#include <stdio.h>

#include "core/colour.h"
#include "core/letters.h"

lm_status lm_shot_open(lm_shot *shot, const lm_rig_camera *settings, lm_fields *fields,
                       lm_error *err) {
    shot->settings = settings;
    shot->real = lm_sensor_is_on(&settings->sensor);
    LM_C_LOCALE;
    snprintf(shot->encoding, sizeof shot->encoding, settings->gamma ? "gamma %g" : "srgb",
             settings->gamma);
    const lm_field_row rows[] = {
        {&shot->image,
         {"image",
          LM_UINT8,
          {settings->size.height, settings->size.width, 3},
          shot->real ? "`exposure` x source radiance, through the sensor; not mirrored"
                     : "`exposure` x source radiance, clipped; not mirrored",
          "none",
          shot->encoding}},
        {&shot->rotation,
         {"rotation", LM_FLOAT32, {3, 3}, "camera to map frame", "none", "matrix"}},
        {&shot->intrinsics, {"intrinsics", LM_FLOAT32, {4}, "fx, fy, cx, cy", "pixels", "linear"}},
        {&shot->exposure,
         {"exposure",
          LM_FLOAT32,
          {0},
          "what source radiance is multiplied by in `image`",
          "1 / source radiance",
          "linear"}},
        {&shot->present,
         {"present",
          LM_UINT8,
          {0},
          "0 if the sample lacks this camera, whose fields are then 0",
          "none",
          "flag",
          .optional = settings->presence == 1}},
        {0},
    };
    fields->group = settings->name;
    lm_status status = lm_fields_add_rows(fields, rows, err);
    if (!status && shot->real)
        status = lm_sensor_open(&shot->sensor, fields, err);
    fields->group = NULL;
    return status;
}

float lm_shot_expose(const lm_shot *shot, const float *rgb, size_t count, float *scratch,
                     double stops, float gain, lm_random random) {
    const lm_rig_camera *c = shot->settings;
    random = lm_random_for(lm_random_for(random, "exposures"), c->name);
    double own = lm_distribution_draw(&c->exposure.stops, random);
    if (c->exposure.rule == LM_EXPOSE_SHARED)
        return lm_exposure_step(gain, own);
    return lm_exposure_step(lm_exposure_meter(&c->exposure, c->gamma, rgb, count, scratch),
                            stops + own);
}

lm_sensor lm_shot_sensor(const lm_shot *shot, const lm_placed_camera *placed, lm_random lasting,
                         lm_random moment) {
    const lm_rig_camera *c = shot->settings;
    return lm_sensor_draw(&c->sensor, &placed->rotation,
                          (lm_sensor_chance){c->name, lasting, moment});
}

lm_placed_camera lm_snap_reported(const lm_snap *snap) {
    lm_placed_camera reported = *snap->placed;
    reported.rotation = lm_sensor_reported(&snap->sensor, &reported.rotation);
    return reported;
}

lm_status lm_shot_write(const lm_shot *shot, lm_snap *snap, uint8_t *sample, lm_error *err) {
    const lm_placed_camera *placed = snap->placed;
    if (!placed->present) {
        const lm_field *last = shot->real ? shot->sensor.reported_rotation : shot->present;
        for (const lm_field *field = shot->image; field <= last; field++)
            memset(lm_field_in(field, sample), 0, field->bytes);
        return LM_OK;
    }
    const lm_camera *k = &placed->camera;
    lm_sensor_picture picture = {k, snap->rgb, snap->exposure, shot->settings->gamma,
                                 lm_field_in(shot->image, sample)};
    if (shot->real) {
        lm_sensor_blur(&snap->sensor, k, snap->rgb, 3, snap->scratch);
        LM_TRY(lm_sensor_develop(&snap->sensor, &picture, snap->scratch, err));
        lm_sensor_write(&shot->sensor, &snap->sensor, k, &placed->rotation, sample);
    } else {
        lm_colour_codes(snap->rgb, shot->image->bytes, snap->exposure, picture.gamma,
                        picture.codes);
    }
    lm_mat3_store(placed->rotation, lm_field_in(shot->rotation, sample));
    lm_field_set(shot->intrinsics, sample, (float[]){k->fx, k->fy, k->cx, k->cy});
    lm_field_set(shot->exposure, sample, &snap->exposure);
    lm_field_set(shot->present, sample, &(uint8_t){1});
    return LM_OK;
}
