#include <stdio.h>

#include "cli/command.h"
#include "core/harmonics.h"
#include "core/sphere.h"
#include "formats/lights_json.h"
#include "formats/panorama.h"

typedef struct {
    const char *panorama;
    int count;
    bool allow_ldr, json;
} arguments;

static const lm_option options[] = {
    {LM_OPTION("panorama", TEXT, arguments, panorama, NULL, "an HDR lat-long picture"),
     .value_name = "PANORAMA", .positional = true, .required = true},
    {LM_OPTION("count", INT, arguments, count, "5", "the most lights to fit"),
     .max = LM_MAX_LIGHTS},
    {LM_OPTION("allow-ldr", FLAG, arguments, allow_ldr, NULL,
               "accept an integer file, though its lights are clipped")},
    LM_JSON_OPTION(arguments),
    {0}};

typedef struct {
    double flux[3];
    lm_lights lights;
    lm_harmonics harmonics;
} description;

static json_t *description_json(const description *found) {
    json_auto_t *harmonics = json_array();
    for (int k = 0; k < 9; k++)
        if (json_array_append_new(harmonics, lm_json_numbers(found->harmonics.rgb[k], 3)) != 0)
            return NULL;
    return json_pack("{so so so sO}", "flux", lm_json_numbers(found->flux, 3), "ambient",
                     lm_json_numbers(found->lights.ambient, 3), "lights",
                     lm_lights_json(&found->lights), "sh", harmonics);
}

static void print_colour(const char *label, const double rgb[3]) {
    printf("%-38s %10.4g %10.4g %10.4g\n", label, rgb[0], rgb[1], rgb[2]);
}

static void print_description(const description *found) {
    printf("%-38s %10s %10s %10s\n", "", "red", "green", "blue");
    print_colour("flux of the panorama", found->flux);
    print_colour("ambient radiance", found->lights.ambient);
    puts(found->lights.count ? "\nlight      yaw   pitch  radius   share       flux"
                             : "\nno lights");
    for (int i = 0; i < found->lights.count; i++) {
        const lm_light *light = &found->lights.items[i];
        printf("%-5d %8.1f %7.1f %7.1f %6.1f%%", i + 1, lm_light_yaw(light) / LM_DEGREE,
               lm_light_pitch(light) / LM_DEGREE, light->radius / LM_DEGREE,
               100 * lm_lights_luminance(light->flux) / lm_lights_luminance(found->flux));
        printf(" %10.4g %10.4g %10.4g   towards (%.4f, %.4f, %.4f)\n", light->flux[0],
               light->flux[1], light->flux[2], light->direction.x, light->direction.y,
               light->direction.z);
    }
    static const char *const names[] = {"1",  "y",        "z",  "x",        "xy",
                                        "yz", "3z^2 - 1", "xz", "x^2 - y^2"};
    puts("\nharmonic");
    for (int k = 0; k < 9; k++)
        print_colour(names[k], found->harmonics.rgb[k]);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_panorama) panorama = {0};
    LM_TRY(lm_panorama_read(
        args->panorama,
        &(lm_panorama_options){.allow_ldr = args->allow_ldr, .threads = lm_cpu_threads(0)},
        &panorama, err));
    description found;
    lm_sphere_flux(&panorama.radiance, found.flux);
    LM_TRY(lm_lights_fit(&panorama.radiance, args->count, &found.lights, err));
    LM_TRY(lm_harmonics_project(&panorama.radiance, &found.harmonics, err));
    if (args->json)
        return lm_print_json(description_json(&found), err);
    print_description(&found);
    return LM_OK;
}

LM_COMMAND(.name = "lights",
           .summary = "Describe a panorama as ambient light, a few lights, and harmonics.",
           .details = "Yaw, pitch and radius are in degrees. `crop` with a light's yaw and pitch "
                      "looks straight at it.",
           .example = "lightmill lights studio.exr --count 3 --json", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
