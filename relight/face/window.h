/* The part of a photograph that shows a head, reduced to the size that work on it needs. */
#ifndef LM_RELIGHT_FACE_WINDOW_H
#define LM_RELIGHT_FACE_WINDOW_H

#include "relight/face/fit.h"

/* Owns `light`. Zeroed is empty. */
typedef struct {
    int left, top;
    lm_size size;      /* in the photograph's pixels */
    lm_image light;    /* RGB, finite and not negative, with any shoulder undone */
    double face_width; /* in the pixels of `light` */
} lm_face_window;

/* Left, top, right and bottom of where these vertices are seen. False if one is behind the camera.
 */
bool lm_face_bounds(const lm_face_fit *fit, float (*positions)[3], const uint32_t *vertices,
                    int count, double bounds[4]);

/* The face with `margin` times its width around it, reduced if it is over `widest` pixels wide. */
lm_status lm_face_window_cut(const lm_face_model *model, const lm_face_fit *fit,
                             const lm_image *photo, double margin, double widest,
                             lm_face_window *window, lm_error *err) LM_CHECKED;
/* `light` again, at another size. */
lm_status lm_face_window_light(const lm_face_window *window, const lm_image *photo, bool shoulder,
                               lm_size reduced, lm_image *light, lm_error *err) LM_CHECKED;
void lm_face_window_free(lm_face_window *window);
/* The pinhole that sees `light` as `camera` sees the photograph. */
lm_camera lm_face_window_camera(const lm_face_window *window, lm_camera camera);

/* The light that a photograph's pixel stands for, and the reverse. A shoulder acts on luminance,
 * and keeps the hue: channel by channel, it would make speckles of a red that is nearly clipped. */
void lm_face_light_of(const float pixel[3], bool shoulder, float light[3]);
void lm_face_pixel_of(const float light[3], bool shoulder, float pixel[3]);

#endif
