#include "relight/face/relight.h"

#include "core/colour.h"
#include "core/lights.h"
#include "core/resize.h"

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
    for (size_t i = 0; i < lm_image_area(gain); i++) {
        /* Light beyond what the model explains may well be a shadow that it has in the wrong
         * place, so the gain of that part leans to the whole face's. */
        const float *was = canvas->fitted.pixels + 4 * i, *now = lit.pixels + 4 * i;
        float seen = lm_luminance(canvas->window.light.pixels + 3 * i);
        float share = seen > lm_luminance(was) ? lm_luminance(was) / seen : 1;
        for (int c = 0; c < 3; c++) {
            float level = (float)canvas->level[c];
            float explained =
                (now[c] + LM_FACE_LEAST * (float)mean[c]) / (was[c] + LM_FACE_LEAST * level);
            float rest = (now[c] + (float)mean[c]) / (was[c] + level);
            gain->pixels[3 * i + c] = share * explained + (1 - share) * rest;
        }
    }
    return LM_OK;
}

/* Only the change is added, so that what is clipped or not finite stays as it is under a gain of 1.
 */
static void relight_pixel(float pixel[3], const float gain[3], float scale, float part,
                          bool shoulder) {
    float was[3], now[3];
    lm_face_light_of(pixel, shoulder, was);
    for (int c = 0; c < 3; c++)
        now[c] = was[c] + part * (was[c] * scale * gain[c] - was[c]);
    lm_face_pixel_of(was, shoulder, was);
    lm_face_pixel_of(now, shoulder, now);
    for (int c = 0; c < 3; c++)
        pixel[c] += now[c] - was[c];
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
    LM_TRY(lm_image_copy(subject->photo, relit, err));
    for (int y = 0; y < gain.height; y++)
        for (int x = 0; x < gain.width; x++)
            if (*lm_image_at(share, x, y) > 0)
                relight_pixel(lm_image_at(relit, window->left + x, window->top + y),
                              lm_image_at(&gain, x, y), scale, *lm_image_at(share, x, y),
                              subject->fit->shoulder);
    return LM_OK;
}
