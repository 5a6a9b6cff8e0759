/* The files that Assimp opens for a mesh. Left to itself it would wait for ever on a named pipe,
 * and believe any count in a PLY's header. */
#ifndef LM_FORMATS_MESH_FILES_H
#define LM_FORMATS_MESH_FILES_H

#include <assimp/cfileio.h>

#include "core/error.h"

typedef struct {
    struct aiFileIO io;
    /* The first refusal, which Assimp may pass over. A file that is merely absent is none. */
    lm_status status;
    lm_error *err;
} lm_mesh_files;

lm_mesh_files lm_mesh_files_start(lm_error *err);

#endif
