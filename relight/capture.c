#include "relight/capture.h"

#include <jansson.h>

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

lm_status lm_person_name(const char *given, char name[LM_MAX_NAME], lm_error *err) {
    json_auto_t *text = json_string(given);
    if (!text || snprintf(name, LM_MAX_NAME, "%s", given) >= LM_MAX_NAME)
        return LM_FAIL(err, LM_BAD_USAGE, "--person: give a name of under %d bytes of UTF-8",
                       LM_MAX_NAME);
    return LM_OK;
}
