#include "gen/portrait/scene.h"

#include "gen/portrait/background.h"
#include "gen/portrait/relit.h"

enum { TRIES = 24 };

#define ANGLE(key, fallback, help, limit)                                                          \
    {                                                                                              \
        LM_OPTION(#key, DISTRIBUTION, lm_stage_settings, pose.key, fallback, help),                \
            .min = -(limit), .max = (limit)                                                        \
    }
const lm_option lm_stage_options[] = {
    ANGLE(yaw, "[-180, 180]", "degrees to the right", 360),
    ANGLE(pitch, "[-10, 10]", "degrees up; the subject leans with the camera", 90),
    ANGLE(roll, "[-5, 5]", "degrees clockwise, seen from behind", 360),
    {LM_OPTION("most_left_out", REAL, lm_stage_settings, most_left_out, "0.5",
               "a pose is drawn again if more than this share of the light misses the lamps"),
     .max = 1},
    {0},
};

lm_status lm_portrait_scene_prepare(const lm_panorama *panorama, const lm_framing_settings *framing,
                                    const lm_labels *labels, bool lobes, lm_portrait_scene *scene,
                                    lm_error *err) {
    const lm_image *radiance = &panorama->radiance;
    scene->width = radiance->width;
    LM_TRY(lm_pyramid_build(radiance, panorama->original.width,
                            lm_background_footprints(framing, scene->width), &scene->background,
                            err));
    LM_AUTO(lm_image) small = {0};
    LM_TRY(lm_sitter_light(radiance, &small, &scene->light, err));
    if (lobes)
        LM_TRY(lm_lobes_create(&small, &scene->lobes, err));
    return lm_labels_prepare(labels, panorama, &scene->labels, err);
}

void lm_portrait_scene_free(lm_portrait_scene *scene) {
    lm_pyramid_free(&scene->background);
    lm_turntable_free(&scene->light);
    lm_label_source_free(&scene->labels);
    lm_lobes_free(&scene->lobes);
}

lm_stance lm_stance_draw(const lm_stage_settings *settings, const lm_portrait_scene *scene,
                         const lm_sitter *sitter, const float scale[3], lm_random random,
                         float *map, float *weights) {
    lm_stance best = {.left_out = INFINITY};
    /* If no try is good enough, a last round weighs the best of them again. */
    for (int round = 0;; round++) {
        lm_stance stance = best;
        if (round < TRIES)
            stance.camera =
                lm_mat3_multiply(lm_angles_draw(&settings->pose, lm_random_at(random, round)),
                                 sitter->field->view.rotation);
        lm_turntable_draw(&scene->light, &stance.camera, 0, scale, map);
        stance.left_out = (float)lm_cells_weigh(sitter->cells, map, weights);
        if (round == TRIES || stance.left_out <= settings->most_left_out)
            return stance;
        if (stance.left_out < best.left_out)
            best = stance;
    }
}

int lm_scene_partner(const lm_catalogue *catalogue, int source, lm_random random) {
    const lm_source *own = &catalogue->sources[source];
    uint64_t highest = 0;
    for (int i = 0; i < catalogue->count; i++) {
        const lm_source *other = &catalogue->sources[i];
        lm_random lot = lm_random_at(random, other->hash.low);
        uint64_t ticket = lm_random_bits(&lot);
        if (other->split == own->split && other->scene != own->scene && ticket >= highest) {
            highest = ticket;
            source = i;
        }
    }
    return source;
}
