/* Matting every camera of a folder against its plates. docs/plates.md has the layouts: a capture,
 * or else, with no light table, folders that each hold an image and a plate. */
#ifndef LM_RELIGHT_FOLDER_PLATES_H
#define LM_RELIGHT_FOLDER_PLATES_H

#include "matting/plate.h"
#include "relight/folder_camera.h"

typedef struct {
    const char *folder;
    const char *name;  /* empty if it is the only camera */
    const char *matte; /* the one that it has already, or NULL */
    /* With no `image`, the sum of the lamps stands in for it; with no `plate`, that of theirs. */
    const char *image, *plate;
    bool backlit;                 /* `image` is a silhouette, which gets a ratio matte */
    const lm_camera_files *files; /* NULL without a light table */
} lm_plate_camera;

/* Start it zeroed, and free it even if opening fails. It owns the cameras' texts. */
typedef struct {
    int count;
    lm_plate_camera cameras[LM_MAX_VIEWS];
    lm_transfer transfer;
    lm_capture_folder capture;
    lm_listing top, own[LM_MAX_VIEWS];
} lm_plate_folder;

/* Decodes nothing. Borrows `path`. */
lm_status lm_plate_folder_open(const char *path, lm_transfer transfer, lm_plate_folder *folder,
                               lm_error *err) LM_CHECKED;
void lm_plate_folder_free(lm_plate_folder *folder);

/* Refuses a camera that has no plate. */
lm_status lm_plate_camera_check(const lm_plate_camera *camera, lm_error *err) LM_CHECKED;
/* Of a backlit camera the report is left zeroed. */
lm_status lm_plate_folder_matte(const lm_plate_folder *folder, int index, int threads,
                                lm_plate_matte *matte, lm_error *err) LM_CHECKED;

#endif
