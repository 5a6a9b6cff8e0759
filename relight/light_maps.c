#include "relight/light_maps.h"

#include <string.h>

#include "core/resize.h"
#include "core/sphere.h"

/* Texels of 2.8 degrees, under a narrowest lobe of 7. */
enum { WIDTH = 128, HEIGHT = 64, TEXELS = WIDTH * HEIGHT };

static lm_vec3 direction_of(int texel) {
    int row = texel / WIDTH;
    return lm_sphere_direction((texel % WIDTH + 0.5) / WIDTH, (row + 0.5) / HEIGHT);
}

lm_status lm_lobes_create(const lm_image *panorama, lm_lobes *lobes, lm_error *err) {
    LM_AUTO(lm_image) map = {0};
    LM_TRY(lm_resize_map_box(panorama, (lm_size){WIDTH, HEIGHT}, &map, err));
    LM_AUTO_FREE float *planes = lm_alloc(7, TEXELS * sizeof *planes);
    LM_AUTO_FREE float(*means)[LM_LOBES][3] = lm_alloc(TEXELS, sizeof *means);
    if (!planes || !means)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < TEXELS; i++) {
        lm_vec3 d = direction_of(i);
        const float *rgb = map.pixels + 3 * i;
        float values[] = {d.x,    d.y,    d.z,   lm_sphere_texel_area(i / WIDTH, WIDTH, HEIGHT),
                          rgb[0], rgb[1], rgb[2]};
        for (int k = 0; k < 7; k++)
            planes[k * TEXELS + i] = values[k];
    }
    for (int i = 0; i < TEXELS; i++)
        lm_light_map_kernels_get()->lobes(planes, TEXELS, direction_of(i), means[i]);
    for (int lobe = 0; lobe < LM_LOBES; lobe++) {
        for (int i = 0; i < TEXELS; i++)
            memcpy(map.pixels + 3 * i, means[i][lobe], sizeof means[i][lobe]);
        LM_TRY(lm_pyramid_build(&map, WIDTH, (lm_footprints){0}, &lobes->blurred[lobe], err));
    }
    return LM_OK;
}

void lm_lobes_free(lm_lobes *lobes) {
    for (int lobe = 0; lobe < LM_LOBES; lobe++)
        lm_pyramid_free(&lobes->blurred[lobe]);
}
