#include "gen/phone/features.h"

#include "core/resize.h"
#include "gen/phone/features_kernels.h"

/* One corner a cell spreads them over the picture, so that any overlap has its share. */
enum { CELLS_A_SIDE = 22, MARGIN = 3 };
/* A corner's gradients are at least about a hundredth of a stop a pixel. */
#define WEAKEST_RESPONSE 1e-9f

void lm_features_free(lm_features *features) {
    for (int k = 0; k < LM_FEATURE_LEVELS; k++)
        lm_image_free(&features->levels[k]);
    free(features->corners);
    *features = (lm_features){0};
}

/* A logarithm is blind to exposure. Its floor follows the picture, and quiets the noise of shade.
 */
static lm_status take_logarithms(const lm_image *rgba, lm_size size, lm_image *grey,
                                 lm_error *err) {
    LM_TRY(lm_image_create(grey, rgba->width, rgba->height, 1, err));
    lm_feature_kernels_get()->luminances(rgba->pixels, lm_image_area(rgba), grey->pixels);
    if (size.width < rgba->width) {
        LM_AUTO(lm_image) detailed = lm_image_take(grey);
        LM_TRY(lm_resize(&detailed, size, grey, err));
    }
    size_t area = lm_image_area(grey), shown = 0;
    double roots = 0;
    for (size_t i = 0; i < area; i += 7)
        if (grey->pixels[i] >= 0)
            roots += sqrtf(grey->pixels[i]), shown++;
    double typical = shown ? pow(roots / shown, 2) : 0;
    lm_feature_kernels_get()->logarithms(grey->pixels, area, 0.15 * typical + 1e-30);
    return LM_OK;
}

typedef struct {
    float response;
    int x, y;
} corner;

static int strongest_first(const void *first, const void *second) {
    const corner *a = first, *b = second;
    if (a->response != b->response)
        return a->response < b->response ? 1 : -1;
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

static bool is_peak(const float *response, int width) {
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            if (!(response[y * width + x] <= *response))
                return false;
    return true;
}

static lm_status find_corners(const lm_image *grey, lm_features *features, lm_error *err) {
    _Static_assert(CELLS_A_SIDE * CELLS_A_SIDE <= LM_MAX_CORNERS, "a corner for every cell");
    int width = grey->width, height = grey->height;
    if (LM_MIN(width, height) < 16)
        return LM_OK;
    LM_AUTO_FREE float *scratch = lm_alloc_zeroed(lm_image_area(grey), sizeof(float[3]));
    LM_AUTO_FREE float *response = lm_alloc_zeroed(lm_image_area(grey), sizeof *response);
    features->corners = lm_alloc(LM_MAX_CORNERS, sizeof *features->corners);
    if (!scratch || !response || !features->corners)
        return LM_FAIL_MEMORY(err);
    lm_feature_kernels_get()->harris(grey, scratch, response);
    corner best[CELLS_A_SIDE * CELLS_A_SIDE] = {0};
    for (int y = MARGIN + 1; y < height - MARGIN - 1; y++)
        for (int x = MARGIN + 1; x < width - MARGIN - 1; x++) {
            const float *here = response + y * width + x;
            if (!(*here > WEAKEST_RESPONSE) || !is_peak(here, width))
                continue;
            corner *cell =
                &best[y * CELLS_A_SIDE / height * CELLS_A_SIDE + x * CELLS_A_SIDE / width];
            if (*here > cell->response)
                *cell = (corner){*here, x, y};
        }
    qsort(best, LM_COUNT(best), sizeof *best, strongest_first);
    lm_size size = features->camera.size;
    for (const corner *c = best; c < best + LM_COUNT(best) && c->response > 0; c++)
        features->corners[features->count++] =
            lm_vec3_unit(lm_camera_ray(&features->camera, (c->x + 0.5) * size.width / width,
                                       (c->y + 0.5) * size.height / height));
    return LM_OK;
}

lm_status lm_features_find(const lm_image *rgba, lm_size size, const lm_camera *camera,
                           lm_features *features, lm_error *err) {
    features->camera = *camera;
    LM_TRY(take_logarithms(rgba, size, &features->levels[0], err));
    for (lm_image *level = features->levels + 1; level < features->levels + LM_FEATURE_LEVELS;
         level++) {
        lm_size half = {LM_MAX(level[-1].width / 2, 2), LM_MAX(level[-1].height / 2, 2)};
        LM_TRY(lm_resize(level - 1, half, level, err));
    }
    return find_corners(&features->levels[1], features, err);
}
