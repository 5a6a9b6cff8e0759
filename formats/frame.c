#include "formats/frame.h"

#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

static void unmap(lm_frame *frame) {
    if (frame->mapping.data)
        munmap(frame->mapping.data, frame->mapping.size);
    frame->mapping = (lm_bytes){0};
}

void lm_frame_free(lm_frame *frame) {
    lm_tiff_rows_free(&frame->tiff);
    lm_image_free(&frame->image);
    unmap(frame);
}

lm_frame lm_frame_of(const lm_image *image, const char *name) {
    return (lm_frame){name, {image->width, image->height}, .image = *image};
}

lm_status lm_frame_open(const char *path, lm_transfer transfer, int threads, lm_frame *frame,
                        lm_error *err) {
    int descriptor;
    int64_t size;
    *frame = (lm_frame){path, .clips = true};
    LM_TRY(lm_file_open(path, &descriptor, &size, err));
    void *data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (data != MAP_FAILED) {
        frame->mapping = (lm_bytes){data, (size_t)size};
        if (lm_tiff_rows_find(&frame->mapping, transfer, &frame->tiff)) {
            frame->size = frame->tiff.size;
            frame->curve = frame->tiff.reader.curve;
            return LM_OK;
        }
        unmap(frame);
    }
    lm_picture picture;
    lm_read_options options = {transfer, .opaque = true, .threads = threads};
    LM_TRY(lm_picture_read(path, &options, &picture, err));
    *frame = lm_frame_of(&picture.image, path);
    frame->curve = picture.curve;
    frame->clips = picture.bits != 0;
    return LM_OK;
}

lm_status lm_frames_match(const lm_frame *const *frames, int count, lm_error *err) {
    lm_size size = frames[0]->size;
    for (int i = 1; i < count; i++) {
        const lm_frame *other = frames[i];
        if (other && (other->size.width != size.width || other->size.height != size.height))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s is %dx%d, but %s is %dx%d; export both at one size, uncropped",
                           other->name, other->size.width, other->size.height, frames[0]->name,
                           size.width, size.height);
    }
    return LM_OK;
}

static void add_codes(const lm_tiff_rows *tiff, int x, int y, int count, lm_vec3 weights,
                      float *restrict sums) {
    const int samples = tiff->samples;
    const uint16_t *codes = tiff->rows[y] + (size_t)x * samples;
    /* Callers go down a window, and the processor cannot foresee a jump of a whole row. */
    const uint16_t *below = tiff->rows[LM_MIN(y + 1, tiff->size.height - 1)] + (size_t)x * samples;
    for (int i = 0; i < count * samples; i += CACHE_LINE / sizeof *below)
        __builtin_prefetch(below + i);
    const float *reds = tiff->reader.tables[0];
    if (tiff->colours == 1) {
        const float weight = (float)(weights.x + weights.y + weights.z);
        for (int i = 0; i < count; i++, codes += samples)
            sums[i] += weight * reds[*codes];
        return;
    }
    /* The change of primaries is folded into the weights. */
    const float *greens = tiff->reader.tables[1], *blues = tiff->reader.tables[2];
    const double(*m)[3] = tiff->reader.matrix.m;
    float w[3];
    for (int c = 0; c < 3; c++)
        w[c] = (float)(weights.x * m[0][c] + weights.y * m[1][c] + weights.z * m[2][c]);
    int i = samples == 3
                ? lm_frame_kernels_get()->add_rgb(codes, count, tiff->reader.curve, w, sums)
                : 0;
    for (codes += i * samples; i < count; i++, codes += samples)
        sums[i] += w[0] * reds[codes[0]] + w[1] * greens[codes[1]] + w[2] * blues[codes[2]];
}

void lm_frame_add(const lm_frame *frame, int x, int y, int count, lm_vec3 weights, float *sums) {
    if (frame->tiff.rows) {
        add_codes(&frame->tiff, x, y, count, weights, sums);
        return;
    }
    const int channels = frame->image.channels, step = channels >= 3;
    const float red = (float)weights.x, green = (float)weights.y, blue = (float)weights.z;
    const float *pixel = lm_image_at(&frame->image, x, y);
    for (int i = 0; i < count; i++, pixel += channels)
        sums[i] += red * pixel[0] + green * pixel[step] + blue * pixel[2 * step];
}
