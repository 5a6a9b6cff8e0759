/* The light of a photograph in memory, and an object put into it. */
#include "relight/scene/insert.h"

#include <string.h>

#include "api/depth.h"
#include "formats/panorama.h"
#include "relight/scene/inverse_lighting.h"

typedef struct {
    lm_insert_options insert;
} settings;

static const lm_option lighting_options[] = {LM_SETTING_OPTIONS(settings, insert.setting), {0}};
static const lm_option insert_options[] = {LM_INSERT_OPTIONS(settings), {0}};

typedef struct {
    lm_image photo, albedo;
    lm_depth depth;
} copies;

static void copies_free(copies *c) {
    lm_image_free(&c->photo);
    lm_image_free(&c->albedo);
    lm_depth_free(&c->depth);
}

static lm_status take(const lightmill_photograph *photograph, const lm_option *options,
                      const char *const *set, copies *c, settings *s, lm_error *err) {
    LM_REQUIRE(photograph, err);
    LM_TRY(lm_api_take_settings(options, set, s, err));
    s->insert.setting.threads = lm_cpu_threads(photograph->threads);
    lightmill_meshing how = {.fov = photograph->fov};
    memcpy(how.intrinsics, photograph->intrinsics, sizeof how.intrinsics);
    LM_TRY(lm_api_take_copy(photograph->image, &c->photo, err));
    if (photograph->albedo)
        LM_TRY(lm_api_take_copy(photograph->albedo, &c->albedo, err));
    return lm_api_take_depth(photograph->depth, &how, &c->depth, err);
}

static lm_status estimate(const lightmill_photograph *photograph, const char *const *set,
                          lightmill_image *map, lm_error *err) {
    LM_AUTO(copies) c = {0};
    LM_AUTO(lm_photo_lighting) lighting = {0};
    settings s = {0};
    LM_TRY(take(photograph, lighting_options, set, &c, &s, err));
    LM_TRY(lm_photo_lighting_find(&c.photo, &c.depth, photograph->albedo ? &c.albedo : NULL,
                                  &s.insert.setting, &lighting, NULL, err));
    return lm_api_give_image(&lighting.map, map, err);
}

lightmill_status lightmill_lights_from_photo(const lightmill_photograph *photograph,
                                             const char *const *set, lightmill_image *map) {
    return lm_api_status(estimate(photograph, set, map, lm_api_error()));
}

static lm_status take_map(const lightmill_image *map, lm_panorama *panorama, lm_error *err) {
    if (map->channels != 3)
        return LM_FAIL(err, LM_BAD_USAGE, "the map has %d channels; give RGB", map->channels);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_api_take_copy(map, &picture.image, err));
    return lm_panorama_adopt(&picture, (lm_panorama_options){LM_INSERT_MAP_WIDTH}, panorama, err);
}

static lm_status insert(const lightmill_photograph *photograph, const char *object,
                        const lightmill_image *lighting, const lightmill_image *panorama,
                        const char *const *set, lightmill_inserted *out, lm_error *err) {
    LM_REQUIRE(object, err);
    LM_REQUIRE(out, err);
    LM_AUTO(copies) c = {0};
    LM_AUTO(lm_panorama) map = {0};
    LM_AUTO(lm_inserted) r = {0};
    settings s = {0};
    LM_TRY(take(photograph, insert_options, set, &c, &s, err));
    if (lighting || panorama)
        LM_TRY(take_map(lighting ? lighting : panorama, &map, err));
    lm_insert_inputs inputs = {&c.photo,
                               &c.depth,
                               object,
                               photograph->albedo ? &c.albedo : NULL,
                               lighting ? &map.radiance : NULL,
                               panorama ? &map.radiance : NULL};
    LM_TRY(lm_insert(&inputs, &s.insert, &r, err));
    lm_effect_apply(&r.effect, &c.photo);
    lm_vec3 p = r.footing.point, n = r.footing.normal;
    *out = (lightmill_inserted){.at = {(int)r.at[0], (int)r.at[1]},
                                {p.x, p.y, p.z},
                                {n.x, n.y, n.z},
                                r.size,
                                r.hidden,
                                r.pierced};
    LM_TRY(lm_api_give_image(&c.photo, &out->image, err));
    LM_TRY(lm_api_give_image(&r.effect.object, &out->layer, err));
    return lm_api_give_image(&r.effect.shade, &out->shadow, err);
}

lightmill_status lightmill_insert(const lightmill_photograph *photograph, const char *object,
                                  const lightmill_image *lighting, const lightmill_image *panorama,
                                  const char *const *set, lightmill_inserted *inserted) {
    return lm_api_status(
        insert(photograph, object, lighting, panorama, set, inserted, lm_api_error()));
}
