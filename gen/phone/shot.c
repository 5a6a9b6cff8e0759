#include "gen/phone/shot.h"

#include <stdio.h>

#include "core/colour.h"

lm_status lm_shot_open(lm_shot *shot, const lm_rig_camera *settings, lm_fields *fields,
                       lm_error *err) {
    shot->settings = settings;
    snprintf(shot->encoding, sizeof shot->encoding, settings->gamma ? "gamma %g" : "srgb",
             settings->gamma);
    const lm_field_row rows[] = {
        {&shot->image,
         {"image",
          LM_UINT8,
          {settings->size.height, settings->size.width, 3},
          "`exposure` x source radiance, clipped; not mirrored",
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

void lm_shot_write(const lm_shot *shot, const lm_placed_camera *placed, const float *rgb,
                   float exposure, uint8_t *sample) {
    if (!placed->present) {
        const lm_field *all[] = {shot->image, shot->rotation, shot->intrinsics, shot->exposure,
                                 shot->present};
        for (size_t i = 0; i < LM_COUNT(all); i++)
            memset(lm_field_in(all[i], sample), 0, all[i]->bytes);
        return;
    }
    const lm_camera *k = &placed->camera;
    lm_colour_codes(rgb, shot->image->bytes, exposure, shot->settings->gamma,
                    lm_field_in(shot->image, sample));
    lm_mat3_store(placed->rotation, lm_field_in(shot->rotation, sample));
    lm_field_set(shot->intrinsics, sample, (float[]){k->fx, k->fy, k->cx, k->cy});
    lm_field_set(shot->exposure, sample, &exposure);
    lm_field_set(shot->present, sample, &(uint8_t){1});
}
