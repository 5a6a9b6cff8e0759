#include "formats/exr_half.h"

#include <ImfCRgbaFile.h>

lm_status lm_exr_create_half(const char *path, const lm_image *image, lm_error *err) {
    LM_AUTO_FREE ImfRgba *pixels = lm_alloc(lm_image_area(image), sizeof *pixels);
    ImfHeader *header = pixels ? ImfNewHeader() : NULL;
    if (!header)
        return LM_FAIL_MEMORY(err);
    for (size_t i = 0; i < lm_image_area(image); i++)
        ImfFloatToHalfArray(3, image->pixels + 3 * i, &pixels[i].r);
    ImfHeaderSetDisplayWindow(header, 0, 0, image->width - 1, image->height - 1);
    ImfHeaderSetDataWindow(header, 0, 0, image->width - 1, image->height - 1);
    ImfHeaderSetCompression(header, IMF_RLE_COMPRESSION);
    ImfOutputFile *file = ImfOpenOutputFile(path, header, IMF_WRITE_RGB);
    ImfDeleteHeader(header);
    int written = file && ImfOutputSetFrameBuffer(file, pixels, 1, image->width) &&
                  ImfOutputWritePixels(file, image->height);
    int closed = file && ImfCloseOutputFile(file);
    return written && closed ? LM_OK : LM_FAIL_ERRNO(err, "cannot write %s", path);
}
