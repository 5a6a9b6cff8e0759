/* Decoding the pictures of one camera. Each is checked against the size of the first lamp's. */
#ifndef LM_RELIGHT_FOLDER_PICTURES_H
#define LM_RELIGHT_FOLDER_PICTURES_H

#include "relight/folder_camera.h"

/* Start it zeroed, and free it even if opening fails. */
typedef struct {
    const lm_camera_files *camera;
    lm_size size;
    lm_transfer transfer;
    lm_image dark; /* may be empty */
    bool cut_out;  /* whether the lamps' images have an alpha channel that is used */
} lm_camera_pictures;

/* Also finds the matte, which is left empty if there is none or it hides nothing. */
lm_status lm_camera_pictures_open(const lm_camera_files *camera, int threads,
                                  lm_camera_pictures *pictures, lm_image *alpha,
                                  lm_error *err) LM_CHECKED;
void lm_camera_pictures_free(lm_camera_pictures *pictures);

/* Linear RGB less the dark frame, over `intensity` unless that is NULL; finite and not negative. */
lm_status lm_camera_read_light(const lm_camera_pictures *pictures, const char *path,
                               const double intensity[3], lm_image *image,
                               lm_error *err) LM_CHECKED;
/* Replaces the view's albedo and normals, each if the folder has a picture of it. */
lm_status lm_camera_read_surface(const lm_camera_pictures *pictures, lm_view *view,
                                 lm_error *err) LM_CHECKED;

#endif
