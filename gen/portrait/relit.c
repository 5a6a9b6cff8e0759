#include "gen/portrait/relit.h"

#include <string.h>

#include "core/resize.h"

enum { BATCH_PIXELS = 1 << 25 };

const lm_field lm_left_out_field = {
    "left_out", LM_FLOAT32, {0}, "the share of the light that the capture has no lamps for",
    "none",     "linear"};

lm_status lm_sitter_light(const lm_image *panorama, lm_image *small, lm_turntable *light,
                          lm_error *err) {
    /* Lamps stand ten degrees apart, so finer peaks than these would only cost time. */
    LM_TRY(lm_resize_map_box(panorama, (lm_size){2 * LM_WEIGHT_MAP.width, 2 * LM_WEIGHT_MAP.height},
                             small, err));
    return lm_turntable_build(small, LM_WEIGHT_MAP, false, light, err);
}

int lm_sitter_batch(const lm_sitter *sitter) {
    lm_size size = sitter->field->view.size;
    return LM_CLAMP(BATCH_PIXELS / size.width / size.height, 1, LM_RELIGHT_BATCH);
}

static void read_subject(const void *context, int y, float *const *planes) {
    const lm_relit_image *subject = context;
    const lm_view *view = subject->view;
    lm_relit_row(subject->relit, subject->index, y, planes);
    if (view->alpha.pixels)
        memcpy(planes[3], lm_image_row(&view->alpha, y), view->size.width * sizeof(float));
    else
        for (int x = 0; x < view->size.width; x++)
            planes[3][x] = 1;
}

lm_zoom_job lm_relit_framed(const lm_relit_image *image, const lm_framing *framing) {
    return (lm_zoom_job){image->view->size,
                         framing->camera.size,
                         framing->across,
                         framing->down,
                         4,
                         read_subject,
                         image};
}
