#include "gen/insertion/site.h"

#include "core/resize.h"

lm_status lm_insertion_site_prepare(const lm_image *panorama, int beams, lm_insertion_site *site,
                                    lm_error *err) {
    lm_size size = {panorama->width, panorama->height};
    LM_TRY(lm_resize_map_box(panorama, lm_size_within(size, LM_SITE_WIDTH), &site->light, err));
    LM_TRY(lm_environment_create(&site->light, lm_mat3_diagonal(1, 1, 1), &site->environment, err));
    LM_TRY(lm_beams_cut(&site->light, beams, &site->beams, err));
    LM_TRY(lm_resize_map_box(&site->light, lm_size_within(size, 256), &site->albedo, err));
    for (size_t i = 0; i < lm_image_values(&site->albedo); i++) {
        float *value = &site->albedo.pixels[i], irradiance = site->beams.irradiance[i % 3];
        *value = irradiance > 0 ? (float)fmin(LM_PI * *value / irradiance, 1) : 0;
    }
    return LM_OK;
}

void lm_insertion_site_free(lm_insertion_site *site) {
    lm_environment_free(&site->environment);
    lm_image_free(&site->light);
    lm_image_free(&site->albedo);
    lm_beams_free(&site->beams);
    *site = (lm_insertion_site){0};
}
