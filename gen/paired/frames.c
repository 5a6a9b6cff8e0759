#include "gen/paired/frames.h"

#include <ctype.h>
#include <string.h>

#include "core/geometry.h"
#include "core/percentile.h"
#include "formats/codes.h"
#include "formats/matte.h"
#include "formats/video.h"

/* The last run of digits before the extension, or -1. */
static double number_of(const char *name) {
    const char *end = strrchr(name, '.');
    for (end = end ? end : name + strlen(name); end > name && !isdigit((unsigned char)end[-1]);)
        end--;
    double number = 0, place = 1;
    for (; end > name && isdigit((unsigned char)end[-1]); end--) {
        number += place * (end[-1] - '0');
        place *= 10;
    }
    return place > 1 ? number : -1;
}

static int by_number(const void *first, const void *second) {
    const char *a = ((const lm_input *)first)->path, *b = ((const lm_input *)second)->path;
    return strverscmp(a, b);
}

lm_status lm_frames_list(const char *path, lm_input_test *is_frame, lm_inputs *files,
                         lm_error *err) {
    if (!lm_path_is_folder(path))
        return lm_inputs_add(files, path, (int)(lm_path_name(path) - path), err);
    LM_TRY(lm_inputs_list(path, is_frame, files, err));
    if (!files->count || files->count > LM_VIDEO_MOST_FRAMES)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it holds %zu frames; give a folder of 1 to %d", path,
                       files->count, LM_VIDEO_MOST_FRAMES);
    qsort(files->items, files->count, sizeof(lm_input), by_number);
    for (const lm_input *file = files->items + 1; file < files->items + files->count; file++)
        if (!(number_of(file->path) > number_of(file[-1].path) && number_of(file[-1].path) >= 0))
            return LM_FAIL(err, LM_BAD_DATA,
                           "%s: the order of %s and %s is unclear; keep one series of numbered "
                           "files in the folder",
                           path, file[-1].path, file->path);
    return LM_OK;
}

lm_status lm_frames_time(const lm_inputs *files, double rate, lm_reel *reel, lm_error *err) {
    int count = (int)files->count;
    LM_TRY(lm_reel_at_rate(reel, count, rate, err));
    if (count == 1)
        return LM_OK;
    double *times = reel->times;
    for (int i = 1; i < count; i++)
        times[i] = number_of(files->items[i].path) - number_of(files->items[i - 1].path);
    double usual = lm_median(times + 1, count - 1), periods = 0;
    for (int i = 1; i < count; i++) {
        double step = number_of(files->items[i].path) - number_of(files->items[i - 1].path);
        periods += fmax(round(step / usual), 1);
        times[i] = periods / rate;
    }
    return LM_OK;
}

static lm_status read_image(const char *file, bool matte, bool alpha, lm_image *image,
                            lm_error *err) {
    if (matte)
        return lm_matte_read(file, 1, image, err);
    LM_AUTO(lm_picture) picture = {0};
    LM_TRY(lm_picture_read(file, &(lm_read_options){.rgb = !alpha}, &picture, err));
    *image = lm_image_take(&picture.image);
    return LM_OK;
}

lm_status lm_frames_measure(const char *file, bool matte, bool alpha, lm_reel *reel,
                            lm_error *err) {
    LM_AUTO(lm_picture) first = {0};
    LM_TRY(lm_picture_read(file, NULL, &first, err));
    reel->size = (lm_size){first.image.width, first.image.height};
    alpha &= first.image.channels == 4 && lm_picture_uses_alpha(&first);
    reel->channels = matte ? 1 : alpha ? 4 : 3;
    if (LM_MAX(reel->size.width, reel->size.height) > LM_VIDEO_MOST_SIDE)
        return LM_FAIL(err, LM_BAD_DATA, "%s: it is %dx%d; give sides of at most %d pixels", file,
                       reel->size.width, reel->size.height, LM_VIDEO_MOST_SIDE);
    return LM_OK;
}

lm_status lm_frames_read(const char *file, bool matte, const lm_reel *reel, uint8_t *codes,
                         lm_error *err) {
    LM_AUTO(lm_image) image = {0};
    LM_TRY(read_image(file, matte, reel->channels == 4, &image, err));
    if (image.width != reel->size.width || image.height != reel->size.height ||
        image.channels != reel->channels)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s: it is %dx%dx%d, and its camera's first frame is %dx%dx%d; save them "
                       "all alike",
                       file, image.width, image.height, image.channels, reel->size.width,
                       reel->size.height, reel->channels);
    LM_AUTO_FREE uint8_t *made = lm_codes_create(&image, 8, matte);
    if (!made)
        return LM_FAIL_MEMORY(err);
    memcpy(codes, made, lm_image_values(&image));
    return LM_OK;
}
