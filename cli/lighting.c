#include "cli/lighting.h"

#include <stdio.h>

#include "core/sphere.h"
#include "formats/lights_json.h"

static void print_colour(const char *label, const double rgb[3]) {
    printf("%-38s %10.4g %10.4g %10.4g\n", label, rgb[0], rgb[1], rgb[2]);
}

static void print_lighting(const double flux[3], const lm_lights *lights,
                           const lm_harmonics *harmonics) {
    printf("%-38s %10s %10s %10s\n", "", "red", "green", "blue");
    print_colour("flux of the panorama", flux);
    print_colour("ambient radiance", lights->ambient);
    puts(lights->count ? "\nlight      yaw   pitch  radius   share       flux" : "\nno lights");
    for (int i = 0; i < lights->count; i++) {
        const lm_light *light = &lights->items[i];
        printf("%-5d %8.1f %7.1f %7.1f %6.1f%%", i + 1, lm_light_yaw(light) / LM_DEGREE,
               lm_light_pitch(light) / LM_DEGREE, light->radius / LM_DEGREE,
               100 * lm_lights_luminance(light->flux) / lm_lights_luminance(flux));
        printf(" %10.4g %10.4g %10.4g   towards (%.4f, %.4f, %.4f)\n", light->flux[0],
               light->flux[1], light->flux[2], light->direction.x, light->direction.y,
               light->direction.z);
    }
    static const char *const names[] = {"1",  "y",        "z",  "x",        "xy",
                                        "yz", "3z^2 - 1", "xz", "x^2 - y^2"};
    puts("\nharmonic");
    for (int k = 0; k < 9; k++)
        print_colour(names[k], harmonics->rgb[k]);
}

lm_status lm_report_lighting(const lm_image *map, int most, json_t *others, lm_error *err) {
    double flux[3];
    lm_lights lights;
    lm_harmonics harmonics;
    lm_sphere_flux(map, flux);
    LM_TRY(lm_lights_fit(map, most, &lights, err));
    LM_TRY(lm_harmonics_project(map, &harmonics, err));
    if (!others) {
        print_lighting(flux, &lights, &harmonics);
        return LM_OK;
    }
    if (json_object_update_new(others, lm_lighting_json(flux, &lights, &harmonics)) != 0)
        return LM_FAIL_MEMORY(err);
    return lm_print_json(json_incref(others), err);
}
