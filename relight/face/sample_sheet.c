#include "relight/face/sample_sheet.h"

#include <string.h>

#include "core/resize.h"
#include "core/tone.h"
#include "relight/sitter.h"

enum { WIDTH = 160, HEIGHT = 192 };
#define BACKDROP 0.3f

lm_status lm_face_sheet_create(int count, int together, lm_image *sheet, lm_error *err) {
    int columns = (int)ceil(sqrt(count));
    if (together <= 2 * columns)
        columns = LM_MIN((columns + together - 1) / together * together, count);
    LM_TRY(lm_image_create(sheet, (int64_t)columns * WIDTH,
                           (int64_t)(count + columns - 1) / columns * HEIGHT, 3, err));
    for (size_t i = 0; i < lm_image_values(sheet); i++)
        sheet->pixels[i] = BACKDROP;
    return LM_OK;
}

/* A broad key light, above and beside the camera, in a dim room. */
static lm_status relight(lm_sitter *sitter, lm_image *image, lm_error *err) {
    const lm_view *view = sitter->view;
    LM_AUTO_FREE float(*weights)[3] = lm_alloc(view->lamp_count, sizeof *weights);
    if (!weights)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < view->lamp_count; i++) {
        double key = fmax(lm_vec3_dot(view->lamps[i], lm_vec3_unit((lm_vec3){-0.45, 0.45, 1})), 0);
        weights[i][0] = weights[i][1] = weights[i][2] =
            (float)(4 * (0.45 + 4.5 * pow(key, 6)) / view->lamp_count);
    }
    return lm_sitter_relight(sitter, (const float *)weights, image, err);
}

lm_status lm_face_sheet_draw(const lm_image *sheet, int index, const char *pack, lm_error *err) {
    LM_AUTO(lm_sitter) sitter = {0};
    LM_TRY(lm_sitter_open(pack, NULL, &(lm_folder_options){.threads = 1}, &sitter, err));
    LM_AUTO(lm_image) image = {0};
    LM_TRY(relight(&sitter, &image, err));
    for (size_t i = 0; i < lm_image_values(&image); i++)
        image.pixels[i] += BACKDROP * (1 - sitter.view->alpha.pixels[i / 3]);
    int high = LM_MAX(image.height * 4 / 5, 1),
        wide = LM_CLAMP(high * WIDTH / HEIGHT, 1, image.width);
    lm_array head = lm_array_window(lm_array_of(&image), (image.width - wide) / 2,
                                    image.height / 14, (lm_size){wide, high});
    LM_AUTO(lm_image) tile = {0};
    LM_TRY(lm_resize_flat(&head, (lm_size){WIDTH, HEIGHT}, &tile, err));
    lm_tone_map(&tile, 1, LM_TONE_SOFT);
    int columns = sheet->width / WIDTH;
    for (int y = 0; y < HEIGHT; y++)
        memcpy(lm_image_at(sheet, index % columns * WIDTH, index / columns * HEIGHT + y),
               lm_image_row(&tile, y), sizeof(float[WIDTH][3]));
    return LM_OK;
}
