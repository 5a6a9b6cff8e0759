/* A panorama made ready to stand a subject in, and the turn of the stage within it. */
#ifndef LM_GEN_PORTRAIT_SCENE_H
#define LM_GEN_PORTRAIT_SCENE_H

#include "gen/phone/labels.h"
#include "gen/phone/rig.h"
#include "gen/portrait/cast.h"
#include "relight/light_maps.h"

typedef struct {
    lm_angles pose;
    double most_left_out;
} lm_stage_settings;

extern const lm_option lm_stage_options[];

/* Start it zeroed. */
typedef struct {
    int width;
    lm_pyramid background;
    lm_turntable light;
    lm_label_source labels;
    lm_lobes lobes; /* only if asked for */
} lm_portrait_scene;

lm_status lm_portrait_scene_prepare(const lm_panorama *panorama, const lm_framing_settings *framing,
                                    const lm_labels *labels, bool lobes, lm_portrait_scene *scene,
                                    lm_error *err) LM_CHECKED;
void lm_portrait_scene_free(lm_portrait_scene *scene);

typedef struct {
    lm_mat3 camera; /* to panorama, before any mirroring */
    float left_out; /* the share of the light that no lamp stands for */
} lm_stance;

/* Turns the stage, and again while too much light misses its lamps; then writes their RGB weights,
 * times `scale`. `map` is scratch, with slack, for an RGB map of LM_WEIGHT_MAP. */
lm_stance lm_stance_draw(const lm_stage_settings *settings, const lm_portrait_scene *scene,
                         const lm_sitter *sitter, const float scale[3], lm_random random,
                         float *map, float *weights);

/* A source of the same split and another scene, or `source` itself if there is none. A new source
 * changes only the draws that it wins. */
int lm_scene_partner(const lm_catalogue *catalogue, int source, lm_random random);

#endif
