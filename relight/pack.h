/* A subject as one compact, tiled file that opens at once, and relighting from it in batches. */
#ifndef LM_RELIGHT_PACK_H
#define LM_RELIGHT_PACK_H

#include "core/hash.h"
#include "core/progress.h"
#include "relight/capture.h"

#define LM_PACK_EXTENSION ".lmpack"

/* One camera's reflectance field. */
typedef struct {
    lm_view view; /* its pixels may lie in the mapped file; all have slack */
    struct lm_tiles *tiles;
} lm_reflectance;

/* Start it zeroed, and free it even if opening fails. Threads may share it. */
typedef struct {
    lm_hash origin; /* as given when it was written */
    int count;
    lm_reflectance *views;
    struct lm_pack_file *file;
} lm_pack;

/* The file appears whole or not at all, and its bytes do not depend on `threads`. */
lm_status lm_pack_write(const char *path, lm_hash origin, int views, lm_capture_opener *open,
                        void *context, int threads, const lm_progress *progress,
                        lm_error *err) LM_CHECKED;
lm_status lm_pack_open(const char *path, lm_pack *pack, lm_error *err) LM_CHECKED;
/* Opening checks the file's length and tables. This reads all of it, against its checksum. */
lm_status lm_pack_verify(const lm_pack *pack, lm_error *err) LM_CHECKED;
void lm_pack_free(lm_pack *pack);

/* One thread's relit images. Start it zeroed; its memory is reused. */
typedef struct {
    int threads; /* that may share a batch; 0 is 1 */
    struct lm_relit_tiles *tiles;
} lm_relit;

/* Batches of this many hide the time that the field takes to arrive from memory. */
enum { LM_RELIGHT_BATCH = 64 };

/* Relights `count` images at once, from count x lamps x RGB weights, none negative. An image's
 * bits depend on its own weights alone. The pack must stay open while `relit` is read. */
lm_status lm_relight(const lm_reflectance *field, const float *weights, int count, lm_relit *relit,
                     lm_error *err) LM_CHECKED;
/* Row `y` of image `index`, times alpha, as one plane a channel. Each plane must have slack. */
void lm_relit_row(const lm_relit *relit, int index, int y, float *const planes[3]);
void lm_relit_free(lm_relit *relit);

#endif
