/* libtiff on a block of memory, with its complaints kept rather than printed. */
#ifndef LM_FORMATS_TIFF_STREAM_H
#define LM_FORMATS_TIFF_STREAM_H

#include <stdbool.h>
#include <tiffio.h>

/* Fill in the first four members. The stream borrows `data`, and must not move while open. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity; /* of zeroed `data` to write to; 0 to read */
    /* This many bytes after a written file's header are not kept, as the caller holds them already.
     * What follows them closes up in `data`. */
    size_t gap_size;
    size_t gap_start;
    uint64_t position;
    TIFF *tiff;
    bool incomplete; /* libtiff went on without something that the file should have held */
    char complaint[256];
} lm_tiff_stream;

/* False, with a complaint, on failure. */
bool lm_tiff_stream_open(lm_tiff_stream *stream);
void lm_tiff_stream_free(lm_tiff_stream *stream);

#endif
