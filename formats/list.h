/* A text file of picture paths, one a line, as people and spreadsheets save it. */
#ifndef LM_FORMATS_LIST_H
#define LM_FORMATS_LIST_H

#include "core/error.h"

/* `file` is where the entry lies. Its part from `relative` on names no folder of this machine: it
 * is relative to the list, or else the bare name. */
typedef lm_status lm_list_visitor(void *context, const char *file, int relative, lm_error *err);

/* Visits each picture or folder that the list names; a picture need not exist. */
lm_status lm_list_read(const char *path, lm_list_visitor *visit, void *context,
                       lm_error *err) LM_CHECKED;

#endif
