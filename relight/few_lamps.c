#include "relight/few_lamps.h"

static lm_status read_pick(const lm_capture *capture, int lamp, lm_image *image, lm_error *err) {
    const lm_few_lamps *few = capture->state;
    return few->whole->read(few->whole, few->picks[lamp], image, err);
}

void lm_few_lamps_pick(const lm_capture *whole, int most, lm_few_lamps *few) {
    const lm_view *view = &whole->view;
    *few =
        (lm_few_lamps){.capture = {.view = *view, .read = read_pick, .state = few}, .whole = whole};
    few->capture.view.lamps = few->lamps;
    few->capture.view.lamp_count = LM_MIN(most, view->lamp_count);
    /* Each pick is the lamp farthest from those before it. */
    for (int count = 0; count < few->capture.view.lamp_count; count++) {
        double farthest = INFINITY;
        for (int lamp = 0; lamp < view->lamp_count; lamp++) {
            double nearness = -1;
            for (int i = 0; i < count; i++)
                nearness = fmax(nearness, lm_vec3_dot(few->lamps[i], view->lamps[lamp]));
            if (nearness < farthest)
                farthest = nearness, few->picks[count] = lamp;
        }
        few->lamps[count] = view->lamps[few->picks[count]];
    }
}
