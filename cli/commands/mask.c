#include "cli/command.h"
#include "gen/phone/stitch.h"
#include "gen/recipes/lighting.h"

typedef struct {
    const char *config, *out;
    lm_texts set;
    lm_size size;
    enum { WHITE, COLOURS, BITS } style;
    int64_t seed;
    bool posed;
} arguments;

static const lm_option options[] = {
    LM_CONFIG_OPTIONS(arguments),
    LM_OUTPUT_OPTION(arguments, "FILE", "the picture to write"),
    {LM_OPTION("size", SIZE, arguments, size, NULL, "if not the size of the config's map"),
     .min = 2, .max = 16384},
    {LM_OPTION("style", CHOICE, arguments, style, "white",
               "white where seen, a colour for each camera, or the `mask` field's values"),
     .choices = "white|colours|bits"},
    {LM_OPTION("posed", FLAG, arguments, posed, NULL,
               "draw a pose too, rather than hold the phone level")},
    {LM_OPTION("seed", LONG, arguments, seed, "0", "of the pose, and of random cameras")},
    {0},
};

/* Overlaps mix their cameras' colours. */
static void colour(int bits, float *rgb) {
    static const float palette[LM_MAX_CAMERAS][3] = {
        {.90f, .62f, 0},    {.34f, .71f, .91f}, {0, .62f, .45f}, {.80f, .47f, .65f},
        {.94f, .89f, .26f}, {0, .45f, .70f},    {.84f, .37f, 0}, {.75f, .75f, .75f}};
    rgb[0] = rgb[1] = rgb[2] = 0;
    for (int k = 0; k < LM_MAX_CAMERAS; k++)
        for (int c = 0; c < 3 && bits >> k & 1; c++)
            rgb[c] += palette[k][c] / __builtin_popcount(bits);
}

static lm_status run(const void *parsed, lm_error *err) {
    const arguments *args = parsed;
    LM_AUTO(lm_config) config = {0};
    const lm_lighting_settings *settings;
    LM_TRY(lm_picture_check_name(args->out, err));
    LM_TRY(lm_config_load(args->config, args->set.items, args->set.count, &config, err));
    LM_TRY(lm_lighting_rig_settings(&config, &settings, err));
    lm_size size = args->size.width ? args->size : settings->map.size;
    LM_AUTO(lm_image) picture = {0};
    LM_TRY(lm_image_create(&picture, size.width, size.height, args->style == COLOURS ? 3 : 1, err));
    LM_AUTO_FREE uint8_t *mask = lm_alloc_zeroed(lm_image_area(&picture), 1);
    if (!mask)
        return LM_FAIL_MEMORY(err);

    lm_random random = lm_random_start((uint64_t)args->seed, (lm_hash){0}, 0);
    lm_placement placement = args->posed ? lm_rig_place(&settings->rig, random, false)
                                         : lm_rig_rest(&settings->rig, random);
    for (int k = 0; k < placement.count; k++)
        if (placement.cameras[k].present)
            lm_stitch(&(lm_canvas){size, mask}, &placement.cameras[k], k, NULL);
    for (size_t i = 0; i < lm_image_area(&picture); i++)
        if (args->style == COLOURS)
            colour(mask[i], picture.pixels + 3 * i);
        else
            picture.pixels[i] = args->style == BITS ? mask[i] / 255.f : mask[i] != 0;
    return lm_picture_write(args->out, &picture, &(lm_write_options){.data = true}, err);
}

LM_COMMAND(.name = "mask", .summary = "Draw what a rig sees, as a lat-long picture.",
           .example = "lightmill mask sweep --style colours -o mask.png", .options = options,
           .arguments_size = sizeof(arguments), .run = run);
