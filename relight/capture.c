#include "relight/capture.h"

void lm_view_free(lm_view *view) {
    free(view->lamps);
    lm_image_free(&view->alpha);
    lm_image_free(&view->albedo);
    lm_image_free(&view->normals);
    *view = (lm_view){0};
}

void lm_capture_free(lm_capture *capture) {
    if (capture->free_state)
        capture->free_state(capture->state);
    lm_view_free(&capture->view);
    *capture = (lm_capture){0};
}
