/* From a row of a table to a photograph in a mosaic. */
#include "formats/exif.h"
#include "formats/matte.h"
#include "gen/phone/mosaic_table.h"

lm_status lm_mosaic_add_entry(lm_mosaic *mosaic, const lm_mosaic_entry *entry, lm_error *err) {
    LM_AUTO(lm_bytes) file = {0};
    LM_AUTO(lm_picture) picture = {0};
    LM_AUTO(lm_image) mask = {0};
    lm_read_options reading = {.rgb = true, .threads = lm_cpu_threads(0)};
    LM_TRY(lm_file_read(entry->path, LM_PICTURE_MAX_BYTES, &file, err));
    lm_exif exif = lm_exif_of(&file);
    lm_mosaic_photo photo = entry->photo;
    if (!photo.fov && !exif.focal_35mm)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the field of view of %s is not known; give --%s-fov, or a column `fov`, in "
                       "degrees along the long side",
                       entry->path, photo.front ? "front" : "back");
    LM_TRY(lm_picture_decode(&file, entry->path, &reading, &picture, err));
    LM_TRY(entry->mask ? lm_matte_read(entry->mask, reading.threads, &mask, err) : LM_OK);
    photo.pixels = lm_array_of(&picture.image), photo.mask = entry->mask ? &mask : NULL;
    photo.clipped = picture.bits > 0, photo.metered = exif.exposure;
    if (!photo.fov) {
        lm_size size = {picture.image.width, picture.image.height};
        lm_camera camera =
            lm_camera_pinhole(size, lm_camera_fov_35mm(exif.focal_35mm), LM_DIAGONAL);
        photo.fov = 2 * atan(fmax(camera.cx, camera.cy) / camera.fx) / LM_DEGREE;
    }
    lm_status status = lm_mosaic_add(mosaic, &photo, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", entry->path);
    return status;
}
