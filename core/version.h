#ifndef LM_CORE_VERSION_H
#define LM_CORE_VERSION_H

#define LM_VERSION "0.1.0"
/* Of plans, shards and manifests. */
#define LM_FORMAT_VERSION 1
/* Raised by any change that alters the bytes of a sample. */
#define LM_RENDERER_VERSION 5

#endif
