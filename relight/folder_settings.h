/* What capture.yaml or capture.json declares. */
#ifndef LM_RELIGHT_FOLDER_SETTINGS_H
#define LM_RELIGHT_FOLDER_SETTINGS_H

#include "core/geometry.h"
#include "formats/picture.h"
#include "formats/yaml.h"
#include "relight/folder_names.h"

/* Zeroed, nothing is declared. */
typedef struct {
    const char *axes, *person;
    const char *lights;    /* the table's path */
    const char *reference; /* the name of the tracking frame that the matte belongs to */
    lm_transfer transfer;
    double fov; /* degrees */
    bool has_rotation;
    lm_mat3 rotation;
} lm_capture_settings;

/* The settings file among a folder's own files, or NULL. */
const char *lm_capture_settings_path(const lm_listing *listing);
/* Changes what that file declares, if there is one. `yaml` owns the texts. */
lm_status lm_capture_settings_read(const lm_listing *listing, lm_yaml *yaml,
                                   lm_capture_settings *settings, lm_error *err) LM_CHECKED;

#endif
