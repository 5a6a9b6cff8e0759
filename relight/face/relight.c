#include "relight/face/relight.h"

#include "core/lights.h"
#include "core/resize.h"
#include "core/tone.h"

lm_status lm_face_canvas_gain(const lm_face_canvas *canvas, const lm_face_light *light, int threads,
                              lm_image *gain, double *brighter, lm_error *err) {
    LM_AUTO_FREE float(*colours)[3] = lm_alloc(canvas->shading.batches, LM_BATCH * sizeof *colours);
    if (!colours)
        return LM_FAIL_MEMORY(err);
    lm_face_shade_all(&canvas->shading, light, threads, colours);
    LM_AUTO(lm_image) lit = {0};
    double mean[3];
    LM_TRY(lm_face_canvas_paint(canvas, colours, &lit, mean, err));
    if (brighter)
        *brighter = lm_lights_luminance(mean) / lm_lights_luminance(canvas->level);
    LM_TRY(lm_image_create(gain, lit.width, lit.height, 3, err));
    for (size_t i = 0; i < lm_image_area(gain); i++)
        for (int c = 0; c < 3; c++) {
            /* Light beyond what the model explains may well be a shadow that it has in the wrong
             * place, so the gain of that part leans to the whole face's. */
            float was = canvas->fitted.pixels[4 * i + c], now = lit.pixels[4 * i + c];
            float level = (float)canvas->level[c], seen = canvas->window.light.pixels[3 * i + c];
            float explained =
                (now + LM_FACE_LEAST * (float)mean[c]) / (was + LM_FACE_LEAST * level);
            float rest = (now + (float)mean[c]) / (was + level);
            float share = seen > was ? was / seen : 1;
            gain->pixels[3 * i + c] = share * explained + (1 - share) * rest;
        }
    return LM_OK;
}

static float value_of(float light, bool shoulder) {
    return shoulder ? lm_tone_shape(light, LM_TONE_SOFT) : light;
}

lm_status lm_face_relight(const lm_face_canvas *canvas, const lm_face_light *light, bool metered,
                          double exposure, lm_image *relit, lm_error *err) {
    const lm_face_photo *subject = &canvas->subject;
    const lm_face_window *window = &canvas->window;
    LM_AUTO(lm_image) small = {0};
    LM_AUTO(lm_image) gain = {0};
    LM_AUTO(lm_image) resized = {0};
    double brighter;
    LM_TRY(lm_face_canvas_gain(canvas, light, subject->threads, &small, &brighter, err));
    LM_TRY(lm_resize(&small, window->size, &gain, err));
    if (!subject->matte)
        LM_TRY(lm_resize(&canvas->share, window->size, &resized, err));
    const lm_image *share = subject->matte ? subject->matte : &resized;
    const float scale = (float)(metered && brighter > 1e-30 ? exposure / brighter : exposure);
    const bool shoulder = subject->fit->shoulder;
    LM_TRY(lm_image_copy(subject->photo, relit, err));
    for (int y = 0; y < gain.height; y++) {
        float *row = lm_image_at(relit, window->left, window->top + y);
        for (int i = 0; i < 3 * gain.width; i++) {
            float was = lm_face_light_of(row[i], shoulder);
            float now = was * scale * lm_image_row(&gain, y)[i];
            float part = lm_image_row(share, y)[i / 3];
            if (part > 0)
                row[i] += value_of(was + part * (now - was), shoulder) - value_of(was, shoulder);
        }
    }
    return LM_OK;
}
