/* Which of a camera's files is which. Nothing here decodes a picture. */
#ifndef LM_RELIGHT_FOLDER_CAMERA_H
#define LM_RELIGHT_FOLDER_CAMERA_H

#include <string.h>

#include "relight/capture.h"
#include "relight/folder.h"
#include "relight/folder_settings.h"

/* Words in the name of a camera's folder. */
#define LM_CAMERA_WORDS "cam|camera|view|front|back|left|right|top|side|centre|center"
/* Words in the name of a folder that holds a table for the folder above it. */
#define LM_TABLE_FOLDERS "lights|calibration|assembly"

/* One picture of the lamps' cycle. */
typedef struct {
    const char *image;
    double time; /* in any unit that the camera's shots share */
    /* Of a lamp's shot only: */
    const char *plate; /* may be NULL */
    lm_vec3 direction; /* in the camera's frame */
    double intensity[3];
} lm_shot;

/* A light table, and the files that go with it; any may be NULL. */
typedef struct {
    const char *table, *names, *intensities;
} lm_table_files;

/* The paths are borrowed from `listing`, or from those of the folders above. */
typedef struct {
    const char *folder;
    char name[LM_MAX_NAME];
    lm_listing listing;
    lm_capture_settings settings;
    lm_table_files tables;
    bool stage_frame; /* whether the table is in the stage's frame, not the camera's */
    const char *pictures[LM_ROLE_LAMP]; /* by role; NULL where there is none */
    int lamp_count, tracking_count;
    lm_shot *lamps, *tracking; /* the latter in order of time */
} lm_camera_files;

struct lm_folder_files {
    lm_folder_options options;
    lm_yaml texts;
    lm_listing top, below, own[LM_MAX_VIEWS];
    lm_camera_files cameras[LM_MAX_VIEWS];
};

/* Looks in the folder whose own files are `listing`, and in such folders of it as lights/, whose
 * files it adds. `declared` is the table's path, or NULL. */
lm_status lm_table_files_find(lm_listing *listing, const char *declared, lm_table_files *files,
                              lm_error *err) LM_CHECKED;

/* Fills the rest from `folder`, `settings`, `tables` and `stage_frame`. */
lm_status lm_camera_files_find(lm_camera_files *camera, lm_error *err) LM_CHECKED;
void lm_camera_files_free(lm_camera_files *camera);

static inline const char *lm_camera_relative(const lm_camera_files *camera, const char *path) {
    return path + strlen(camera->folder) + 1;
}

/* The three ways in which a table leads to its lamps' images. */
lm_status lm_match_name(const lm_camera_files *camera, const char *written, const char **image,
                        lm_error *err) LM_CHECKED;
lm_status lm_match_frame(const lm_camera_files *camera, int frame, const char **image,
                         lm_error *err) LM_CHECKED;
lm_status lm_match_order(lm_camera_files *camera, lm_error *err) LM_CHECKED;

#endif
