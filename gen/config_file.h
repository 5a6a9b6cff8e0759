/* Where a config's text comes from: a file, or configs/NAME.yaml as built into the program. */
#ifndef LM_GEN_CONFIG_FILE_H
#define LM_GEN_CONFIG_FILE_H

#include "formats/file.h"

typedef struct {
    const char *name, *text;
} lm_builtin_config;

/* By name; ends with {0}. */
extern const lm_builtin_config lm_builtin_configs[];

typedef struct {
    char *name; /* the built-in config's, or the file's path */
    bool builtin;
    lm_bytes bytes;
} lm_config_file;

/* `name` as written in `from`, or by the user if that is NULL. A built-in name means the built-in
 * config whatever folders there are, and is refused as ambiguous if a file has it too. */
lm_status lm_config_file_read(const char *name, const lm_config_file *from, lm_config_file *file,
                              lm_error *err) LM_CHECKED;
void lm_config_file_free(lm_config_file *file);

/* `path` as written in the file `from`, or in the working folder if NULL, to free(); or NULL. */
char *lm_config_path(const char *path, const char *from);

#endif
