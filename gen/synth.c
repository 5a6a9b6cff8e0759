#include "gen/synth.h"

#include "core/sphere.h"
#include "gen/synth/places.h"
#include "gen/synth/shade.h"

static const struct {
    const char *name;
    void (*build)(lm_set *);
} kinds[] = {{"shore", lm_place_shore}, {"lounge", lm_place_lounge},   {"park", lm_place_park},
             {"night", lm_place_night}, {"evening", lm_place_evening}, {"street", lm_place_street}};

typedef struct {
    const lm_set *set;
    lm_mat3 to_set; /* from the panorama's frame */
    lm_size size;
} view;

static size_t kind_of(lm_synth_key key) {
    return (key.seed + key.index) % LM_COUNT(kinds);
}

const char *lm_synth_kind(lm_synth_key key) {
    return kinds[kind_of(key)].name;
}

lm_status lm_synth_check_size(lm_size size, lm_error *err) {
    if (size.height < LM_SYNTH_MIN_HEIGHT || size.height > LM_SYNTH_MAX_HEIGHT ||
        size.width != 2 * size.height)
        return LM_FAIL(err, LM_BAD_USAGE,
                       "cannot make a %dx%d panorama; give a 2:1 size from %dx%d to %dx%d",
                       size.width, size.height, 2 * LM_SYNTH_MIN_HEIGHT, LM_SYNTH_MIN_HEIGHT,
                       2 * LM_SYNTH_MAX_HEIGHT, LM_SYNTH_MAX_HEIGHT);
    return LM_OK;
}

/* `x` and `y` count texels. */
static lm_v4 sample(const view *v, double x, double y) {
    lm_vec3 ray = lm_sphere_direction(x / v->size.width, y / v->size.height);
    return lm_shade_ray(v->set, lm_mat3_apply(&v->to_set, ray), LM_PI / v->size.height);
}

static bool on_edge(const lm_image *draft, int x, int y) {
    const float contrast = 1.4f;
    const float *around[] = {lm_image_at(draft, lm_wrap(x - 1, draft->width), y),
                             lm_image_at(draft, lm_wrap(x + 1, draft->width), y),
                             lm_image_at(draft, x, LM_MAX(y - 1, 0)),
                             lm_image_at(draft, x, LM_MIN(y + 1, draft->height - 1))};
    const float *here = lm_image_at(draft, x, y);
    for (size_t i = 0; i < LM_COUNT(around); i++)
        for (int c = 0; c < 3; c++)
            if (around[i][c] > contrast * here[c] || here[c] > contrast * around[i][c])
                return true;
    return false;
}

/* Four more rays which, with the first, fall in five different rows and columns of the texel. */
static void smooth_texel(const view *v, int x, int y, float rgb[3]) {
    static const double offsets[][2] = {{0.1, 0.7}, {0.3, 0.1}, {0.7, 0.9}, {0.9, 0.3}};
    lm_v4 sum = {rgb[0], rgb[1], rgb[2]};
    for (size_t i = 0; i < LM_COUNT(offsets); i++)
        sum += sample(v, x + offsets[i][0], y + offsets[i][1]);
    for (int c = 0; c < 3; c++)
        rgb[c] = sum[c] / 5;
}

static lm_status render(const view *v, int threads, lm_image *map, lm_error *err) {
    LM_AUTO(lm_image) draft = {0};
    LM_TRY(lm_image_create(&draft, v->size.width, v->size.height, 3, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int y = 0; y < draft.height; y++)
        for (int x = 0; x < draft.width; x++) {
            lm_v4 radiance = sample(v, x + 0.5, y + 0.5);
            memcpy(lm_image_at(&draft, x, y), &radiance, 3 * sizeof(float));
        }
    LM_TRY(lm_image_copy(&draft, map, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int y = 0; y < draft.height; y++)
        for (int x = 0; x < draft.width; x++)
            if (on_edge(&draft, x, y))
                smooth_texel(v, x, y, lm_image_at(map, x, y));
    return LM_OK;
}

/* Adds the light as a disc of this radiance, whose rim is blurred by a texel either way so that its
 * centre is true even when it is smaller than a texel. Gives the solid angle that it covers. */
static double add_disc(lm_image *map, const lm_light *light, const double radiance[3]) {
    double texel = LM_PI / map->height, reach = light->radius + texel, covered = 0;
    double polar = LM_PI / 2 - lm_light_pitch(light);
    int last = LM_MIN((int)((polar + reach) / texel), map->height - 1);
    for (int y = LM_MAX((int)((polar - reach) / texel), 0); y <= last; y++)
        for (int x = 0; x < map->width; x++) {
            lm_vec3 ray = lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height);
            double cover = lm_ramp(reach, reach - 2 * texel, lm_vec3_angle(ray, light->direction));
            covered += cover * lm_sphere_texel_area(y, map->width, map->height);
            for (int c = 0; c < 3; c++)
                lm_image_at(map, x, y)[c] += (float)(cover * radiance[c]);
        }
    return covered;
}

/* Rays would hit a sun by luck. Drawn apart, it has exactly its flux at any size. */
static void draw_light(lm_image *map, const lm_light *light) {
    double area = add_disc(map, light, (double[3]){0});
    add_disc(map, light,
             (double[]){light->flux[0] / area, light->flux[1] / area, light->flux[2] / area});
}

static lm_light seen_light(const view *v, const lm_set_lamp *lamp) {
    lm_vec3 offset = lm_vec3_sub(lamp->position, v->set->eye);
    lm_mat3 to_map = lm_mat3_transpose(v->to_set);
    double distance = lm_vec3_length(offset);
    lm_light light = {.direction = lm_mat3_apply(&to_map, lm_vec3_unit(offset)),
                      .radius = asin(lamp->radius / distance)};
    for (int c = 0; c < 3; c++)
        light.flux[c] = lamp->intensity[c] / (distance * distance);
    return light;
}

lm_status lm_synth_render(lm_synth_key key, lm_size size, int threads, lm_image *map,
                          lm_lights *known, lm_error *err) {
    LM_TRY(lm_synth_check_size(size, err));
    lm_set set = {.random = lm_random_start(key.seed, (lm_hash){0}, key.index)};
    view v = {&set, lm_mat3_pose(lm_set_draw(&set, -LM_PI, LM_PI), 0, 0), size};
    set.eye.y = lm_set_draw(&set, 1.25, 1.65);
    kinds[kind_of(key)].build(&set);
    LM_TRY(render(&v, lm_cpu_threads(threads), map, err));
    *known = (lm_lights){0};
    for (int i = 0; i < set.lamp_count; i++)
        if (!set.lamps[i].is_window)
            lm_lights_insert(known, seen_light(&v, &set.lamps[i]), LM_MAX_LIGHTS);
    for (int i = 0; i < known->count; i++)
        draw_light(map, &known->items[i]);
    return LM_OK;
}
