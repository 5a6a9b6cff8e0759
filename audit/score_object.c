#include "audit/score_object.h"

#include <string.h>

#include "audit/score_spheres.h"
#include "core/resize.h"

/* Few pixels with many paths each, because noise counts as error. So small a picture would show
 * finer detail of the maps only as more noise. */
enum { SIDE = 32, PIXELS = SIDE * SIDE, MAP_WIDTH = 64 };
enum { PREDICTED, TRUTH };

void lm_object_pictures_free(lm_object_pictures *pictures) {
    lm_layers_free(&pictures->under[PREDICTED]);
    lm_layers_free(&pictures->under[TRUTH]);
}

/* Reduces the map as the scores read it. Times `scale`, its sum is 1, or 0 if it is black. */
static lm_status take_map(lm_score_rows *rows, lm_image *map, float *scale, lm_error *err) {
    LM_AUTO(lm_image) whole = {0};
    LM_TRY(lm_image_create(&whole, rows->size.width, rows->size.height, 3, err));
    for (int y = 0; y < whole.height; y++) {
        LM_TRY(lm_score_read_row(rows, y, err));
        memcpy(lm_image_row(&whole, y), rows->row, whole.width * sizeof(float[3]));
    }
    LM_TRY(lm_resize_map(&whole, lm_size_within(rows->size, MAP_WIDTH), map, err));
    double sum = 0;
    for (size_t i = 0; i < lm_image_values(map); i++)
        sum += map->pixels[i];
    *scale = sum > 1e-30 ? (float)(1 / sum) : 0;
    return LM_OK;
}

/* What draws the paths: half by the two maps, and half by where their shapes differ. Otherwise a
 * faint false lamp would be found by few paths, whose noise would count as error. */
static lm_status make_guide(const lm_image maps[2], const float scales[2], lm_image *guide,
                            lm_error *err) {
    LM_TRY(lm_image_create(guide, maps->width, maps->height, 3, err));
    size_t count = lm_image_values(guide);
    double sum = 1e-6;
    for (size_t i = 0; i < count; i++)
        sum += guide->pixels[i] =
            fabsf(maps[0].pixels[i] * scales[0] - maps[1].pixels[i] * scales[1]);
    for (size_t i = 0; i < count; i++)
        guide->pixels[i] = guide->pixels[i] * (float)(2 / sum) + maps[0].pixels[i] * scales[0] +
                           maps[1].pixels[i] * scales[1];
    return LM_OK;
}

lm_status lm_score_render_object(const lm_showcase *showcase, lm_score_rows *predicted,
                                 lm_score_rows *truth, int samples, int threads,
                                 lm_object_pictures *pictures, lm_error *err) {
    LM_AUTO(lm_image) predicted_map = {0}, true_map = {0}, guide = {0};
    float scales[2];
    LM_TRY(take_map(predicted, &predicted_map, &scales[0], err));
    LM_TRY(take_map(truth, &true_map, &scales[1], err));
    const lm_image maps[] = {[PREDICTED] = predicted_map, [TRUTH] = true_map};
    LM_TRY(make_guide(maps, scales, &guide, err));
    LM_AUTO(lm_environment) light = {0};
    LM_TRY(lm_environment_create(&guide, lm_mat3_pose(0, 0, 0), &light, err));
    lm_tracing tracing = lm_showcase_tracing(showcase, (lm_size){SIDE, SIDE});
    tracing.environment = &light;
    tracing.samples = samples;
    tracing.threads = LM_MAX(threads, 1);
    tracing.pair = maps;
    return lm_render_layers(&tracing, pictures->under, err);
}

/* A part's encoded colours, and how much each pixel counts. The object's edge counts by its cover.
 * The ground counts where it fills the pixel. */
static void take_part(const lm_layers *layers, lm_object_part part, lm_score_curve curve,
                      float *colours, float *weights) {
    for (size_t i = 0; i < PIXELS; i++) {
        const float *front = layers->object.pixels + 4 * i;
        weights[i] = part == LM_ON_OBJECT ? front[3] : layers->cover.pixels[i] == 1;
        for (int c = 0; c < 3; c++)
            colours[3 * i + c] = weights[i] == 0        ? 0
                                 : part == LM_ON_OBJECT ? front[c] / front[3]
                                                        : layers->with.pixels[3 * i + c];
    }
    lm_score_kernels_get()->encode(colours, 3 * PIXELS, curve, colours);
}

lm_status lm_score_compare_objects(const lm_object_pictures *pictures, lm_score_curve curve,
                                   double errors[LM_OBJECT_PARTS][LM_SPHERE_ERRORS],
                                   lm_error *err) {
    LM_AUTO_FREE float *predicted = lm_alloc(7 * PIXELS, sizeof *predicted);
    if (!predicted)
        return LM_FAIL_MEMORY(err);
    float *truth = predicted + 3 * PIXELS, *weights = truth + 3 * PIXELS;
    for (lm_object_part part = 0; part < (pictures->under[TRUTH].with.pixels ? LM_OBJECT_PARTS : 1);
         part++) {
        take_part(&pictures->under[PREDICTED], part, curve, predicted, weights);
        take_part(&pictures->under[TRUTH], part, curve, truth, weights);
        lm_sphere_sums sums = lm_score_kernels_get()->compare(predicted, truth, weights, PIXELS);
        LM_TRY(lm_score_errors_of(&sums, errors[part], err));
    }
    return LM_OK;
}
