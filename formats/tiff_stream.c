#include "formats/tiff_stream.h"

#include <stdio.h>
#include <string.h>

#include "core/geometry.h"

static tmsize_t on_read(thandle_t handle, void *to, tmsize_t wanted) {
    lm_tiff_stream *s = handle;
    if (s->position >= s->size)
        return 0;
    size_t count = LM_MIN((size_t)wanted, s->size - s->position);
    memcpy(to, s->data + s->position, count);
    s->position += count;
    return (tmsize_t)count;
}

static size_t kept_before(const lm_tiff_stream *s, size_t position) {
    return position - (LM_CLAMP(position, s->gap_start, s->gap_start + s->gap_size) - s->gap_start);
}

static tmsize_t on_write(thandle_t handle, void *from, tmsize_t count) {
    lm_tiff_stream *s = handle;
    size_t start = kept_before(s, s->position), end = kept_before(s, s->position + (size_t)count);
    if (end > s->capacity)
        return 0;
    memcpy(s->data + start, from, end - start);
    s->position += (size_t)count;
    s->size = LM_MAX(s->size, s->position);
    return count;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
    lm_tiff_stream *s = handle;
    s->position = offset + (whence == SEEK_CUR ? s->position : whence == SEEK_END ? s->size : 0);
    return s->position;
}

static toff_t on_size(thandle_t handle) {
    return ((lm_tiff_stream *)handle)->size;
}

static int on_map(thandle_t handle, void **data, toff_t *size) {
    *data = ((lm_tiff_stream *)handle)->data;
    *size = on_size(handle);
    return true;
}

static int on_close(thandle_t handle) {
    (void)handle;
    return 0;
}

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments) {
    (void)tiff, (void)module;
    lm_tiff_stream *s = handle;
    vsnprintf(s->complaint, sizeof s->complaint, format, arguments);
    return true;
}

/* A tag that lies past the end of the file, and missing JPEG data, are only warnings. */
__attribute__((format(printf, 4, 0))) static int
on_warning(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments) {
    if (!strstr(format, "IO error") && !(module && strcmp(module, "JPEGLib") == 0))
        return true;
    ((lm_tiff_stream *)handle)->incomplete = true;
    return on_error(tiff, handle, module, format, arguments);
}

bool lm_tiff_stream_open(lm_tiff_stream *stream) {
    strcpy(stream->complaint, "its pixels cannot be read");
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return false;
    stream->gap_start = stream->capacity;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, stream);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, stream);
    bool big = stream->capacity + stream->gap_size > UINT32_MAX;
    const char *mode = !stream->capacity ? "r" : big ? "w8" : "w";
    stream->tiff = TIFFClientOpenExt("TIFF", mode, stream, on_read, on_write, on_seek, on_close,
                                     on_size, on_map, NULL, options);
    TIFFOpenOptionsFree(options);
    stream->gap_start = stream->size;
    return stream->tiff != NULL;
}

void lm_tiff_stream_free(lm_tiff_stream *stream) {
    if (stream->tiff)
        TIFFClose(stream->tiff);
    stream->tiff = NULL;
}
