/* A depth map's file, in its own numbers. */
#ifndef LM_FORMATS_DEPTH_H
#define LM_FORMATS_DEPTH_H

#include "formats/picture.h"

/* Creates one channel: an integer file's codes, or a float file's values. Refuses false colours. */
lm_status lm_depth_file_read(const char *path, int threads, lm_picture *depth,
                             lm_error *err) LM_CHECKED;

#endif
